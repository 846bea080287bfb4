package registry

import (
	"slices"

	"github.com/rhumb-geo/rhumb/types"
)

// OrExactly returns the literal e with a second form that has all its digits, as the double 2.5 has the decimal
// 2.5. That form takes e's place where e meets a decimal or a precise time: beside one among a call's arguments or
// the branches of a choice, and in a cast to one. What is computed from e, such as 1 - 0.05, has two forms too.
func (e *Expr) OrExactly(exact *Expr) *Expr {
	both := *e
	both.exact = exact
	return &both
}

// Meeting returns the form that e takes beside a value of type t.
func (e *Expr) Meeting(t *types.Type) *Expr {
	if e.exact != nil && isExact(t) {
		return e.exact
	}
	return e
}

// isExact reports whether t is, or holds, a decimal or a precise time.
func isExact(t *types.Type) bool {
	return t.IsDecimal() || t.IsPrecise() || slices.ContainsFunc(t.Parts(), isExact)
}

func hasExactForm(e *Expr) bool { return e.exact != nil }

func exactForms(all []*Expr) []*Expr {
	all = slices.Clone(all)
	for i, e := range all {
		if e.exact != nil {
			all[i] = e.exact
		}
	}
	return all
}

// meeting returns the forms that expressions take beside one another.
func meeting(all []*Expr) []*Expr {
	if slices.ContainsFunc(all, func(e *Expr) bool { return isExact(e.Type) }) {
		return exactForms(all)
	}
	return all
}

// bothWays builds an expression of args, and its second form of theirs.
func bothWays(args []*Expr, build func(args []*Expr) (*Expr, error)) (*Expr, error) {
	args = meeting(args)
	e, err := build(args)
	if err != nil || !slices.ContainsFunc(args, hasExactForm) {
		return e, err
	}
	if exact, err := build(exactForms(args)); err == nil && isExact(exact.Type) {
		return e.OrExactly(exact), nil
	}
	return e, nil
}
