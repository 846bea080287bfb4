package standard

import (
	"context"
	"fmt"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/internal/base/reuse"
	"github.com/rhumb-geo/rhumb/internal/rows/keys"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func severalExtremes() []registry.Function {
	const plain, by = "T, bigint -> row(bigint,array(T)) -> array(T)", "T, K, bigint -> row(bigint,array(T),array(K)) -> array(T)"
	return []registry.Function{{
		Name: "min", Parameters: "x, count", Description: "Returns so many of the least values, ascending.",
		Example: overThree("min(x, 2)"), Result: "[1, 2]", Impl: generic(plain, least.several), Passes: true,
	}, {
		Name: "max", Parameters: "x, count", Description: "Returns so many of the greatest values, descending.",
		Example: overThree("max(x, 2)"), Result: "[6, 2]", Impl: generic(plain, greatest.several), Passes: true,
	}, {
		Name: "min_by", Parameters: "x, key, count", Description: "Returns x from so many rows with the least keys, in their order.",
		Example: overThree("min_by(name, x, 2)"), Result: "[a, b]", Impl: generic(by, least.several), Passes: true,
	}, {
		Name: "max_by", Parameters: "x, key, count", Description: "Returns x from so many rows with the greatest keys, in their order.",
		Example: overThree("max_by(name, x, 2)"), Result: "[c, b]", Impl: generic(by, greatest.several), Passes: true,
	}}
}

func (p preference) several(args []*types.Type) (implementation, error) {
	kept := args[:len(args)-1]
	if !coercesTo(args[len(kept)], types.Bigint) {
		return noMatch()
	}
	order := keys.Order{Type: kept[len(kept)-1], Descending: p == greatest}
	if err := keys.CheckOrder(order.Type, "this aggregate"); err != nil {
		return implementation{}, err
	}
	fields := []types.Field{{Type: types.Bigint}}
	for _, t := range kept {
		fields = append(fields, types.Field{Type: types.ArrayType(t)})
	}
	state := types.RowType(fields...)
	return registry.Aggregate(append(slices.Clone(kept), types.Bigint), state, fields[1].Type, func() registry.Accumulator {
		s := &shortlister{prefer: p, order: order, keys: types.NewKeys(order.Type), state: state}
		for _, t := range kept {
			s.kept = append(s.kept, types.NewBuilder(t))
		}
		return s
	}).CalledOnNull(), nil
}

// shortlister keeps the rows that may be among their group's best, and from time to time drops the others. Of
// rows that tie, the first come first.
type shortlister struct {
	prefer preference
	order  keys.Order
	keys   *types.Keys
	state  *types.Type

	// kept has the values, and the keys if those are others. previous chains each group's rows, from its last.
	kept      []*types.Builder
	previous  []int32
	lists     []shortlist
	compacted int // rows in kept after the last compaction

	admitted, rivals, holders []int32
	outcomes                  []int8
}

type shortlist struct {
	last, length int32
	// count is 0 until the group has a row. bar is 0, or one more than a row that count rows are as good as.
	count, bar int32
}

func (s *shortlister) Grow(groups int) { s.lists = grown(s.lists, groups) }

func (s *shortlister) Size() int64 {
	size := reuse.Bytes(s.previous) + reuse.Bytes(s.lists)
	for _, builder := range s.kept {
		size += builder.Size()
	}
	return size
}

func (s *shortlister) keyColumn() *types.Column { return s.kept[len(s.kept)-1].Column() }

func (l *shortlist) setCount(count int64) error {
	if count < 1 || count > limit.Extremes {
		return fmt.Errorf("the count must be from 1 to %d, not %d", limit.Extremes, count)
	}
	if l.count != 0 && int64(l.count) != count {
		return fmt.Errorf("the count must be the same for all of a group's rows, but is %d and %d", l.count, count)
	}
	l.count = int32(count)
	return nil
}

func (s *shortlister) link(l *shortlist) {
	s.previous = append(s.previous, l.last)
	l.last, l.length = int32(len(s.previous)-1), l.length+1
}

func (s *shortlister) Add(env *env, groups []int32, args []*types.Column, rows []int32) error {
	key, count := args[len(args)-2], args[len(args)-1]
	counts, at := open[int64](count)
	s.admitted, s.rivals, s.holders = s.admitted[:0], s.rivals[:0], s.holders[:0]
	for _, row := range rows {
		if key.IsNull(row) || count.IsNull(row) {
			continue
		}
		l := &s.lists[groups[row]]
		if err := l.setCount(counts[at[row]]); err != nil {
			return err
		}
		if l.bar == 0 {
			s.admitted = append(s.admitted, row)
		} else {
			s.rivals, s.holders = append(s.rivals, row), append(s.holders, l.bar-1)
		}
	}
	s.keys.Compare(key, s.rivals, s.keyColumn(), s.holders, types.NullsLast, reuse.Sized(&s.outcomes, len(s.rivals)))
	for i, outcome := range s.outcomes {
		if outcome == int8(s.prefer) {
			s.admitted = append(s.admitted, s.rivals[i])
		}
	}
	for i, builder := range s.kept {
		builder.Append(args[i], s.admitted)
	}
	for _, row := range s.admitted {
		s.link(&s.lists[groups[row]])
	}
	return s.compact(env.Context())
}

func (s *shortlister) Merge(env *env, groups []int32, states *types.Column, rows []int32) error {
	for _, row := range rows {
		l := &s.lists[groups[row]]
		fields, at := types.At[types.Row](states, row).Fields()
		if err := l.setCount(types.At[int64](fields[0], at)); err != nil {
			return err
		}
		for i, builder := range s.kept {
			builder.Append(types.At[types.Array](fields[i+1], at).Elements())
		}
		for len(s.previous) < s.keyColumn().Len() {
			s.link(l)
		}
	}
	return s.compact(env.Context())
}

// compact drops the beaten rows, once they may be most of kept and repay a pass over the groups.
func (s *shortlister) compact(ctx context.Context) error {
	const slack = 256 // rows, whose sort takes about as long as making the new builders
	if len(s.previous) < 2*s.compacted+len(s.lists)+slack {
		return nil
	}
	best, ends, err := s.best(ctx, types.AllRows(len(s.lists)))
	if err != nil {
		return err
	}
	for i, old := range s.kept {
		s.kept[i] = types.NewBuilder(old.Column().Type())
		s.kept[i].Append(old.Column(), best)
	}
	s.previous, s.compacted = s.previous[:0], len(best)
	for group, end := range ends {
		l := &s.lists[group]
		for l.length = 0; len(s.previous) < int(end); {
			s.link(l)
		}
		if l.length > 0 && l.length == l.count {
			l.bar = end
		}
	}
	return nil
}

// best returns the best rows of one group after another, in order, and where each group's end.
func (s *shortlister) best(ctx context.Context, groups []int32) (rows, ends []int32, _ error) {
	sorter, key := keys.NewSorter(s.order), []*types.Column{s.keyColumn()}
	for _, group := range groups {
		l, start := s.lists[group], len(rows)
		for row, i := l.last, int32(0); i < l.length; row, i = s.previous[row], i+1 {
			rows = append(rows, row)
		}
		slices.Reverse(rows[start:])
		if err := sorter.Sort(ctx, key, rows[start:]); err != nil {
			return nil, nil, err
		}
		rows = rows[:start+int(min(l.length, l.count))]
		ends = append(ends, int32(len(rows)))
	}
	return rows, ends, nil
}

func (s *shortlister) Partial(env *env, groups []int32) (*types.Column, error) {
	fields, err := s.fields(env, groups)
	if err != nil {
		return nil, err
	}
	return rowsOf(s.state, fields[1].Nulls(), fields...), nil
}

func (s *shortlister) Final(env *env, groups []int32) (*types.Column, error) {
	fields, err := s.fields(env, groups)
	if err != nil {
		return nil, err
	}
	return fields[1], nil
}

// fields returns those of the groups' states: the count, and an array of the best from each column of kept.
func (s *shortlister) fields(env *env, groups []int32) ([]*types.Column, error) {
	best, ends, err := s.best(env.Context(), groups)
	if err != nil {
		return nil, err
	}
	counts, nulls := make([]int64, len(groups)), make([]bool, len(groups))
	for i, group := range groups {
		counts[i], nulls[i] = int64(s.lists[group].count), s.lists[group].length == 0
	}
	fields := []*types.Column{types.ColumnOf(counts...)}
	for i, builder := range s.kept {
		fields = append(fields, arraysOf(s.state.Fields()[i+1].Type, builder.Column().Take(best, env.Arena()), ends, nulls))
	}
	return fields, nil
}
