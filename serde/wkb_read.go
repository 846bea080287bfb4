package serde

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"

	"github.com/rhumb-geo/rhumb/internal/algo/measure"
	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/internal/base/wkbpoint"
	"github.com/rhumb-geo/rhumb/types"
)

const (
	wkbHeaderBytes = 5
	// The flags that EWKB sets in the type code.
	ewkbZ    = 0x80000000
	ewkbM    = 0x40000000
	ewkbSRID = 0x20000000
	// ISO WKB instead adds this once for Z, twice for M, and three times for both.
	isoStep = 1000
)

// wkbKinds lists the kinds by type code, from 1.
var wkbKinds = [...]types.Kind{
	types.Point, types.LineString, types.Polygon,
	types.MultiPoint, types.MultiLineString, types.MultiPolygon, types.GeometryCollection,
}

var errTruncated = errors.New("the bytes end before the geometry does")

// ReadWKB reads ISO or extended WKB of either byte order, and drops Z, M and the SRID. As Presto
// does, it closes an open ring, repeats the vertex of a one-point line, and leaves out empty holes
// and the empty members of multi-geometries. Nothing is allocated unless all the bytes are sound.
func ReadWKB(arena *types.Arena, wkb []byte) (types.Geometry, error) {
	if wkbpoint.Is(wkb) {
		return arena.Point(wkbpoint.XY(wkb)), nil
	}
	r := wkbReader{arena: arena, data: wkb}
	return r.read()
}

// wkbReader passes over the bytes twice: the scan methods check and count, and then the take
// methods copy without checking.
type wkbReader struct {
	arena       *types.Arena
	data        []byte
	at          int
	keepEmpties bool
	hasZM       bool

	// From the last header:
	bigEndian  bool
	dimensions types.Dimensions
	stride     int // bytes in a vertex
}

func (r *wkbReader) read() (types.Geometry, error) {
	var total size
	kind, err := r.scan(&total, 0)
	if err == nil && r.at < len(r.data) {
		err = fmt.Errorf("%d bytes follow the geometry", len(r.data)-r.at)
	}
	if err != nil {
		return types.Geometry{}, invalid("WKB", r.at, err)
	}
	r.at = 0
	if kind == types.GeometryCollection {
		return r.takeAny(), nil
	}
	return r.takeLeaf(total), nil
}

func (r *wkbReader) has(bytes int) bool { return bytes <= len(r.data)-r.at }

func (r *wkbReader) uint32() uint32 {
	n := binary.LittleEndian.Uint32(r.data[r.at:])
	r.at += countBytes
	if r.bigEndian {
		return bits.ReverseBytes32(n)
	}
	return n
}

func (r *wkbReader) vertex(at int) (x, y float64) {
	b := r.data[at : at+vertexBytes]
	if r.bigEndian {
		return math.Float64frombits(binary.BigEndian.Uint64(b)), math.Float64frombits(binary.BigEndian.Uint64(b[8:]))
	}
	return littleFloat(b), littleFloat(b[8:])
}

func (r *wkbReader) header() (types.Kind, error) {
	if !r.has(wkbHeaderBytes) {
		return 0, errTruncated
	}
	order := r.data[r.at]
	if order > 1 {
		return 0, fmt.Errorf("the byte order is %d, not 0 or 1", order)
	}
	r.at++
	r.bigEndian, r.dimensions, r.stride = order == 0, types.XY, vertexBytes
	code := r.uint32()
	if code-1 < uint32(len(wkbKinds)) {
		return wkbKinds[code-1], nil
	}
	return r.extendedHeader(code)
}

func (r *wkbReader) extendedHeader(code uint32) (types.Kind, error) {
	iso := code &^ (ewkbZ | ewkbM | ewkbSRID)
	if iso/isoStep > 3 || iso%isoStep-1 >= uint32(len(wkbKinds)) {
		r.at -= countBytes
		const circularString, triangle = 8, 17
		if kind := iso % isoStep; iso/isoStep <= 3 && kind >= circularString && kind <= triangle {
			return 0, fmt.Errorf("type code %d is that of a curve or a surface, which must first be made lines or polygons", code)
		}
		return 0, fmt.Errorf("type code %d is none of the seven kinds of geometry", code)
	}
	r.dimensions = types.Dimensions(iso / isoStep)
	if code&ewkbZ != 0 {
		r.dimensions |= types.XYZ
	}
	if code&ewkbM != 0 {
		r.dimensions |= types.XYM
	}
	r.stride += r.dimensions.Extra() * floatBytes
	r.hasZM = r.hasZM || r.dimensions != types.XY
	if code&ewkbSRID != 0 {
		if !r.has(countBytes) {
			return 0, errTruncated
		}
		r.at += countBytes
	}
	return wkbKinds[iso%isoStep-1], nil
}

// count reads the number of items that follow, each of at least itemBytes.
func (r *wkbReader) count(items string, itemBytes int) (int, error) {
	if !r.has(countBytes) {
		return 0, errTruncated
	}
	n := r.uint32()
	if left := len(r.data) - r.at; uint64(n)*uint64(itemBytes) > uint64(left) {
		return 0, fmt.Errorf("%d %s do not fit in the %d bytes that are left", n, items, left)
	}
	return int(n), nil
}

// scan checks one geometry, and adds the room that it needs to s.
func (r *wkbReader) scan(s *size, depth int) (types.Kind, error) {
	kind, err := r.header()
	if err != nil {
		return kind, err
	}
	switch kind {
	case types.Point, types.LineString, types.Polygon:
		err = r.scanSingle(s, kind)
	default:
		err = r.scanMembers(s, kind, depth)
	}
	if err != nil {
		return kind, err
	}
	return kind, s.check()
}

func (r *wkbReader) scanMembers(s *size, kind types.Kind, depth int) error {
	if kind == types.GeometryCollection && depth >= limit.Nesting {
		return errTooDeep
	}
	n, err := r.count("members", wkbHeaderBytes+countBytes)
	for i := 0; i < n && err == nil; i++ {
		if kind == types.GeometryCollection {
			s.members++
			_, err = r.scan(s, depth+1)
			continue
		}
		var member types.Kind
		if member, err = r.header(); err != nil {
			break
		}
		if member != singleOf(kind) {
			return fmt.Errorf("a %s holds a %s", kind, member)
		}
		err = r.scanSingle(s, member)
	}
	return err
}

// singleOf returns the kind of a multi-geometry's members.
func singleOf(multi types.Kind) types.Kind { return multi - 1 }

func (r *wkbReader) scanSingle(s *size, kind types.Kind) error {
	switch kind {
	case types.Point:
		if !r.has(r.stride) {
			return errTruncated
		}
		r.at += r.stride
		s.vertices++
		return nil
	case types.LineString:
		n, err := r.count("vertices", r.stride)
		r.at += n * r.stride
		s.paths++
		s.vertices += n
		if n == 1 {
			s.vertices++
		}
		return err
	default:
		s.polygons++
		return r.scanRings(s)
	}
}

func (r *wkbReader) scanRings(s *size) error {
	rings, err := r.count("rings", countBytes)
	if err != nil {
		return err
	}
	shell := s.paths
	for ring := range rings {
		n, err := r.count("vertices", r.stride)
		if err != nil {
			return err
		}
		if n == 0 {
			continue
		}
		x, y := r.vertex(r.at)
		closed := n
		if !r.isSamePlace(r.at, r.at+(n-1)*r.stride) {
			closed++
		}
		switch {
		case math.IsNaN(x) || math.IsNaN(y):
			return errOpenRing
		case closed < minRingVertices:
			return errShortRing
		case ring > 0 && s.paths == shell:
			return errHolesOnly
		}
		r.at += n * r.stride
		s.vertices += closed
		s.paths++
	}
	return nil
}

func (r *wkbReader) takeAny() types.Geometry {
	start := r.at
	if kind, _ := r.header(); kind == types.GeometryCollection {
		members := r.arena.Geometries(int(r.uint32()))
		for i := range members {
			members[i] = r.takeAny()
		}
		return r.arena.Collection(members)
	}
	var s size
	r.at = start
	_, _ = r.scan(&s, 0) // only to count: these bytes have passed it once
	r.at = start
	return r.takeLeaf(s)
}

func (r *wkbReader) takeLeaf(s size) types.Geometry {
	l := newLayout(r.arena, s)
	kind, _ := r.header()
	switch kind {
	case types.Point, types.LineString, types.Polygon:
		r.takeSingle(&l, kind)
	default:
		for range r.uint32() {
			member, _ := r.header()
			r.takeSingle(&l, member)
		}
	}
	return l.view(r.arena, kind)
}

func (r *wkbReader) takeSingle(l *layout, kind types.Kind) {
	switch kind {
	case types.Point:
		l.addPoint(r.vertex(r.at))
		r.at += r.stride
	case types.LineString:
		line := r.takeVertices(l)
		if len(line) == 2 {
			l.xy = append(l.xy, line...)
		}
		if len(line) > 0 || r.keepEmpties {
			l.endPath()
		}
	default:
		for range r.uint32() {
			if ring := r.takeVertices(l); len(ring) > 0 {
				if !measure.IsClosed(ring) {
					l.xy = append(l.xy, ring[:2]...)
				}
				l.endPath()
			}
		}
		if l.openRings() > 0 || r.keepEmpties {
			l.endPolygon()
		}
	}
}

// takeVertices adds a counted run of vertices to l, and returns it.
func (r *wkbReader) takeVertices(l *layout) []float64 {
	n, start := int(r.uint32()), len(l.xy)
	l.xy = l.xy[:start+2*n]
	xy := l.xy[start:]
	if r.stride == vertexBytes && !r.bigEndian {
		decodeFloats(xy, r.data[r.at:])
	} else {
		for i := range n {
			xy[2*i], xy[2*i+1] = r.vertex(r.at + i*r.stride)
		}
	}
	r.at += n * r.stride
	return xy
}

// takeZM is a third pass, for a geometry that has Z or M. It adds and leaves out the vertices that takeSingle does.
func (r *wkbReader) takeZM(zm *zmDraft) {
	kind, _ := r.header()
	zm.dimensions |= r.dimensions
	switch kind {
	case types.Point:
		if x, y := r.vertex(r.at); !math.IsNaN(x) && !math.IsNaN(y) {
			r.addZM(zm, r.at)
		}
		r.at += r.stride
	case types.LineString:
		if first, last := r.takePathZM(zm); first == last {
			r.addZM(zm, first)
		}
	case types.Polygon:
		for range r.uint32() {
			if first, last := r.takePathZM(zm); first < last && !r.isSamePlace(first, last) {
				r.addZM(zm, first)
			}
		}
	default:
		for range r.uint32() {
			r.takeZM(zm)
		}
	}
}

// takePathZM returns where the first and the last vertex are. Without any, last is before first.
func (r *wkbReader) takePathZM(zm *zmDraft) (first, last int) {
	n := r.uint32()
	first = r.at
	for range n {
		r.addZM(zm, r.at)
		r.at += r.stride
	}
	return first, r.at - r.stride
}

func (r *wkbReader) isSamePlace(a, b int) bool {
	ax, ay := r.vertex(a)
	bx, by := r.vertex(b)
	return ax == bx && ay == by
}

func (r *wkbReader) addZM(zm *zmDraft, vertex int) {
	var last [2]float64 // of the vertex's ordinates
	last[0], last[1] = r.vertex(vertex + r.stride - vertexBytes)
	zm.set(len(zm.pairs)/2, r.dimensions, last[2-r.dimensions.Extra():])
}
