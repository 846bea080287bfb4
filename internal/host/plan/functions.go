package plan

import "github.com/rhumb-geo/rhumb/registry"

// Functions lists the function of each call in the plan, with repeats.
func (p *Plan) Functions() []*registry.Function {
	var called calls
	called.addTree(p.Root)
	for _, subquery := range p.Subqueries {
		called.addTree(subquery.Root)
	}
	return called
}

type calls []*registry.Function

func (c *calls) addTree(root *Node) {
	for n := range root.All {
		c.add(n.Operator.expressions()...)
	}
}

func (c *calls) add(exprs ...*registry.Expr) {
	for _, e := range exprs {
		if e.Function != nil {
			*c = append(*c, e.Function)
		}
		c.add(e.Args...)
	}
}
