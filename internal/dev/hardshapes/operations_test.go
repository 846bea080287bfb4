package hardshapes

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/types"
)

var operations = []struct {
	name string
	try  func(*trial) error
}{
	{"intersection", intersection.ofAreas}, {"union", union.ofAreas}, {"difference", difference.ofAreas},
	{"symmetric_difference", symDifference.ofAreas}, {"overlay_of_lines", overlayOfLines},
	{"overlay_of_collections", overlayOfCollections}, {"union_of_many", unionOfMany}, {"subdivide", subdivision},
	{"planar_buffer", planarBuffer}, {"spherical_buffer", sphericalBuffer},
	{"voronoi", voronoi}, {"oriented_envelope", orientedEnvelope}, {"bounding_circle", boundingCircle},
	{"convex_hull", convexHull}, {"concave_hull", concaveHull}, {"simplify", simplification},
	{"make_valid", makeValid}, {"reduce_precision", reducePrecision}, {"point_on_surface", pointOnSurface},
}

func distinct(points []point) []point {
	return slices.Compact(slices.SortedFunc(slices.Values(points), func(p, q point) int {
		return cmp.Or(cmp.Compare(p.x, q.x), cmp.Compare(p.y, q.y))
	}))
}

func voronoi(c *trial) error {
	sites := c.sites()
	g := c.arena.MultiPoint(flat(sites))
	result, err := c.geometry("ST_VoronoiPolygons(a)", g)
	if sites = distinct(sites); err != nil || len(sites) < 2 {
		return err
	}
	box, tolerance, got := g.Box(), toleranceOf(g), figureOf(result)
	size := max(box.XMax-box.XMin, box.YMax-box.YMin)
	box, tolerance = box.Expand(size), tolerance+1e-11*size
	if want := (box.XMax - box.XMin) * (box.YMax - box.YMin); math.Abs(got.area()-want) > tolerance*got.length() {
		return fmt.Errorf("the cells have an area of %v, not %v", got.area(), want)
	}
	// A cell may be too thin for doubles if another site is within the tolerance.
	all, lonely := figureOf(g), 0
	for _, site := range sites {
		if !slices.ContainsFunc(sites, func(p point) bool { return p != site && p.minus(site).length() <= tolerance }) {
			lonely++
		}
	}
	if cells := result.NumParts(); cells < lonely || cells > len(sites) {
		return fmt.Errorf("%d sites have %d cells", len(sites), cells)
	}
	for _, cell := range result.Members() {
		if cell.Kind() != types.Polygon || cell.NumPaths() != 1 {
			return fmt.Errorf("a cell is a %s with %d rings", cell.Kind(), cell.NumPaths())
		}
		corners := pointsOf(cell.XY())
		if !slices.ContainsFunc(sites, func(site point) bool {
			return !slices.ContainsFunc(corners, func(p point) bool { return p.minus(site).length() > all.clearance(p)+tolerance })
		}) {
			return fmt.Errorf("no site is the nearest to all of the cell at %v", corners[0])
		}
	}
	return nil
}

// aroundSites evaluates a call on drawn points, whose result must hold them all.
func (c *trial) aroundSites(call string, more ...any) (sites []point, got figure, tolerance float64, err error) {
	sites = c.sites()
	g := c.arena.MultiPoint(flat(sites))
	result, err := c.geometry(call, append([]any{g}, more...)...)
	if err != nil {
		return nil, got, 0, err
	}
	got, tolerance = figureOf(result), toleranceOf(g)+1e-9*g.Box().HalfPerimeter()
	return distinct(sites), got, tolerance, got.holdsAll(sites, tolerance)
}

func (f figure) holdsAll(points []point, tolerance float64) error {
	for _, p := range points {
		if distance := f.distance(p); distance > tolerance {
			return fmt.Errorf("the result misses %v by %v", p, distance)
		}
	}
	return nil
}

func orientedEnvelope(c *trial) error {
	sites, got, tolerance, err := c.aroundSites("ST_OrientedEnvelope(a)")
	if err != nil || len(sites) < 2 {
		return err
	}
	least, diameter := math.Inf(1), 0.0
	for i, p := range sites {
		for _, q := range sites[:i] {
			axis, box := q.minus(p).times(1/q.minus(p).length()), types.EmptyBox()
			for _, r := range sites {
				box = box.Union(types.BoxOf([]float64{axis.dot(r.minus(p)), axis.cross(r.minus(p))}))
			}
			least, diameter = min(least, (box.XMax-box.XMin)*(box.YMax-box.YMin)), max(diameter, q.minus(p).length())
		}
	}
	if math.Abs(got.area()-least) > 4*tolerance*diameter || got.length() > 4*(diameter+tolerance) {
		return fmt.Errorf("the area is %v, not %v, or the perimeter of %v is too long", got.area(), least, got.length())
	}
	return nil
}

// boundingCircle rests on this: a circle around some points is the smallest if no half of it is free of them.
func boundingCircle(c *trial) error {
	sites, got, tolerance, err := c.aroundSites("ST_MinimumBoundingCircle(a, 2)")
	if err != nil || len(got.polygons) == 0 {
		return err
	}
	ring := got.polygons[0][0]
	centre := between(ring[0], ring[len(ring)/2], 0.5)
	radius := got.clearance(centre)
	for range 20 {
		direction := c.direction()
		if !slices.ContainsFunc(sites, func(p point) bool {
			return p.minus(centre).length() > radius-tolerance && p.minus(centre).dot(direction) > -math.Sqrt(tolerance*radius)-tolerance
		}) {
			return fmt.Errorf("the circle touches nothing towards %v", direction)
		}
	}
	return nil
}

func convexHull(c *trial) error {
	sites, got, _, err := c.aroundSites("ST_ConvexHull(a)")
	for _, e := range got.edges {
		if err == nil && (!slices.Contains(sites, e.from) || slices.ContainsFunc(sites, func(p point) bool { return side(e.from, e.to, p) > 0 })) {
			return fmt.Errorf("the edge from %v is not on the hull", e.from)
		}
	}
	return err
}

func concaveHull(c *trial) error {
	g := c.arena.MultiPoint(flat(c.sites()))
	if c.oneIn(2) {
		areas, err := c.geometry("geometry_union(ST_Geometries(a))", c.arena.Collection(pick(&c.drawer, c.pile, c.coverage, c.discs)()))
		if err != nil || areas.NumPolygons() == 0 {
			return nil // that is another operation's fault
		}
		g = c.arena.Clone(areas)
	}
	call, ratio := pick(&c.drawer, "ST_ConcaveHull(a, b)", "ST_ConcaveHull(a, b, true)"), pick(&c.drawer, 0, 1, c.Float64(), c.Float64())
	result, err := c.geometry(call, g, ratio)
	if err != nil {
		return err
	}
	input, got := figureOf(g), figureOf(result)
	// Hairlines may collapse, as in an overlay.
	inner := slices.DeleteFunc(c.samples(50, input.edges), func(p point) bool { return !input.encloses(p) || input.clearance(p) < toleranceOf(g) })
	if g.Dimension() == 0 {
		inner = input.vertices()
	}
	if err := got.holdsAll(inner, toleranceOf(g)); err != nil {
		return err
	}
	if again, err := c.geometry(call, g, ratio); err != nil || !slices.Equal(figureOf(again).edges, got.edges) {
		return errors.New("a second call has another result")
	}
	return nil
}

func simplification(c *trial) error {
	g := c.areaNear(c.area())
	switch c.IntN(4) {
	case 0:
		g = c.valid(func() types.Geometry { return c.line(moved(c.track(), c.origin)) })
	case 1:
		g = c.valid(func() types.Geometry {
			shell, corner := c.star(), point{float64(c.IntN(c.side)), float64(c.IntN(c.side))}
			hole := several(3, func() point { return c.place(corner.plus(point{float64(c.IntN(3)), float64(c.IntN(3))})) })
			return c.polygon(shell, hole)
		})
	case 2:
		g = c.area()
	}
	tolerance := g.Box().HalfPerimeter() * c.magnitude(-3, 0)
	result, err := c.geometry("simplify_geometry(a, b)", g, tolerance)
	if err != nil {
		return err
	}
	input, got := figureOf(g), figureOf(result)
	if result.NumPaths() != g.NumPaths() || c.passes(g, geos.Geom.IsSimple) && !c.passes(result, geos.Geom.IsSimple) {
		return errors.New("the topology has changed")
	}
	// A ring's first vertex may go too, once the rest is simplified, which adds the tolerance a second time.
	return cmp.Or(input.holdsAll(got.vertices(), 0), got.holdsAll(input.vertices(), 2*tolerance+toleranceOf(g)))
}

func makeValid(c *trial) error {
	g := c.polygon(c.roughened(pick(&c.drawer, c.star(), several(4+c.IntN(4), c.latticePoint))))
	result, err := c.geometry("ST_MakeValid(a)", g)
	if err != nil {
		return err
	}
	input, got, tolerance := figureOf(g), figureOf(result), toleranceOf(g)
	// Edges that run along each other count once or twice, as rounding has it.
	for i, e := range input.edges {
		for j, f := range input.edges {
			for _, share := range []float64{0.01, 0.5, 0.99} {
				if i != j && e.from != e.to && f.distance(between(e.from, e.to, share)) <= tolerance {
					return nil
				}
			}
		}
	}
	return union.judgeSamples(c, input, figure{}, figure{polygons: got.polygons}, tolerance)
}

func reducePrecision(c *trial) error {
	g := c.areaNear(c.area())
	grid := math.Pow(10, math.Floor(math.Log10(g.Box().HalfPerimeter()*c.magnitude(-6, 0)+1000*toleranceOf(g))))
	result, err := c.geometry("ST_ReducePrecision(a, b)", g, grid)
	if err != nil {
		return err
	}
	return union.judgeSamples(c, figureOf(g), figure{}, figureOf(result), grid)
}

func pointOnSurface(c *trial) error {
	g := c.areaNear(c.area())
	result, err := c.geometry("ST_PointOnSurface(a)", g)
	if err != nil {
		return err
	}
	input := figureOf(g)
	if result.IsEmpty() {
		return errors.New("the point is empty")
	}
	p := pointsOf(result.XY())[0]
	if !input.encloses(p) && !slices.ContainsFunc(input.edges, func(e edge) bool { return e.holds(p) }) {
		return fmt.Errorf("%v is outside", p)
	}
	return nil
}
