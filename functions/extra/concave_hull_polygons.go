package extra

import (
	"math"
	"slices"

	"github.com/twpayne/go-geos"

	"github.com/rhumb-geo/rhumb/internal/algo/planar"
)

// hullOfPolygons stands in for the GEOS operation of that name, which go-geos lacks. It triangulates the
// space between the polygons and a distant frame, and wears that away from outside across long edges.
func hullOfPolygons(context *geos.Context, polygons *geos.Geom, ratio float64, allowHoles bool) *geos.Geom {
	box := polygons.Bounds()
	margin := 4 * math.Hypot(box.Width(), box.Height())
	x0, y0, x1, y1 := box.MinX-margin, box.MinY-margin, box.MaxX+margin, box.MaxY+margin
	frame := [][]float64{{x0, y0}, {x1, y0}, {x1, y1}, {x0, y1}, {x0, y0}}
	outside := context.NewPolygon(append([][][]float64{frame}, outerShells(context, polygons)...))
	defer outside.Destroy()
	triangles := outside.ConstrainedDelaunayTriangulation()
	defer triangles.Destroy()

	m := newMesh(triangles, box.MinX, box.MaxX)
	m.erode(ratio, allowHoles)
	var parts []*geos.Geom
	for i, t := range m {
		if !t.removed {
			parts = append(parts, triangles.Geometry(i))
		}
	}
	if len(parts) == 0 {
		return polygons.Clone()
	}
	all := context.NewCollection(geos.TypeIDGeometryCollection, append(parts, polygons.Clone()))
	defer all.Destroy()
	return all.UnaryUnion()
}

// outerShells returns the shells of the polygons that do not lie in another's hole.
func outerShells(context *geos.Context, polygons *geos.Geom) (shells [][][]float64) {
	var lakes []*geos.Geom
	for i := range polygons.NumGeometries() {
		for polygon, hole := polygons.Geometry(i), 0; hole < polygon.NumInteriorRings(); hole++ {
			lakes = append(lakes, polygon.InteriorRing(hole).BuildArea())
		}
	}
	all := context.NewCollection(geos.TypeIDGeometryCollection, lakes)
	defer all.Destroy()
	water := all.UnaryUnion().Prepare() // go-geos leaves a prepared geometry to the garbage collector
	for i := range polygons.NumGeometries() {
		if shell := polygons.Geometry(i).ExteriorRing(); !water.Covers(shell) {
			shells = append(shells, shell.CoordSeq().ToCoords())
		}
	}
	return shells
}

type mesh []meshTriangle

type meshTriangle struct {
	removed bool
	judged  bool
	links   []meshLink // none across a polygon's edge
}

// meshLink is an edge that a triangle shares with a neighbour.
type meshLink struct {
	neighbour int
	length    float64
}

// newMesh links the triangles. Those that reach the frame, beyond xMin or xMax, start out removed.
func newMesh(triangles *geos.Geom, xMin, xMax float64) mesh {
	m, firstUser := make(mesh, triangles.NumGeometries()), map[[2]planar.Point]int{}
	for i := range m {
		ring := triangles.Geometry(i).ExteriorRing().CoordSeq().ToCoords()
		for side := range 3 {
			a, b := planar.Point{X: ring[side][0], Y: ring[side][1]}, planar.Point{X: ring[side+1][0], Y: ring[side+1][1]}
			m[i].removed = m[i].removed || a.X < xMin || a.X > xMax
			if a.X > b.X || (a.X == b.X && a.Y > b.Y) {
				a, b = b, a
			}
			if other, shared := firstUser[[2]planar.Point{a, b}]; shared {
				m[i].links = append(m[i].links, meshLink{other, separation(a, b)})
				m[other].links = append(m[other].links, meshLink{i, separation(a, b)})
			} else {
				firstUser[[2]planar.Point{a, b}] = i
			}
		}
	}
	return m
}

// erode removes triangles from the outside in. Each is judged once, by the edge that is first laid
// bare, as in GEOS. A hole starts at a triangle that has a long edge and three neighbours left.
func (m mesh) erode(ratio float64, allowHoles bool) {
	longestKept := m.lengthAt(ratio)
	isLong := func(link meshLink) bool { return link.length > longestKept }
	isBare := func(link meshLink) bool { return m[link.neighbour].removed }
	var pending []meshLink
	remove := func(i int) {
		m[i].removed = true
		for _, link := range m[i].links {
			if neighbour := &m[link.neighbour]; !neighbour.removed && !neighbour.judged {
				neighbour.judged, pending = true, append(pending, link)
			}
		}
	}
	spread := func() {
		for len(pending) > 0 {
			link := pending[len(pending)-1]
			pending = pending[:len(pending)-1]
			if isLong(link) {
				remove(link.neighbour)
			}
		}
	}
	for i, t := range m {
		if t.removed {
			remove(i)
		}
	}
	spread()
	for i := 0; allowHoles && i < len(m); i++ {
		if t := m[i]; !t.removed && len(t.links) == 3 && !slices.ContainsFunc(t.links, isBare) && slices.ContainsFunc(t.links, isLong) {
			remove(i)
			spread()
		}
	}
}

// lengthAt returns the length that lies at the ratio between the shortest link and the longest.
func (m mesh) lengthAt(ratio float64) float64 {
	switch ratio {
	case 0:
		return 0
	case 1:
		return math.Inf(1)
	}
	shortest, longest := math.MaxFloat64, 0.0
	for _, t := range m {
		for _, link := range t.links {
			if !t.removed {
				shortest, longest = min(shortest, link.length), max(longest, link.length)
			}
		}
	}
	return shortest + ratio*(longest-shortest)
}
