package serde

import (
	"encoding/binary"

	"github.com/rhumb-geo/rhumb/types"
)

// wkbCodes gives each kind's type code.
var wkbCodes = [...]byte{
	types.Point: 1, types.LineString: 2, types.Polygon: 3,
	types.MultiPoint: 4, types.MultiLineString: 5, types.MultiPolygon: 6, types.GeometryCollection: 7,
}

// AppendWKB appends g as ST_AsBinary does: little-endian, with shells counter-clockwise, and without
// the empty members of a MultiLineString or MultiPolygon. An empty point has NaN coordinates.
func AppendWKB(dst []byte, g types.Geometry) []byte {
	w := wkbWriter{winding: shellsCounterClockwise}
	return w.geometry(dst, g)
}

// AppendExactWKB appends g as little-endian ISO WKB with its own winding, its Z and M and all its empty
// members, so that [Decoder.ReadWKB] gives the same geometry back.
func AppendExactWKB(dst []byte, g types.Geometry) []byte {
	w := wkbWriter{winding: asGiven, keepEmpties: true, zmCursor: zmOf(g)}
	return w.geometry(dst, g)
}

type wkbWriter struct {
	winding     winding
	keepEmpties bool
	zmCursor    // only with rings as given
}

func (w *wkbWriter) header(dst []byte, kind types.Kind) []byte {
	code := uint16(wkbCodes[kind]) + isoStep*uint16(w.dimensions)
	return append(dst, 1, byte(code), byte(code>>8), 0, 0)
}

func (w *wkbWriter) geometry(dst []byte, g types.Geometry) []byte {
	dst = w.header(dst, g.Kind())
	switch g.Kind() {
	case types.Point:
		return w.point(dst, g.XY())
	case types.LineString:
		return w.path(dst, g.XY(), false)
	case types.Polygon:
		return w.rings(dst, g, 0, g.NumPaths())
	}
	countAt, count := len(dst), 0
	dst = appendCount(dst, 0)
	for i := range g.NumParts() {
		before := len(dst)
		dst = w.member(dst, g, i)
		if len(dst) > before {
			count++
		}
	}
	binary.LittleEndian.PutUint32(dst[countAt:], uint32(count))
	return dst
}

func (w *wkbWriter) member(dst []byte, g types.Geometry, i int) []byte {
	switch g.Kind() {
	case types.MultiPoint:
		return w.point(w.header(dst, types.Point), g.XY()[2*i:])
	case types.MultiLineString:
		if line := g.Path(i); len(line) > 0 || w.keepEmpties {
			return w.path(w.header(dst, types.LineString), line, false)
		}
	case types.MultiPolygon:
		if shell, end := g.Rings(i); shell < end || w.keepEmpties {
			return w.rings(w.header(dst, types.Polygon), g, shell, end)
		}
	default:
		return w.geometry(dst, g.Members()[i])
	}
	return dst
}

func (w *wkbWriter) rings(dst []byte, g types.Geometry, shell, end int) []byte {
	dst = appendCount(dst, end-shell)
	for i := shell; i < end; i++ {
		ring := g.Path(i)
		dst = w.path(dst, ring, w.winding.reverses(g, ring, i == shell))
	}
	return dst
}

// point appends the first vertex of xy, or that of an empty point.
func (w *wkbWriter) point(dst []byte, xy []float64) []byte {
	dst = appendPointXY(dst, xy)
	if len(xy) == 0 {
		return appendNaNs(dst, w.dimensions.Extra())
	}
	for _, ordinate := range w.take(1) {
		dst = appendFloat(dst, ordinate)
	}
	return dst
}

func (w *wkbWriter) path(dst []byte, xy []float64, reversed bool) []byte {
	dst = appendCount(dst, len(xy)/2)
	if w.dimensions == types.XY {
		return appendXY(dst, xy, reversed)
	}
	for ; len(xy) > 0; xy = xy[2:] {
		dst = w.point(dst, xy)
	}
	return dst
}
