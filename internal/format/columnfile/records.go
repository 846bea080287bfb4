package columnfile

import (
	"context"
	"io"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/rhumb-geo/rhumb/internal/rows/arrowbridge"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// FromRecords returns the table made of Arrow record batches, which must outlive its scans.
// lookup finds users' logical types, and may be nil.
func FromRecords(schema *arrow.Schema, records []arrow.RecordBatch, lookup serde.TypeLookup, warn table.Warn) (table.Source, error) {
	schema, fields, err := importSchema(schema, lookup)
	if err != nil {
		return nil, err
	}
	arrowbridge.NoteDictionaries(fields, func(yield func(arrow.RecordBatch, error) bool) {
		for _, record := range records {
			if !yield(record, nil) {
				return
			}
		}
	})
	source := &recordSource{schema: schema, fields: fields, records: records, warn: warnOnce(recordsName, warn)}
	for _, record := range records {
		if int(record.NumCols()) != len(fields) {
			return nil, types.Errorf(types.GenericUserError,
				"an Arrow batch has %d columns where its table has %d", record.NumCols(), len(fields))
		}
		source.rows += record.NumRows()
		for _, column := range record.Columns() {
			source.bytes += int64(column.Data().SizeInBytes())
		}
	}
	return source, nil
}

const recordsName = "Arrow table"

type recordSource struct {
	schema      *arrow.Schema
	fields      []types.Field
	records     []arrow.RecordBatch
	rows, bytes int64
	warn        table.Warn
}

func (s *recordSource) Fields() []types.Field         { return s.fields }
func (s *recordSource) Estimate() (rows, bytes int64) { return s.rows, s.bytes }

func (s *recordSource) Scan(ctx context.Context, request table.Request) (table.Scan, error) {
	if err := checkRequest(&request, s.fields); err != nil {
		return nil, err
	}
	records := s.records
	plan := planRecords(s.schema, s.fields, request.Columns, func() (record arrow.RecordBatch, err error) {
		if len(records) == 0 {
			return nil, io.EOF
		}
		record, records = records[0], records[1:]
		return record, nil
	})
	plan.name, plan.warn, plan.rowsLeft = recordsName, s.warn, s.rows
	return newScan(ctx, request, plan), nil
}

// planRecords makes a part of each record batch that next returns.
func planRecords(schema *arrow.Schema, fields []types.Field, columns []int, next func() (arrow.RecordBatch, error)) scanPlan {
	plan := scanPlan{width: len(columns), rowsLeft: -1}
	for _, i := range columns {
		plan.fields = append(plan.fields, fields[i])
	}
	var firstRow int64
	plan.nextPart = func() (*part, error) {
		record, err := next()
		for err == nil && record.NumRows() <= 0 {
			record, err = next()
		}
		if err != nil {
			return nil, err
		}
		all := rowRange{0, record.NumRows()}
		p := &part{firstRow: firstRow, rows: []rowRange{all}}
		firstRow += all.end
		for _, i := range columns {
			content := &arrayContent{field: schema.Field(i), spatial: fields[i].IsSpatial(), values: record.Column(i)}
			p.columns = append(p.columns, []*segment{{rowRange: all, content: content}})
		}
		return p, nil
	}
	return plan
}
