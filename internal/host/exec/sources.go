package exec

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync/atomic"

	"github.com/rhumb-geo/rhumb/internal/host/plan"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func (x *execution) scan(ctx context.Context, n *plan.Node, op *plan.Scan, out sink) (err error) {
	request := table.Request{Threads: x.Threads, Stats: x.Stats}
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

// share hands pieces of work, numbered from 0, to whichever thread is free. What they push into out
// is ordered by piece.
func (x *execution) share(ctx context.Context, pieces int, out sink, work func(ctx context.Context, thread, piece int) error) error {
	var taken atomic.Int64
	return parallel(ctx, min(x.Threads, pieces), out, func(ctx context.Context, thread int) error {
		for piece := taken.Add(1) - 1; piece < int64(pieces); piece = taken.Add(1) - 1 {
			err := ctx.Err()
			if err == nil {
				err = out.order.reach(ctx, thread, table.Place{Row: piece})
			}
			if err == nil {
				err = work(ctx, thread, int(piece))
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// replay pushes the given rows of a table in memory, cut up so that the threads share what follows.
func (x *execution) replay(ctx context.Context, all types.Batch, rows []int32, out sink) error {
	const fewestRows = 64 // a handful of rows keeps its order even through an aggregation
	pieces := cut(all, rows, min(max(len(rows)/(4*x.Threads), fewestRows), table.BatchRows))
	arenas := make([]types.Arena, x.Threads)
	return x.share(ctx, len(pieces), out, func(ctx context.Context, thread, piece int) error {
		arenas[thread].Reset()
		return out.push(ctx, thread, all.Take(pieces[piece], &arenas[thread]))
	})
}

func (x *execution) values(ctx context.Context, n *plan.Node, op *plan.Values, out sink) error {
	all := types.Batch{Rows: len(op.Rows)}
	for i, place := range plan.Places(n.Columns, op.IDs) {
		column := types.NewBuilder(x.plan.FieldsOf(n.Columns[i : i+1])[0].Type)
		for rows := range slices.Chunk(op.Rows, table.BatchRows) {
			cells := make([]*registry.Expr, len(rows))
			for i, row := range rows {
				cells[i] = x.withAnswers(row[place])
			}
			if err := appendConstants(ctx, column, cells); err != nil {
				return err
			}
		}
		all.Columns = append(all.Columns, column.Column())
	}
	return x.replay(ctx, all, types.AllRows(all.Rows), out)
}

func appendConstants(ctx context.Context, column *types.Builder, cells []*registry.Expr) error {
	evaluator := registry.NewEvaluator(cells...)
	values, err := evaluator.Evaluate(ctx, types.Batch{Rows: 1}, types.AllRows(1))
	for i := 0; err == nil && i < len(values); i++ {
		column.Append(values[i], types.AllRows(1))
	}
	return errors.Join(err, evaluator.Close())
}

// cut splits rows into runs of at most the given length, which end early at [table.BatchVertices].
func cut(all types.Batch, rows []int32, length int) (pieces [][]int32) {
	var spatial []*types.Column
	for _, column := range all.Columns {
		if column.Type().Physical() == types.GeometryType {
			spatial = append(spatial, column)
		}
	}
	start, vertices := 0, 0
	for i, row := range rows {
		for _, column := range spatial {
			if !column.IsNull(row) {
				vertices += types.At[types.Geometry](column, row).NumVertices()
			}
		}
		if end := i + 1; end-start == length || vertices >= table.BatchVertices || end == len(rows) {
			pieces, start, vertices = append(pieces, rows[start:end]), end, 0
		}
	}
	return pieces
}
