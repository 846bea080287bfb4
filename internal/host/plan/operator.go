package plan

import (
	"maps"
	"slices"

	"github.com/rhumb-geo/rhumb/registry"
)

// Node is an operator in its place.
type Node struct {
	Operator Operator
	Inputs   []*Node
	// Columns lists the IDs of the columns of the node's batches, in order.
	Columns []int
}

// Operator is one step of a plan. No method has a default, so that a new operator has to answer for each
// pass. Package exec has the code that runs it. In each method, n is the operator's own node.
type Operator interface {
	// expressions returns what the operator evaluates, which between them name each input column that
	// it reads and each function that it calls.
	expressions() []*registry.Expr
	// pushDown returns a tree for those of n's rows that meet the conditions, with each condition as
	// near the scans as its meaning allows. It visits every input, even with no condition for it.
	pushDown(n *Node, conditions []*registry.Expr) *Node
	// prune returns a tree that computes and reads nothing for other columns than the wanted ones, to
	// which n.Columns is already cut. wanted may also have columns that are not n's, and must not be changed.
	prune(n *Node, wanted columnSet) *Node
	// estimate guesses the size of n's result. Files have no statistics of values, so it is crude, and
	// serves only to order joins, choose their build sides and make room for rows.
	estimate(n *Node) volume
	// describe returns n's line in EXPLAIN.
	describe(n *Node, x *explainer) (string, error)
}

func (n *Node) pushDown(conditions []*registry.Expr) *Node { return n.Operator.pushDown(n, conditions) }

// pushPast is pushDown for an operator with one input, to which the conditions that may pass move.
func (n *Node) pushPast(conditions []*registry.Expr, mayPass func(*registry.Expr) bool) *Node {
	below, above := split(conditions, mayPass)
	n.Inputs[0] = n.Inputs[0].pushDown(below)
	return filtered(n, above)
}

func noCondition(*registry.Expr) bool { return false }

func (n *Node) prune(wanted columnSet) *Node {
	n.Columns = slices.DeleteFunc(slices.Clone(n.Columns), func(id int) bool { return !wanted[id] })
	return n.Operator.prune(n, wanted)
}

// pruneInputs leaves the inputs with the columns that n passes on, and those that its expressions read.
func (n *Node) pruneInputs(passed columnSet) *Node {
	needed := maps.Clone(passed).addReadBy(n.Operator.expressions()...)
	for i, input := range n.Inputs {
		n.Inputs[i] = input.prune(needed)
	}
	return n
}

// volume is the estimated size of a node's result.
type volume struct{ rows, bytes float64 }

func (n *Node) estimate() volume { return n.Operator.estimate(n) }

// EstimatedRows is a guess at the number of the node's rows. It is right for a whole Parquet file.
func (n *Node) EstimatedRows() float64 { return n.estimate().rows }

func (v volume) times(factor float64) volume { return volume{v.rows * factor, v.bytes * factor} }

func (v volume) atMost(rows int64) volume { return v.times(min(1, float64(rows)/max(v.rows, 1))) }

// weight is the cost of indexing the node's rows. A row counts as much as a kilobyte, since few
// large geometries are better to index than many small ones.
func (n *Node) weight() float64 {
	v := n.estimate()
	return v.rows + v.bytes/1024
}

// All yields n and the nodes below it, each before its inputs. Use it as `for node := range n.All`.
func (n *Node) All(yield func(*Node) bool) { n.each(yield) }

func (n *Node) each(yield func(*Node) bool) bool {
	return yield(n) && !slices.ContainsFunc(n.Inputs, func(input *Node) bool { return !input.each(yield) })
}
