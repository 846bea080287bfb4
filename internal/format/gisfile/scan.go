package gisfile

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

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
	records chan arrow.RecordBatch
	err     error // set before records is closed
	stop    context.CancelFunc
}

func (s *source) Scan(ctx context.Context, request table.Request) (table.Scan, error) {
	p := &pass{source: s, read: slices.Clone(request.Columns), records: make(chan arrow.RecordBatch, 1)}
	box := narrowest(request.BoxFilters)
	if box != nil {
		p.read = append(p.read, len(s.columns)-1) // GDAL cannot filter on what it ignores
	}
	slices.Sort(p.read)
	p.read = slices.Compact(p.read)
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
	// GDAL makes a polygon of the box, which needs an area, and rounding must not cost a row.
	const margin, largest = 1e-7, 1e30
	reach := max(1, math.Abs(box.XMin), math.Abs(box.YMin), math.Abs(box.XMax), math.Abs(box.YMax))
	if !(reach < largest) {
		return nil
	}
	return new(box.Expand(margin * reach))
}

// selection ignores all but the wanted columns.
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
	switch extent, isKnown := layer.Extent(); {
	case box == nil || isKnown && box.Contains(extent):
	case p.Format == GeoPackage && layer.Can(hasIndex) && layer.KeyColumn() != "":
		selection.Condition = indexCondition(layer, *box)
	default:
		selection.Box = box
	}
	var rows int64
	err = eachRecord(ctx, layer, selection, func(record arrow.RecordBatch) (bool, error) {
		own, err := p.copyRecord(schema, record)
		if err != nil {
			return false, err
		}
		rows += record.NumRows()
		select {
		case p.records <- own:
		case <-ctx.Done():
		}
		return true, nil
	})
	// A Shapefile's count includes deleted rows, and a GeoPackage's may be stale.
	if err == nil && p.Format == FlatGeobuf && selection.Box == nil && rows != p.rows {
		err = damaged(fmt.Errorf("it has %d of its %d rows", rows, p.rows))
	}
	return cmp.Or(p.checkParts(), err)
}

// indexCondition asks a GeoPackage's R-tree. GDAL's own filter would give the rows in the tree's order.
func indexCondition(layer gdal.Layer, box types.Box) string {
	number := func(x float64) string { return strconv.FormatFloat(x, 'g', -1, 64) }
	return fmt.Sprintf("%s IN (SELECT id FROM %s WHERE maxx >= %s AND minx <= %s AND maxy >= %s AND miny <= %s)",
		quoteName(layer.KeyColumn()), quoteName("rtree_"+layer.Name()+"_"+layer.GeometryColumn()),
		number(box.XMin), number(box.XMax), number(box.YMin), number(box.YMax))
}

// copyRecord moves a batch into Go's memory, since a scan leaves its batches to the garbage collector.
func (p *pass) copyRecord(schema *arrow.Schema, record arrow.RecordBatch) (_ arrow.RecordBatch, err error) {
	columns := make([]arrow.Array, len(p.read))
	if len(columns) > 0 && len(columns) != int(record.NumCols()) {
		return nil, fmt.Errorf("GDAL gives %d columns for %d, which happens when their names differ only in letter case", record.NumCols(), len(columns))
	}
	for i, field := range p.read {
		if p.columns[field].isDateTime {
			columns[i], err = p.readDateTimes(schema.Field(i), record.Column(i).(*array.String))
		} else {
			columns[i], err = array.Concatenate(record.Columns()[i:i+1], memory.NewGoAllocator())
		}
		if err != nil {
			return nil, err
		}
	}
	return array.NewRecordBatch(schema, columns, record.NumRows()), nil
}

// Read implements [columnfile.Records].
func (p *pass) Read() (arrow.RecordBatch, error) {
	if record, ok := <-p.records; ok {
		return record, nil
	}
	if p.err != nil {
		return nil, fmt.Errorf("%s", p.withOwnName(p.err.Error()))
	}
	return nil, io.EOF
}

// Close waits for GDAL to close the file.
func (p *pass) Close() error {
	p.stop()
	for range p.records { //nolint:revive // the batches that were read ahead are dropped
	}
	return nil
}
