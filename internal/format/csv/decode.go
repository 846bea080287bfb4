package csv

import (
	"encoding/hex"
	"fmt"

	"github.com/rhumb-geo/rhumb/internal/base/decimal"
	"github.com/rhumb-geo/rhumb/internal/format/infer"
	"github.com/rhumb-geo/rhumb/internal/format/textfile"
	"github.com/rhumb-geo/rhumb/internal/rows/badvalue"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// decoder fills the wanted columns, one after the other. Text points into the block.
type decoder struct {
	table *source
	rowSplitter
	geometry serde.Decoder
	wkb      []byte
	wanted   []int
	columns  []*types.Column
	marks    []badvalue.Mark // of the column in hand
	x, y     *types.Column   // for the point of longitude and latitude
}

func (t *source) newDecoder(wanted []int) textfile.Decoder[block] {
	d := &decoder{
		table: t, rowSplitter: t.newSplitter(), wanted: wanted,
		x: types.NewBuffer(types.Double), y: types.NewBuffer(types.Double),
	}
	for _, field := range wanted {
		d.columns = append(d.columns, types.NewBuffer(t.Columns[field].Type))
	}
	return d
}

func (d *decoder) Decode(b *block) (types.Batch, error) {
	err := d.load(b)
	columns := make([]*types.Column, len(d.wanted))
	for i := 0; i < len(d.wanted) && err == nil; i++ {
		d.marks = d.marks[:0]
		if field := d.wanted[i]; field == len(d.table.cells) {
			err = d.decodePoints(d.columns[i])
		} else {
			err = d.decodeColumn(d.columns[i], d.table.cells[field], d.table.Columns[field])
		}
		columns[i] = badvalue.With(d.columns[i], d.marks)
	}
	return types.Batch{Columns: columns, Rows: len(d.rows)}, err
}

func (d *decoder) decodeColumn(column *types.Column, cell int32, field types.Field) error {
	column.Reset(len(d.rows))
	switch marks := d.table.groupMarks[cell]; column.Type() {
	case types.Bigint:
		if marks != "" {
			return fill(d, column, cell, nil, infer.Ungrouped(infer.ParseInteger, marks))
		}
		return fill(d, column, cell, decimal.Int, infer.ParseInteger)
	case types.Double:
		if marks != "" {
			return fill(d, column, cell, nil, infer.Ungrouped(infer.ParseDouble, marks))
		}
		orComma := d.separator != ','
		plain := func(text string, at int) (float64, int) { return decimal.Float(text, at, orComma) }
		return fill(d, column, cell, plain, infer.ParseDouble)
	case types.Boolean:
		return fill(d, column, cell, nil, infer.ParseBoolean)
	case types.Varchar:
		return fill(d, column, cell, nil, func(value string) (string, bool) { return value, true })
	case types.GeometryType, types.SphericalGeographyType:
		d.decodeGeometries(column, cell, field)
		return nil
	}
	return fill(d, column, cell, nil, func(string) (struct{}, bool) { return struct{}{}, false })
}

// fill tries each cell in place with parsePlain, which may be nil, and then its value with parse.
func fill[T any](
	d *decoder, column *types.Column, cell int32,
	parsePlain func(text string, at int) (T, int), parse func(string) (T, bool),
) error {
	values, isText := types.Values[T](column), column.Type() == types.Varchar
	for row, first := range d.rows {
		start, end := d.span(first + cell)
		if parsePlain != nil && start < end {
			if number, stop := parsePlain(d.text, start); stop == end {
				values[row] = number
				continue
			}
		}
		value := d.text[start:end]
		if !isBare(value) {
			var isNull bool
			value, isNull = d.unwrap(value, &d.arena)
			if isNull || value == "" && !isText {
				values[row] = *new(T)
				column.SetNull(int32(row))
				continue
			}
		}
		var ok bool
		if values[row], ok = parse(value); !ok {
			return textfile.ChangedAt(d.offsetOf(first + cell))
		}
	}
	return nil
}

func (d *decoder) decodeGeometries(column *types.Column, cell int32, field types.Field) {
	geometries := types.Values[types.Geometry](column)
	for row, first := range d.rows {
		value, _ := d.unwrap(d.raw(first+cell), &d.arena)
		if value == "" {
			geometries[row] = types.Geometry{}
			column.SetNull(int32(row))
			continue
		}
		var err error
		if geometries[row], err = d.readGeometry(value); err != nil {
			d.marks = append(d.marks, d.table.BadValueAt(int32(row), d.offsetOf(first+cell),
				"%s holds %s, which cannot be read: %w", textfile.Quote(field.Name), textfile.Quote(value), err))
		}
	}
}

// readGeometry reads WKT or hex WKB.
func (d *decoder) readGeometry(value string) (g types.Geometry, err error) {
	if digits, isHex := infer.CutHex(value); isHex {
		if d.wkb, err = hex.AppendDecode(d.wkb[:0], []byte(digits)); err != nil {
			return g, fmt.Errorf("it is not pairs of hexadecimal digits from byte %d on", len(d.wkb))
		}
		g, err = d.geometry.ReadWKB(&d.arena, d.wkb)
	} else {
		g, err = d.geometry.ReadWKT(&d.arena, value)
	}
	return g, err
}

func (d *decoder) decodePoints(column *types.Column) error {
	if err := d.decodeColumn(d.x, d.table.longitude, types.Field{}); err != nil {
		return err
	}
	if err := d.decodeColumn(d.y, d.table.latitude, types.Field{}); err != nil {
		return err
	}
	column.Reset(len(d.rows))
	points, x, y := types.Values[types.Geometry](column), types.Values[float64](d.x), types.Values[float64](d.y)
	for row := range int32(len(points)) {
		points[row] = d.arena.Point(x[row], y[row])
		if d.x.IsNull(row) || d.y.IsNull(row) {
			column.SetNull(row)
		}
	}
	return nil
}
