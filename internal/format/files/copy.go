package files

import (
	"context"
	"errors"
	"io"

	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// Copy writes a table to a file, without the columns that are derived from others.
func Copy(ctx context.Context, source table.Source, path string, options WriteOptions, stats *table.Stats) error {
	request := table.Request{Stats: stats}
	var fields []types.Field
	for i, field := range source.Fields() {
		if !isDerived(source, i) {
			request.Columns, fields = append(request.Columns, i), append(fields, field)
		}
	}
	output, err := Create(path, fields, options)
	if err != nil {
		return err
	}
	defer output.Discard()
	if err := eachBatch(ctx, source, request, output.Write); err != nil {
		return err
	}
	return output.Finish()
}

func isDerived(source table.Source, field int) bool {
	deriver, ok := source.(table.Deriver)
	return ok && deriver.IsDerived(field)
}

// eachBatch scans with one reader, which keeps the order.
func eachBatch(ctx context.Context, source table.Source, request table.Request, use func(types.Batch) error) error {
	request.Threads = 1
	scan, err := source.Scan(ctx, request)
	if err != nil {
		return err
	}
	defer scan.Close()
	for reader := scan.NewReader(); ; {
		batch, _, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = use(batch)
		}
		if err != nil {
			return err
		}
	}
}
