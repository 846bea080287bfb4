package gisfile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/rhumb-geo/rhumb/internal/base/unsafetext"
	"github.com/rhumb-geo/rhumb/internal/format/storage"
	"github.com/rhumb-geo/rhumb/internal/format/textfile"
	"github.com/rhumb-geo/rhumb/types"
)

// dbfGuard finds values that are not of their column's type. A .dbf holds them all as text, of which GDAL reads what
// it can: 67x90 as 67.
type dbfGuard struct {
	file   storage.Reader
	layout dbfLayout
	cells  []dbfCell
	// window holds the records from first up to end.
	window     []byte
	first, end int64
}

// dbfCell is a column's place in each record.
type dbfCell struct {
	field      types.Field
	start, end int
	column     int // in the pass's batches
}

// in returns the cell's text, which shares the record's memory.
func (c dbfCell) in(record []byte) string {
	padded, _, _ := bytes.Cut(record[c.start:c.end], []byte{0})
	return unsafetext.String(bytes.Trim(padded, " "))
}

// guardDBF returns a guard for the columns that a pass reads, which must be closed.
func (p *pass) guardDBF(ctx context.Context) (_ *dbfGuard, err error) {
	g := &dbfGuard{layout: p.dbf}
	end := 1 // after the flag of a deleted row
	for i, stored := range p.dbf.fields {
		if i == len(p.columns) || p.columns[i].isGeometry { // the header may be longer than its fields
			break
		}
		start := end
		end += int(stored.Width)
		if column := slices.Index(p.read, i); column >= 0 && p.fields[i].Type != types.Varchar && int64(end) <= p.dbf.recordBytes {
			g.cells = append(g.cells, dbfCell{p.fields[i], start, end, column})
		}
	}
	if len(g.cells) > 0 {
		g.file, err = p.Parts[".dbf"].Open(ctx)
	}
	return g, err
}

func (g *dbfGuard) close() {
	if g.file != nil {
		_ = g.file.Close() // it was only read
	}
}

// check looks at rows, which count from 0.
func (g *dbfGuard) check(rows []int64) error {
	if len(g.cells) == 0 {
		return nil
	}
	for _, row := range rows {
		record, err := g.record(row)
		if err != nil {
			return damaged(err)
		}
		for _, cell := range g.cells {
			if value := cell.in(record); !dbfValueFits(value, cell.field.Type) {
				return fmt.Errorf("row %d, column %s has %s, which is no %s", row+1, cell.field.Name, textfile.Quote(value), cell.field.Type)
			}
		}
	}
	return nil
}

// mendBlanks makes NULL of a batch's blank booleans, which GDAL gives as false.
func (g *dbfGuard) mendBlanks(batch arrow.RecordBatch, rows []int64) (arrow.RecordBatch, error) {
	for _, cell := range g.cells {
		given, ok := batch.Column(cell.column).(*array.Boolean)
		if !ok {
			continue
		}
		mended := array.NewBooleanBuilder(memory.NewGoAllocator())
		for i, row := range rows {
			record, err := g.record(row)
			switch {
			case err != nil:
				return nil, damaged(err)
			case given.IsNull(i) || cell.in(record) == "":
				mended.AppendNull()
			default:
				mended.Append(given.Value(i))
			}
		}
		var err error
		if batch, err = batch.SetColumn(cell.column, mended.NewArray()); err != nil {
			return nil, err
		}
	}
	return batch, nil
}

func (g *dbfGuard) record(row int64) ([]byte, error) {
	const windowBytes = 64 << 10 // more than any record
	size := g.layout.recordBytes
	if row < g.first || row >= g.end {
		if g.window == nil {
			g.window = make([]byte, windowBytes)
		}
		n, err := g.file.ReadAt(g.window, g.layout.headerBytes+row*size)
		if int64(n) < size || err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		g.first, g.end = row, row+int64(n)/size
	}
	return g.window[(row-g.first)*size:][:size], nil
}

// dbfValueFits reports whether GDAL reads all of a value, or takes it for NULL.
func dbfValueFits(value string, t *types.Type) bool {
	switch {
	case value == "":
		return true
	case t == types.Boolean:
		return len(value) == 1 && strings.ContainsAny(value, "TtYyFfNn?")
	case t == types.DateType:
		_, plain := time.Parse("20060102", value)
		if plain == nil || value == "0" || value == "00000000" {
			return true
		}
		_, american := time.Parse("01/02/2006", value)
		return american == nil
	case value[0] == '*':
		return true
	case t == types.Double:
		if _, err := strconv.ParseFloat(value, 64); err == nil {
			return !strings.ContainsAny(value, "xX_")
		}
		// These are how Microsoft's C library printed infinities and NaN.
		return slices.Contains([]string{"1.#INF", "-1.#INF", "1.#QNAN", "-1.#QNAN", "1.#SNAN", "-1.#IND"}, strings.TrimRight(value, "0"))
	}
	whole, fraction, _ := strings.Cut(value, ".")
	_, err := strconv.ParseInt(whole, 10, 64)
	return err == nil && strings.Trim(fraction, "0") == ""
}
