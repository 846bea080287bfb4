// Package svg draws a result as a map, coloured by its first numeric column.
package svg

import (
	"bufio"
	"encoding/xml"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/rhumb-geo/rhumb/internal/format/render"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// maxLabels is the most rows that get a tooltip. Beyond it they would be most of the file.
const maxLabels = 2000

// writer holds every geometry until Finish, since the scale and the colours depend on all rows.
type writer struct {
	out    *bufio.Writer
	fields []types.Field
	warn   table.Warn
	// The columns that are used. value and label are -1 if there is none.
	geometry, value, label int

	arena     types.Arena
	shapes    []types.Geometry
	values    []float64 // NaN for NULL
	labels    []string  // of the first maxLabels shapes
	extent    types.Box
	nonFinite int
}

// NewWriter returns a sink that draws the first geometry column. The first text column and the
// colouring value become tooltips on small maps.
func NewWriter(w io.Writer, fields []types.Field, warn table.Warn) (table.Sink, error) {
	m := &writer{
		out: bufio.NewWriter(w), fields: fields, warn: warn, extent: types.EmptyBox(),
		geometry: slices.IndexFunc(fields, types.Field.IsSpatial),
		value:    slices.IndexFunc(fields, func(f types.Field) bool { return render.IsNumber(f.Type) }),
		label:    slices.IndexFunc(fields, func(f types.Field) bool { return f.Type == types.Varchar }),
	}
	if m.geometry < 0 {
		return nil, types.Errorf(types.GenericUserError,
			"a map needs a geometry column; select one, such as ST_Point(longitude, latitude) or bing_tile_polygon(tile)")
	}
	if slices.ContainsFunc(fields[m.geometry+1:], types.Field.IsSpatial) {
		warn(fmt.Sprintf("the map shows only the first geometry column, %q", fields[m.geometry].Name))
	}
	return m, nil
}

func (m *writer) Write(batch types.Batch) error {
	column := batch.Columns[m.geometry]
	for row := range int32(batch.Rows) {
		if column.IsNull(row) {
			continue
		}
		g := types.At[types.Geometry](column, row)
		if g.IsEmpty() {
			continue
		}
		box, ok := finiteBox(g)
		if !ok {
			m.nonFinite++
			continue
		}
		value := math.NaN()
		if m.value >= 0 && !batch.Columns[m.value].IsNull(row) {
			value = render.NumberAt(batch.Columns[m.value], row)
		}
		m.shapes, m.values, m.extent = append(m.shapes, m.arena.Clone(g)), append(m.values, value), m.extent.Union(box)
		if len(m.shapes) <= maxLabels {
			m.labels = append(m.labels, m.labelOf(batch, row))
		}
	}
	return nil
}

// finiteBox covers every vertex, also of a hole that lies outside its shell.
func finiteBox(g types.Geometry) (types.Box, bool) {
	box := types.EmptyBox()
	for leaf := range g.Leaves {
		if slices.ContainsFunc(leaf.XY(), func(f float64) bool { return !isFinite(f) }) {
			return box, false
		}
		box = box.Union(types.BoxOf(leaf.XY()))
	}
	return box, true
}

func isFinite(f float64) bool { return !math.IsNaN(f) && !math.IsInf(f, 0) }

func (m *writer) labelOf(batch types.Batch, row int32) string {
	var parts []string
	for _, i := range []int{m.label, m.value} {
		if i >= 0 && !batch.Columns[i].IsNull(row) {
			parts = append(parts, string(render.AppendText(nil, batch.Columns[i], row)))
		}
	}
	return escape(strings.Join(parts, ": "))
}

// escape returns text, cut to a line's length, as XML that shows it.
func escape(text string) string {
	const longest = 100
	if characters := []rune(text); len(characters) > longest {
		text = string(characters[:longest]) + "…"
	}
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(render.Harmless(text))) // a Builder cannot fail
	return escaped.String()
}

// Finish leaves write errors to Flush, since a bufio.Writer keeps its first.
func (m *writer) Finish() error {
	if m.nonFinite > 0 {
		m.warn(fmt.Sprintf("geometries with NaN or infinite coordinates are left off the map (%d)", m.nonFinite))
	}
	if len(m.shapes) == 0 {
		m.warn("the map is blank, because no row has a geometry to draw")
	}
	if len(m.shapes) > maxLabels {
		m.labels = nil
	}
	view := newFrame(m.extent, m.fields[m.geometry])
	colours := newScale(m.values, m.value >= 0)
	height := view.height
	if len(colours.entries) > 0 {
		height += legendHeight
	}
	fmt.Fprintf(m.out, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d">`+"\n"+
		`<rect width="%[1]d" height="%[2]d" fill="#fff"/>`+"\n", pageWidth, height)
	(&canvas{writer: m, frame: view, colours: colours}).draw()
	if len(colours.entries) > 0 {
		drawLegend(m.out, m.fields[m.value].Name, colours.entries, view.height)
	}
	fmt.Fprintln(m.out, "</svg>")
	return m.out.Flush()
}

const legendHeight = 64

// drawLegend lays the entries out in a row, each a swatch over its label.
func drawLegend(out io.Writer, title string, entries []legendEntry, top int) {
	const gap, characterWidth, fontSize = 2, 6.8, 12.0
	longest := 0
	for _, entry := range entries {
		longest = max(longest, len([]rune(entry.label)))
	}
	needed := characterWidth*float64(longest) + 14
	step := min(max(int(needed), 64), (pageWidth-2*margin)/len(entries))
	left := (pageWidth - step*len(entries)) / 2
	fmt.Fprintf(out, `<g font-family="Helvetica, Arial, sans-serif" font-size="%.3g" fill="#333" text-anchor="middle">`+"\n",
		fontSize*min(1, float64(step)/needed))
	fmt.Fprintf(out, `<text x="%d" y="%d" font-size="13" font-weight="bold">%s</text>`+"\n", pageWidth/2, top+10, escape(title))
	for i, entry := range entries {
		x := left + i*step
		fmt.Fprintf(out, `<rect x="%d" y="%d" width="%d" height="12" fill="%s"/><text x="%d" y="%d">%s</text>`+"\n",
			x+gap/2, top+19, step-gap, entry.colour, x+step/2, top+47, escape(entry.label))
	}
	fmt.Fprintln(out, "</g>")
}
