package extra

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/twpayne/go-geos"

	"github.com/rhumb-geo/rhumb/functions/adapt"
	"github.com/rhumb-geo/rhumb/internal/planar"
	"github.com/rhumb-geo/rhumb/registry"
)

func concaveHullFamily() []registry.Function {
	const notch = "ST_GeometryFromText('MULTIPOINT (0 0, 0 3, 3 4, 6 3, 6 0, 3 2)')"
	return registry.Family("operations", registry.Rhumb,
		registry.Function{
			Name: "ST_ConcaveHull", Parameters: "geometry, ratio",
			Description: "An outline that holds a Polygon or MultiPolygon whole, or the vertices of another kind. " +
				"The ratio runs from 0, the tightest, to 1, about the convex hull. It makes no new holes.",
			Example: "ST_Area(ST_ConcaveHull(" + notch + ", 0.5))", Result: "15.0",
			Impl: adapt.Func(func(context *geos.Context, g *geos.Geom, ratio float64) (*geos.Geom, error) {
				return concaveHull(context, g, ratio, false)
			}),
		},
		registry.Function{
			Name: "ST_ConcaveHull", Parameters: "geometry, ratio, allow_holes",
			Description: "The concave hull, which may have new holes if they are allowed.",
			Example:     "ST_Area(ST_ConcaveHull(" + notch + ", 1, true))", Result: "21.0",
			Impl: adapt.Func(concaveHull),
		},
	)
}

func concaveHull(context *geos.Context, g *geos.Geom, ratio float64, allowHoles bool) (*geos.Geom, error) {
	if !(ratio >= 0 && ratio <= 1) {
		return nil, fmt.Errorf("the ratio is %v, but must be from 0 to 1", ratio)
	}
	if kind := g.TypeID(); kind == geos.TypeIDPolygon || kind == geos.TypeIDMultiPolygon {
		area := g.MakeValidWithParams(geos.MakeValidStructure, geos.MakeValidDiscardCollapsed)
		defer area.Destroy()
		if area != nil && !area.IsEmpty() {
			return hullOfPolygons(context, area, ratio, allowHoles)
		}
	}
	var holes uint
	if allowHoles {
		holes = 1
	}
	return g.ConcaveHull(ratio, holes), nil
}

// hullOfPolygons stands in for the GEOS operation of that name, which go-geos lacks. It triangulates the
// space between the polygons and a distant frame, and wears that away from outside across long edges.
func hullOfPolygons(context *geos.Context, polygons *geos.Geom, ratio float64, allowHoles bool) (*geos.Geom, error) {
	box := polygons.Bounds()
	margin := 4 * math.Hypot(box.Width(), box.Height())
	frame := context.NewGeomFromBounds(box.MinX-margin, box.MinY-margin, box.MaxX+margin, box.MaxY+margin)
	defer frame.Destroy()
	around := frame.Difference(polygons)
	defer around.Destroy()
	if around == nil || around.IsEmpty() {
		return nil, errors.New("GEOS cannot find the space around the polygons")
	}
	// The other parts are the polygons' own holes, which stay.
	outside := around.Geometry(0)
	for i := range around.NumGeometries() {
		if part := around.Geometry(i); part.Bounds().MinX < outside.Bounds().MinX {
			outside = part
		}
	}
	triangles := outside.ConstrainedDelaunayTriangulation()
	defer triangles.Destroy()

	m := newMesh(triangles, box.MinX, box.MaxX)
	m.erode(ratio, allowHoles)
	parts := []*geos.Geom{polygons.Clone()}
	for i, t := range m {
		if !t.removed {
			parts = append(parts, triangles.Geometry(i))
		}
	}
	all := context.NewCollection(geos.TypeIDGeometryCollection, parts)
	defer all.Destroy()
	return all.UnaryUnion(), nil
}

type mesh []meshTriangle

type meshTriangle struct {
	removed bool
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

// erode removes each triangle that can be reached across edges longer than the ratio allows: from the
// frame, or if holes are allowed from a triangle that has such an edge and lies along no polygon.
func (m mesh) erode(ratio float64, allowHoles bool) {
	longestKept := m.lengthAt(ratio)
	isLong := func(link meshLink) bool { return link.length > longestKept }
	var open []int
	for i, t := range m {
		if t.removed || (allowHoles && len(t.links) == 3 && slices.ContainsFunc(t.links, isLong)) {
			m[i].removed, open = true, append(open, i)
		}
	}
	for next := 0; next < len(open); next++ {
		for _, link := range m[open[next]].links {
			if isLong(link) && !m[link.neighbour].removed {
				m[link.neighbour].removed, open = true, append(open, link.neighbour)
			}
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
