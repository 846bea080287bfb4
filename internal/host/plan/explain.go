package plan

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/rhumb-geo/rhumb/join"
	"github.com/rhumb-geo/rhumb/registry"
)

// Explain returns the plan as lines of text, an operator a line, with its inputs indented below it.
// planJoin is how the joins would be planned to run.
func (p *Plan) Explain(planJoin func(join.Spec) (*join.Plan, error)) ([]string, error) {
	var lines []string
	var visit func(n *Node, depth int) error
	visit = func(n *Node, depth int) error {
		line := p.describe(n)
		if _, ok := n.Operator.(*Join); ok {
			planned, err := planJoin(p.JoinSpec(n, Bind))
			if err != nil {
				return err
			}
			line = "Join: " + planned.String() + line
		}
		lines = append(lines, strings.Repeat("  ", depth)+line)
		for _, input := range n.Inputs {
			if err := visit(input, depth+1); err != nil {
				return err
			}
		}
		return nil
	}
	err := visit(p.Root, 0)
	for i := 0; err == nil && i < len(p.Subqueries); i++ {
		lines = append(lines, p.Subqueries[i].Placeholder.Name+":")
		err = visit(p.Subqueries[i].Root, 1)
	}
	return lines, err
}

func (p *Plan) describe(n *Node) string {
	switch op := n.Operator.(type) {
	case *Scan:
		return fmt.Sprintf("Scan: %s (%s)", op.Name, list(n.Columns, p.name))
	case *Values:
		return fmt.Sprintf("Values: %d × %d", len(op.Rows), len(op.IDs))
	case *Filter:
		return "Filter: " + p.text(op.Condition)
	case *Project:
		items := make([]string, len(op.IDs))
		for i, id := range op.IDs {
			items[i] = p.name(id) + " = " + p.text(op.Exprs[i])
		}
		return "Project: " + strings.Join(items, ", ")
	case *Join:
		if len(op.Conditions) > 0 {
			return ": " + p.text(registry.And(op.Conditions...))
		}
	case *Unnest:
		return fmt.Sprintf("Unnest: %s = %s", list(op.IDs, p.name), list(op.Arrays, p.text))
	case *Aggregate:
		return "Aggregate: " + strings.TrimSpace(list(op.Calls, p.callText)+prefixed(" by ", list(op.Keys, p.name)))
	case *Sort:
		if op.Limit != NoLimit {
			return fmt.Sprintf("Top %d: %s", op.Limit, list(op.Keys, p.keyText))
		}
		return "Sort: " + list(op.Keys, p.keyText)
	case *Limit:
		return fmt.Sprintf("Limit: %d", op.Rows)
	}
	return ""
}

func (p *Plan) name(id int) string {
	if name := p.columns[id].Name; name != "" {
		return name
	}
	return "$" + strconv.Itoa(id)
}

func (p *Plan) callText(c Call) string {
	args := list(c.Args, p.text) + prefixed(" ORDER BY ", list(c.OrderBy, p.keyText))
	if c.Distinct {
		args = "DISTINCT " + args
	}
	text := fmt.Sprintf("%s = %s(%s)", p.name(c.ID), c.Function.Name, args)
	if c.Filter != nil {
		text += " FILTER " + p.text(c.Filter)
	}
	return text
}

func (p *Plan) keyText(key SortKey) string {
	text := p.text(key.Expr)
	if key.Descending {
		text += " DESC"
	}
	if key.NullsFirst {
		text += " NULLS FIRST"
	}
	return text
}

var formNames = map[registry.Op]string{
	registry.OpAnd: "AND", registry.OpOr: "OR", registry.OpCase: "CASE", registry.OpCoalesce: "coalesce", registry.OpTry: "try",
}

// text is for reading, not for parsing back: long literals are cut short.
func (p *Plan) text(e *registry.Expr) string {
	name := formNames[e.Op]
	switch e.Op {
	case registry.OpColumn:
		return p.name(e.Column)
	case registry.OpLiteral:
		return literalText(e.Value.Value(0))
	case registry.OpCall:
		name = e.Function.Name
	default:
	}
	args := make([]string, len(e.Args))
	for i, arg := range e.Args {
		args[i] = p.text(arg)
	}
	switch {
	case name == registry.CastName:
		return fmt.Sprintf("CAST(%s AS %s)", args[0], e.Type)
	case e.Op == registry.OpAnd || e.Op == registry.OpOr || len(args) == 2 && strings.ContainsAny(name, "+-*/%<=>|"):
		return "(" + strings.Join(args, " "+name+" ") + ")"
	default:
		return name + "(" + strings.Join(args, ", ") + ")"
	}
}

func literalText(value any) string {
	switch value := value.(type) {
	case nil:
		return "NULL"
	case string:
		return fmt.Sprintf("%.40q", value)
	case []byte:
		return fmt.Sprintf("X'%.20X'", value)
	default:
		return fmt.Sprint(value)
	}
}

func list[T any](items []T, text func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return strings.Join(texts, ", ")
}

func prefixed(prefix, text string) string {
	if text == "" {
		return ""
	}
	return prefix + text
}
