package gisfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/rhumb-geo/rhumb/internal/format/columnfile"
	"github.com/rhumb-geo/rhumb/internal/native/gdal"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// pass is one reading of a layer. A goroutine of its own keeps GDAL, which reads in order, a little ahead of the scan.
type pass struct {
	*source
	// read lists the columns that GDAL gives, which ascend.
	read    []int
	records chan columnfile.Record
	err     error // set before records is closed
	stop    context.CancelFunc
}

func (s *source) Scan(ctx context.Context, request table.Request) (table.Scan, error) {
	p := &pass{source: s, read: slices.Clone(request.Columns), records: make(chan columnfile.Record, 1)}
	box := narrowest(request.BoxFilters)
	if box != nil {
		p.read = append(p.read, len(s.columns)-1) // GDAL cannot filter on what it ignores
	}
	p.read = s.given(p.read)
	var fields []types.Field
	var stored []arrow.Field
	for _, i := range p.read {
		fields, stored = append(fields, s.fields[i]), append(stored, s.schema.Field(i))
	}
	request.Columns = slices.Clone(request.Columns)
	for i, field := range request.Columns {
		request.Columns[i] = slices.Index(p.read, field)
	}
	request.Stats.FilesRead.Add(1)
	if box == nil {
		request.Stats.RowsExpected.Add(s.rows)
	}
	schema := arrow.NewSchema(stored, nil)
	reading, stop := context.WithCancel(ctx)
	p.stop = stop
	go func() {
		defer close(p.records)
		p.err = p.run(reading, schema, box)
	}()
	return columnfile.ScanRecords(ctx, request, s.Name, s.Warn, schema, fields, p), nil
}

// narrowest returns the box of one filter, or nil. Boxes cannot be combined, since a line may cross two and miss their overlap.
func narrowest(filters []types.BoxFilter) *types.Box {
	if len(filters) == 0 {
		return nil
	}
	if slices.ContainsFunc(filters, func(f types.BoxFilter) bool { return f.Box.IsEmpty() }) {
		return new(types.EmptyBox())
	}
	box := slices.MinFunc(filters, func(a, b types.BoxFilter) int { return cmp.Compare(a.Box.HalfPerimeter(), b.Box.HalfPerimeter()) }).Box
	// GDAL makes a polygon of the box, which needs an area, and rounding must not cost a row. The margin is about a
	// float's step, 2⁻²³, since a GeoPackage's index holds floats, and the largest box stays far from their end at 3e38.
	const margin, largest = 1e-7, 1e30
	reach := max(1, math.Abs(box.XMin), math.Abs(box.YMin), math.Abs(box.XMax), math.Abs(box.YMax))
	if !(reach < largest) {
		return nil
	}
	return new(box.Expand(margin * reach))
}

// given returns, in order, the columns that GDAL gives when some are wanted.
func (s *source) given(wanted []int) (given []int) {
	for i, c := range s.columns {
		if c.isAlwaysRead || slices.Contains(wanted, i) {
			given = append(given, i)
		}
	}
	return given
}

// selection ignores all but the wanted columns, which come from [source.given].
func (s *source) selection(wanted []int) (selection gdal.Selection) {
	for i, c := range s.columns {
		isWanted := slices.Contains(wanted, i)
		if c.isKey {
			selection.Key = isWanted
		} else if !isWanted {
			selection.Ignored = append(selection.Ignored, c.name)
		}
	}
	// Rows that have no column at all are not counted.
	selection.Key = selection.Key || len(wanted) == 0
	return selection
}

func (p *pass) run(ctx context.Context, schema *arrow.Schema, box *types.Box) error {
	if box != nil && box.IsEmpty() {
		return nil
	}
	dataset, err := p.open()
	if err != nil {
		return err
	}
	defer dataset.Close()
	layer, selection := dataset.Layers()[p.layer], p.selection(p.read)
	selection.Key = true // by which messages name rows
	key := layer.KeyColumn()
	switch extent, isKnown := layer.Extent(); {
	case box == nil || isKnown && box.Contains(extent):
	case p.Format == GeoPackage && key == "": // a view, whose rows can only be counted
	case p.Format == GeoPackage && layer.Can(hasIndex):
		selection.Condition = indexCondition(layer, *box)
	default:
		selection.Box = box
	}
	numbers := p.guardNumbers(layer, &selection)
	dbf, err := p.guardDBF(ctx)
	if err != nil {
		return err
	}
	defer dbf.close()
	var rows int64
	err = eachRecord(ctx, layer, selection, func(record arrow.RecordBatch) (bool, error) {
		keys, ok := record.Column(0).(*array.Int64)
		if !ok {
			return false, fmt.Errorf("GDAL gives %s for the features' numbers", record.Column(0).DataType())
		}
		if err := dbf.check(keys.Int64Values()); err != nil {
			return false, err
		}
		own, err := p.copyRecord(schema, record)
		if err == nil {
			own, err = dbf.mendBlanks(own, keys.Int64Values())
		}
		if err != nil {
			return false, err
		}
		rows += record.NumRows()
		select {
		case p.records <- columnfile.Record{Batch: own, NameRow: p.rowNamer(key, keys)}:
		case <-ctx.Done():
		}
		return true, nil
	})
	if err != nil && ctx.Err() == nil {
		err = cmp.Or(numbers.explain(dataset), err)
	}
	// A Shapefile's count includes deleted rows, and a GeoPackage's may be stale.
	if err == nil && p.Format == FlatGeobuf && selection.Box == nil && rows != p.rows {
		err = damaged(fmt.Errorf("it has %d of its %d rows", rows, p.rows))
	}
	return cmp.Or(p.checkParts(), err)
}

// rowNamer names a batch's rows by their place in the file, or in a GeoPackage by the key column, whatever a filter has skipped.
func (p *pass) rowNamer(key string, keys *array.Int64) func(row int64) string {
	numbers := slices.Clone(keys.Int64Values())
	switch {
	case p.Format != GeoPackage:
		return func(row int64) string { return fmt.Sprintf("row %d", numbers[row]+1) }
	case key != "":
		return func(row int64) string { return fmt.Sprintf("%s %d", key, numbers[row]) }
	}
	return nil
}

// copyRecord moves a batch into Go's memory, since a scan leaves its batches to the garbage collector.
func (p *pass) copyRecord(schema *arrow.Schema, record arrow.RecordBatch) (_ arrow.RecordBatch, err error) {
	columns := make([]arrow.Array, len(p.read))
	given := record.Columns()
	if len(p.read) == 0 || !p.columns[p.read[0]].isKey {
		given = given[1:]
	}
	if len(columns) > 0 && len(columns) != len(given) {
		return nil, fmt.Errorf("GDAL gives %d columns for %d", len(given), len(columns))
	}
	for i, field := range p.read {
		values := given[i]
		if coded, ok := values.(*array.Dictionary); ok { // GDAL's way to add a field domain's descriptions to the stored codes
			values = coded.Indices()
		}
		switch texts, isText := values.(*array.String); {
		case isText && p.columns[field].isDateTime:
			columns[i], err = p.readDateTimes(schema.Field(i), texts)
		case isText && !isUTF8(texts):
			columns[i], err = p.mendTexts(schema.Field(i), texts)
		default:
			columns[i], err = array.Concatenate([]arrow.Array{values}, memory.NewGoAllocator())
		}
		if err != nil {
			return nil, err
		}
	}
	return array.NewRecordBatch(schema, columns, record.NumRows()), nil
}

// Read implements [columnfile.Records].
func (p *pass) Read() (columnfile.Record, error) {
	if record, ok := <-p.records; ok {
		return record, nil
	}
	if p.err != nil {
		return columnfile.Record{}, fmt.Errorf("%s", p.withOwnName(p.err.Error()))
	}
	return columnfile.Record{}, io.EOF
}

// Close waits for GDAL to close the file.
func (p *pass) Close() error {
	p.stop()
	for range p.records { //nolint:revive // the batches that were read ahead are dropped
	}
	return nil
}

// eachRecord lends a layer's batches to use, while that wants more.
func eachRecord(ctx context.Context, layer gdal.Layer, selection gdal.Selection, use func(arrow.RecordBatch) (more bool, err error)) error {
	stream, err := layer.Stream(selection)
	if err != nil {
		return err
	}
	defer stream.Close()
	for ctx.Err() == nil {
		record, err := stream.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return damaged(err)
		}
		more, err := use(record)
		record.Release()
		if !more || err != nil {
			return err
		}
	}
	return ctx.Err()
}
