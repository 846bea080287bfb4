package serde

import (
	"encoding/binary"

	"github.com/rhumb-geo/rhumb/types"
)

// The first byte of Presto's form is the kind, or this for a bare box.
const envelopeTag = 7

const boxBytes = 4 * floatBytes

// shapeCodes gives the shapefile type of each kind that is stored as a shapefile record:
// first the two-dimensional one, then those with Z, M or both.
var shapeCodes = [...][4]uint32{
	types.MultiPoint:      {8, 20, 28, 18},
	types.LineString:      {3, 10, 23, 13},
	types.MultiLineString: {3, 10, 23, 13},
	types.Polygon:         {5, 19, 25, 15},
	types.MultiPolygon:    {5, 19, 25, 15},
}

// AppendPresto appends the bytes in which Presto holds g as a Geometry or SphericalGeography.
// They cannot hold the empty members of a MultiPolygon, which are left out.
func AppendPresto(dst []byte, g types.Geometry) []byte {
	if g.IsEnvelope() {
		return appendBox(append(dst, envelopeTag), g.Box())
	}
	dst = append(dst, byte(g.Kind()))
	switch g.Kind() {
	case types.Point:
		return appendPointXY(dst, g.XY())
	case types.GeometryCollection:
		for _, member := range g.Members() {
			lengthAt := len(dst)
			dst = AppendPresto(appendCount(dst, 0), member)
			binary.LittleEndian.PutUint32(dst[lengthAt:], uint32(len(dst)-lengthAt-countBytes))
		}
		return dst
	default:
		return appendShape(dst, g)
	}
}

func appendShape(dst []byte, g types.Geometry) []byte {
	dst = appendBox(appendCount(dst, int(shapeCodes[g.Kind()][0])), g.Box())
	if g.Kind() != types.MultiPoint {
		dst = appendCount(dst, g.NumPaths())
	}
	dst = appendCount(dst, g.NumVertices())
	start := 0
	for _, end := range g.PathEnds() {
		dst, start = appendCount(dst, start), int(end)
	}
	if g.NumPolygons() == 0 {
		return appendXY(dst, g.XY(), false)
	}
	for polygon := range g.NumPolygons() {
		shell, end := g.Rings(polygon)
		for i := shell; i < end; i++ {
			ring := g.Path(i)
			dst = appendXY(dst, ring, shellsClockwise.reverses(g, ring, i == shell))
		}
	}
	return dst
}

func appendBox(dst []byte, box types.Box) []byte {
	if box.IsEmpty() {
		return appendNaNs(dst, 4)
	}
	return appendXY(dst, []float64{box.XMin, box.YMin, box.XMax, box.YMax}, false)
}
