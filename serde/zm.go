package serde

import (
	"math"

	"github.com/rhumb-geo/rhumb/types"
)

// zmDraft gathers the Z and M of one geometry, whose parts may differ in which they have.
type zmDraft struct {
	dimensions types.Dimensions // that any part has
	pairs      []float64        // Z and M of each vertex, up to the last that has either
}

// set gives a vertex, counted across the whole geometry, the ordinates of its dimensions, and forgets any later one.
func (d *zmDraft) set(vertex int, dimensions types.Dimensions, ordinates []float64) {
	d.resize(vertex)
	z, m := noOrdinate, noOrdinate
	if dimensions&types.XYZ != 0 {
		z = ordinates[0]
	}
	if dimensions&types.XYM != 0 {
		m = ordinates[dimensions.Extra()-1]
	}
	d.dimensions, d.pairs = d.dimensions|dimensions, append(d.pairs, z, m)
}

var noOrdinate = math.Float64frombits(javaNaN)

func (d *zmDraft) resize(vertices int) {
	for len(d.pairs) < 2*vertices {
		d.pairs = append(d.pairs, noOrdinate)
	}
	d.pairs = d.pairs[:2*vertices]
}

// attach returns g with what has been gathered, and makes room for the next geometry.
func (d *zmDraft) attach(arena *types.Arena, g types.Geometry) types.Geometry {
	if d.dimensions == types.XY {
		return g
	}
	d.resize(g.NumVertices())
	zm := d.pairs
	if d.dimensions != types.XYZM {
		zm = zm[:len(zm)/2]
		for i := range zm {
			zm[i] = d.pairs[2*i+int(d.dimensions-types.XYZ)]
		}
	}
	g = arena.WithZM(g, d.dimensions, zm)
	d.reset()
	return g
}

func (d *zmDraft) reset() { d.dimensions, d.pairs = types.XY, d.pairs[:0] }

// zmCursor hands out a geometry's Z and M to a writer that passes over its paths in order. The zero value has none.
type zmCursor struct {
	dimensions types.Dimensions
	rest       []float64
}

func zmOf(g types.Geometry) zmCursor { return zmCursor{g.Dimensions(), g.ZM()} }

// take returns the ordinates of the next vertices.
func (c *zmCursor) take(vertices int) (zm []float64) {
	if c.dimensions != types.XY {
		n := vertices * c.dimensions.Extra()
		zm, c.rest = c.rest[:n], c.rest[n:]
	}
	return zm
}
