// Package geojson reads and writes tables as GeoJSON, whole or line-delimited, by the two passes of
// package textfile. Package serde reads and writes each geometry.
package geojson

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/rhumb-geo/rhumb/internal/format/infer"
	"github.com/rhumb-geo/rhumb/internal/format/textfile"
	"github.com/rhumb-geo/rhumb/internal/rows/provenance"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// blockCells bounds a block's rows times columns, for files whose features share few properties.
// A value takes at most 16 bytes, so a goroutine's columns stay near 16 MB.
const blockCells = 1 << 20

// source has the features' id if any has one, then their properties, then their geometry.
type source struct {
	textfile.Source[block]
	hasID bool
	// hasBareWords says that NaN or Infinity stand where JSON has no place for them, and are read as strings.
	hasBareWords bool
	// properties gives each property's field.
	properties map[string]int
	// keepsQuotes has, for each field, whether it is JSON text.
	keepsQuotes []bool
}

// Open surveys a file of GeoJSON, line-delimited or not.
func Open(ctx context.Context, file textfile.File) (table.Source, error) {
	t := &source{properties: map[string]int{}}
	t.File = file
	var surveyed *chunker
	t.NewChunker = func(text io.Reader) textfile.Chunker[block] {
		surveyed = t.newChunker(text, table.BatchRows)
		return surveyed
	}
	newSurvey := func() *survey { return &survey{properties: map[string]*propertyTally{}, crss: featureCRSs{}} }
	found, err := textfile.Survey(ctx, &t.Source, newSurvey)
	if err != nil && surveyed != nil && surveyed.metBadSyntax { // so that sound JSON is never searched for them
		t.hasBareWords = true
		found, err = textfile.Survey(ctx, &t.Source, newSurvey)
	}
	if err != nil {
		return nil, err
	}
	if len(found.properties) > textfile.MaxColumns {
		return nil, t.Explain(errTooManyProperties)
	}
	t.Rows, t.Bytes = found.rowCount, found.size
	geometry := types.Field{Type: types.GeometryType}
	if geometry.CRS, err = found.crss.decide(surveyed.declaredCRS()); err != nil {
		return nil, t.Explain(err)
	}
	if surveyed.isSpherical || found.isSpherical {
		geometry.Type = types.SphericalGeographyType
	}
	if surveyed.name != "" {
		geometry = provenance.WithMark(geometry, collectionKey, surveyed.name)
	}
	t.chooseFields(found, geometry)
	t.NewChunker = func(text io.Reader) textfile.Chunker[block] {
		return t.newChunker(text, min(table.BatchRows, blockCells/len(t.Columns)))
	}
	t.NewDecoder = t.newDecoder
	return t, nil
}

var errTooManyProperties = fmt.Errorf("the features have more than the limit of %d different properties", textfile.MaxColumns)

// survey is what one goroutine has found.
type survey struct {
	parser         featureParser
	id             propertyTally
	crss           featureCRSs
	isSpherical    bool
	properties     map[string]*propertyTally
	rowCount, size int64
}

type propertyTally struct {
	infer.Tally
	forms forms
	name  string
	// hasNull says that a feature spells out that it has no value.
	hasNull bool
	// order sorts properties as they first appear: their feature's offset plus their place in it.
	order int64
}

func (s *survey) Add(b *block) error {
	s.rowCount += int64(len(b.features))
	s.size += int64(len(b.data))
	return s.parser.each(b, func(_ int32, f *feature) error {
		s.addValue(&s.id, f.id, f.offset)
		s.crss.add(f)
		s.isSpherical = s.isSpherical || f.edges == `"spherical"`
		for i, p := range f.properties {
			found := s.properties[p.name]
			if found == nil {
				if len(s.properties) == textfile.MaxColumns {
					return errTooManyProperties
				}
				found = &propertyTally{name: strings.Clone(p.name), order: f.offset + int64(i)}
				s.properties[found.name] = found
			}
			s.addValue(found, p.value, f.offset)
			found.hasNull = found.hasNull || p.value == ""
		}
		return nil
	})
}

func (s *survey) addValue(t *propertyTally, value string, offset int64) {
	if value != "" {
		t.Add(classifyJSON(value), offset, strings.Trim(value, `"`))
		t.forms.add(value, &s.parser)
	}
}

func (t *propertyTally) merge(other *propertyTally) {
	t.Merge(&other.Tally)
	t.forms, t.order, t.hasNull = t.forms|other.forms, min(t.order, other.order), t.hasNull || other.hasNull
}

func (s *survey) Merge(other *survey) {
	s.rowCount += other.rowCount
	s.size += other.size
	s.id.merge(&other.id)
	s.crss.merge(other.crss)
	s.isSpherical = s.isSpherical || other.isSpherical
	for name, found := range other.properties {
		if known := s.properties[name]; known == nil {
			s.properties[name] = found
		} else {
			known.merge(found)
		}
	}
}

func (t *source) chooseFields(found *survey, geometry types.Field) {
	taken := table.NewNames(slices.Collect(maps.Keys(found.properties)))
	geometry.Name = taken.Claim("geometry")
	var conflicts []infer.Conflict
	add := func(name string, values *propertyTally) {
		fieldType, conflict := values.Decide(false)
		if words := values.Counts[infer.NonFinite]; t.hasBareWords && words > 0 && words == values.Count(infer.All) {
			fieldType = types.Double
		}
		field := values.forms.mark(values.WithTimes(types.Field{Name: t.Claim(taken, name), Type: fieldType}), values == &found.id)
		t.Columns, t.keepsQuotes = append(t.Columns, field), append(t.keepsQuotes, isJSON(field))
		if values == &found.id && isJSON(field) && values.forms&hasStrings != 0 {
			t.Warn(fmt.Sprintf(`%s: only quotes tell some ids from numbers, so %s is JSON text, in which strings keep them; `+
				`to compare without them, use replace(%[2]s, '"', '')`, t.Path, field.Name))
		} else if conflict != nil {
			conflict.Column, conflict.Reason = name, "is not a JSON number; mend it, or use try(CAST(… AS double))"
			conflicts = append(conflicts, *conflict)
		}
	}
	properties := slices.SortedFunc(maps.Values(found.properties), func(a, b *propertyTally) int {
		return cmp.Compare(a.order, b.order)
	})
	t.hasID = found.id.Count(infer.All) > 0
	if t.hasID {
		name := idName
		if slices.ContainsFunc(properties, func(p *propertyTally) bool { return strings.EqualFold(p.name, name) }) {
			name = otherIDName
		}
		add(name, &found.id)
		t.Columns[0] = provenance.WithMark(t.Columns[0], idKey, "true")
	}
	for _, p := range properties {
		t.properties[p.name] = len(t.Columns)
		add(cmp.Or(p.name, fmt.Sprintf("_col%d", len(t.Columns))), p)
		field := &t.Columns[len(t.Columns)-1]
		if field.Name != p.name {
			*field = provenance.WithMark(*field, renamedKey+field.Name, p.name)
		}
		if !p.hasNull && p.Count(infer.All) < found.rowCount {
			*field = provenance.WithMark(*field, sparseKey, "true")
		}
	}
	t.Columns = append(t.Columns, geometry)
	infer.WarnOfConflicts(t.File, conflicts)
}
