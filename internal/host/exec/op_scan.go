package exec

import (
	"context"
	"io"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/host/plan"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

func init() { register((*execution).scan) }

func (x *execution) scan(ctx context.Context, n *plan.Node, op *plan.Scan, out sink) (err error) {
	request := table.Request{Threads: x.Threads, Stats: x.Stats, ValueFilters: out.valueFilters}
	for _, id := range n.Columns {
		request.Columns = append(request.Columns, id-op.First)
	}
	for _, filter := range out.boxFilters {
		if slices.Contains(n.Columns, filter.Field) {
			request.BoxFilters = append(request.BoxFilters, types.BoxFilter{Field: filter.Field - op.First, Box: filter.Box})
		}
	}
	scanning, stop := context.WithCancel(ctx)
	defer stop()
	scan, err := op.Source.Scan(scanning, request)
	if err != nil {
		return err
	}
	defer func() {
		if closing := scan.Close(); err == nil {
			err = closing
		}
	}()
	readers := make([]table.Reader, x.Threads)
	for i := range readers {
		readers[i] = scan.NewReader()
	}
	return parallel(ctx, x.Threads, out, func(ctx context.Context, thread int) error {
		// Once a thread has failed, the others must not stay in a reader.
		defer context.AfterFunc(ctx, stop)()
		return read(ctx, readers[thread], thread, out)
	})
}

func read(ctx context.Context, reader table.Reader, thread int, out sink) error {
	for ctx.Err() == nil {
		batch, place, err := reader.Next()
		if err == io.EOF { //nolint:errorlint // an error that wraps EOF is a truncated file, not the end
			return nil
		}
		if err == nil {
			err = out.order.reach(ctx, thread, place)
		}
		if err == nil && batch.Rows > 0 {
			err = out.push(ctx, thread, batch)
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}
