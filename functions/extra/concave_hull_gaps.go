package extra

import (
	"cmp"
	"math"
	"slices"

	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/internal/spatial/overlay"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// The hull of polygons is the polygons with some of the triangles between them. GEOS has the same method, but keeps
// its triangles in the order of their addresses. That decides where its holes start, and whether it can join slivers,
// so its answer differs from one call to the next.

// gapTriangle is a triangle of the space around and between some polygons.
type gapTriangle struct {
	polygon    types.Geometry
	neighbours [3]*gapTriangle // nil along a polygon or the frame
	lengths    [3]float64
	// isBetween is set if all its corners are the polygons', and isOpen once it is no part of the hull.
	isBetween, isOpen bool
	// exposure is the length of the first edge beyond which a triangle was opened, or 0.
	exposure float64
}

// withGapsFilled returns a valid area with the gaps around it that are narrower than the ratio allows.
func withGapsFilled(env *registry.Env, area types.Geometry, ratio float64, allowHoles bool) (types.Geometry, error) {
	triangles, err := gapTriangles(env, area)
	if err != nil {
		return area, err
	}
	longest := longestKeptEdge(triangles, ratio)
	var exposed []*gapTriangle
	for _, t := range triangles {
		if !t.isBetween {
			exposed = t.open(exposed)
		}
	}
	erode(exposed, longest)
	if allowHoles {
		// A hole starts in a triangle that is clear of the polygons and of all other openings, the widest first.
		slices.SortStableFunc(triangles, func(t, u *gapTriangle) int { return cmp.Compare(u.longestEdge(), t.longestEdge()) })
		for _, t := range triangles {
			if !t.isOpen && t.exposure == 0 && !slices.Contains(t.neighbours[:], nil) && t.longestEdge() > longest {
				erode(t.open(nil), longest)
			}
		}
	}
	parts := []types.Geometry{area}
	for _, t := range triangles {
		if !t.isOpen {
			parts = append(parts, t.polygon)
		}
	}
	if len(parts) == 1 {
		return area, nil
	}
	return overlay.Union(env, parts...)
}

func (t *gapTriangle) longestEdge() float64 { return slices.Max(t.lengths[:]) }

// open takes a triangle out of the hull, and appends the neighbours that this exposes.
func (t *gapTriangle) open(exposed []*gapTriangle) []*gapTriangle {
	t.isOpen = true
	for i, u := range t.neighbours {
		if u != nil && u.isBetween {
			u.exposure, exposed = cmp.Or(u.exposure, t.lengths[i]), append(exposed, u)
		}
	}
	return exposed
}

// erode opens triangles for as long as any is exposed along an edge that is too long.
func erode(exposed []*gapTriangle, longest float64) {
	for len(exposed) > 0 {
		t := exposed[len(exposed)-1]
		exposed = exposed[:len(exposed)-1]
		if !t.isOpen && t.exposure > longest {
			exposed = t.open(exposed)
		}
	}
}

// longestKeptEdge places the ratio between the shortest and the longest edge that crosses a gap, as GEOS does.
func longestKeptEdge(triangles []*gapTriangle, ratio float64) float64 {
	shortest, longest := math.Inf(1), 0.0
	for _, t := range triangles {
		for i, length := range t.lengths {
			if t.isBetween && t.neighbours[i] != nil {
				shortest, longest = min(shortest, length), max(longest, length)
			}
		}
	}
	switch ratio {
	case 0:
		return 0
	case 1:
		return longest
	}
	return shortest + ratio*(longest-shortest)
}

func gapTriangles(env *registry.Env, area types.Geometry) ([]*gapTriangle, error) {
	// The frame is as far out as GEOS has it, so that the triangles are the same as in PostGIS.
	const frameDiagonals = 4
	arena, box := env.Arena(), area.Box()
	frame := arena.Envelope(box.Expand(frameDiagonals * math.Hypot(box.XMax-box.XMin, box.YMax-box.YMin)))
	var shells []types.Geometry
	for i := range area.NumPolygons() {
		if shell, end := area.Rings(i); shell < end {
			shells = append(shells, planar.Polygon(arena, planar.Points(area.Path(shell))[1:]))
		}
	}
	gaps, err := overlay.Difference(env, frame, arena.Collection(shells))
	if err == nil {
		gaps, err = compute(env, geos.Triangulate, gaps, 0)
	}
	type side struct {
		triangle *gapTriangle
		index    int
	}
	var triangles []*gapTriangle
	unpaired := map[planar.Segment]side{}
	for _, polygon := range gaps.Members() {
		t := &gapTriangle{polygon: polygon, isBetween: box.Contains(polygon.Box())}
		for i, v := 0, planar.Points(polygon.XY()); i < 3; i++ {
			edge := planar.Segment{From: v[i], To: v[i+1]}
			if edge.From.Compare(edge.To) > 0 {
				edge.From, edge.To = edge.To, edge.From
			}
			t.lengths[i] = planar.PointDistance(edge.From, edge.To)
			if other, ok := unpaired[edge]; ok {
				t.neighbours[i], other.triangle.neighbours[other.index] = other.triangle, t
			}
			unpaired[edge] = side{t, i}
		}
		triangles = append(triangles, t)
	}
	return triangles, err
}
