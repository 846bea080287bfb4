// The grammar of the host's SQL. After changing it, run `go generate`; it must have no conflicts.
// A symbol's position, $<at>n, is that of its first token.

%{
package sql

func p(lexer yyLexer) *parser { return lexer.(*parser) }
%}

%union {
	at        Position
	text      string
	texts     []string
	flag      bool
	expr      *Expr
	exprs     []*Expr
	item      Item
	items     []Item
	key       SortKey
	keys      []SortKey
	query     *Query
	relation  *Relation
	relations []*Relation
	join      JoinKind
	set       SetKind
	tail      Tail
	window    *Window
	frame     Frame
	bound     Bound
	typ       *TypeName
	typs      []*TypeName
}

%token tStatement tExpression tUnsupported tStray
%token <text> tName tNumber tString tBinary tComparison tAsc tDesc tExplain
%token tAll tAnd tArray tAs tBetween tBy tCase tCast tConcat tCross tDistinct tElse tEnd tEscape tFalse tFilter
%token tFrom tFull tGroup tHaving tIn tInner tIs tJoin tLeft tLike tLimit tNot tNull tNullsFirst tNullsLast tOn tOr
%token tOrder tOuter tRight tSelect tThen tTrue tTryCast tUnnest tUsing tValues tWhen tWhere tWith tWithOrdinality
%token tUnion tIntersect tExcept tExists tOffset tFetchFirst tOver tPartition tIgnoreNulls tRespectNulls tCurrentRow
%token tInterval tTo tAtTimeZone tExtract
%token <text> tClock tRow tRows tRange tGroups tOnly tPreceding tFollowing

%type <text> name dotted comparison sign
%type <texts> names columns words units
%type <flag> distinct not descending nullsFirst ordinality ignoreNulls
%type <expr> expr predicate value primary where having offset limit optionalLimit call filter operand else
%type <exprs> exprs optionalExprs groupBy partitionBy branches
%type <item> item
%type <items> items
%type <key> key
%type <keys> keys orderBy
%type <query> whole query enclosed term body
%type <tail> tail optionalTail
%type <set> union
%type <window> window
%type <frame> frame unit
%type <bound> bound
%type <relation> from relations relation aliased source alias named
%type <relations> nameds
%type <join> join
%type <typ> type parameter
%type <typs> parameters

// A query in two pairs of parentheses is still a query, and not yet an expression or a relation.
%nonassoc tEnclosed
%nonassoc ')'
%left tUnion tExcept
%left tIntersect
%left tOr
%left tAnd
%right tNot
%left tConcat
%left '+' '-'
%left '*' '/' '%'
%right tSign
%left tAtTimeZone

%%

goal:
	tStatement whole end           { p(yylex).statement = &Statement{Query: $2} }
|	tStatement tExplain whole end  { p(yylex).statement = &Statement{Query: $3, Explain: true} }
|	tExpression expr               { p(yylex).expression = $2 }

end: | ';'

whole: query | enclosed

enclosed:
	'(' query ')'     { $$ = $2 }
|	'(' enclosed ')'  { $$ = $2 }

query:
	body optionalTail               { $$.Tail = $2 }
|	enclosed tail                   { $$ = selectAllOf($<at>1, $1); $$.Tail = $2 }
|	tWith nameds term optionalTail  { $$ = $3; $$.With, $$.Tail = $2, $4 }

nameds:
	named             { $$ = []*Relation{$1} }
|	nameds ',' named  { $$ = append($1, $3) }

named:
	name columns tAs enclosed  { $$ = &Relation{Position: $<at>1, Kind: Derived, Query: $4, Alias: $1, Columns: $2} }

term:
	body
|	enclosed  { $$ = selectAllOf($<at>1, $1) }

body:
	tSelect distinct items from where groupBy having
	{ $$ = &Query{Position: $<at>1, Distinct: $2, Select: $3, From: $4, Where: $5, GroupBy: $6, Having: $7} }
|	tValues exprs
	{ $$ = selectAll(&Relation{Position: $<at>1, Kind: Values, Exprs: $2}) }
|	term union term %prec tUnion   { $$ = combined($<at>2, $2, $1, $3) }
|	term tExcept once term         { $$ = combined($<at>2, Except, $1, $4) }
|	term tIntersect once term      { $$ = combined($<at>2, Intersect, $1, $4) }

union:
	tUnion once  { $$ = Union }
|	tUnion tAll  { $$ = UnionAll }

once: | tDistinct

distinct:
	           { $$ = false }
|	tAll       { $$ = false }
|	tDistinct  { $$ = true }

items:
	item            { $$ = []Item{$1} }
|	items ',' item  { $$ = append($1, $3) }

item:
	expr             { $$ = Item{Expr: $1} }
|	expr name        { $$ = Item{Expr: $1, Alias: $2} }
|	expr tAs name    { $$ = Item{Expr: $1, Alias: $3} }
|	expr tAs tAll    { $$ = Item{Expr: $1, Alias: $<text>3} }
|	'*'              { $$ = Item{Expr: p(yylex).node($<at>1, Star, "")} }
|	primary '.' '*'  { $$ = Item{Expr: p(yylex).node($<at>1, Star, "", $1)} }

where:
	             { $$ = nil }
|	tWhere expr  { $$ = $2 }

groupBy:
	                  { $$ = nil }
|	tGroup tBy exprs  { $$ = ungrouped($3) }
|	tGroup tBy '(' ')'  { p(yylex).fail($<at>3.Errorf("an empty grouping set is not supported; leave GROUP BY out")) }

having:
	              { $$ = nil }
|	tHaving expr  { $$ = $2 }

orderBy:
	                 { $$ = nil }
|	tOrder tBy keys  { $$ = $3 }

keys:
	key           { $$ = []SortKey{$1} }
|	keys ',' key  { $$ = append($1, $3) }

key:
	expr descending nullsFirst  { $$ = SortKey{Expr: $1, Descending: $2, NullsFirst: $3} }

descending:
	       { $$ = false }
|	tAsc   { $$ = false }
|	tDesc  { $$ = true }

nullsFirst:
	             { $$ = false }
|	tNullsLast   { $$ = false }
|	tNullsFirst  { $$ = true }

optionalTail:
	{ $$ = Tail{} }
|	tail

tail:
	tOrder tBy keys optionalLimit         { $$ = Tail{OrderBy: $3, Limit: $4} }
|	tOrder tBy keys offset optionalLimit  { $$ = Tail{OrderBy: $3, Offset: $4, Limit: $5} }
|	offset optionalLimit                  { $$ = Tail{Offset: $1, Limit: $2} }
|	limit                                 { $$ = Tail{Limit: $1} }

offset:
	tOffset tNumber       { $$ = p(yylex).node($<at>2, Number, $2) }
|	tOffset tNumber rows  { $$ = p(yylex).node($<at>2, Number, $2) }

rows: tRow | tRows

optionalLimit:
	{ $$ = nil }
|	limit

limit:
	tLimit tAll                     { $$ = nil }
|	tLimit tNumber                  { $$ = p(yylex).node($<at>2, Number, $2) }
|	tFetchFirst tNumber rows tOnly  { $$ = p(yylex).node($<at>2, Number, $2) }

// Relations

from:
	                 { $$ = nil }
|	tFrom relations  { $$ = $2 }

relations:
	relation
|	relations ',' relation  { $$ = &Relation{Position: $<at>3, Kind: Joined, Left: $1, Right: $3} }

relation:
	aliased
|	relation tCross tJoin aliased
	{ $$ = &Relation{Position: $<at>2, Kind: Joined, Left: $1, Right: $4} }
|	relation join aliased tOn expr
	{ $$ = &Relation{Position: $<at>2, Kind: Joined, Join: $2, Left: $1, Right: $3, On: $5} }
|	relation join aliased tUsing '(' names ')'
	{ $$ = &Relation{Position: $<at>4, Kind: Joined, Join: $2, Left: $1, Right: $3, Using: $6} }

join:
	tJoin               { $$ = Inner }
|	tInner tJoin        { $$ = Inner }
|	tLeft outer tJoin   { $$ = Left }
|	tRight outer tJoin  { $$ = Right }
|	tFull outer tJoin   { $$ = Full }

outer: | tOuter

aliased:
	source alias  { $$ = renamed($1, $2) }

source:
	dotted                            { $$ = &Relation{Position: $<at>1, Kind: Table, Name: $1} }
|	tString                           { $$ = &Relation{Position: $<at>1, Kind: Path, Name: $1} }
|	enclosed %prec tEnclosed          { $$ = &Relation{Position: $<at>1, Kind: Derived, Query: $1} }
|	'(' relation ')'                  { $$ = $2 }
|	tUnnest '(' exprs ')' ordinality  { $$ = &Relation{Position: $<at>1, Kind: Unnest, Exprs: $3, Ordinality: $5} }

ordinality:
	                 { $$ = false }
|	tWithOrdinality  { $$ = true }

alias:
	                  { $$ = nil }
|	name columns      { $$ = &Relation{Alias: $1, Columns: $2} }
|	tAs name columns  { $$ = &Relation{Alias: $2, Columns: $3} }

columns:
	               { $$ = nil }
|	'(' names ')'  { $$ = $2 }

names:
	name            { $$ = []string{$1} }
|	names ',' name  { $$ = append($1, $3) }

dotted:
	name
|	name '.' name           { $$ = $1 + "." + $3 }
|	name '.' name '.' name  { $$ = $1 + "." + $3 + "." + $5 }

name: tName | tAsc | tDesc | tExplain | tRow | tRows | tRange | tGroups | tOnly | tPreceding | tFollowing

// Expressions, from the loosest binding to the tightest

exprs:
	expr            { $$ = []*Expr{$1} }
|	exprs ',' expr  { $$ = append($1, $3) }

optionalExprs:
	{ $$ = nil }
|	exprs

expr:
	predicate
|	expr tOr expr   { $$ = p(yylex).connect(Or, $1, $3) }
|	expr tAnd expr  { $$ = p(yylex).connect(And, $1, $3) }
|	tNot expr       { $$ = p(yylex).call($<at>1, "not", $2) }

predicate:
	value
|	value comparison value               { $$ = p(yylex).call($<at>2, $2, $1, $3) }
|	value not tBetween value tAnd value  { $$ = p(yylex).negatedIf($2, p(yylex).call($<at>3, "between", $1, $4, $6)) }
|	value not tLike value                { $$ = p(yylex).negatedIf($2, p(yylex).call($<at>3, "like", $1, $4)) }
|	value not tLike value tEscape value  { $$ = p(yylex).negatedIf($2, p(yylex).call($<at>3, "like", $1, $4, $6)) }
|	value tIs not tNull                  { $$ = p(yylex).negatedIf($3, p(yylex).call($<at>2, "is_null", $1)) }
|	value tIs not tDistinct tFrom value  { $$ = p(yylex).negatedIf($3, p(yylex).call($<at>2, "is_distinct_from", $1, $6)) }
|	value not tIn '(' exprs ')'          { $$ = p(yylex).negatedIf($2, p(yylex).in($<at>3, $1, $5)) }
|	value not tIn '(' query ')'
	{
		$$ = p(yylex).node($<at>3, InSubquery, "", $1)
		$$.Query = $5
		$$ = p(yylex).negatedIf($2, $$)
	}

comparison:
	tComparison
|	'<'  { $$ = "<" }
|	'>'  { $$ = ">" }

not:
	      { $$ = false }
|	tNot  { $$ = true }

value:
	primary
|	value tConcat value    { $$ = p(yylex).call($<at>2, "||", $1, $3) }
|	value '+' value        { $$ = p(yylex).call($<at>2, "+", $1, $3) }
|	value '-' value        { $$ = p(yylex).call($<at>2, "-", $1, $3) }
|	value '*' value        { $$ = p(yylex).call($<at>2, "*", $1, $3) }
|	value '/' value        { $$ = p(yylex).call($<at>2, "/", $1, $3) }
|	value '%' value        { $$ = p(yylex).call($<at>2, "%", $1, $3) }
|	'-' value %prec tSign  { $$ = p(yylex).minus($<at>1, $2) }
|	'+' value %prec tSign  { $$ = $2 }
|	value tAtTimeZone primary  { $$ = p(yylex).call($<at>2, "at_timezone", $1, $3) }

primary:
	tNull                              { $$ = p(yylex).node($<at>1, Null, "") }
|	tTrue                              { $$ = p(yylex).node($<at>1, Boolean, "true") }
|	tFalse                             { $$ = p(yylex).node($<at>1, Boolean, "false") }
|	tNumber                            { $$ = p(yylex).node($<at>1, Number, $1) }
|	tString                            { $$ = p(yylex).node($<at>1, String, $1) }
|	tBinary                            { $$ = p(yylex).node($<at>1, Binary, $1) }
|	name                               { $$ = p(yylex).node($<at>1, Name, $1) }
|	primary '.' name                   { $$ = p(yylex).node($<at>1, Field, $3, $1) }
|	primary '[' value ']'              { $$ = p(yylex).call($<at>2, "subscript", $1, $3) }
|	tArray '[' optionalExprs ']'       { $$ = p(yylex).call($<at>1, "array_constructor", $3...) }
|	'(' expr ')'                       { $$ = $2 }
|	'(' expr ',' exprs ')'             { $$ = p(yylex).call($<at>1, "row", append([]*Expr{$2}, $4...)...) }
|	enclosed %prec tEnclosed           { $$ = p(yylex).node($<at>1, Subquery, ""); $$.Query = $1 }
|	tExists enclosed                   { $$ = p(yylex).node($<at>1, Exists, ""); $$.Query = $2 }
|	tCase operand branches else tEnd   { $$ = p(yylex).caseOf($<at>1, $2, $3, $4) }
|	tCast '(' expr tAs type ')'        { $$ = p(yylex).cast($<at>1, Cast, $3, $5) }
|	tTryCast '(' expr tAs type ')'     { $$ = p(yylex).cast($<at>1, TryCast, $3, $5) }
|	name tString
	{ $$ = p(yylex).cast($<at>1, Literal, p(yylex).node($<at>2, String, $2), &TypeName{Position: $<at>1, Words: []string{$1}}) }
|	tInterval sign tString units
	{ $$ = p(yylex).node($<at>1, Interval, $2, p(yylex).node($<at>3, String, $3)); $$.Type = &TypeName{Position: $<at>4, Words: $4} }
|	tExtract '(' name tFrom value ')'  { $$ = p(yylex).extract($<at>3, $3, $5) }
|	tClock                             { $$ = p(yylex).call($<at>1, $1) }
|	call
|	call ignoreNulls tOver '(' window ')'  { $$.Over, $5.IgnoreNulls = $5, $2 }

sign:
	     { $$ = "" }
|	'+'  { $$ = "" }
|	'-'  { $$ = "-" }

units:
	name           { $$ = []string{$1} }
|	name tTo name  { $$ = []string{$1, $3} }

call:
	name '(' ')' filter                { $$ = p(yylex).call($<at>1, $1); $$.Filter = $4 }
|	name '(' '*' ')' filter            { $$ = p(yylex).call($<at>1, $1, p(yylex).node($<at>3, Star, "")); $$.Filter = $5 }
|	name '(' distinct exprs orderBy ')' filter
	{ $$ = p(yylex).call($<at>1, $1, $4...); $$.Distinct, $$.OrderBy, $$.Filter = $3, $5, $7 }

filter:
	                             { $$ = nil }
|	tFilter '(' tWhere expr ')'  { $$ = $4 }

operand:
	{ $$ = nil }
|	expr

branches:
	tWhen expr tThen expr           { $$ = []*Expr{$2, $4} }
|	branches tWhen expr tThen expr  { $$ = append($1, $3, $5) }

else:
	            { $$ = nil }
|	tElse expr  { $$ = $2 }

// Windows

ignoreNulls:
	               { $$ = false }
|	tRespectNulls  { $$ = false }
|	tIgnoreNulls   { $$ = true }

window:
	partitionBy orderBy frame  { $$ = &Window{PartitionBy: $1, OrderBy: $2, Frame: $3} }

partitionBy:
	                      { $$ = nil }
|	tPartition tBy exprs  { $$ = $3 }

frame:
	                                { $$ = Frame{Start: Bound{Kind: UnboundedPreceding}, End: Bound{Kind: CurrentRow}} }
|	unit bound                      { $$ = p(yylex).frame($1, $2, Bound{Kind: CurrentRow}) }
|	unit tBetween bound tAnd bound  { $$ = p(yylex).frame($1, $3, $5) }

unit:
	tRows    { $$ = Frame{Position: $<at>1, Rows: true} }
|	tRange   { $$ = Frame{Position: $<at>1} }
|	tGroups  { p(yylex).fail($<at>1.Errorf("a GROUPS frame is not supported; use ROWS")) }

bound:
	tCurrentRow       { $$ = Bound{Kind: CurrentRow} }
|	value tPreceding  { $$ = offsetBound(Preceding, UnboundedPreceding, $1) }
|	value tFollowing  { $$ = offsetBound(Following, UnboundedFollowing, $1) }

// Types

type:
	words                     { $$ = &TypeName{Position: $<at>1, Words: $1} }
|	words '(' parameters ')'  { $$ = &TypeName{Position: $<at>1, Words: $1, Parameters: $3} }
|	words '(' parameters ')' tWith words
	{ $$ = &TypeName{Position: $<at>1, Words: append(append($1, "with"), $6...), Parameters: $3} }
|	words '<' parameters '>'  { $$ = &TypeName{Position: $<at>1, Words: $1, Parameters: $3} }

words:
	name         { $$ = []string{$1} }
|	words name   { $$ = append($1, $2) }
|	words tWith  { $$ = append($1, "with") }
|	words tTo    { $$ = append($1, "to") }

parameters:
	parameter                 { $$ = []*TypeName{$1} }
|	parameters ',' parameter  { $$ = append($1, $3) }

parameter:
	type
|	tNumber  { $$ = &TypeName{Position: $<at>1, Words: []string{$1}} }
