package spill

import (
	"encoding/binary"

	"github.com/rhumb-geo/rhumb/internal/base/unsafeslice"
	"github.com/rhumb-geo/rhumb/types"
)

// input is the unread part of a chunk, and memory for its values.
type input struct {
	data  []byte
	arena types.Arena
}

func (in *input) take(n int) []byte {
	taken := in.data[:n:n]
	in.data = in.data[n:]
	return taken
}

func appendCount(dst []byte, n int) []byte { return binary.AppendUvarint(dst, uint64(n)) }

func (in *input) count() int {
	n, size := binary.Uvarint(in.data)
	in.data = in.data[size:]
	return int(n)
}

func appendSlice[T any](dst []byte, values []T) []byte {
	return append(appendCount(dst, len(values)), unsafeslice.Bytes(values)...)
}

func appendString(dst []byte, s string) []byte { return append(appendCount(dst, len(s)), s...) }

func readInto[T any](in *input, values []T) []T {
	bytes := unsafeslice.Bytes(values)
	copy(bytes, in.take(len(bytes)))
	return values
}

// envelope follows the kinds as the tag of a geometry. The tags after it give the dimensions of one that has Z or M.
const envelope = types.GeometryCollection + 1

func appendGeometry(dst []byte, g types.Geometry) []byte {
	kind := g.Kind()
	if g.IsEnvelope() {
		kind = envelope
	}
	if dimensions := g.Dimensions(); dimensions != types.XY {
		return appendSlice(appendGeometry(append(dst, byte(envelope)+byte(dimensions)), g.Flat()), g.ZM())
	}
	dst = appendSlice(append(dst, byte(kind)), g.XY())
	if kind == types.Point {
		return dst
	}
	dst = appendCount(appendSlice(appendSlice(dst, g.PathEnds()), g.PolygonEnds()), len(g.Members()))
	for _, member := range g.Members() {
		dst = appendGeometry(dst, member)
	}
	return dst
}

func (in *input) geometry() types.Geometry {
	arena, kind := &in.arena, types.Kind(in.take(1)[0])
	if kind > envelope {
		flat := in.geometry()
		return arena.WithZM(flat, types.Dimensions(kind-envelope), readInto(in, arena.Floats(in.count())))
	}
	xy := readInto(in, arena.Floats(in.count()))
	if kind == types.Point {
		if len(xy) == 0 {
			return types.Empty(kind)
		}
		return types.PointAt(xy)
	}
	pathEnds := readInto(in, arena.Ints(in.count()))
	polygonEnds := readInto(in, arena.Ints(in.count()))
	members := arena.Geometries(in.count())
	for i := range members {
		members[i] = in.geometry()
	}
	switch kind {
	case types.MultiPoint:
		return arena.MultiPoint(xy)
	case types.LineString:
		return arena.LineString(xy)
	case types.MultiLineString:
		return arena.MultiLineString(xy, pathEnds)
	case types.Polygon:
		return arena.Polygon(xy, pathEnds)
	case types.MultiPolygon:
		return arena.MultiPolygon(xy, pathEnds, polygonEnds)
	case envelope:
		return arena.Envelope(types.Box{XMin: xy[0], YMin: xy[1], XMax: xy[4], YMax: xy[5]})
	default:
		return arena.Collection(members)
	}
}
