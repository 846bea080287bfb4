package registry

import (
	"context"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/rows/tuning"
	"github.com/rhumb-geo/rhumb/types"
)

// Evaluator computes expressions over batches. It belongs to one goroutine, and must be closed.
//
// Nothing is serialized between nested calls, and a part that reads no column is computed once,
// when a row first needs it.
type Evaluator struct {
	env      Env
	roots    []node
	results  []*types.Column
	selected []int32
}

// node is an expression with the buffers that one evaluator keeps for it.
type node interface {
	// evaluate returns a column of batch.Rows rows, of which only the given ones are meaningful.
	// A row that fails is NULL, and is recorded in env.
	evaluate(env *Env, batch types.Batch, rows []int32) *types.Column
}

// NewEvaluator returns an evaluator of the expressions.
func NewEvaluator(expressions ...*Expr) *Evaluator {
	e := &Evaluator{results: make([]*types.Column, len(expressions))}
	tuning.WatchArena(&e.env.arena, e.env.checkRoom)
	for _, expression := range expressions {
		e.roots = append(e.roots, once(compile(expression)))
	}
	return e
}

// Evaluate returns a column for each expression, with as many rows as the batch. Only the given
// rows, which ascend, are computed; the others hold arbitrary values that must not be read.
// The result is valid until the next call, and while the batch is.
//
// If rows fail, the error is the first one's [RowError]. The result is then still complete, with
// NULL or an arbitrary value in those rows, and Failures lists them. After any other error it is nil.
func (e *Evaluator) Evaluate(ctx context.Context, batch types.Batch, rows []int32) (_ []*types.Column, err error) {
	e.env.dropLargeArena()
	e.env.begin(ctx)
	defer e.env.guard(&err)
	for i, root := range e.roots {
		e.results[i] = root.evaluate(&e.env, batch, rows)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if failures := e.Failures(); len(failures) > 0 {
		return e.results, failures[0]
	}
	return e.results, nil
}

// Failures returns the first error of each row that failed in the last call, in order of row.
func (e *Evaluator) Failures() []RowError {
	slices.SortStableFunc(e.env.failures, func(a, b RowError) int { return int(a.Row - b.Row) })
	e.env.failures = slices.CompactFunc(e.env.failures, func(a, b RowError) bool { return a.Row == b.Row })
	return e.env.failures
}

// Filter returns those of the rows for which the evaluator's first expression, a boolean, is true.
// The result is valid until the next call.
func (e *Evaluator) Filter(ctx context.Context, batch types.Batch, rows []int32) ([]int32, error) {
	results, err := e.Evaluate(ctx, batch, rows)
	if err != nil {
		return nil, err
	}
	e.selected = selectTrue(e.selected, results[0], rows)
	return e.selected, nil
}

// Size returns roughly the bytes that the evaluator keeps for results, and in GEOS.
func (e *Evaluator) Size() int64 { return e.env.Size() }

// Close frees what the functions hold, such as GEOS objects.
func (e *Evaluator) Close() error { return e.env.Close() }

// compile returns e's node, and whether it is constant and still has to be wrapped by once.
func compile(e *Expr) (_ node, t *types.Type, constant bool) {
	switch e.Op {
	case OpColumn:
		return columnNode(e.Column), e.Type, false
	case OpLiteral:
		return &constantNode{value: e.Value}, e.Type, true
	default:
	}
	args, constants := make([]node, len(e.Args)), make([]bool, len(e.Args))
	for i, arg := range e.Args {
		args[i], _, constants[i] = compile(arg)
	}
	constant = !slices.Contains(constants, false)
	if !constant {
		// Only the largest constant parts are kept, since their arguments run just once.
		for i, arg := range args {
			args[i] = once(arg, e.Args[i].Type, constants[i])
		}
	}
	return newNode(e, args), e.Type, constant
}

func newNode(e *Expr, args []node) node {
	out := types.NewBuffer(e.Type)
	switch e.Op {
	case OpAnd, OpOr:
		return &logicNode{args: args, decisive: e.Op == OpOr, out: out}
	case OpCase:
		return &caseNode{args: args, out: out}
	case OpCoalesce:
		return &coalesceNode{args: args, out: out}
	case OpTry:
		return &tryNode{arg: args[0], out: out}
	default:
		return &callNode{
			function: e.Function, kernel: e.Function.newKernel(),
			args: args, columns: make([]*types.Column, len(args)), out: out,
		}
	}
}

func once(n node, t *types.Type, constant bool) node {
	if _, literal := n.(*constantNode); literal || !constant {
		return n
	}
	return &constantNode{pending: n, value: types.NullColumn(t, 1)}
}

type columnNode int

func (n columnNode) evaluate(env *Env, batch types.Batch, rows []int32) *types.Column {
	env.failBadValues(batch.Columns[n], rows)
	return batch.Columns[n]
}

type constantNode struct {
	pending  node // nil once value and err are known
	value    *types.Column
	err      error
	repeated *types.Column
}

func (n *constantNode) evaluate(env *Env, batch types.Batch, rows []int32) *types.Column {
	if n.pending != nil && len(rows) > 0 {
		n.compute(env)
	}
	if n.err != nil {
		for _, row := range rows {
			env.failures = append(env.failures, RowError{row, n.err})
		}
	}
	if n.repeated == nil || n.repeated.Len() != batch.Rows {
		n.repeated = n.value.Repeat(0, batch.Rows)
	}
	return n.repeated
}

func (n *constantNode) compute(env *Env) {
	before := len(env.failures)
	value := n.pending.evaluate(env, types.Batch{Rows: 1}, types.AllRows(1))
	if env.ctx.Err() != nil {
		return // the value may be unfinished, and a later call can try again
	}
	if len(env.failures) > before {
		n.err, env.failures = env.failures[before].Err, env.failures[:before]
	} else {
		n.value = keep(value, 0)
	}
	n.pending, n.repeated = nil, nil
}

type callNode struct {
	function *Function
	kernel   Kernel
	args     []node
	columns  []*types.Column
	present  []int32
	out      *types.Column
}

func (n *callNode) evaluate(env *Env, batch types.Batch, rows []int32) *types.Column {
	n.out.Reset(batch.Rows)
	for i, arg := range n.args {
		n.columns[i] = arg.evaluate(env, batch, rows)
		// As in Presto, a NULL argument spares a row the later arguments, and their errors.
		if nulls := n.columns[i].Nulls(); nulls != nil && !n.function.Impl.seesNulls {
			present := n.present[:0]
			for _, row := range rows {
				if nulls[row] {
					n.out.SetNull(row)
				} else {
					present = append(present, row)
				}
			}
			rows, n.present = present, present
		}
	}
	if len(rows) > 0 && env.ctx.Err() == nil {
		env.function = n.function
		env.beginResults(n.out.Type())
		n.kernel(env, n.columns, rows, n.out)
	}
	return n.out
}
