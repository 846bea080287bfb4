package extra

import (
	"cmp"
	"math"
	"slices"

	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/internal/algo/measure"
	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/internal/algo/rtree"
	"github.com/rhumb-geo/rhumb/internal/algo/voronoi"
	"github.com/rhumb-geo/rhumb/internal/spatial/checked"
	"github.com/rhumb-geo/rhumb/internal/spatial/overlay"
	"github.com/rhumb-geo/rhumb/internal/spatial/prepared"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func voronoiCells(env *registry.Env, g types.Geometry, tolerance float64) (types.Geometry, error) {
	if err := geos.CheckOrdinates(g); err != nil {
		return g, err
	}
	box := types.BoxOf(verticesOf(g))
	d := diagram{env, sitesOf(env, g, tolerance), box.Expand(max(box.XMax-box.XMin, box.YMax-box.YMin))}
	if len(d.sites) < 2 {
		return types.Empty(types.GeometryCollection), nil
	}
	return checked.First(env,
		checked.Way{Make: byGEOS(env, geos.Voronoi, g, tolerance), Check: d.checkCells},
		checked.Way{Make: d.exactly, Check: d.checkArea})
}

func verticesOf(g types.Geometry) (xy []float64) {
	for leaf := range g.Leaves {
		xy = append(xy, leaf.XY()...)
	}
	return xy
}

// sitesOf returns g's vertices from west to east, without any that is nearer than the tolerance to one that it keeps.
func sitesOf(env *registry.Env, g types.Geometry, tolerance float64) (sites []planar.Point) {
	vertices := planar.Points(verticesOf(g))
	slices.SortFunc(vertices, planar.Point.Compare)
	vertices = slices.Compact(vertices)
	if tolerance == 0 {
		return vertices
	}
	boxes, isTaken := make([]types.Box, len(vertices)), make([]bool, len(vertices))
	for i, p := range vertices {
		boxes[i] = p.Box()
	}
	index := rtree.New(env.Context(), boxes, types.AllRows(len(boxes)))
	var near []int32
	for i, p := range vertices {
		if isTaken[i] {
			continue
		}
		sites, near = append(sites, p), index.Search(near[:0], boxes[i].Expand(tolerance))
		for _, j := range near {
			isTaken[j] = isTaken[j] || planar.PointDistance(p, vertices[j]) < tolerance
		}
	}
	return sites
}

type diagram struct {
	env   *registry.Env
	sites []planar.Point
	frame types.Box
}

func (d diagram) exactly() (types.Geometry, error) {
	rings, err := voronoi.Cells(d.env.Context(), d.sites, d.frame)
	arena := d.env.Arena()
	cells := arena.Geometries(len(rings))[:0]
	for _, ring := range rings {
		if len(ring) < 3 {
			continue
		}
		cell := planar.Polygon(arena, ring)
		if overlay.CheckValidity(d.env, cell) != nil {
			cell = hullOf(d.env, cell) // its corners are within rounding of each other
		}
		if cell.Dimension() == 2 {
			cells = append(cells, cell)
		}
	}
	return arena.Collection(cells), err
}

// checkCells requires valid polygons that fill the frame, and each have one site nearest to all their corners.
func (d diagram) checkCells(cells types.Geometry) error {
	if err := cmp.Or(d.checkArea(cells), overlay.CheckValidity(d.env, cells)); err != nil {
		return err
	}
	sites, ctx := prepared.New(d.env.Arena().MultiPoint(planar.Ordinates(d.sites))), d.env.Context()
	tolerance := checked.Tolerance(d.frame)
	for _, cell := range cells.Members() {
		corners := planar.Points(cell.XY())[1:]
		middle := planar.Middle(corners)
		_, site := planar.NearestRuns(ctx, prepared.Of(d.env, d.env.Arena().Point(middle.X, middle.Y)), sites)
		for _, corner := range corners {
			nearer := planar.PointDistance(corner, planar.Points(site)[0]) - tolerance
			if ctx.Err() != nil || nearer > 0 && sites.HasEdgeWithin(corner, nearer) {
				return checked.FaultAt("a cell reaches into another", corner)
			}
		}
	}
	return nil
}

// checkArea requires polygons whose areas add up to the frame's.
func (d diagram) checkArea(cells types.Geometry) error {
	var area, outline float64
	for _, cell := range cells.Members() {
		if cell.Kind() != types.Polygon || cell.NumPaths() != 1 {
			return checked.Fault("a cell is not a polygon")
		}
		area, outline = area+measure.Area(cell.XY(), true), outline+measure.Length(cell.XY())
	}
	if !(math.Abs(area-(d.frame.XMax-d.frame.XMin)*(d.frame.YMax-d.frame.YMin)) <= checked.Tolerance(d.frame)*outline) {
		return checked.Fault("the cells do not fill their frame")
	}
	return nil
}
