package standard

import (
	"slices"

	"github.com/rhumb-geo/rhumb/internal/base/reuse"
	"github.com/rhumb-geo/rhumb/internal/rows/keys"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// verdicts says which outcomes of a comparison make an operator true: less, equal, greater.
type verdicts [3]bool

func comparisons() []registry.Function {
	comparison := func(symbol, meaning string, rule types.NullRule, holds verdicts, result string) registry.Function {
		return registry.Function{
			Name: symbol, Parameters: "a, b", Description: "Tells whether a " + meaning + " b.",
			Example: "1 " + symbol + " 2", Result: result, Impl: generic("T, T -> boolean", compareBy(rule, holds)),
		}
	}
	return []registry.Function{
		comparison("=", "equals", types.NullsInEquality, verdicts{false, true, false}, "false"),
		comparison("<>", "differs from", types.NullsInEquality, verdicts{true, false, true}, "true"),
		comparison("<", "is less than", types.NullsInOrder, verdicts{true, false, false}, "true"),
		comparison("<=", "is at most", types.NullsInOrder, verdicts{true, true, false}, "true"),
		comparison(">", "is greater than", types.NullsInOrder, verdicts{false, false, true}, "false"),
		comparison(">=", "is at least", types.NullsInOrder, verdicts{false, true, true}, "false"),
		{
			Name: "is_distinct_from", Parameters: "a, b", Description: "Is a <> b, with NULL as a value like any other.",
			Example: "1 IS DISTINCT FROM NULL", Result: "true",
			Impl: generic("T, T -> boolean", compareBy(types.NullsLast, verdicts{true, false, true})),
		}, {
			Name: "between", Parameters: "x, low, high", Description: "Tells whether low <= x <= high, and is NULL if any of the three is.",
			Example: "2 BETWEEN 1 AND 2", Result: "true", Impl: generic("T, T, T -> boolean", between),
		}, {
			Name: "in", Parameters: "x, first, others", Description: "Tells whether x equals one of the other values.",
			Example: "2 IN (1, 2)", Result: "true", Impl: generic("T, T, T... -> boolean", in),
		}, {
			Name: "is_null", Parameters: "x", Description: "Tells whether x is NULL.",
			Example: "1 IS NULL", Result: "false", Impl: generic("T -> boolean", isNull),
		}, {
			Name: "not", Parameters: "condition", Description: "Negates a condition.",
			Example: "NOT true", Result: "false", Impl: mapping(func(x bool) bool { return !x }),
		}, {
			Name: "nullif", Parameters: "a, b", Description: "Returns NULL if a equals b, and otherwise a.",
			Example: "nullif(1, 2)", Result: "1", Impl: binding("T, U -> T", nullIf), Passes: true,
		}, {
			Name: "least", Parameters: "first, others", Description: "Returns the least value, or NULL if any is NULL.",
			Example: "least(3, 1, 2)", Result: "1", Impl: generic("T, T... -> T", extremeArgument(-1)), Passes: true,
		}, {
			Name: "greatest", Parameters: "first, others", Description: "Returns the greatest value, or NULL if any is NULL.",
			Example: "greatest(3, 1, 2)", Result: "3", Impl: generic("T, T... -> T", extremeArgument(1)), Passes: true,
		},
	}
}

// keyType returns the type in which values of these types are compared under a rule.
func keyType(rule types.NullRule, args ...*types.Type) (*types.Type, error) {
	t := registry.CommonType(args...)
	if t == nil {
		return nil, registry.ErrNoMatch
	}
	if rule == types.NullsInOrder {
		return t, keys.CheckOrder(t, "a comparison")
	}
	return t, keys.Check(t, "a comparison")
}

// comparedType is [keyType] for a function that returns none of the values. Where timestamps differ in
// precision it has nanoseconds, since that type alone holds the range of each.
func comparedType(rule types.NullRule, args ...*types.Type) (*types.Type, error) {
	t, err := keyType(rule, args...)
	if err == nil && t.IsPrecise() && slices.ContainsFunc(args, func(arg *types.Type) bool { return arg.Precision() < t.Precision() }) {
		t = t.WithPrecision(types.Nanoseconds)
	}
	return t, err
}

// comparer compares the same rows of two columns.
type comparer struct {
	keys     *types.Keys
	rule     types.NullRule
	outcomes []int8
}

func newComparer(t *types.Type, rule types.NullRule) *comparer {
	return &comparer{keys: types.NewKeys(t), rule: rule}
}

func (c *comparer) compare(a, b *types.Column, rows []int32) []int8 {
	c.keys.Compare(a, rows, b, rows, c.rule, reuse.Sized(&c.outcomes, len(rows)))
	return c.outcomes
}

var errNullInOrder = types.Errorf(types.NotSupported, "the order of two arrays or rows depends on a NULL inside them")

func compareBy(rule types.NullRule, holds verdicts) specializer {
	undecided := registry.ErrNull
	if rule == types.NullsInOrder {
		undecided = errNullInOrder
	}
	return func(args []*types.Type) (implementation, error) {
		t, err := comparedType(rule, args...)
		if err != nil {
			return implementation{}, err
		}
		impl := registry.Columnar(repeated(t, 2), types.Boolean, func() registry.Kernel {
			c := newComparer(t, rule)
			return func(env *env, args []*types.Column, rows []int32, out *types.Column) {
				results := types.Values[bool](out)
				for i, outcome := range c.compare(args[0], args[1], rows) {
					if outcome == types.Indeterminate {
						env.Fail(out, rows[i], undecided)
					} else {
						results[rows[i]] = holds[outcome+1]
					}
				}
			}
		})
		if rule == types.NullsLast {
			impl = impl.CalledOnNull()
		}
		return impl, nil
	}
}

func between(args []*types.Type) (implementation, error) {
	t, err := comparedType(types.NullsInOrder, args...)
	if err != nil {
		return implementation{}, err
	}
	return registry.Columnar(repeated(t, 3), types.Boolean, func() registry.Kernel {
		low, high := newComparer(t, types.NullsInOrder), newComparer(t, types.NullsInOrder)
		return func(env *env, args []*types.Column, rows []int32, out *types.Column) {
			results := types.Values[bool](out)
			toLow, toHigh := low.compare(args[0], args[1], rows), high.compare(args[0], args[2], rows)
			for i, row := range rows {
				results[row] = (toLow[i]+1)*(toHigh[i]-1) != 0 // neither below low nor above high
				if (toLow[i] == types.Indeterminate || toHigh[i] == types.Indeterminate) && results[row] {
					env.Fail(out, row, errNullInOrder)
				}
			}
		}
	}), nil
}

func isNull(args []*types.Type) (implementation, error) {
	return columnar(func(_ *env, args []*types.Column, rows []int32, out *types.Column) {
		results := types.Values[bool](out)
		for _, row := range rows {
			results[row] = args[0].IsNull(row)
		}
	}, types.Boolean, args...).CalledOnNull(), nil
}

// nullIf compares in the common type, but returns its first argument as it came.
func nullIf(r *registry.Registry, args []*types.Type, _ *types.Type) (implementation, error) {
	t, err := keyType(types.NullsInEquality, args...)
	if err != nil {
		return implementation{}, err
	}
	widen, err := r.Cast(registry.Column(0, args[0]), t)
	if err != nil {
		return implementation{}, err
	}
	return registry.Columnar([]*types.Type{args[0], t}, args[0], func() registry.Kernel {
		c, widener := newComparer(t, types.NullsInEquality), converter{cast: widen}
		return func(env *env, args []*types.Column, rows []int32, out *types.Column) {
			out.Assign(args[0], rows)
			widened := widener.convert(env, args[0], rows, func(row int32, err error) { env.Fail(out, row, err) })
			for i, outcome := range c.compare(widened, args[1], rows) {
				if outcome == 0 {
					out.SetNull(rows[i])
				}
			}
		}
	}).CalledOnNull(), nil
}

// extremeArgument picks the first argument that no other beats, where to beat is to compare as wins.
func extremeArgument(wins int8) specializer {
	return func(args []*types.Type) (implementation, error) {
		t, err := keyType(types.NullsInOrder, args...)
		if err != nil {
			return implementation{}, err
		}
		return registry.Columnar(repeated(t, len(args)), t, func() registry.Kernel {
			c := newComparer(t, types.NullsLast)
			var winners []int32
			return func(_ *env, args []*types.Column, rows []int32, out *types.Column) {
				out.Assign(args[0], rows)
				for _, arg := range args[1:] {
					winners = winners[:0]
					for i, outcome := range c.compare(arg, out, rows) {
						if outcome == wins {
							winners = append(winners, rows[i])
						}
					}
					out.Assign(arg, winners)
				}
			}
		}), nil
	}
}

func in(args []*types.Type) (implementation, error) {
	t, err := comparedType(types.NullsInEquality, args...)
	if err != nil {
		return implementation{}, err
	}
	return registry.Columnar(repeated(t, len(args)), types.Boolean, func() registry.Kernel {
		return (&inList{comparer: newComparer(t, types.NullsInEquality)}).evaluate
	}).CalledOnNull(), nil
}

// inList evaluates IN, by a hash set where the list is constant.
type inList struct {
	*comparer
	undecided []bool // by row: some comparison gave NULL
	set       *keys.Table
	finder    *keys.Finder
	members   []int32 // each item's group in set
	hasNull   bool
	groups    []int32
}

func (l *inList) evaluate(env *env, args []*types.Column, rows []int32, out *types.Column) {
	const fewestForSet = 3
	x, items, results := args[0], args[1:], types.Values[bool](out)
	undecided := reuse.Sized(&l.undecided, out.Len())
	// A NULL inside an array or a row makes some items undecided and not others, which a set cannot tell.
	nested := len(x.Type().Parts()) > 0
	if !nested && len(items) >= fewestForSet && !slices.ContainsFunc(items, isVariable) {
		l.prepareSet(items)
		groups := reuse.Sized(&l.groups, out.Len())
		l.finder.Find(args[:1], rows, groups)
		for _, row := range rows {
			results[row] = groups[row] != keys.Absent && !x.IsNull(row)
			undecided[row] = l.hasNull || x.IsNull(row)
		}
	} else {
		clear(results)
		clear(undecided)
		for i := 0; i < len(items) && env.Context().Err() == nil; i++ {
			for j, outcome := range l.compare(x, items[i], rows) {
				row := rows[j]
				results[row] = results[row] || outcome == 0
				undecided[row] = undecided[row] || outcome == types.Indeterminate
			}
		}
	}
	for _, row := range rows {
		if undecided[row] && !results[row] {
			out.SetNull(row)
		}
	}
}

func isVariable(column *types.Column) bool { return !column.IsConstant() }

func (l *inList) prepareSet(items []*types.Column) {
	if l.set != nil && l.setHolds(items) {
		return
	}
	l.set, l.hasNull = keys.NewTable(items[0].Type()), false
	l.finder = l.set.NewFinder()
	members := reuse.Sized(&l.members, len(items))
	for i, item := range items {
		l.set.Insert(items[i:i+1], oneRow(0), members[i:])
		l.hasNull = l.hasNull || item.IsNull(0)
	}
}

// setHolds reports whether the items are still those of the set: a constant column is constant for one batch only.
func (l *inList) setHolds(items []*types.Column) bool {
	outcome := reuse.Sized(&l.outcomes, 1)
	for i, item := range items {
		l.keys.Compare(item, oneRow(0), l.set.Keys()[0], l.members[i:i+1], types.NullsLast, outcome)
		if outcome[0] != 0 {
			return false
		}
	}
	return true
}
