package files

import (
	"context"

	"github.com/rhumb-geo/rhumb/internal/format/columnfile"
	"github.com/rhumb-geo/rhumb/internal/rows/provenance"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// Copy writes a table to a file, without the columns that are derived from others.
func Copy(ctx context.Context, source table.Source, path string, options WriteOptions, stats *table.Stats) error {
	request := table.Request{Stats: stats}
	var fields []types.Field
	for i := range source.Fields() {
		if isDerived(source, i) {
			continue
		}
		field, err := columnfile.FitInt96(ctx, source, i)
		if err != nil {
			return err
		}
		facts := provenance.Of(provenance.KeepRequired(field))
		facts.InOrder = true
		request.Columns, fields = append(request.Columns, i), append(fields, provenance.With(field, facts))
	}
	output, err := Create(path, fields, options)
	if err != nil {
		return err
	}
	defer output.Discard()
	if err := table.EachBatch(ctx, source, request, output.Write); err != nil {
		return err
	}
	return output.Finish()
}

func isDerived(source table.Source, field int) bool {
	deriver, ok := source.(table.Deriver)
	return ok && deriver.IsDerived(field)
}
