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
	return wkbWriter{winding: shellsCounterClockwise}.geometry(dst, g)
}

// AppendExactWKB appends g as little-endian WKB with its own winding and all its empty members,
// so that [Decoder.ReadWKB] gives the same geometry back.
func AppendExactWKB(dst []byte, g types.Geometry) []byte {
	return wkbWriter{winding: asGiven, keepEmpties: true}.geometry(dst, g)
}

type wkbWriter struct {
	winding     winding
	keepEmpties bool
}

func appendWKBHeader(dst []byte, kind types.Kind) []byte {
	return append(dst, 1, wkbCodes[kind], 0, 0, 0)
}

func (w wkbWriter) geometry(dst []byte, g types.Geometry) []byte {
	dst = appendWKBHeader(dst, g.Kind())
	switch g.Kind() {
	case types.Point:
		return appendPointXY(dst, g.XY())
	case types.LineString:
		return appendWKBPath(dst, g.XY(), false)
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

func (w wkbWriter) member(dst []byte, g types.Geometry, i int) []byte {
	switch g.Kind() {
	case types.MultiPoint:
		return appendPointXY(appendWKBHeader(dst, types.Point), g.XY()[2*i:])
	case types.MultiLineString:
		if line := g.Path(i); len(line) > 0 || w.keepEmpties {
			return appendWKBPath(appendWKBHeader(dst, types.LineString), line, false)
		}
	case types.MultiPolygon:
		if shell, end := g.Rings(i); shell < end || w.keepEmpties {
			return w.rings(appendWKBHeader(dst, types.Polygon), g, shell, end)
		}
	default:
		return w.geometry(dst, g.Members()[i])
	}
	return dst
}

func (w wkbWriter) rings(dst []byte, g types.Geometry, shell, end int) []byte {
	dst = appendCount(dst, end-shell)
	for i := shell; i < end; i++ {
		ring := g.Path(i)
		dst = appendWKBPath(dst, ring, w.winding.reverses(g, ring, i == shell))
	}
	return dst
}

func appendWKBPath(dst []byte, xy []float64, reversed bool) []byte {
	return appendXY(appendCount(dst, len(xy)/2), xy, reversed)
}
