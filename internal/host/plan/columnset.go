package plan

import (
	"slices"

	"github.com/rhumb-geo/rhumb/registry"
)

// columnSet is a set of column IDs.
type columnSet map[int]bool

func setOf(ids []int) columnSet { return columnSet{}.add(ids...) }

// columnsOf returns the columns that the expressions read.
func columnsOf(exprs ...*registry.Expr) columnSet { return columnSet{}.addReadBy(exprs...) }

func (s columnSet) add(ids ...int) columnSet {
	for _, id := range ids {
		s[id] = true
	}
	return s
}

func (s columnSet) addReadBy(exprs ...*registry.Expr) columnSet {
	for _, e := range exprs {
		if e.Op == registry.OpColumn {
			s[e.Column] = true
		}
		s.addReadBy(e.Args...)
	}
	return s
}

// meets reports whether one of ids is in the set.
func (s columnSet) meets(ids []int) bool {
	return slices.ContainsFunc(ids, func(id int) bool { return s[id] })
}

// covers reports whether e reads no other columns than these.
func (s columnSet) covers(e *registry.Expr) bool {
	for _, arg := range e.Args {
		if !s.covers(arg) {
			return false
		}
	}
	return e.Op != registry.OpColumn || s[e.Column]
}

// split returns the items that pass a test, and the others.
func split[T any](all []T, test func(T) bool) (passed, others []T) {
	for _, item := range all {
		if test(item) {
			passed = append(passed, item)
		} else {
			others = append(others, item)
		}
	}
	return passed, others
}
