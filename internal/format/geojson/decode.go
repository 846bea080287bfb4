package geojson

import (
	"slices"

	"github.com/rhumb-geo/rhumb/internal/format/infer"
	"github.com/rhumb-geo/rhumb/internal/format/textfile"
	"github.com/rhumb-geo/rhumb/internal/rows/badvalue"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// decoder fills the wanted columns. One column serves a field that is wanted twice.
type decoder struct {
	*source
	parser   featureParser
	geometry serde.Decoder
	byField  []*types.Column // nil where the field is not wanted
	wanted   []int
	columns  []*types.Column
	marks    map[int][]badvalue.Mark // by field
}

func (t *source) newDecoder(wanted []int) textfile.Decoder[block] {
	d := &decoder{source: t, wanted: wanted, marks: map[int][]badvalue.Mark{}, byField: make([]*types.Column, len(t.Columns))}
	for _, field := range wanted {
		if d.byField[field] == nil {
			d.byField[field] = types.NewBuffer(t.Columns[field].Type)
		}
		d.columns = append(d.columns, d.byField[field])
	}
	return d
}

func (d *decoder) Decode(b *block) (types.Batch, error) {
	batch := types.Batch{Columns: d.columns, Rows: len(b.features)}
	if len(d.columns) == 0 {
		return batch, nil
	}
	for _, column := range d.columns {
		column.Reset(batch.Rows)
		for row := range int32(batch.Rows) {
			column.SetNull(row)
		}
	}
	clear(d.marks)
	err := d.parser.each(b, d.decodeFeature)
	batch.Columns = slices.Clone(d.columns)
	for i, column := range batch.Columns {
		batch.Columns[i] = badvalue.With(column, d.marks[d.wanted[i]])
	}
	return batch, err
}

func (d *decoder) decodeFeature(row int32, f *feature) error {
	if d.hasID && !d.set(0, row, f.offset, f.id) {
		return textfile.ChangedAt(f.offset)
	}
	for _, p := range f.properties {
		if field, ok := d.properties[p.name]; !ok || !d.set(field, row, f.offset, p.value) {
			return textfile.ChangedAt(f.offset)
		}
	}
	field := len(d.byField) - 1
	column := d.byField[field]
	if column == nil || f.geometry == "" {
		return nil
	}
	g, err := d.geometry.ReadGeoJSON(&d.parser.arena, f.geometry)
	if err == nil {
		types.Values[types.Geometry](column)[row], column.Nulls()[row] = g, false
	} else if !isUnlocated(f.geometry) {
		d.marks[field] = append(d.marks[field], d.BadValueAt(row, f.offset, "the feature's geometry cannot be read: %w", err))
	}
	return nil
}

// set reports whether the value fits the field's column, if that is wanted.
func (d *decoder) set(field int, row int32, offset int64, value string) (ok bool) {
	column := d.byField[field]
	if column == nil || value == "" {
		return true
	}
	if column.Type() == types.Varchar && hasHalfPair(value) {
		d.marks[field] = append(d.marks[field], d.BadValueAt(row, offset,
			"%s holds %s, in which an escape is half of a character", textfile.Quote(d.Columns[field].Name), textfile.Quote(value)))
		return true
	}
	column.Nulls()[row] = false
	if !d.keepsQuotes[field] {
		value = d.parser.plain(value)
	}
	switch column.Type() {
	case types.Bigint:
		types.Values[int64](column)[row], ok = infer.ParseInteger(value)
	case types.Double:
		types.Values[float64](column)[row], ok = infer.ParseDouble(value)
	case types.Boolean:
		types.Values[bool](column)[row], ok = infer.ParseBoolean(value)
	case types.Varchar:
		types.Values[string](column)[row], ok = value, true
	}
	return ok
}
