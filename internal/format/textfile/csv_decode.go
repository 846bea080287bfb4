package textfile

import (
	"strings"

	"github.com/rhumb-geo/rhumb/types"
)

// csvDecoder fills the wanted columns, one after the other. Text points into the block.
type csvDecoder struct {
	table *csvTable
	csvRows
	geometry geometryReader
	wanted   []int
	columns  []*types.Column
	x, y     *types.Column // for the point of longitude and latitude
}

func (t *csvTable) newCSVDecoder(wanted []int) decoder {
	d := &csvDecoder{
		table: t, csvRows: csvRows{layout: &t.layout}, geometry: geometryReader{source: &t.source}, wanted: wanted,
		x: types.NewBuffer(types.Double), y: types.NewBuffer(types.Double),
	}
	for _, field := range wanted {
		d.columns = append(d.columns, types.NewBuffer(t.fields[field].Type))
	}
	return d
}

func (d *csvDecoder) decode(b *block) (types.Batch, error) {
	err := d.load(b)
	for i := 0; i < len(d.wanted) && err == nil; i++ {
		if field := d.wanted[i]; field == len(d.table.cells) {
			err = d.decodePoints(d.columns[i])
		} else {
			err = d.decodeColumn(d.columns[i], d.table.cells[field], d.table.fields[field])
		}
	}
	return types.Batch{Columns: d.columns, Rows: len(d.rows)}, err
}

func (d *csvDecoder) decodeColumn(column *types.Column, cell int32, field types.Field) error {
	column.Reset(len(d.rows))
	switch marks := d.table.groupMarks[cell]; column.Type() {
	case types.Bigint:
		if marks != "" {
			return fill(d, column, cell, nil, ungrouped(parseInteger, marks))
		}
		return fill(d, column, cell, (*window).integer, parseInteger)
	case types.Double:
		if marks != "" {
			return fill(d, column, cell, nil, ungrouped(parseDouble, marks))
		}
		return fill(d, column, cell, (*window).double, parseDouble)
	case types.Boolean:
		return fill(d, column, cell, nil, parseBoolean)
	case types.Varchar:
		return fill(d, column, cell, nil, func(value string) (string, bool) { return value, true })
	case types.GeometryType:
		return d.decodeGeometries(column, cell, field)
	}
	return fill(d, column, cell, nil, func(string) (struct{}, bool) { return struct{}{}, false })
}

// fill tries each cell with parseShort, which may be nil, and then its value with parse.
func fill[T any](
	d *csvDecoder, column *types.Column, cell int32, parseShort func(*window, int) (T, bool), parse func(string) (T, bool),
) error {
	values, isText := types.Values[T](column), column.Type() == types.Varchar
	for row, first := range d.rows {
		var ok bool
		if parseShort != nil {
			if values[row], ok = parseShort(d.window(first + cell)); ok {
				continue
			}
		}
		value := d.raw(first + cell)
		if !isBare(value) {
			var isNull bool
			if value, isNull = unwrap(value, &d.arena); isNull || value == "" && !isText {
				values[row] = *new(T)
				column.SetNull(int32(row))
				continue
			}
		}
		if values[row], ok = parse(value); !ok {
			return changedAt(d.offsetOf(first + cell))
		}
	}
	return nil
}

// changedAt is the error for a value that the survey did not see.
func changedAt(offset int64) error {
	return &fault{offset, "the file has changed since it was opened"}
}

func parseBoolean(value string) (truth, ok bool) {
	truth = strings.EqualFold(value, "true")
	return truth, truth || strings.EqualFold(value, "false")
}

func (d *csvDecoder) decodeGeometries(column *types.Column, cell int32, field types.Field) error {
	geometries := types.Values[types.Geometry](column)
	for row, first := range d.rows {
		value, _ := unwrap(d.raw(first+cell), &d.arena)
		if geometries[row] = (types.Geometry{}); value == "" {
			column.SetNull(int32(row))
			continue
		}
		var err error
		if geometries[row], err = d.geometry.readCell(&d.arena, value); err != nil {
			return faultAt(d.offsetOf(first+cell), "%s holds %s, which cannot be read: %v", quote(field.Name), quote(value), err)
		}
	}
	return nil
}

func (d *csvDecoder) decodePoints(column *types.Column) error {
	if err := d.decodeColumn(d.x, d.table.longitude, types.Field{}); err != nil {
		return err
	}
	if err := d.decodeColumn(d.y, d.table.latitude, types.Field{}); err != nil {
		return err
	}
	column.Reset(len(d.rows))
	points, x, y := types.Values[types.Geometry](column), types.Values[float64](d.x), types.Values[float64](d.y)
	for row := range int32(len(points)) {
		if points[row] = d.arena.Point(x[row], y[row]); d.x.IsNull(row) || d.y.IsNull(row) {
			column.SetNull(row)
		}
	}
	return nil
}
