package plan

import (
	"slices"

	"github.com/rhumb-geo/rhumb/join"
	"github.com/rhumb-geo/rhumb/registry"
)

// joinGraph is a run of inner joins, taken apart into its tables and conditions.
type joinGraph struct {
	inputs     []*Node
	conditions []*joinCondition
	inputOf    map[int]int // by column
	// nearest has the ST_KNN condition that searches an input, or nil. The search sees all of the
	// input's rows, and other conditions apply to what it finds.
	nearest []*joinCondition
}

type joinCondition struct {
	*registry.Expr
	// missing lists the inputs that the condition reads and that are not joined yet.
	missing []int
}

// orderJoins rebuilds a run of inner joins. The largest table streams through all of them, and each
// next table is one that a condition ties to those before it.
func orderJoins(n *Node, conditions []*registry.Expr) *Node {
	g := &joinGraph{inputOf: map[int]int{}}
	g.connect(append(g.gather(n), conditions...))
	for i, input := range g.inputs {
		g.inputs[i] = input.pushDown(g.take(func(c *joinCondition) bool {
			return g.nearest[i] == nil && (len(c.missing) == 0 || c.waitsOnlyFor(i))
		}))
	}
	result, ready := g.add(g.largest())
	result = filtered(result, ready)
	for range len(g.inputs) - 1 {
		next, ready := g.add(g.next())
		result = joined(join.Inner, result, next, ready)
	}
	return result
}

// gather notes the tables under n's inner joins, and returns the joins' conditions.
func (g *joinGraph) gather(n *Node) []*registry.Expr {
	if op, ok := n.Operator.(*Join); ok && op.Kind == join.Inner {
		return slices.Concat(g.gather(n.Inputs[0]), g.gather(n.Inputs[1]), op.Conditions)
	}
	for _, id := range n.Columns {
		g.inputOf[id] = len(g.inputs)
	}
	g.inputs = append(g.inputs, n)
	return nil
}

func (g *joinGraph) connect(conditions []*registry.Expr) {
	g.nearest = make([]*joinCondition, len(g.inputs))
	for _, e := range conditions {
		c := &joinCondition{e, g.readBy(e)}
		g.conditions = append(g.conditions, c)
		if join.IsNearest(e) && len(c.missing) > 1 {
			for _, searched := range g.readBy(e.Args[1]) {
				g.nearest[searched] = c
			}
		}
	}
}

func (g *joinGraph) readBy(e *registry.Expr) (inputs []int) {
	for id := range columnsOf(e) {
		inputs = append(inputs, g.inputOf[id])
	}
	slices.Sort(inputs)
	return slices.Compact(inputs)
}

func (c *joinCondition) waitsOnlyFor(input int) bool {
	return len(c.missing) == 1 && c.missing[0] == input
}

// take removes and returns the conditions that pass a test.
func (g *joinGraph) take(test func(*joinCondition) bool) (taken []*registry.Expr) {
	g.conditions = slices.DeleteFunc(g.conditions, func(c *joinCondition) bool {
		passes := test(c)
		if passes {
			taken = append(taken, c.Expr)
		}
		return passes
	})
	return taken
}

// add counts an input as joined, and returns it with the conditions that it completes.
func (g *joinGraph) add(i int) (*Node, []*registry.Expr) {
	input := g.inputs[i]
	g.inputs[i] = nil
	return input, g.take(func(c *joinCondition) bool {
		c.missing = slices.DeleteFunc(c.missing, func(other int) bool { return other == i })
		return len(c.missing) == 0
	})
}

func (g *joinGraph) largest() int {
	best, most := 0, -1.0
	for i, input := range g.inputs {
		if weight := input.weight(); g.nearest[i] == nil && weight > most {
			best, most = i, weight
		}
	}
	return best
}

// The ranks of an input as the next to join. One that no condition ties to those before it has 0.
const (
	alreadyJoined = -2
	notReady      = -1 // ST_KNN searches it, for rows of an input that is not joined yet
	filtering     = 1
	indexable     = 2
)

// next returns the first of the inputs with the highest rank.
func (g *joinGraph) next() int {
	ranks := make([]int, len(g.inputs))
	for _, c := range g.conditions {
		if len(c.missing) == 1 {
			ranks[c.missing[0]] = max(ranks[c.missing[0]], selectivityRank(c.Expr))
		}
	}
	for i, input := range g.inputs {
		if input == nil {
			ranks[i] = alreadyJoined
		} else if g.nearest[i] != nil && !g.nearest[i].waitsOnlyFor(i) {
			ranks[i] = notReady
		}
	}
	return slices.Index(ranks, slices.Max(ranks))
}

// selectivityRank tells from its form whether an index can probably serve a condition.
func selectivityRank(condition *registry.Expr) int {
	isSpatial := func(e *registry.Expr) bool {
		return e.Op == registry.OpCall && e.Function.Spatial != registry.NotSpatial
	}
	if condition.Op == registry.OpCall && condition.Function.Name != "not" &&
		(condition.Function.Name == "=" || isSpatial(condition) || slices.ContainsFunc(condition.Args, isSpatial)) {
		return indexable
	}
	return filtering
}
