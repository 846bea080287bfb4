package serde

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/internal/base/orientation"
	"github.com/rhumb-geo/rhumb/types"
)

// ReadPresto reads the bytes in which Presto holds a Geometry or SphericalGeography.
// It works the bounding box out afresh. Nothing is allocated unless all the bytes are sound.
func ReadPresto(arena *types.Arena, value []byte) (types.Geometry, error) {
	var total size
	if offset, err := scanPresto(value, &total, 0); err != nil {
		return types.Geometry{}, invalid("serialized geometry", offset, err)
	}
	return takePresto(arena, value), nil
}

// scanPresto checks a value and adds its size to total. offset is where the faulty member starts.
func scanPresto(value []byte, total *size, depth int) (offset int, err error) {
	if len(value) == 0 {
		return 0, errTruncated
	}
	switch tag, body := value[0], value[1:]; {
	case tag == byte(types.Point):
		total.vertices++
		return 0, checkLength(len(body), vertexBytes)
	case tag == envelopeTag:
		total.vertices += 5
		if err := checkLength(len(body), boxBytes); err != nil {
			return 0, err
		}
		if box := boxAt(body); box.XMin > box.XMax || box.YMin > box.YMax {
			return 0, errors.New("an envelope's minimum is above its maximum")
		}
		return 0, nil
	case tag == byte(types.GeometryCollection):
		return scanPrestoMembers(value, total, depth)
	case tag > envelopeTag:
		return 0, fmt.Errorf("tag %d is no kind of geometry", tag)
	default:
		record, err := splitShape(types.Kind(tag), body)
		if err != nil {
			return 0, err
		}
		total.add(size{vertices: record.vertices(), paths: record.paths()})
		if err := total.check(); err != nil {
			return 0, err
		}
		return 0, record.checkPaths()
	}
}

func scanPrestoMembers(value []byte, total *size, depth int) (offset int, err error) {
	if depth >= limit.Nesting {
		return 0, errTooDeep
	}
	for rest := value[1:]; len(rest) > 0; {
		at := len(value) - len(rest)
		var member []byte
		member, rest = cutMember(rest)
		if member == nil {
			return at, errTruncated
		}
		total.members++
		if offset, err := scanPresto(member, total, depth+1); err != nil {
			return at + countBytes + offset, err
		}
		if err := total.check(); err != nil {
			return at, err
		}
	}
	return 0, nil
}

// cutMember returns the first member of a collection's body, or nil if it is cut short.
func cutMember(body []byte) (member, rest []byte) {
	if len(body) < countBytes || countAt(body) > int64(len(body)-countBytes) {
		return nil, nil
	}
	end := countBytes + countAt(body)
	return body[countBytes:end], body[end:]
}

func countAt(b []byte) int64 { return int64(binary.LittleEndian.Uint32(b)) }

func boxAt(b []byte) types.Box {
	return types.Box{XMin: littleFloat(b), YMin: littleFloat(b[8:]), XMax: littleFloat(b[16:]), YMax: littleFloat(b[24:])}
}

func checkLength(have int, want int64) error {
	if int64(have) != want {
		return fmt.Errorf("the geometry needs %d bytes and has %d", want, have)
	}
	return nil
}

// shape is the two arrays of a shapefile record.
// Its methods take a pointer: copying it for each inlined call is a large part of the time of a small polygon.
type shape struct {
	kind       types.Kind
	starts, xy []byte
}

func splitShape(kind types.Kind, body []byte) (shape, error) {
	header := countBytes + boxBytes + countBytes
	if kind != types.MultiPoint {
		header += countBytes
	}
	if len(body) < header {
		return shape{}, errTruncated
	}
	variant := slices.Index(shapeCodes[kind][:], uint32(countAt(body)))
	if variant < 0 {
		return shape{}, fmt.Errorf("shape type %d is not that of a %s", countAt(body), kind)
	}
	startsEnd := int64(header)
	if kind != types.MultiPoint {
		startsEnd += countBytes * countAt(body[countBytes+boxBytes:])
	}
	end := startsEnd + vertexBytes*countAt(body[header-countBytes:])
	// Presto keeps the Z and M that it reads from WKB. They follow the coordinates, and are passed over.
	if variant == 0 || int64(len(body)) < end {
		if err := checkLength(len(body), end); err != nil {
			return shape{}, err
		}
	}
	return shape{kind, body[header:startsEnd], body[startsEnd:end]}, nil
}

func (s *shape) vertices() int { return len(s.xy) / vertexBytes }

func (s *shape) paths() int { return len(s.starts) / countBytes }

// start returns the first vertex of path i, or for i = paths() the end of the last.
func (s *shape) start(i int) int64 {
	if i == s.paths() {
		return int64(s.vertices())
	}
	return countAt(s.starts[i*countBytes:])
}

func (s *shape) checkPaths() error {
	switch {
	case s.kind == types.MultiPoint:
		return nil
	case s.start(0) != 0:
		return errors.New("some vertices belong to no line or ring")
	case s.kind == types.LineString && s.paths() > 1:
		return fmt.Errorf("a LineString has %d parts", s.paths())
	}
	for i := range s.paths() {
		start, end := s.start(i), s.start(i+1)
		if end < start || end > int64(s.vertices()) {
			return fmt.Errorf("part %d runs from vertex %d to %d of %d", i+1, start, end, s.vertices())
		}
		if err := s.checkPath(s.xy[start*vertexBytes : end*vertexBytes]); err != nil {
			return err
		}
	}
	return nil
}

func (s *shape) checkPath(path []byte) error {
	if s.kind == types.LineString || s.kind == types.MultiLineString {
		if len(path) == vertexBytes {
			return errOnePointLine
		}
		return nil
	}
	if len(path) < minRingVertices*vertexBytes {
		return errShortRing
	}
	last := path[len(path)-vertexBytes:]
	if littleFloat(path) != littleFloat(last) || littleFloat(path[floatBytes:]) != littleFloat(last[floatBytes:]) {
		return errOpenRing
	}
	return nil
}

// takePresto copies a value that has passed scanPresto.
func takePresto(arena *types.Arena, value []byte) types.Geometry {
	switch tag, body := value[0], value[1:]; tag {
	case byte(types.Point):
		return arena.Point(littleFloat(body), littleFloat(body[floatBytes:]))
	case envelopeTag:
		// The lowest double stands for NaN in the library that writes Presto's envelopes.
		if box := boxAt(body); min(box.XMin, box.YMin) > -math.MaxFloat64 {
			return arena.Envelope(box)
		}
		return types.Empty(types.Polygon)
	case byte(types.GeometryCollection):
		n := 0
		for rest := body; len(rest) > 0; n++ {
			_, rest = cutMember(rest)
		}
		members := arena.Geometries(n)
		for i := range members {
			var member []byte
			member, body = cutMember(body)
			members[i] = takePresto(arena, member)
		}
		return arena.Collection(members)
	default:
		record, _ := splitShape(types.Kind(tag), body)
		return record.take(arena)
	}
}

func (s *shape) take(arena *types.Arena) types.Geometry {
	room := size{vertices: s.vertices(), paths: s.paths()}
	if s.kind == types.MultiPolygon {
		room.polygons = s.paths()
	}
	l := newLayout(arena, room)
	if s.kind == types.MultiPoint {
		for point := range slices.Chunk(s.xy, vertexBytes) {
			l.addPoint(littleFloat(point), littleFloat(point[floatBytes:]))
		}
		return l.view(arena, s.kind)
	}
	l.xy = l.xy[:cap(l.xy)]
	decodeFloats(l.xy, s.xy)
	for i := range s.paths() {
		start, end := s.start(i), s.start(i+1)
		if s.kind == types.MultiPolygon && i > 0 && isShell(l.xy[2*start:2*end]) {
			l.endPolygon()
		}
		l.pathEnds = append(l.pathEnds, int32(end))
	}
	if s.kind == types.MultiPolygon && s.paths() > 0 {
		l.endPolygon()
	}
	return l.view(arena, s.kind)
}

// isShell reports whether a ring of a MultiPolygon starts a polygon, which only its winding tells.
// Presto takes every ring without area for a hole; here it is what AppendPresto wound it to be.
func isShell(ring []float64) bool {
	return orientation.PrestoClockwise(ring) || orientation.Of(ring) == orientation.Clockwise
}
