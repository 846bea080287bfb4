package plan

import (
	"slices"

	"github.com/rhumb-geo/rhumb/join"
	"github.com/rhumb-geo/rhumb/registry"
)

// joinInput is one of the tables in a run of inner joins.
type joinInput struct {
	node    *Node
	columns columnSet
	// nearest is the ST_KNN condition that searches this table, or nil. The search sees all of the
	// table's rows, and other conditions apply to what it finds.
	nearest *registry.Expr
}

// orderJoins rebuilds a run of inner joins. The largest table streams through all of them, and each
// next table is one that a condition ties to those before it.
func (p *Plan) orderJoins(n *Node, above []*registry.Expr) *Node {
	var inputs []joinInput
	conditions := append(gatherJoins(n, &inputs), above...)
	for i := range inputs {
		in := &inputs[i]
		var own []*registry.Expr
		if at := slices.IndexFunc(conditions, in.isSearchedBy); at >= 0 {
			in.nearest = conditions[at]
		} else {
			own, conditions = split(conditions, in.columns.covers)
		}
		in.node = p.pushDown(in.node, own)
	}
	first := largest(inputs)
	result, available := inputs[first].node, inputs[first].columns
	inputs = slices.Delete(inputs, first, first+1)
	for len(inputs) > 0 {
		next := nextInput(inputs, available, conditions)
		var ready []*registry.Expr
		ready, conditions = split(conditions, available.add(inputs[next].node.Columns...).covers)
		result = joined(join.Inner, result, inputs[next].node, ready)
		inputs = slices.Delete(inputs, next, next+1)
	}
	return result
}

// gatherJoins appends the tables under n's inner joins to inputs, and returns the joins' conditions.
func gatherJoins(n *Node, inputs *[]joinInput) []*registry.Expr {
	op, ok := n.Operator.(*Join)
	if !ok || op.Kind != join.Inner {
		*inputs = append(*inputs, joinInput{node: n, columns: setOf(n.Columns)})
		return nil
	}
	var conditions []*registry.Expr
	for _, input := range n.Inputs {
		conditions = append(conditions, gatherJoins(input, inputs)...)
	}
	return append(conditions, op.Conditions...)
}

func (in joinInput) isSearchedBy(condition *registry.Expr) bool {
	return join.IsNearest(condition) && in.columns.feeds(condition.Args[1]) && !in.columns.feeds(condition.Args[0])
}

func largest(inputs []joinInput) int {
	best, most := 0, -1.0
	for i, in := range inputs {
		if weight := in.node.weight(); in.nearest == nil && weight > most {
			best, most = i, weight
		}
	}
	return best
}

// nextInput prefers a table that an equality or a spatial function ties to the available columns,
// then one that any condition does, and then the first.
func nextInput(inputs []joinInput, available columnSet, conditions []*registry.Expr) int {
	best, highest := 0, -1
	for i, in := range inputs {
		ties := func(e *registry.Expr) bool {
			return in.columns.feeds(e) && available.feeds(e) && readsOnly(e, available, in.columns)
		}
		if in.nearest != nil && !ties(in.nearest) {
			continue
		}
		score := 0
		for _, condition := range conditions {
			if ties(condition) {
				score = max(score, selectivityRank(condition))
			}
		}
		if score > highest {
			best, highest = i, score
		}
	}
	return best
}

func readsOnly(e *registry.Expr, a, b columnSet) bool {
	if e.Op == registry.OpColumn {
		return a[e.Column] || b[e.Column]
	}
	return !slices.ContainsFunc(e.Args, func(arg *registry.Expr) bool { return !readsOnly(arg, a, b) })
}

// selectivityRank is 2 for a condition that an index can probably serve, and otherwise 1.
func selectivityRank(condition *registry.Expr) int {
	isSpatial := func(e *registry.Expr) bool {
		return e.Op == registry.OpCall && e.Function.Spatial != registry.NotSpatial
	}
	if condition.Op == registry.OpCall && condition.Function.Name != "not" &&
		(condition.Function.Name == "=" || isSpatial(condition) || slices.ContainsFunc(condition.Args, isSpatial)) {
		return 2
	}
	return 1
}

// weight is the cost of indexing the node's rows. A row counts as much as a kilobyte, since few
// large geometries are better to index than many small ones.
func (n *Node) weight() float64 {
	rows, bytes := n.estimate()
	return rows + bytes/1024
}

// estimate guesses the node's size. Files have no statistics of values, so the factors are crude.
func (n *Node) estimate() (rows, bytes float64) {
	if len(n.Inputs) > 0 {
		rows, bytes = n.Inputs[0].estimate()
	}
	factor := 1.0
	switch op := n.Operator.(type) {
	case *Scan:
		r, b := op.Source.Estimate()
		return float64(r), float64(b)
	case *Values:
		return float64(len(op.Rows)), 0
	case *Join:
		otherRows, otherBytes := n.Inputs[1].estimate()
		if len(op.Conditions) == 0 {
			return rows * otherRows, bytes*otherRows + otherBytes*rows
		}
		return max(rows, otherRows), bytes + otherBytes
	case *Filter:
		factor = 0.25
	case *Unnest:
		factor = 10
	case *Aggregate:
		if factor = 0.1; len(op.Keys) == 0 {
			return 1, 0
		}
	case *Sort:
		factor = min(1, float64(op.Limit)/max(rows, 1))
	case *Limit:
		factor = min(1, float64(op.Rows)/max(rows, 1))
	}
	return rows * factor, bytes * factor
}

// JoinSpec describes a join node to package join, which picks the index. bind turns the IDs in an
// expression into places in a list of columns.
func (p *Plan) JoinSpec(n *Node, bind func(*registry.Expr, []int) *registry.Expr) join.Spec {
	op, left, right := n.Operator.(*Join), n.Inputs[0], n.Inputs[1]
	both := slices.Concat(left.Columns, right.Columns)
	spec := join.Spec{
		Left: p.FieldsOf(left.Columns), Right: p.FieldsOf(right.Columns),
		Kind: op.Kind, Output: Places(n.Columns, both), Build: join.Right,
	}
	if len(op.Conditions) > 0 {
		spec.Condition = bind(registry.And(op.Conditions...), both)
	}
	if left.weight() < right.weight() {
		spec.Build = join.Left
	}
	return spec
}
