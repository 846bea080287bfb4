// Package sql parses the SELECT statements that the host runs. It checks syntax only, and knows no
// table, function or type.
package sql

import (
	"slices"
	"strings"

	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/internal/base/secrets"
	"github.com/rhumb-geo/rhumb/internal/base/suggest"
)

//go:generate go run golang.org/x/tools/cmd/goyacc@v0.54.0 -l -v "" -o grammar.go grammar.y

// Parse reads one statement, in time linear in its length. Its errors are SYNTAX_ERRORs with a position.
func Parse(text string) (*Statement, error) {
	p, err := parse(text, tStatement)
	return p.statement, err
}

// ParseExpression is [Parse] for a lone expression.
func ParseExpression(text string) (*Expr, error) {
	p, err := parse(text, tExpression)
	return p.expression, err
}

// parser feeds tokens to the generated code, and holds what its actions build.
type parser struct {
	lexer      lexer
	goal       int // the token that tells the grammar what to expect; 0 once it is sent
	last       token
	beforeLast int    // the kind of the token before it
	jsonCall   string // the last of jsonForms that was called
	err        error
	statement  *Statement
	expression *Expr
}

// jsonForms are Trino's JSON functions with a syntax of their own, which fails before their names are looked up.
var jsonForms = strings.Fields("json_array json_exists json_object json_query json_table json_value")

func parse(text string, goal int) (*parser, error) {
	p := &parser{lexer: newLexer(text), goal: goal}
	yyParse(p)
	if p.err != nil {
		return &parser{}, p.err
	}
	return p, nil
}

func (p *parser) Lex(value *yySymType) int {
	if goal := p.goal; goal != 0 {
		p.goal = 0
		return goal
	}
	if p.err == nil {
		before := p.last
		p.beforeLast = before.kind
		p.last, p.err = p.lexer.next()
		if p.last.kind == '(' && slices.Contains(jsonForms, strings.ToLower(before.source)) {
			p.jsonCall = before.source
		}
	}
	if p.err != nil {
		return tUnsupported
	}
	value.at, value.text = p.last.Position, p.last.text
	return p.last.kind
}

// Error words the generated parser's complaint, which is always about the last token.
func (p *parser) Error(string) {
	switch t := p.last; {
	case p.err != nil:
	case t.kind == 0:
		p.fail(t.Errorf("the statement ends too soon"))
	case t.kind == tUnsupported && waysAround[t.text] != "":
		p.fail(t.Errorf("%s is not supported; %s", t.text, waysAround[t.text]))
	case t.kind == tAll && (p.beforeLast == tComparison || p.beforeLast == '<' || p.beforeLast == '>'):
		p.fail(t.Errorf("ALL (subquery) is not supported; %s", quantifiedWay))
	case t.kind == tOffset:
		p.fail(t.Errorf("unexpected OFFSET; it stands after ORDER BY and before LIMIT"))
	case t.kind == tUnsupported:
		p.fail(t.Errorf("%s is not supported", t.text))
	case t.kind == tName && otherStatements[strings.ToUpper(t.text)] && p.lexer.count == 1:
		p.fail(t.Errorf("%s is not supported; only queries are", strings.ToUpper(t.text)))
	case t.kind == tWith && p.beforeLast == tRow, t.kind == tWith && p.beforeLast == tRows:
		p.fail(t.Errorf("WITH TIES is not supported; select rank() in a subquery, and filter that"))
	case p.jsonCall != "":
		p.fail(t.Errorf("unexpected %s; JSON functions such as %s are not supported; %s", abbreviate(t.source), p.jsonCall, suggest.WithoutJSON))
	default:
		p.fail(t.Errorf("unexpected %s", abbreviate(t.source)))
	}
}

func (p *parser) fail(err error) {
	if p.err == nil {
		p.err = err
	}
}

func abbreviate(source string) string {
	const most = 40
	source = secrets.Text(source)
	if len(source) > most {
		source = strings.ToValidUTF8(source[:most], "") + "…"
	}
	if strings.ContainsAny(source[:1], `'"`) {
		return source
	}
	return "'" + source + "'"
}

// node returns an expression. Everything that walks one recurses, so its depth is bounded here.
func (p *parser) node(at Position, kind ExprKind, text string, args ...*Expr) *Expr {
	e := &Expr{Position: at, Kind: kind, Text: text, Args: args}
	for _, arg := range args {
		p.deepen(e, arg)
	}
	return e
}

func (p *parser) deepen(e, arg *Expr) {
	if e.depth = max(e.depth, arg.depth+1); e.depth > limit.ExpressionDepth {
		p.fail(e.Errorf("the expression is nested beyond the limit of %d levels", limit.ExpressionDepth))
	}
}

func (p *parser) call(at Position, name string, args ...*Expr) *Expr {
	return p.node(at, Call, name, args...)
}

func (p *parser) negatedIf(negated bool, e *Expr) *Expr {
	if negated {
		return p.call(e.Position, "not", e)
	}
	return e
}

// connect keeps a chain of ANDs or ORs flat, however long it is.
func (p *parser) connect(kind ExprKind, left, right *Expr) *Expr {
	if left.Kind != kind {
		return p.node(left.Position, kind, "", left, right)
	}
	left.Args = append(left.Args, right)
	p.deepen(left, right)
	return left
}

// minus makes the sign part of a number, since the least bigint has no positive counterpart.
func (p *parser) minus(at Position, e *Expr) *Expr {
	if e.Kind == Number && e.Text[0] != '-' {
		return p.node(at, Number, "-"+e.Text)
	}
	return p.call(at, "-", e)
}

// caseOf builds a CASE, whose operand may be nil, from its WHEN and THEN expressions.
func (p *parser) caseOf(at Position, operand *Expr, branches []*Expr, otherwise *Expr) *Expr {
	for i := 0; operand != nil && i < len(branches); i += 2 {
		branches[i] = p.call(branches[i].Position, "=", operand, branches[i])
	}
	if otherwise == nil {
		otherwise = p.node(at, Null, "")
	}
	return p.node(at, Case, "", append(branches, otherwise)...)
}

func (p *parser) cast(at Position, kind ExprKind, e *Expr, to *TypeName) *Expr {
	cast := p.node(at, kind, "", e)
	cast.Type = to
	return cast
}

func (p *parser) in(at Position, e *Expr, list []*Expr) *Expr {
	return p.call(at, "in", slices.Insert(list, 0, e)...)
}

// extractable lists the fields of EXTRACT, each of which is also a function.
var extractable = strings.Fields(`year quarter month week day day_of_month day_of_week dow day_of_year doy year_of_week yow
	hour minute second timezone_hour timezone_minute`)

func (p *parser) extract(at Position, field string, from *Expr) *Expr {
	if !slices.Contains(extractable, strings.ToLower(field)) {
		p.fail(at.Errorf("EXTRACT has no field %s; it has %s, and to_unixtime gives the seconds since 1970",
			abbreviate(field), strings.Join(extractable, ", ")))
	}
	return p.call(at, field, from)
}

// ungrouped takes the parentheses off GROUP BY (a, b).
func ungrouped(keys []*Expr) (plain []*Expr) {
	for _, key := range keys {
		if key.Kind == Call && key.Text == "row" {
			plain = append(plain, key.Args...)
		} else {
			plain = append(plain, key)
		}
	}
	return plain
}

func selectAll(from *Relation) *Query {
	star := &Expr{Position: from.Position, Kind: Star}
	return &Query{Position: from.Position, Select: []Item{{Expr: star}}, From: from}
}

func selectAllOf(at Position, q *Query) *Query {
	return selectAll(&Relation{Position: at, Kind: Derived, Query: q})
}

// combined keeps a chain of one set operation flat, however long it is. Parentheses end a chain.
func combined(at Position, kind SetKind, left, right *Query) *Query {
	if chain := left.From; chain != nil && chain.Kind == Combined && chain.Set == kind {
		chain.Operands = append(chain.Operands, right)
		return left
	}
	return selectAll(&Relation{Position: at, Kind: Combined, Set: kind, Operands: []*Query{left, right}})
}

// offsetBound reads UNBOUNDED, which elsewhere can name a column, in the place of an offset.
func offsetBound(kind, unbounded BoundKind, offset *Expr) Bound {
	if offset.Kind == Name && strings.EqualFold(offset.Text, "UNBOUNDED") {
		return Bound{Kind: unbounded}
	}
	return Bound{kind, offset}
}

func (p *parser) frame(f Frame, start, end Bound) Frame {
	switch {
	case start.Kind > end.Kind || start.Kind == UnboundedFollowing || end.Kind == UnboundedPreceding:
		p.fail(f.Errorf("a frame cannot run from %s to %s", start.Kind, end.Kind))
	case !f.Rows && (start.Offset != nil || end.Offset != nil):
		p.fail(f.Errorf("a RANGE frame with an offset is not supported; use ROWS, or join the table to itself"))
	}
	f.Start, f.End = start, end
	return f
}

// renamed gives r an alias's names. One that has its own, as in ((VALUES 1) a) b, is wrapped.
func renamed(r, alias *Relation) *Relation {
	if alias == nil {
		return r
	}
	if r.Alias != "" {
		r = &Relation{Position: r.Position, Kind: Derived, Query: selectAll(r)}
	}
	r.Alias, r.Columns = alias.Alias, alias.Columns
	return r
}
