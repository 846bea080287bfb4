package geojson

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rhumb-geo/rhumb/internal/algo/antimeridian"
	"github.com/rhumb-geo/rhumb/internal/format/render"
	"github.com/rhumb-geo/rhumb/internal/format/textfile"
	"github.com/rhumb-geo/rhumb/internal/rows/crs"
	"github.com/rhumb-geo/rhumb/internal/rows/provenance"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

type writer struct {
	out          *bufio.Writer
	geometry, id int // the columns, or -1
	members      []member
	// before is written ahead of the next feature, between ahead of later ones, and end after all.
	before, between, end string
	// start begins each feature, and after follows it.
	start, after          string
	isSpherical, lacksCRS bool
	rows                  int64
	line                  []byte
	arena                 types.Arena
	warnOfM               func()
}

// member is how a column is written.
type member struct {
	key       []byte // `"name":`
	omitsNull bool
	// isVerbatim, unless nil, tells the text that is JSON already.
	isVerbatim func(text string) bool
}

// NewWriter returns a sink that writes a FeatureCollection, or with delimited a feature on each line. The primary
// geometry column is the features' geometry, a column that was their ids is so again, and all others are their properties.
// The fields' names must differ.
func NewWriter(w io.Writer, fields []types.Field, delimited bool, warn table.Warn) (table.Sink, error) {
	g := &writer{
		out: bufio.NewWriterSize(w, textfile.BufferBytes), geometry: provenance.PrimaryGeometry(fields),
		id: slices.IndexFunc(fields, isID), start: `{"type":"Feature",`,
		warnOfM: sync.OnceFunc(func() { warn("M is dropped, since GeoJSON has no place for it") }),
	}
	for i, name := range propertyNames(fields, func(i int) bool { return i != g.geometry && i != g.id }) {
		g.members = append(g.members, memberOf(name, fields[i]))
	}
	var geometry types.Field
	if g.geometry < 0 {
		warn("the result has no geometry column, so every feature's geometry is null")
	} else {
		geometry = fields[g.geometry]
	}
	g.isSpherical, g.lacksCRS = geometry.Type == types.SphericalGeographyType, geometry.CRS == ""
	about := ""
	switch {
	case g.lacksCRS, crs.Same(geometry.CRS, types.CRS84):
	case slices.Contains(withHeights, crs.ID(geometry.CRS)):
		if !delimited {
			about = crsMemberOf(geometry.CRS)
		}
	default:
		if delimited {
			return nil, types.Errorf(types.GenericUserError, "column %s is in %s, and line-delimited GeoJSON holds only longitude and "+
				"latitude: select ST_Transform(%[1]s, 4326), or write .geojson, which can name a CRS", geometry.Name, crs.Name(geometry.CRS))
		}
		warn(fmt.Sprintf("the coordinates stay in %s, while most readers of GeoJSON expect longitude and latitude", crs.Name(geometry.CRS)))
		about = crsMemberOf(geometry.CRS)
	}
	if g.isSpherical {
		about += sphericalEdges
	}
	if delimited {
		g.start, g.after = g.start+about, "\n"
	} else {
		if name := provenance.Mark(geometry, collectionKey); name != "" {
			about = `"name":` + string(render.AppendQuoted(nil, name)) + "," + about
		}
		g.before, g.between, g.end = `{"type":"FeatureCollection",`+about+`"features":[`+"\n", ",\n", "\n]}\n"
	}
	return g, nil
}

func memberOf(name string, field types.Field) member {
	m := member{key: append(render.AppendQuoted(nil, name), ':'), omitsNull: provenance.Mark(field, sparseKey) != ""}
	if isJSON(field) {
		m.isVerbatim = func(text string) bool { return jsontext.Value(text).IsValid() }
	} else if field.Type == types.Varchar && provenance.Mark(field, mixedKey) != "" {
		m.isVerbatim = isUnquotedJSON
	}
	return m
}

func (m member) appendValue(line []byte, column *types.Column, row int32) []byte {
	if m.isVerbatim == nil || column.IsNull(row) || !m.isVerbatim(types.At[string](column, row)) {
		return render.AppendExactJSON(line, column, row)
	}
	value := jsontext.Value(types.At[string](column, row))
	_ = value.Compact() // onto one line; it is valid
	return append(line, value...)
}

func (g *writer) Write(batch types.Batch) (err error) {
	for row := range int32(batch.Rows) {
		g.rows++
		g.line = g.appendMembers(append(append(g.line[:0], g.before...), g.start...), batch, row)
		if g.geometry < 0 || batch.Columns[g.geometry].IsNull(row) {
			g.line = append(g.line, `"geometry":null`...)
		} else if g.line, err = g.appendGeometry(g.line, types.At[types.Geometry](batch.Columns[g.geometry], row)); err != nil {
			return types.Errorf(types.GenericUserError, "row %d cannot be written as GeoJSON: %w", g.rows, err)
		}
		g.line, g.before = append(append(g.line, '}'), g.after...), g.between
		if _, err := g.out.Write(g.line); err != nil {
			return err
		}
	}
	return nil
}

// mayBeDegrees allows for longitudes that run on past the antimeridian, and for rounding at the poles.
var mayBeDegrees = types.Box{XMin: -360, YMin: -90.001, XMax: 360, YMax: 90.001}

func (g *writer) appendGeometry(line []byte, shape types.Geometry) ([]byte, error) {
	if shape.Dimensions()&types.XYM != 0 {
		g.warnOfM()
	}
	if g.isSpherical {
		g.arena.Reset()
		shape = antimeridian.Cut(&g.arena, shape)
	}
	if g.lacksCRS && !shape.IsEmpty() && !mayBeDegrees.Contains(shape.Box()) {
		line = append(line, noCRS...)
	}
	return serde.AppendExactGeoJSON(append(line, `"geometry":`...), shape)
}

// appendMembers appends a feature's id and properties.
func (g *writer) appendMembers(line []byte, batch types.Batch, row int32) []byte {
	if g.id >= 0 && !batch.Columns[g.id].IsNull(row) {
		line = append(g.members[g.id].appendValue(append(line, `"id":`...), batch.Columns[g.id], row), ',')
	}
	line = append(line, `"properties":{`...)
	for i, column := range batch.Columns {
		if isOmitted := g.members[i].omitsNull && column.IsNull(row); i != g.geometry && i != g.id && !isOmitted {
			line = append(g.members[i].appendValue(append(line, g.members[i].key...), column, row), ',')
		}
	}
	if line[len(line)-1] == ',' {
		line = line[:len(line)-1]
	}
	return append(line, "},"...)
}

func (g *writer) Finish() error {
	if g.rows == 0 {
		_, _ = g.out.WriteString(strings.TrimSuffix(g.before, "\n"))
	}
	_, _ = g.out.WriteString(g.end) // Flush reports the errors of both
	return g.out.Flush()
}
