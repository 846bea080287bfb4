package plan

import (
	"slices"
	"strings"

	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/internal/host/sql"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// windowSignature describes a window function.
type windowSignature struct {
	// parameters has a letter for each: v for a value of the result's type, and n for a bigint.
	parameters string
	optional   int
	// result is nil for that of the values.
	result *types.Type
	// readsFrame is set if the function's frame matters, and otherwise looksAhead if rows after its peers do.
	readsFrame, looksAhead bool
}

var windowSignatures = map[WindowFunction]windowSignature{
	"":          {readsFrame: true}, // an aggregate
	RowNumber:   {result: types.Bigint},
	Rank:        {result: types.Bigint},
	DenseRank:   {result: types.Bigint},
	PercentRank: {result: types.Double, looksAhead: true},
	CumeDist:    {result: types.Double, looksAhead: true},
	Ntile:       {parameters: "n", result: types.Bigint, looksAhead: true},
	Lag:         {parameters: "vnv", optional: 2},
	Lead:        {parameters: "vnv", optional: 2, looksAhead: true},
	FirstValue:  {parameters: "v", readsFrame: true},
	LastValue:   {parameters: "v", readsFrame: true},
	NthValue:    {parameters: "vn", readsFrame: true},
}

func isWindowFunction(name string) bool {
	_, ok := windowSignatures[WindowFunction(strings.ToLower(name))]
	return ok
}

// window binds a call with OVER, and returns the column that will hold its result.
func (b *binder) window(e *sql.Expr, n *names) (*registry.Expr, error) {
	switch {
	case n.windows == nil:
		return nil, e.Errorf("a window function is not allowed in %s; select it in a subquery", n.clause)
	case e.Distinct || e.OrderBy != nil || e.Filter != nil:
		return nil, e.Errorf("DISTINCT, ORDER BY and FILTER are not supported in a call with OVER")
	case len(e.Over.PartitionBy)+len(e.Over.OrderBy) > limit.Keys:
		return nil, e.Errorf("OVER is beyond the limit of %d keys", limit.Keys)
	}
	inner := *n
	inner.windows, inner.clause = nil, "another window function"
	call, result, err := b.windowCall(e, &inner)
	if err != nil {
		return nil, err
	}
	w, err := b.windowKeys(e.Over, &inner)
	if err != nil {
		return nil, err
	}
	s := n.windows
	// In ORDER BY, an alias may stand for the result of a window, and this one then comes after all others.
	readsWindow := columnsOf(append(w.expressions(), (&Window{Calls: []WindowCall{call}}).expressions()...)...).meets(s.windowResults())
	if at := slices.IndexFunc(s.windows, w.hasKeysOf); at >= 0 && !readsWindow {
		w = s.windows[at]
	} else {
		s.windows = append(s.windows, w)
	}
	if at := slices.IndexFunc(w.Calls, call.same); at >= 0 {
		return b.reference(e.Position, e.Text, w.Calls[at].ID), nil
	}
	if len(s.windowResults()) == limit.Keys {
		return nil, e.Errorf("SELECT is beyond the limit of %d window calls", limit.Keys)
	}
	if _, _, err := b.originsOf(call.Args); err != nil {
		return nil, e.Locate(err)
	}
	call.ID = b.addComputed(call.values(result))
	w.Calls = append(w.Calls, call)
	return b.reference(e.Position, e.Text, call.ID), nil
}

func (b *binder) windowKeys(over *sql.Window, n *names) (_ *Window, err error) {
	bind := func(e *sql.Expr) (*registry.Expr, error) {
		return b.checked(e, n)
	}
	w := &Window{}
	for _, e := range over.PartitionBy {
		key, err := bind(e)
		if err == nil {
			err = checkComparable(e.Position, "PARTITION BY", key.Type)
		}
		if err != nil {
			return nil, err
		}
		w.PartitionBy = append(w.PartitionBy, key)
	}
	if w.OrderBy, err = b.sortKeys(over.OrderBy, bind); err != nil {
		return nil, err
	}
	w.PartitionBy = slices.DeleteFunc(w.PartitionBy, isLiteral)
	w.OrderBy = slices.DeleteFunc(w.OrderBy, func(key SortKey) bool { return isLiteral(key.Expr) })
	return w, nil
}

func isLiteral(e *registry.Expr) bool { return e.Op == registry.OpLiteral }

func (b *binder) windowCall(e *sql.Expr, n *names) (call WindowCall, result *types.Type, err error) {
	call = WindowCall{IgnoreNulls: e.Over.IgnoreNulls, Most: NoLimit}
	if call.Args, err = b.expressions(withoutStar(e.Args), n); err != nil {
		return call, nil, err
	}
	if isWindowFunction(e.Text) {
		call.Function = WindowFunction(strings.ToLower(e.Text))
		result, err = orAsTimes(b, call.Args, func(args []*registry.Expr) (*types.Type, error) {
			call.Args = args
			return b.coerceWindowArguments(call.Function, args)
		})
	} else if call.Aggregate, call.Args, err = b.bindAggregate(e.Text, call.Args); err == nil {
		result = call.Aggregate.Impl.Returns()
		if !call.Aggregate.Impl.IsAggregate() {
			err = types.Errorf(types.SyntaxError, "OVER needs a window function or an aggregate, not %s", e.Text)
		}
	}
	if err != nil {
		return call, nil, e.Locate(err)
	}
	written := e.Over.Frame
	call.Frame.Rows = written.Rows
	if call.Frame.Start, err = b.frameBound(written.Start, n); err == nil {
		call.Frame.End, err = b.frameBound(written.End, n)
	}
	if signature := windowSignatures[call.Function]; !signature.readsFrame {
		call.Frame = Frame{Rows: true, End: Bound{Kind: sql.CurrentRow}}
		if signature.looksAhead {
			call.Frame.End.Kind = sql.UnboundedFollowing
		}
	}
	return call, result, err
}

// values returns an expression that has its values from where the call has them.
func (c WindowCall) values(result *types.Type) *registry.Expr {
	if c.Aggregate != nil {
		return &registry.Expr{Op: registry.OpCall, Type: result, Function: c.Aggregate, Args: c.Args}
	}
	choice := &registry.Expr{Op: registry.OpCoalesce, Type: result}
	for i, arg := range c.Args {
		if windowSignatures[c.Function].parameters[i] == 'v' {
			choice.Args = append(choice.Args, arg)
		}
	}
	return choice
}

// coerceWindowArguments changes args, and returns the type of the result.
func (b *binder) coerceWindowArguments(function WindowFunction, args []*registry.Expr) (result *types.Type, err error) {
	signature := windowSignatures[function]
	if most := len(signature.parameters); len(args) > most || len(args) < most-signature.optional {
		return nil, types.Errorf(types.SyntaxError, "%s cannot take %d arguments", function, len(args))
	}
	if result = signature.result; result == nil {
		result = args[0].Type
		if len(args) == len("vnv") {
			result = registry.CommonType(args[0].Meeting(args[2].Type).Type, args[2].Meeting(result).Type)
		}
		if result == nil {
			return nil, types.Errorf(types.SyntaxError, "the value and the default of %s must be of one type, not %s and %s",
				function, args[0].Type, args[2].Type)
		}
	}
	for i := 0; err == nil && i < len(args); i++ {
		if signature.parameters[i] == 'n' {
			args[i], err = b.asBigint("the number given to "+string(function), args[i])
		} else {
			args[i], err = b.functions.Cast(args[i], result)
		}
	}
	return result, err
}

func (b *binder) asBigint(what string, e *registry.Expr) (*registry.Expr, error) {
	if registry.CommonType(e.Type, types.Bigint) != types.Bigint {
		return nil, types.Errorf(types.SyntaxError, "%s must be an integer, not %s", what, e.Type)
	}
	return b.functions.Cast(e, types.Bigint)
}

func (b *binder) frameBound(written sql.Bound, n *names) (Bound, error) {
	if written.Offset == nil {
		return Bound{Kind: written.Kind}, nil
	}
	offset, err := b.checked(written.Offset, n)
	if err != nil {
		return Bound{}, err
	}
	if offset.Type == types.Unknown {
		return Bound{}, written.Offset.Errorf("the offset of a frame must be an integer, not NULL")
	}
	offset, err = b.asBigint("the offset of a frame", offset)
	return Bound{written.Kind, offset}, written.Offset.Locate(err)
}

func (op *Window) hasKeysOf(other *Window) bool {
	return slices.EqualFunc(op.PartitionBy, other.PartitionBy, same) && slices.EqualFunc(op.OrderBy, other.OrderBy, sameKey)
}

func (c WindowCall) same(other WindowCall) bool {
	sameBound := func(a, b Bound) bool { return a.Kind == b.Kind && same(a.Offset, b.Offset) }
	return c.Function == other.Function && (c.Aggregate == nil || c.Aggregate.Name == other.Aggregate.Name) &&
		slices.EqualFunc(c.Args, other.Args, same) && c.IgnoreNulls == other.IgnoreNulls && c.Frame.Rows == other.Frame.Rows &&
		sameBound(c.Frame.Start, other.Frame.Start) && sameBound(c.Frame.End, other.Frame.End)
}

func (s *selection) windowResults() (ids []int) {
	for _, w := range s.windows {
		ids = append(ids, w.Results()...)
	}
	return ids
}

// widenFrames says outright that without an order, RANGE always means the whole partition.
func (op *Window) widenFrames() {
	for i := range op.Calls {
		if frame := &op.Calls[i].Frame; len(op.OrderBy) == 0 && !frame.Rows {
			frame.Start.Kind, frame.End.Kind = sql.UnboundedPreceding, sql.UnboundedFollowing
		}
	}
}

// windowed puts a node above input for each of the selection's windows.
func (b *binder) windowed(input *Node, s *selection) *Node {
	for _, w := range s.windows {
		w.widenFrames()
		places, keys := w.places(), len(w.PartitionBy)+len(w.OrderBy)
		places = append(places[:keys], slices.DeleteFunc(places[keys:], holdsConstant)...)
		input = above(b.compute(input, places), w, w.Results()...)
	}
	s.windows = nil
	return input
}
