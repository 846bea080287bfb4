package svg

import (
	"encoding/xml"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb/internal/dev/geomtest"
	"github.com/rhumb-geo/rhumb/types"
)

type element struct {
	XMLName  xml.Name
	Fill     string    `xml:"fill,attr"`
	X        int       `xml:"cx,attr"`
	Y        int       `xml:"cy,attr"`
	Text     string    `xml:",chardata"`
	Children []element `xml:",any"`
}

func (e element) all(name string) (found []element) {
	for _, child := range e.Children {
		if child.XMLName.Local == name {
			found = append(found, child)
		}
		found = append(found, child.all(name)...)
	}
	return found
}

// draw gives every row the name, which is also that of the column of values.
func draw(t require.TestingT, name string, values []float64, shapes []types.Geometry) (page element, text string) {
	var out strings.Builder
	sink, err := NewWriter(&out, []types.Field{
		{Name: "name", Type: types.Varchar}, {Name: name, Type: types.Double}, {Name: "g", Type: types.GeometryType},
	}, func(string) {})
	require.NoError(t, err)
	require.NoError(t, sink.Write(types.Batch{Rows: len(shapes), Columns: []*types.Column{
		types.NewColumn(types.Varchar, slices.Repeat([]string{name}, len(shapes)), nil),
		types.NewColumn(types.Double, values, nil), types.NewColumn(types.GeometryType, shapes, nil),
	}}))
	require.NoError(t, sink.Finish())
	require.NoError(t, xml.Unmarshal([]byte(out.String()), &page))
	return page, out.String()
}

func TestNorthIsUpAndColoursMatchTheLegend(t *testing.T) {
	var arena types.Arena
	page, _ := draw(t, "people", []float64{math.NaN(), 5, 20000}, []types.Geometry{arena.Point(5, 5), arena.Point(0, 0), arena.Point(9, 9)})
	dots, swatches, labels := page.all("circle"), page.all("rect")[1:], page.all("text")
	require.Len(t, dots, 3)
	assert.Equal(t, []string{"people", "5", "20,000", "no value"}, []string{labels[0].Text, labels[1].Text, labels[2].Text, labels[3].Text})
	assert.Equal(t, []string{ramp[0], ramp[6], missingColour}, []string{swatches[0].Fill, swatches[1].Fill, swatches[2].Fill})
	assert.Equal(t, []string{missingColour, ramp[0], ramp[6]}, []string{dots[0].Fill, dots[1].Fill, dots[2].Fill})
	assert.Greater(t, dots[2].X, dots[1].X)
	assert.Less(t, dots[2].Y, dots[1].Y)
}

func TestUsersTextStaysText(t *testing.T) {
	const name = `</title><script>"&`
	page, _ := draw(t, name, []float64{1}, []types.Geometry{new(types.Arena).Point(0, 0)})
	assert.Empty(t, page.all("script"))
	assert.Equal(t, name+": 1.0", page.all("title")[0].Text)
	assert.Equal(t, name, page.all("text")[0].Text)
}

func TestAnyRowsGiveASoundPage(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		shapes := rapid.SliceOfN(geomtest.Any(rapid.OneOf(geomtest.Tenths(), rapid.Float64())), 0, 12).Draw(t, "shapes")
		page, text := draw(t, "v", rapid.SliceOfN(rapid.Float64(), len(shapes), len(shapes)).Draw(t, "values"), shapes)
		require.NotContains(t, text, "NaN")
		for _, dot := range page.all("circle") {
			require.True(t, dot.X > 0 && dot.X < pageWidth*unitsPerPixel && dot.Y > 0 && dot.Y < (maxMapHeight+2*margin)*unitsPerPixel)
		}
	})
}

func TestEveryClassOfAScaleHasValuesInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.OneOf(geomtest.Grid(), rapid.Float64(), rapid.Just(math.Inf(1))), 1, 60).Draw(t, "values")
		s := newScale(values, true)
		slices.Sort(values)
		var classes, want []int
		for _, value := range values {
			classes = append(classes, s.classOf(value))
		}
		for i := range s.entries {
			want = append(want, i+1)
		}
		require.Equal(t, want, slices.Compact(classes))
		require.Len(t, slices.Compact(s.colours), len(s.entries)+1)
	})
}
