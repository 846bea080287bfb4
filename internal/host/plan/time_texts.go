package plan

import (
	"slices"
	"strings"

	"github.com/rhumb-geo/rhumb/internal/base/private"
	"github.com/rhumb-geo/rhumb/internal/host/sql"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// A text file's column of dates or times is varchar, so that it passes along unchanged and the functions of text take it.
// Its provenance says what it spells. It is read as that where text would be an error, in a cast to a time, and where
// timestamps are put in order, since offsets and fractions upset the order of their texts.

// asTime reads such texts as their type.
var asTime = private.Borrow[func(text *registry.Expr, t *types.Type) *registry.Expr]("standard.asTime")

// spelledType returns the type of time that e's texts spell, or nil.
func (b *binder) spelledType(e *registry.Expr) *types.Type {
	if e.Type != types.Varchar {
		return nil
	}
	return b.factsOf(e).Spelled()
}

// spelled returns the time that e spells, or else e.
func (b *binder) spelled(e *registry.Expr) *registry.Expr {
	if t := b.spelledType(e); t != nil {
		return asTime(e, t)
	}
	return e
}

// inTimeOrder returns what to sort e by.
func (b *binder) inTimeOrder(e *registry.Expr) *registry.Expr {
	if hasDayAndTime(b.spelledType(e)) {
		return b.spelled(e)
	}
	return e
}

func hasDayAndTime(t *types.Type) bool { return t != nil && t != types.DateType && hasDay(t) }

func hasDay(t *types.Type) bool { return t != nil && registry.CommonType(t, types.DateType) != nil }

// orAsTimes builds an expression of args, and if that fails, of the times that they spell. build may change its slice.
func orAsTimes[T any](b *binder, args []*registry.Expr, build func([]*registry.Expr) (T, error)) (T, error) {
	built, err := build(slices.Clone(args))
	if err == nil {
		return built, nil
	}
	if times := b.allSpelled(args); !slices.Equal(times, args) {
		return build(times)
	}
	return built, err
}

func (b *binder) allSpelled(all []*registry.Expr) []*registry.Expr {
	times := make([]*registry.Expr, len(all))
	for i, e := range all {
		times[i] = b.spelled(e)
	}
	return times
}

// meetTimes makes an operand's texts, and their fields, the times that they spell where one of the queries has a time.
func (b *binder) meetTimes(o operand, fields []types.Field, queries []Query) {
	for place, item := range o.items {
		t := b.spelledType(item)
		hasTime := func(q Query) bool {
			return place < len(q.Fields) && q.Fields[place].Type != types.Unknown && registry.CommonType(t, q.Fields[place].Type) != nil
		}
		if t != nil && slices.ContainsFunc(queries, hasTime) {
			o.items[place], fields[place] = b.spelled(item), types.Field{Name: fields[place].Name, Type: t}
		}
	}
}

// wantsTimes reports whether a call that would take its arguments as text means the times that they spell.
func (b *binder) wantsTimes(e *sql.Expr, args []*registry.Expr) bool {
	switch strings.ToLower(e.Text) {
	case "date":
		return true
	case "<", "<=", ">", ">=", "between":
		return slices.ContainsFunc(args, func(arg *registry.Expr) bool { return hasDayAndTime(b.spelledType(arg)) }) &&
			!slices.ContainsFunc(args, func(arg *registry.Expr) bool { return !hasDay(b.spelledType(arg)) })
	}
	return false
}

// bindAggregate has the extremes of such timestamps picked by time. They stay the texts that they were.
func (b *binder) bindAggregate(name string, args []*registry.Expr) (*registry.Function, []*registry.Expr, error) {
	switch plain := strings.ToLower(name); {
	case (plain == "min" || plain == "max") && len(args) > 0 && hasDayAndTime(b.spelledType(args[0])):
		name, args = plain+"_by", slices.Insert(args, 1, b.spelled(args[0]))
	case (plain == "min_by" || plain == "max_by") && len(args) > 1:
		args[1] = b.inTimeOrder(args[1])
	}
	return b.functions.Bind(name, args...)
}
