package exec

import (
	"context"
	"errors"

	"github.com/rhumb-geo/rhumb/internal/host/plan"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

func init() { register((*execution).limit) }

// limit takes the first rows in the source's order, and then stops its input. They come from one thread at
// a time, and are gathered so that all threads share what follows.
func (x *execution) limit(ctx context.Context, n *plan.Node, op *plan.Limit, out sink) error {
	fields := x.plan.FieldsOf(n.Columns)
	gathered := types.NewBatchBuilder(fields)
	flush := func() error {
		defer gathered.Reset()
		return x.replay(ctx, gathered.Batch(), types.AllRows(gathered.Len()), out)
	}
	toSkip, left, enough := op.Offset, op.Rows, errors.New("the limit is reached")
	if left == 0 {
		return nil
	}
	err := x.run(ctx, n.Inputs[0], picking(n.Columns, n.Inputs[0].Columns, x.inOrder(fields, func(batch types.Batch) error {
		skipped := min(int64(batch.Rows), toSkip)
		rows := min(int64(batch.Rows)-skipped, left)
		toSkip -= skipped
		gathered.Append(batch, types.AllRows(int(skipped + rows))[skipped:])
		if left -= rows; left == 0 {
			return enough
		}
		if gathered.Len() >= morselsPerThread*x.Threads*table.BatchRows || gathered.Size() >= backlogBytes {
			return flush()
		}
		return nil
	})))
	if err != nil && !errors.Is(err, enough) {
		return err
	}
	return flush()
}
