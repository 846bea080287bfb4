package planar

import (
	"context"

	"github.com/rhumb-geo/rhumb/internal/algo/edgetree"
	"github.com/rhumb-geo/rhumb/internal/base/reuse"
	"github.com/rhumb-geo/rhumb/types"
)

// Contact is how two valid areas that intersect lie to each other.
type Contact uint8

const (
	// Unclear stands for all that the two below do not prove.
	Unclear Contact = iota
	// Abutting areas share vertices or whole edges, and none of their insides.
	Abutting
	// Overlapping areas each have some of their inside in the other, and some out of it.
	Overlapping
)

// Contacts finds how areas meet, by looking only where their edges do. The zero value is ready.
type Contacts struct {
	walk
	areas [2]contactArea
	found Contact
}

type contactArea struct {
	types.Geometry
	vertices []Point
	// sides has, for each ring that the other area meets, 1 if the inside is to its right and -1 if to its left.
	sides []int8
	// isShell is set for each ring that is one.
	isShell []bool
}

// Of returns the contact of two areas that intersect, each given with its prepared form. It is exact.
func (c *Contacts) Of(ctx context.Context, a, b types.Geometry, preparedA, preparedB *Prepared) Contact {
	if !c.areas[0].reset(a) || !c.areas[1].reset(b) {
		return Unclear
	}
	var aRoot, bRoot *edgetree.Node
	c.walk, aRoot, bRoot = newWalk(ctx, preparedA, preparedB)
	if c.anyLeafPair(aRoot, bRoot, c.doMoreThanAbut) {
		return c.found
	}
	if c.areas[0].hasLooseRingIn(preparedB) || c.areas[1].hasLooseRingIn(preparedA) {
		return Unclear
	}
	return Abutting
}

func (a *contactArea) reset(g types.Geometry) bool {
	a.Geometry, a.vertices = g, Points(g.XY())
	clear(reuse.Sized(&a.sides, g.NumPaths()))
	clear(reuse.Sized(&a.isShell, g.NumPaths()))
	for polygon := range g.NumPolygons() {
		if shell, end := g.Rings(polygon); shell < end {
			a.isShell[shell] = true
		}
	}
	return HasWholePaths(g)
}

// HasWholePaths reports whether each of g's lines has two or more vertices, each ring four or more of which the
// last is the first, and each polygon a ring.
func HasWholePaths(g types.Geometry) bool {
	for i := range g.NumPaths() {
		path := Points(g.Path(i))
		if len(path) < 2 || g.Dimension() == 2 && (len(path) < 4 || path[0] != path[len(path)-1]) {
			return false
		}
	}
	for polygon := range g.NumPolygons() {
		if shell, end := g.Rings(polygon); shell == end {
			return false
		}
	}
	return true
}

// hasLooseRingIn reports whether a ring that meets none of another area's lies inside that area.
func (a *contactArea) hasLooseRingIn(other *Prepared) bool {
	for ring, side := range a.sides {
		if side == 0 && other.Locate(vertex(a.Path(ring), 0)) != Outside {
			return true
		}
	}
	return false
}

func (c *Contacts) doMoreThanAbut(aLeaf, bLeaf *edgetree.Node) bool {
	a, b := &c.areas[0], &c.areas[1]
	for i := aLeaf.First; i < aLeaf.Last; i++ {
		e := Segment{a.vertices[i], a.vertices[i+1]}
		box := e.Box()
		if e.From == e.To || !box.Intersects(bLeaf.Box) {
			continue
		}
		for j := bLeaf.First; j < bLeaf.Last; j++ {
			switch f := (Segment{b.vertices[j], b.vertices[j+1]}); {
			case !spansOverlap(f.From.X, f.To.X, box.XMin, box.XMax) || f.From == f.To:
			case e.To == f.To:
				if !a.cornerAfter(aLeaf.Path, i).isClearOf(b.cornerAfter(bLeaf.Path, j)) {
					c.found = Unclear
					return true
				}
			case e.To == f.From || e.From == f.To || e.From == f.From: // that corner has its turn with other edges
			case segmentsMeet(e.From, e.To, f.From, f.To):
				c.found = Unclear
				// Only a hole that touches just there could keep a side of an edge from being all inside.
				if e.crossesClearly(f) && a.NumPaths() == a.NumPolygons() && b.NumPaths() == b.NumPolygons() {
					c.found = Overlapping
				}
				return true
			}
		}
	}
	return false
}

// corner is the inside of a ring at a vertex. It reaches counter-clockwise from one neighbour to the other.
type corner struct{ at, from, to Point }

// cornerAfter returns the corner at the end of an edge that has a length. It has no width if the ring has no winding.
func (a *contactArea) cornerAfter(path, edge int32) corner {
	ring := Points(a.Path(int(path)))
	if a.sides[path] == 0 {
		_, turn := Westmost(ring)
		if a.isShell[path] {
			turn = -turn
		}
		a.sides[path] = int8(turn)
	}
	c := corner{at: a.vertices[edge+1], from: a.vertices[edge], to: a.vertices[edge+1]}
	for i := int(edge+1-a.PathEnds()[path]) + len(ring); c.to == c.at; c.to = ring[i] {
		if i++; i == len(ring) {
			i = 0
		}
	}
	switch a.sides[path] {
	case 0:
		c.to = c.from
	case -1:
		c.from, c.to = c.to, c.from
	}
	return c
}

// isClearOf reports whether two corners at one vertex share nothing else but whole edges.
func (c corner) isClearOf(d corner) bool {
	switch {
	case c.from == c.to || d.from == d.to:
		return false
	case c.to == d.from && d.to == c.from:
		return true
	}
	return (c.to == d.from || c.sweeps(c.to, d.from)) && c.sweeps(d.from, d.to) && (d.to == c.from || c.sweeps(d.to, c.from))
}

// sweeps reports whether a ray that turns counter-clockwise from the corner's first side meets p before q.
// It meets that side itself last.
func (c corner) sweeps(p, q Point) bool {
	stage := func(p Point) int {
		turn := Turn(c.at, c.from, p)
		if turn == 0 && c.at.Compare(p) == c.at.Compare(c.from) {
			return 2
		}
		return -turn
	}
	first, second := stage(p), stage(q)
	return first < second || first == second && Turn(c.at, p, q) > 0
}
