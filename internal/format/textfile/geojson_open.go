package textfile

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// blockCells bounds a block's rows times columns, for files whose features share few properties.
const blockCells = 1 << 20

// geoJSONTable has the features' id if any has one, then their properties, then their geometry.
type geoJSONTable struct {
	source
	hasID bool
	// properties gives each property's field.
	properties map[string]int
}

// OpenGeoJSON surveys a file of GeoJSON, line-delimited or not.
func OpenGeoJSON(ctx context.Context, path string, options Options) (table.Source, error) {
	t := &geoJSONTable{source: source{file: file{path, options}}, properties: map[string]int{}}
	var surveyed *featureCutter
	t.newCutter = func(text io.Reader) cutter {
		surveyed = newFeatureCutter(text, table.BatchRows)
		return surveyed
	}
	surveys, err := surveyAll(ctx, &t.source, func() *featureSurvey {
		return &featureSurvey{properties: map[string]*propertyTally{}}
	})
	if err != nil {
		return nil, err
	}
	found := surveys[0]
	for _, other := range surveys[1:] {
		found.merge(other)
	}
	if len(found.properties) > maxColumns {
		return nil, t.explain(errTooManyProperties)
	}
	t.rows, t.size = found.rowCount, found.size
	t.chooseFields(found, surveyed.declaredCRS())
	t.newCutter = func(text io.Reader) cutter {
		return newFeatureCutter(text, min(table.BatchRows, blockCells/len(t.fields)))
	}
	t.newDecoder = t.newFeatureDecoder
	return t, nil
}

var errTooManyProperties = fmt.Errorf("the features have more than the limit of %d different properties", maxColumns)

// featureSurvey is what one goroutine has found.
type featureSurvey struct {
	parser         featureParser
	id             tally
	properties     map[string]*propertyTally
	rowCount, size int64
}

type propertyTally struct {
	tally
	name string
	// order sorts properties as they first appear: their feature's offset plus their place in it.
	order int64
}

func (s *featureSurvey) survey(b *block) error {
	s.rowCount += int64(len(b.features))
	s.size += int64(len(b.data))
	return s.parser.each(b, func(_ int32, f *feature) error {
		s.id.addJSON(f.id, f.offset)
		for i, p := range f.properties {
			found := s.properties[p.name]
			if found == nil {
				if len(s.properties) == maxColumns {
					return errTooManyProperties
				}
				found = &propertyTally{name: strings.Clone(p.name), order: f.offset + int64(i)}
				s.properties[found.name] = found
			}
			found.addJSON(p.value, f.offset)
		}
		return nil
	})
}

func (t *tally) addJSON(value string, offset int64) {
	if value == "" {
		return
	}
	if c := classifyJSON(value); t.add(c) {
		t.keep(c, offset, strings.Trim(value, `"`))
	}
}

func (s *featureSurvey) merge(other *featureSurvey) {
	s.rowCount += other.rowCount
	s.size += other.size
	s.id.merge(&other.id)
	for name, found := range other.properties {
		if known := s.properties[name]; known == nil {
			s.properties[name] = found
		} else {
			known.merge(&found.tally)
			known.order = min(known.order, found.order)
		}
	}
}

func (t *geoJSONTable) chooseFields(found *featureSurvey, crs string) {
	taken := names{}
	geometry := types.Field{Name: taken.claim("geometry"), Type: types.GeometryType, CRS: crs}
	var doubts []doubt
	add := func(name string, values *tally) {
		fieldType, d := values.decide(false)
		t.fields = append(t.fields, types.Field{Name: t.claim(taken, name), Type: fieldType})
		if d != nil {
			doubts = append(doubts, doubt{d.example, name, "is not a JSON number; mend it, or use try(CAST(… AS double))"})
		}
	}
	properties := slices.SortedFunc(maps.Values(found.properties), func(a, b *propertyTally) int {
		return cmp.Compare(a.order, b.order)
	})
	if t.hasID = found.id.seen() != 0; t.hasID {
		name := "id"
		if slices.ContainsFunc(properties, func(p *propertyTally) bool { return strings.EqualFold(p.name, name) }) {
			name = "feature_id"
		}
		add(name, &found.id)
	}
	for _, p := range properties {
		t.properties[p.name] = len(t.fields)
		add(cmp.Or(p.name, fmt.Sprintf("_col%d", len(t.fields))), &p.tally)
	}
	t.fields = append(t.fields, geometry)
	t.warnOfDoubts(doubts)
}

// featureDecoder fills the wanted columns. One column serves a field that is wanted twice.
type featureDecoder struct {
	*geoJSONTable
	parser   featureParser
	geometry geometryReader
	byField  []*types.Column // nil where the field is not wanted
	columns  []*types.Column
}

func (t *geoJSONTable) newFeatureDecoder(wanted []int) decoder {
	d := &featureDecoder{geoJSONTable: t, byField: make([]*types.Column, len(t.fields))}
	d.geometry.source = &t.source
	for _, field := range wanted {
		if d.byField[field] == nil {
			d.byField[field] = types.NewBuffer(t.fields[field].Type)
		}
		d.columns = append(d.columns, d.byField[field])
	}
	return d
}

func (d *featureDecoder) decode(b *block) (types.Batch, error) {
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
	return batch, d.parser.each(b, d.decodeFeature)
}

func (d *featureDecoder) decodeFeature(row int32, f *feature) error {
	if d.hasID && !d.set(d.byField[0], row, f.id) {
		return changedAt(f.offset)
	}
	for _, p := range f.properties {
		if field, ok := d.properties[p.name]; !ok || !d.set(d.byField[field], row, p.value) {
			return changedAt(f.offset)
		}
	}
	column := d.byField[len(d.byField)-1]
	if column == nil || f.geometry == "" {
		return nil
	}
	g, err := d.geometry.readGeoJSON(&d.parser.arena, f.geometry)
	if err != nil {
		return faultAt(f.offset, "the feature's geometry cannot be read: %v", err)
	}
	types.Values[types.Geometry](column)[row], column.Nulls()[row] = g, false
	return nil
}

// set reports whether the value fits the column, which may be nil.
func (d *featureDecoder) set(column *types.Column, row int32, value string) (ok bool) {
	if column == nil || value == "" {
		return true
	}
	column.Nulls()[row] = false
	switch value = d.parser.plain(value); column.Type() {
	case types.Bigint:
		types.Values[int64](column)[row], ok = parseInteger(value)
	case types.Double:
		types.Values[float64](column)[row], ok = parseDouble(value)
	case types.Boolean:
		types.Values[bool](column)[row], ok = parseBoolean(value)
	case types.Varchar:
		types.Values[string](column)[row], ok = value, true
	}
	return ok
}
