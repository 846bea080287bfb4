package plan

import "github.com/rhumb-geo/rhumb/registry"

// Functions lists the function of each call in the plan, with repeats.
func (p *Plan) Functions() []*registry.Function {
	var called calls
	called.addNode(p.Root)
	for _, subquery := range p.Subqueries {
		called.addNode(subquery.Root)
	}
	return called
}

type calls []*registry.Function

func (c *calls) addNode(n *Node) {
	switch op := n.Operator.(type) {
	case *Values:
		for _, row := range op.Rows {
			c.add(row...)
		}
	case *Filter:
		c.add(op.Condition)
	case *Project:
		c.add(op.Exprs...)
	case *Join:
		c.add(op.Conditions...)
	case *Unnest:
		c.add(op.Arrays...)
	case *Aggregate:
		for _, call := range op.Calls {
			*c = append(*c, call.Function)
			if c.add(call.Exprs()...); call.Filter != nil {
				c.add(call.Filter)
			}
		}
	}
	for _, input := range n.Inputs {
		c.addNode(input)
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
