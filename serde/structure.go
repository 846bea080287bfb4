package serde

import (
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/rhumb-geo/rhumb/internal/algo/measure"
	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/internal/base/orientation"
	"github.com/rhumb-geo/rhumb/types"
)

// minRingVertices counts the closing vertex. Presto, like GEOS, takes three.
const minRingVertices = 3

// The faults of structure that all readers share.
var (
	errOnePointLine = errors.New("a line has one vertex, and needs none or at least two")
	errShortRing    = fmt.Errorf("a ring has fewer than %d vertices", minRingVertices)
	errOpenRing     = errors.New("a ring does not end at its first vertex")
	errHolesOnly    = errors.New("a polygon has holes but an empty shell")
	errTooDeep      = fmt.Errorf("nesting is deeper than the limit of %d", limit.Nesting)
	errTooLarge     = fmt.Errorf("the geometry has more than the limit of %d vertices or parts", limit.Vertices)
)

// invalid is the error of every reader.
func invalid(format string, offset int, cause error) error {
	return types.Errorf(types.InvalidFunctionArgument, "invalid %s at offset %d: %w", format, offset, cause)
}

// size counts what a geometry holds.
type size struct{ vertices, paths, polygons, members int }

func (s *size) add(other size) {
	s.vertices += other.vertices
	s.paths += other.paths
	s.polygons += other.polygons
	s.members += other.members
}

func (s *size) check() error {
	if max(s.vertices, s.paths, s.polygons, s.members) > limit.Vertices {
		return errTooLarge
	}
	return nil
}

// layout is the coordinates and offsets of one geometry that is no collection.
type layout struct {
	xy                    []float64
	pathEnds, polygonEnds []int32
}

// newLayout returns an empty layout with room for s in the arena.
func newLayout(arena *types.Arena, s size) layout {
	return layout{arena.Floats(2 * s.vertices)[:0], arena.Ints(s.paths)[:0], arena.Ints(s.polygons)[:0]}
}

func (l *layout) endPath() { l.pathEnds = append(l.pathEnds, int32(len(l.xy)/2)) }

func (l *layout) endPolygon() { l.polygonEnds = append(l.polygonEnds, int32(len(l.pathEnds))) }

// openPath returns the coordinates that follow the last finished path.
func (l *layout) openPath() []float64 { return l.xy[2*lastEnd(l.pathEnds):] }

// openRings counts the rings that follow the last finished polygon.
func (l *layout) openRings() int { return len(l.pathEnds) - lastEnd(l.polygonEnds) }

func lastEnd(ends []int32) int {
	if len(ends) == 0 {
		return 0
	}
	return int(ends[len(ends)-1])
}

// addPoint adds a member of a MultiPoint, which cannot hold an empty one.
func (l *layout) addPoint(x, y float64) {
	if !math.IsNaN(x) && !math.IsNaN(y) {
		l.xy = append(l.xy, x, y)
	}
}

// view returns the geometry over the layout's own memory.
func (l *layout) view(arena *types.Arena, kind types.Kind) types.Geometry {
	switch {
	case len(l.xy)+len(l.pathEnds)+len(l.polygonEnds) == 0:
		return types.Empty(kind)
	case kind == types.Point:
		return types.PointAt(l.xy)
	case kind == types.MultiPoint:
		return arena.MultiPoint(l.xy)
	case kind == types.LineString:
		return arena.LineString(l.xy)
	case kind == types.MultiLineString:
		return arena.MultiLineString(l.xy, l.pathEnds)
	case kind == types.Polygon:
		return arena.Polygon(l.xy, l.pathEnds)
	default:
		return arena.MultiPolygon(l.xy, l.pathEnds, l.polygonEnds)
	}
}

// draft gathers and checks geometries whose size is not known in advance.
type draft struct {
	layout
	members []types.Geometry // of all collections that are still open
	total   size             // of what has been finished
	zm      zmDraft
}

var drafts = sync.Pool{New: func() any { return new(draft) }}

func newDraft() *draft { return drafts.Get().(*draft) }

func (d *draft) release() {
	clear(d.members)
	d.members, d.total = d.members[:0], size{}
	d.restart()
	d.zm.reset()
	drafts.Put(d)
}

func (d *draft) restart() {
	d.xy, d.pathEnds, d.polygonEnds = d.xy[:0], d.pathEnds[:0], d.polygonEnds[:0]
}

func (d *draft) size() size {
	return size{vertices: len(d.xy) / 2, paths: len(d.pathEnds), polygons: len(d.polygonEnds)}
}

// nextVertex numbers the vertex that is about to be added, across the whole geometry.
func (d *draft) nextVertex() int { return d.total.vertices + len(d.xy)/2 }

// checkSize is cheap enough to call for each vertex, so that a draft stops growing at the limit.
func (d *draft) checkSize() error {
	if len(d.xy)/2+d.total.vertices > limit.Vertices || len(d.pathEnds)+d.total.paths > limit.Vertices ||
		len(d.polygonEnds)+d.total.polygons > limit.Vertices || d.total.members > limit.Vertices {
		return errTooLarge
	}
	return nil
}

func (d *draft) endLine() error {
	if len(d.openPath()) == 2 {
		return errOnePointLine
	}
	d.endPath()
	return d.checkSize()
}

// endRing ends ring number i of its polygon. An empty ring is left out.
func (d *draft) endRing(i int) error {
	ring := d.openPath()
	switch {
	case len(ring) == 0:
		return nil
	case !measure.IsClosed(ring):
		return errOpenRing
	case len(ring) < 2*minRingVertices:
		return errShortRing
	case i > 0 && d.openRings() == 0:
		return errHolesOnly
	}
	d.endPath()
	return d.checkSize()
}

// endMemberPolygon ends a polygon of a MultiPolygon. Presto's own form cannot hold an empty one.
func (d *draft) endMemberPolygon(keepEmpty bool) error {
	if keepEmpty || d.openRings() > 0 {
		d.endPolygon()
	}
	return d.checkSize()
}

// finish copies the gathered geometry into the arena, and makes room for the next.
func (d *draft) finish(arena *types.Arena, kind types.Kind) types.Geometry {
	d.total.add(d.size())
	kept := newLayout(arena, d.size())
	kept.xy = append(kept.xy, d.xy...)
	kept.pathEnds = append(kept.pathEnds, d.pathEnds...)
	kept.polygonEnds = append(kept.polygonEnds, d.polygonEnds...)
	d.restart()
	return kept.view(arena, kind)
}

func (d *draft) addMember(member types.Geometry) error {
	d.members = append(d.members, member)
	d.total.members++
	return d.checkSize()
}

// finishCollection returns the collection of the members from number first on.
func (d *draft) finishCollection(arena *types.Arena, first int) types.Geometry {
	members := arena.Geometries(len(d.members) - first)
	copy(members, d.members[first:])
	clear(d.members[first:])
	d.members = d.members[:first]
	return arena.Collection(members)
}

// winding is the direction in which a writer sends shells. Holes go the other way.
type winding uint8

const (
	asGiven winding = iota
	shellsClockwise
	shellsCounterClockwise
)

// reverses reports whether a ring of g is to be written last vertex first.
func (w winding) reverses(g types.Geometry, ring []float64, isShell bool) bool {
	if w == asGiven {
		return false
	}
	backwards := !g.IsEnvelope() && orientation.IsBackwards(ring, isShell)
	return backwards == (w == shellsClockwise)
}
