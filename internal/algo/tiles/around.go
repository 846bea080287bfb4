package tiles

import (
	"fmt"
	"math"

	"github.com/rhumb-geo/rhumb/internal/algo/sphere"
	"github.com/rhumb-geo/rhumb/internal/base/limit"
)

// maxRadiusKilometres is Presto's limit.
const maxRadiusKilometres = 1000

// AppendNeighbourhood appends t and the tiles that touch it, column by column. It does not wrap
// around the antimeridian.
func (t Tile) AppendNeighbourhood(dst []Tile) []Tile {
	for x := max(t.X-1, 0); x <= min(t.X+1, last(t.Zoom)); x++ {
		for y := max(t.Y-1, 0); y <= min(t.Y+1, last(t.Zoom)); y++ {
			dst = append(dst, Tile{x, y, t.Zoom})
		}
	}
	return dst
}

// AppendWithin appends Presto's cover of a circle, in Presto's order: the centre's row, the rest
// of its column, and then the tiles of each quadrant whose corner nearest the centre is in the circle.
func AppendWithin(dst []Tile, latitude, longitude float64, zoom int32, kilometres float64) ([]Tile, error) {
	if !(kilometres >= 0 && kilometres <= maxRadiusKilometres) {
		return dst, fmt.Errorf("radius %v is not between 0 and %d km", kilometres, maxRadiusKilometres)
	}
	c := circle{latitude: latitude, longitude: longitude, kilometres: kilometres, centre: At(latitude, longitude, zoom)}
	northwest, southeast := c.span()
	wrap := last(zoom) // as a mask, it takes a column number around the antimeridian
	columns := (southeast.X-northwest.X)&wrap + 1
	if int64(columns)*int64(southeast.Y-northwest.Y+1) > limit.Tiles {
		return dst, ErrTooMany
	}
	for i := range columns {
		dst = append(dst, Tile{(northwest.X + i) & wrap, c.centre.Y, zoom})
	}
	for y := northwest.Y; y <= southeast.Y; y++ {
		if y != c.centre.Y {
			dst = append(dst, Tile{c.centre.X, y, zoom})
		}
	}
	for y := northwest.Y + 1; y <= southeast.Y; y++ {
		c.innerEdges = append(c.innerEdges, northEdge(y, zoom))
	}
	for x := southeast.X; x != c.centre.X; x = (x - 1) & wrap {
		dst = c.appendColumn(dst, x, westEdge(x, zoom), northwest.Y, southeast.Y)
	}
	for x := northwest.X; x != c.centre.X; x = (x + 1) & wrap {
		dst = c.appendColumn(dst, x, westEdge(x+1, zoom), northwest.Y, southeast.Y)
	}
	return dst, nil
}

type circle struct {
	latitude, longitude, kilometres float64
	centre                          Tile
	innerEdges                      []float64 // the latitudes between the rows of the span, from the north
}

// span returns the corner tiles of the block that Presto searches. The western one has the larger
// X if the block crosses the antimeridian.
func (c *circle) span() (northwest, southeast Tile) {
	if c.kilometres == 0 {
		return c.centre, c.centre
	}
	angle, phi := c.kilometres/sphere.RadiusKilometres, sphere.Radians(c.latitude)
	sin, cos := math.Sincos(phi)
	reach := sphere.Degrees(math.Atan2(math.Sin(angle)*cos, math.Cos(angle)-sin*sin))
	corner := func(north, east float64) Tile {
		latitude := min(max(c.latitude+north, -MaxLatitude), MaxLatitude)
		return At(latitude, math.Remainder(c.longitude+east, 360), c.centre.Zoom)
	}
	return corner(sphere.Degrees(angle), -reach), corner(-sphere.Degrees(angle), reach)
}

// appendColumn appends a column's tiles north and then south of the centre's row, each run from its
// far end. nearSide is the longitude of the column's edge that faces the centre.
func (c *circle) appendColumn(dst []Tile, x int32, nearSide float64, top, bottom int32) []Tile {
	beyond := func(edge int32) bool {
		return sphere.Kilometres(c.latitude, c.longitude, c.innerEdges[edge-top-1], nearSide) > c.kilometres
	}
	north, south := top, bottom
	for north < c.centre.Y && beyond(north+1) {
		north++
	}
	for south > c.centre.Y && beyond(south) {
		south--
	}
	for y := north; y < c.centre.Y; y++ {
		dst = append(dst, Tile{x, y, c.centre.Zoom})
	}
	for y := south; y > c.centre.Y; y-- {
		dst = append(dst, Tile{x, y, c.centre.Zoom})
	}
	return dst
}
