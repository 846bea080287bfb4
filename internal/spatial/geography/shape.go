// Package geography relates, measures and buffers geographies of every kind on Presto's sphere.
//
// Edges are the shorter great-circle arcs. A ring encloses the smaller of its two sides, a polygon is
// what an odd number of its rings enclose, and a geography is the union of its parts. All work is on
// unit vectors, to which the poles and the antimeridian are ordinary places.
package geography

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/golang/geo/s2"

	"github.com/rhumb-geo/rhumb/internal/algo/sphere"
	"github.com/rhumb-geo/rhumb/internal/base/derived"
	"github.com/rhumb-geo/rhumb/internal/rows/tuning"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// Places within touchMetres of each other are one place. Exact tests would not do: rounding puts
// (10 2) a nanometre off the meridian from (10 0) to (10 4), and (180 0) as far from (-180 0).
// A micrometre is some 300 times the spacing of doubles at 180°, and far below any survey.
const (
	touchMetres = 1e-6
	touch       = touchMetres / sphere.RadiusMetres
)

// shape is a geography prepared for queries. Goroutines may share one.
type shape struct {
	vertices []s2.Point
	paths    []path
	edges    []edge
	// balls is a binary tree over edges; see node.
	balls []ball
	// extent holds the polygons' insides as well as the edges.
	extent   ball
	polygons int32
	// anchor is a point clear of all rings, and aroundAnchor lists the polygons that it lies in.
	anchor       s2.Point
	aroundAnchor []int32
	// err says why the geography has no meaning on the sphere. Nothing else is valid if it is set.
	err error
}

// owner is the number of the polygon that a ring belongs to, or else one of the constants.
type owner int32

const (
	aPoint owner = -2
	aLine  owner = -1
)

func (o owner) isRing() bool { return o >= 0 }

// path is a run of vertices, none of which touches the next. One that shrinks to a vertex is a point.
type path struct {
	start, end int32
	owner      owner
	isHole     bool
	cell       s2.CellID
}

// edge joins two vertices of a path. A point is an edge from its vertex to itself.
type edge struct {
	from, to int32
	owner    owner
}

type scratch [2]shape

// prepare returns the shared shape of a geography that is used again and again. Otherwise it fills
// one of the env's two scratch shapes, which lasts until the next call for that slot.
func prepare(env *registry.Env, slot int, g types.Geometry) (*shape, error) {
	if memo := tuning.Reuse(g); memo != nil {
		s := derived.Value(memo, g, newShape)
		return s, s.err
	}
	s := &registry.Local[scratch](env)[slot]
	s.reset(g)
	return s, s.err
}

func preparePair(env *registry.Env, a, b types.Geometry) (first, second *shape, err error) {
	if first, err = prepare(env, 0, a); err != nil {
		return nil, nil, err
	}
	second, err = prepare(env, 1, b)
	return first, second, err
}

func newShape(g types.Geometry) *shape {
	s := new(shape)
	s.reset(g)
	return s
}

// reset prepares g, which is not empty.
func (s *shape) reset(g types.Geometry) {
	s.vertices, s.paths, s.polygons = slices.Grow(s.vertices[:0], g.NumVertices()), s.paths[:0], 0
	s.aroundAnchor, s.err = s.aroundAnchor[:0], nil
	s.add(g)
	if s.err != nil {
		return
	}
	s.listEdges()
	s.buildTree()
	if s.polygons > 0 {
		s.dropAnchor()
	}
}

func (s *shape) add(g types.Geometry) {
	switch g.Kind() {
	case types.Point, types.MultiPoint:
		for xy := g.XY(); len(xy) >= 2; xy = xy[2:] {
			s.addPath(xy[:2], aPoint, false)
		}
	case types.LineString, types.MultiLineString:
		for i := range g.NumPaths() {
			s.addPath(g.Path(i), aLine, false)
		}
	case types.Polygon, types.MultiPolygon:
		for i := range g.NumPolygons() {
			shell, end := g.Rings(i)
			for ring := shell; ring < end; ring++ {
				s.addPath(g.Path(ring), owner(s.polygons), ring > shell)
			}
			s.polygons++
		}
	case types.GeometryCollection:
		for _, member := range g.Members() {
			s.add(member)
		}
	}
}

func (s *shape) addPath(xy []float64, o owner, isHole bool) {
	if len(xy) == 0 || s.err != nil {
		return
	}
	start := len(s.vertices)
	for i := 1; i < len(xy); i += 2 {
		// A geography from a file has not been through to_spherical_geography.
		if s.err = sphere.Check(xy[i], xy[i-1]); s.err != nil {
			return
		}
		v := pointAt(xy[i-1], xy[i])
		if last := len(s.vertices) - 1; last >= start {
			if touches(v, s.vertices[last]) {
				continue
			}
			if touches(v, s2.Point{Vector: s.vertices[last].Mul(-1)}) {
				s.err = fmt.Errorf("the edge from (%v %v) to (%v %v) joins antipodes, so it has no direction: add a vertex between them",
					xy[i-3], xy[i-2], xy[i-1], xy[i])
				return
			}
		}
		s.vertices = append(s.vertices, v)
	}
	if last := len(s.vertices) - 1; last == start {
		o = aPoint
	} else if o.isRing() && touches(s.vertices[last], s.vertices[start]) {
		s.vertices[last] = s.vertices[start]
	} else if o.isRing() {
		s.vertices = append(s.vertices, s.vertices[start])
	}
	s.paths = append(s.paths, path{start: int32(start), end: int32(len(s.vertices)), owner: o, isHole: isHole})
}

// listEdges puts edges that are near on the sphere near in the list, which keeps the tree's balls small.
func (s *shape) listEdges() {
	const fewPaths = 4 // which in any order spoil only two levels of the tree
	if len(s.paths) > fewPaths {
		for i, p := range s.paths {
			s.paths[i].cell = s2.CellFromPoint(s.vertices[p.start]).ID()
		}
		slices.SortFunc(s.paths, func(a, b path) int { return cmp.Compare(a.cell, b.cell) })
	}
	s.edges = slices.Grow(s.edges[:0], len(s.vertices))
	for _, p := range s.paths {
		if p.owner == aPoint {
			s.edges = append(s.edges, edge{p.start, p.start, aPoint})
		}
		for i := p.start + 1; i < p.end; i++ {
			s.edges = append(s.edges, edge{i - 1, i, p.owner})
		}
	}
}

func (s *shape) verticesOf(p path) []s2.Point { return s.vertices[p.start:p.end] }

func (s *shape) arcOf(e edge) arc { return arc{s.vertices[e.from], s.vertices[e.to]} }
