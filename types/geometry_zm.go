package types

import "unsafe"

// Dimensions says which ordinates a geometry has besides x and y. Its values are those of ISO WKB's thousands.
type Dimensions uint8

// The dimensions. XYZM is XYZ | XYM.
const (
	XY Dimensions = iota
	XYZ
	XYM
	XYZM
)

// Extra counts the ordinates after x and y.
func (d Dimensions) Extra() int { return int(d&XYZ + d>>1) }

// Suffix returns what follows a kind's name in WKT and in GeoParquet: "", " Z", " M" or " ZM".
func (d Dimensions) Suffix() string { return [...]string{"", " Z", " M", " ZM"}[d] }

// A tag has the kind in its low bits and the dimensions above them, since the compiler keeps a struct in
// registers only up to four fields.
const (
	kindBits = 3
	kindMask = 1<<kindBits - 1
)

// Dimensions tells whether g carries Z or M from a file. Only copies and writers look at them.
func (g Geometry) Dimensions() Dimensions { return Dimensions(g.tag >> kindBits) }

// ZM returns the [Dimensions.Extra] ordinates of each vertex in turn, Z before M. A collection has those of all
// its members' vertices, and the members have none. An ordinate that the file left out is NaN.
func (g Geometry) ZM() []float64 {
	if g.Dimensions() == XY {
		return nil
	}
	return unsafe.Slice(g.xy, int(g.floats)+g.Dimensions().Extra()*g.NumVertices())[g.floats:]
}

// Flat returns g without Z and M.
func (g Geometry) Flat() Geometry {
	g.tag &= kindMask
	return g
}

// WithZM returns g with a copy of zm, which is laid out as [Geometry.ZM] says. It shares the rest of g but its x and y.
// It panics if zm has the wrong length.
func (a *Arena) WithZM(g Geometry, dimensions Dimensions, zm []float64) Geometry {
	if len(zm) != dimensions.Extra()*g.NumVertices() {
		panic("the Z and M ordinates are not those of the geometry's vertices")
	}
	if dimensions == XY {
		return g.Flat()
	}
	// They follow x and y in memory, so that a geometry needs no fourth word.
	g.xy = firstOf(append(append(a.Floats(int(g.floats) + len(zm))[:0], g.XY()...), zm...))
	g.tag = g.tag&kindMask | uint8(dimensions)<<kindBits
	return g
}
