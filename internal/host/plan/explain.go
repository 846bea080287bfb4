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
	x := &explainer{Plan: p, planJoin: planJoin}
	if err := x.add(p.Root, 0); err != nil {
		return nil, err
	}
	for _, subquery := range p.Subqueries {
		x.lines = append(x.lines, subquery.Placeholder.Name+":")
		if err := x.add(subquery.Root, 1); err != nil {
			return nil, err
		}
	}
	return x.lines, nil
}

// explainer words a plan's operators, columns and expressions.
type explainer struct {
	*Plan
	planJoin func(join.Spec) (*join.Plan, error)
	lines    []string
}

func (x *explainer) add(n *Node, depth int) error {
	line, err := n.Operator.describe(n, x)
	if err != nil {
		return err
	}
	x.lines = append(x.lines, strings.Repeat("  ", depth)+line)
	for _, input := range n.Inputs {
		if err := x.add(input, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (x *explainer) name(id int) string {
	if name := x.columns[id].Name; name != "" {
		return name
	}
	return "$" + strconv.Itoa(id)
}

var formNames = map[registry.Op]string{
	registry.OpAnd: "AND", registry.OpOr: "OR", registry.OpCase: "CASE", registry.OpCoalesce: "coalesce", registry.OpTry: "try",
}

// text is for reading, not for parsing back: long literals are cut short.
func (x *explainer) text(e *registry.Expr) string {
	name := formNames[e.Op]
	switch e.Op {
	case registry.OpColumn:
		return x.name(e.Column)
	case registry.OpLiteral:
		return literalText(e.Value.Value(0))
	case registry.OpCall:
		name = e.Function.Name
	default:
	}
	args := make([]string, len(e.Args))
	for i, arg := range e.Args {
		args[i] = x.text(arg)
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
