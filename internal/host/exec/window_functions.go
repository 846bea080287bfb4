package exec

import (
	"context"
	"math"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/base/branchless"
	"github.com/rhumb-geo/rhumb/internal/base/reuse"
	"github.com/rhumb-geo/rhumb/internal/host/plan"
	"github.com/rhumb-geo/rhumb/internal/rows/badvalue"
	"github.com/rhumb-geo/rhumb/types"
)

// prepare does what a call needs before any row's result, and returns what makes its function for a thread.
func (w *windowing) prepare(ctx context.Context, call plan.WindowCall) (func() windowFunction, error) {
	args, err := w.seriesOf(ctx, call.Args...)
	if err != nil {
		return nil, err
	}
	newFramer, err := w.framers(ctx, call.Frame)
	if err != nil {
		return nil, err
	}
	switch call.Function {
	case plan.RowNumber, plan.Rank, plan.DenseRank, plan.Ntile:
		return func() windowFunction { return &numberer{function: call.Function, args: cursorsOn(args)} }, nil
	case plan.PercentRank, plan.CumeDist:
		return func() windowFunction { return &fractioner{function: call.Function} }, nil
	case plan.Lag, plan.Lead, plan.FirstValue, plan.LastValue, plan.NthValue:
		var counted *marks
		if call.IgnoreNulls {
			counted, err = w.markPresent(ctx, args[0])
		}
		return func() windowFunction {
			return &picker{function: call.Function, args: cursorsOn(args), framer: newFramer(), counted: counted}
		}, err
	default:
		return w.prepareAggregate(ctx, call, args, newFramer)
	}
}

// light is embedded in the functions that hold nothing to speak of.
type light struct{}

func (light) size() int64 { return 0 }
func (light) Close()      {}

// numberer computes the functions that number rows.
type numberer struct {
	light
	function plan.WindowFunction
	args     []cursor
	numbers  []int64
}

func (n *numberer) compute(_ context.Context, at *stretch) (*types.Column, error) {
	numbers, partitions := reuse.Sized(&n.numbers, at.len()), at.partitions()
	switch n.function {
	case plan.Rank:
		for i, peers := range at.peers() {
			numbers[i] = int64(peers.start-partitions[i].start) + 1
		}
	case plan.DenseRank:
		for i, partition := range partitions {
			numbers[i] = int64(at.w.peers.count(at.start+int32(i)+1) - at.w.peers.count(partition.start))
		}
	case plan.Ntile:
		return n.tiles(at, numbers)
	default:
		for i, partition := range partitions {
			numbers[i] = int64(at.start-partition.start) + int64(i) + 1
		}
	}
	return types.ColumnOf(numbers...), nil
}

// tiles gives the first tiles a row more than the others, where the rows do not divide evenly.
func (n *numberer) tiles(at *stretch, numbers []int64) (*types.Column, error) {
	column, err := n.args[0].within(at.span)
	if err != nil {
		return nil, err
	}
	counts, places := types.Values[int64](column), column.Positions()
	for i, partition := range at.partitions() {
		if column.IsNull(int32(i)) {
			continue
		}
		count, row := counts[places[i]], int64(at.start-partition.start)+int64(i)
		if count < 1 {
			return nil, types.Errorf(types.InvalidFunctionArgument, "ntile: the number of tiles must be at least 1, not %d", count)
		}
		if length, longer := int64(partition.len())/count, int64(partition.len())%count; row < (length+1)*longer {
			numbers[i] = row/(length+1) + 1
		} else {
			numbers[i] = (row-longer)/length + 1
		}
	}
	return types.NewColumn(types.Bigint, numbers, column.Nulls()), nil
}

// fractioner computes percent_rank and cume_dist.
type fractioner struct {
	light
	function  plan.WindowFunction
	fractions []float64
}

func (f *fractioner) compute(_ context.Context, at *stretch) (*types.Column, error) {
	fractions, peers := reuse.Sized(&f.fractions, at.len()), at.peers()
	for i, partition := range at.partitions() {
		if f.function == plan.CumeDist {
			fractions[i] = float64(peers[i].end-partition.start) / float64(partition.len())
		} else {
			fractions[i] = float64(peers[i].start-partition.start) / float64(max(partition.len()-1, 1))
		}
	}
	return types.ColumnOf(fractions...), nil
}

// markPresent marks the rows that are not NULL. A bad value is not: skipping it would hide it.
func (w *windowing) markPresent(ctx context.Context, values *series) (*marks, error) {
	present := newMarks(w.rows)
	defer present.seal()
	return present, w.eachMorsel(ctx, func(int) func(context.Context, span) error {
		reader := &cursor{series: values}
		return func(_ context.Context, rows span) error {
			column, err := reader.within(rows)
			for i := int32(0); err == nil && int(i) < rows.len(); i++ {
				present.set(rows.start+i, branchless.Bit(!column.IsNull(i) || badvalue.At(column, i) != nil))
			}
			return err
		}
	})
}

// picker computes the functions that give the value of another row. Their arguments are the value, an offset
// and a default, as far as they have them.
type picker struct {
	light
	function plan.WindowFunction
	args     []cursor
	framer   *framer
	// counted marks the rows that offsets count, which under IGNORE NULLS are not all.
	counted *marks

	picked, found, missing []int32
	merged                 *types.Column
}

// The indexes of no row, for which the result is the default, and NULL whatever the default.
const (
	outside    = -1
	nullOffset = -2
)

func (p *picker) compute(_ context.Context, at *stretch) (*types.Column, error) {
	others, err := readWithin(p.args[1:], at.span)
	if err != nil {
		return nil, err
	}
	offsets := types.ColumnOf[int64](1).Repeat(0, at.len())
	if len(others) > 0 {
		offsets = others[0]
	}
	if err := p.pick(at, offsets); err != nil {
		return nil, err
	}
	values, err := p.args[0].take(p.picked)
	if err != nil || len(others) < 2 {
		return values, err
	}
	p.found, p.missing = p.found[:0], p.missing[:0]
	for i, row := range p.picked {
		if row == outside {
			p.missing = append(p.missing, int32(i))
		} else {
			p.found = append(p.found, int32(i))
		}
	}
	if p.merged == nil {
		p.merged = types.NewBuffer(values.Type())
	}
	p.merged.Reset(at.len())
	p.merged.Assign(values, p.found)
	p.merged.Assign(others[1], p.missing)
	bad := slices.Clone(badvalue.Marks(values))
	for _, mark := range badvalue.Marks(others[1]) {
		if p.picked[mark.Row] == outside {
			bad = append(bad, mark)
		}
	}
	return badvalue.With(p.merged, bad), nil
}

// pick finds the row that each takes its value from.
func (p *picker) pick(at *stretch, column *types.Column) (err error) {
	scopes, fewest := at.partitions(), int64(0)
	isLag, isLead, isLast := p.function == plan.Lag, p.function == plan.Lead, p.function == plan.LastValue
	if !isLag && !isLead {
		if scopes, err = p.framer.find(at); err != nil {
			return err
		}
		fewest = 1
	}
	picked, offsets, places := reuse.Sized(&p.picked, at.len()), types.Values[int64](column), column.Positions()
	for i, scope := range scopes {
		if column.IsNull(int32(i)) || scope.len() == 0 {
			picked[i] = nullOffset
			continue
		}
		row, offset := at.start+int32(i), min(offsets[places[i]], math.MaxInt32)
		if offset < fewest {
			return types.Errorf(types.InvalidFunctionArgument, "%s: the offset must be at least %d, not %d", p.function, fewest, offset)
		}
		first, end := int64(p.counted.count(scope.start)), int64(p.counted.count(scope.end))
		n := first + offset - 1
		switch {
		case offset == 0:
			picked[i] = row
			continue
		case isLag:
			n = int64(p.counted.count(row)) - offset
		case isLead:
			n = int64(p.counted.count(row+1)) + offset - 1
		case isLast:
			n = end - 1
		}
		picked[i] = outside
		if first <= n && n < end {
			picked[i] = p.counted.find(int32(n))
		}
	}
	return nil
}
