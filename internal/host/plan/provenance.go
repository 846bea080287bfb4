package plan

import (
	"slices"
	"strings"

	"github.com/rhumb-geo/rhumb/internal/base/private"
	"github.com/rhumb-geo/rhumb/internal/rows/provenance"
	"github.com/rhumb-geo/rhumb/join"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// addComputed adds the column that holds an expression's result.
func (b *binder) addComputed(e *registry.Expr) int {
	field := types.Field{Type: e.Type}
	if facts := b.factsOf(e); facts.SQL != nil && facts.SQL.Equal(e.Type) {
		field = provenance.With(field, facts)
	}
	id := b.addColumn(field)
	o, _ := b.originOf(e) // a clash was reported when e was bound
	b.place(id, o)
	return id
}

// checkUnits fails if values that meet are numbers of different units.
func (b *binder) checkUnits(values []*registry.Expr) error {
	var all []provenance.Facts
	for _, value := range values {
		if value.Type == types.Bigint && len(values) > 1 {
			all = append(all, b.factsOf(value))
		}
	}
	return provenance.CheckUnits(all)
}

// factsOf returns the provenance of e's values, which they have if e only passes them along.
func (b *binder) factsOf(e *registry.Expr) provenance.Facts {
	switch e.Op {
	case registry.OpColumn:
		return provenance.Of(b.plan.columns[e.Column])
	case registry.OpLiteral:
		if e.Value.IsNull(0) {
			return onlyNulls
		}
	case registry.OpCoalesce, registry.OpTry, registry.OpCase:
		facts := onlyNulls
		for i, arg := range e.Args {
			if isCondition := e.Op == registry.OpCase && i%2 == 0 && i < len(e.Args)-1; !isCondition {
				facts = provenance.Merge(facts, b.factsOf(arg), e.Type)
			}
		}
		return facts
	case registry.OpCall:
		if signature := genericSignature(e.Function.Impl); signature != nil && e.Function.Passes {
			return b.passedBy(signature, e)
		}
		if i := slices.IndexFunc(b.plan.Subqueries, func(s Subquery) bool { return s.Placeholder == e.Function }); i >= 0 && len(e.Args) == 0 {
			return provenance.Of(b.plan.Subqueries[i].Fields[0])
		}
	default:
	}
	return provenance.Facts{}
}

var (
	onlyNulls        = provenance.Facts{SQL: types.Unknown}
	genericSignature = private.Borrow[func(registry.Implementation) *registry.Signature]("registry.genericSignature")
)

// passedBy follows the type variables of a call's signature from its arguments to its result.
func (b *binder) passedBy(signature *registry.Signature, call *registry.Expr) provenance.Facts {
	if signature.Returns == "row" { // of the arguments
		facts := provenance.Facts{SQL: call.Type}
		for _, arg := range call.Args {
			facts.Parts = append(facts.Parts, b.factsOf(arg).Optional())
		}
		return facts.Optional()
	}
	bound := variables{}
	for i, arg := range call.Args {
		pattern := signature.Arguments[min(i, len(signature.Arguments)-1)]
		bound.bind(strings.TrimSuffix(pattern, "..."), arg.Type, b.factsOf(arg))
	}
	return bound.facts(signature.Returns, call.Type)
}

// variables gives the provenance of the values that each type variable, such as T, stands for.
type variables map[string]provenance.Facts

func (v variables) bind(pattern string, t *types.Type, facts provenance.Facts) {
	patterns, parts := partsOf(pattern), t.Parts()
	for i := range min(len(patterns), len(parts)) {
		if facts.SQL == types.Unknown {
			v.bind(patterns[i], parts[i], facts)
		} else {
			v.bind(patterns[i], parts[i], facts.Part(i))
		}
	}
	if len(pattern) != 1 || pattern == "_" {
		return
	}
	if earlier, ok := v[pattern]; ok {
		facts = provenance.Merge(earlier, facts, t)
	}
	v[pattern] = facts.Optional()
}

func (v variables) facts(pattern string, t *types.Type) provenance.Facts {
	patterns, parts := partsOf(pattern), t.Parts()
	if len(patterns) == 0 {
		return v[pattern]
	}
	facts := provenance.Facts{SQL: t}.Optional()
	for i := range min(len(patterns), len(parts)) {
		facts.Parts = append(facts.Parts, v.facts(patterns[i], parts[i]))
	}
	return facts
}

// partsOf returns what stands between the outer parentheses of a pattern such as "map(K,array(V))".
func partsOf(pattern string) (parts []string) {
	depth, start := 0, 0
	for i, c := range pattern {
		if depth == 1 && (c == ',' || c == ')') {
			parts, start = append(parts, strings.TrimSpace(pattern[start:i])), i+1
		}
		switch c {
		case '(':
			if depth == 0 {
				start = i + 1
			}
			depth++
		case ')':
			depth--
		}
	}
	return parts
}

// withoutProvenance returns the same values as a computed column, which is what a cast to their own type asks for.
func (b *binder) withoutProvenance(e *registry.Expr) *registry.Expr {
	if facts := b.factsOf(e); facts.SQL == nil || facts.SQL == types.Unknown || e.Type.Physical() == types.GeometryType {
		return e
	}
	same := func(_ *registry.Env, args []*types.Column, rows []int32, out *types.Column) {
		out.Assign(args[0], rows)
	}
	impl := registry.Columnar([]*types.Type{e.Type}, e.Type, func() registry.Kernel { return same })
	return &registry.Expr{
		Op: registry.OpCall, Type: e.Type, Function: &registry.Function{Name: registry.CastName, Impl: impl}, Args: []*registry.Expr{e},
	}
}

// keepRequired lets the result's columns allow no NULL where their sources allow none, and nothing adds one.
func (q *Query) keepRequired() {
	scanned := q.Root.scannedColumns()
	for i, id := range q.Output {
		if scanned[id] {
			q.Fields[i] = provenance.KeepRequired(q.Fields[i])
		}
	}
}

// scannedColumns returns those of n's columns whose every value is a scan's.
func (n *Node) scannedColumns() columnSet {
	scanned := columnSet{}
	switch op := n.Operator.(type) {
	case *Scan:
		return setOf(n.Columns)
	case *Union:
		scanned = setOf(op.IDs)
		for i, input := range n.Inputs {
			own := input.scannedColumns()
			for place, id := range op.IDs {
				scanned[id] = scanned[id] && own[op.Sources[i][place]]
			}
		}
		return scanned
	}
	op, isJoin := n.Operator.(*Join)
	for i, input := range n.Inputs {
		if isJoin && (op.Kind == join.FullOuter || op.Kind == [...]join.Kind{join.RightOuter, join.LeftOuter}[i]) {
			continue
		}
		for id, is := range input.scannedColumns() {
			scanned[id] = is
		}
	}
	return scanned
}
