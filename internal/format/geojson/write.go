package geojson

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/rhumb-geo/rhumb/internal/format/render"
	"github.com/rhumb-geo/rhumb/internal/format/textfile"
	"github.com/rhumb-geo/rhumb/internal/rows/crs"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

type writer struct {
	out      *bufio.Writer
	geometry int      // the column, or -1
	keys     [][]byte // `"name":` for each column
	// before is written ahead of the next feature, between ahead of later ones, and end after all.
	before, between, end string
	after                string // follows each feature
	rows                 int64
	line                 []byte
	warnOfM              func()
}

// NewWriter returns a sink that writes a FeatureCollection, or with delimited a feature on each
// line. The first geometry column is the features' geometry, and all others are their properties.
func NewWriter(w io.Writer, fields []types.Field, delimited bool, warn table.Warn) table.Sink {
	g := &writer{
		out: bufio.NewWriterSize(w, textfile.BufferBytes), geometry: slices.IndexFunc(fields, types.Field.IsSpatial),
		keys:    make([][]byte, len(fields)),
		warnOfM: sync.OnceFunc(func() { warn("M is dropped, since GeoJSON has no place for it") }),
	}
	taken := textfile.Names{}
	for i, field := range fields {
		if i != g.geometry {
			g.keys[i] = append(render.AppendQuoted(nil, taken.Claim(field.Name)), ':')
		}
	}
	crsMember := ""
	if g.geometry < 0 {
		warn("the result has no geometry column, so every feature's geometry is null")
	} else if declared := fields[g.geometry].CRS; declared != "" && !crs.Same(declared, types.CRS84) {
		warn(fmt.Sprintf("the coordinates stay in %s, while most readers of GeoJSON expect longitude and latitude",
			crs.Name(declared)))
		crsMember = legacyCRS(crs.Name(declared))
	}
	if delimited {
		g.after = "\n"
	} else {
		g.before, g.between, g.end = `{"type":"FeatureCollection",`+crsMember+`"features":[`+"\n", ",\n", "\n]}\n"
	}
	return g
}

// legacyCRS returns the member by which GDAL and rhumb learn a CRS, though RFC 7946 dropped it.
func legacyCRS(name string) string {
	if authority, code, ok := strings.Cut(name, ":"); ok && !strings.ContainsAny(name, " {") {
		name = crsURN + authority + "::" + code
	}
	return `"crs":{"type":"name","properties":{"name":` + string(render.AppendQuoted(nil, name)) + `}},`
}

func (g *writer) Write(batch types.Batch) (err error) {
	for row := range int32(batch.Rows) {
		g.rows++
		g.line = g.appendProperties(append(g.line[:0], g.before...), batch, row)
		if g.geometry < 0 || batch.Columns[g.geometry].IsNull(row) {
			g.line = append(g.line, "null"...)
		} else if g.line, err = g.appendGeometry(types.At[types.Geometry](batch.Columns[g.geometry], row)); err != nil {
			return types.Errorf(types.GenericUserError, "row %d cannot be written as GeoJSON: %w", g.rows, err)
		}
		g.line, g.before = append(append(g.line, '}'), g.after...), g.between
		if _, err := g.out.Write(g.line); err != nil {
			return err
		}
	}
	return nil
}

func (g *writer) appendGeometry(shape types.Geometry) ([]byte, error) {
	if shape.Dimensions()&types.XYM != 0 {
		g.warnOfM()
	}
	return serde.AppendExactGeoJSON(g.line, shape)
}

// appendProperties appends a feature up to its geometry.
func (g *writer) appendProperties(line []byte, batch types.Batch, row int32) []byte {
	line = append(line, `{"type":"Feature","properties":{`...)
	for i, column := range batch.Columns {
		if i != g.geometry {
			line = append(appendProperty(append(line, g.keys[i]...), column, row), ',')
		}
	}
	return append(trimComma(line), `},"geometry":`...)
}

// appendProperty differs from [render.AppendJSON] in giving geometry every digit, rows their names and decimals no quotes.
func appendProperty(line []byte, column *types.Column, row int32) []byte {
	t := column.Type()
	switch {
	case column.IsNull(row):
	case t.Physical() == types.GeometryType:
		return append(serde.AppendExactWKT(append(line, '"'), types.At[types.Geometry](column, row)), '"')
	case t.IsDecimal():
		return render.AppendText(line, column, row)
	case t.IsMap():
		return render.AppendObject(line, types.At[types.Map](column, row), appendProperty)
	case t.Element() != nil:
		line = append(line, '[')
		elements, rows := types.At[types.Array](column, row).Elements()
		for _, element := range rows {
			line = append(appendProperty(line, elements, element), ',')
		}
		return append(trimComma(line), ']')
	case len(t.Fields()) > 0 && t.Fields()[0].Name != "":
		line = append(line, '{')
		columns, at := types.At[types.Row](column, row).Fields()
		for i, field := range t.Fields() {
			line = append(render.AppendQuoted(line, field.Name), ':')
			line = append(appendProperty(line, columns[i], at), ',')
		}
		return append(trimComma(line), '}')
	}
	return render.AppendJSON(line, column, row)
}

func trimComma(line []byte) []byte {
	if line[len(line)-1] == ',' {
		return line[:len(line)-1]
	}
	return line
}

func (g *writer) Finish() error {
	if g.rows == 0 {
		_, _ = g.out.WriteString(strings.TrimSuffix(g.before, "\n"))
	}
	_, _ = g.out.WriteString(g.end) // Flush reports the errors of both
	return g.out.Flush()
}
