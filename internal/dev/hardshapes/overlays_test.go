package hardshapes

import (
	"fmt"
	"math"
	"slices"

	"github.com/rhumb-geo/rhumb/types"
)

// overlay is an operation on two geometries, and its definition.
type overlay struct {
	call  string
	keeps func(inA, inB bool) bool
	area  func(a, b, shared float64) float64
}

var (
	intersection  = overlay{"ST_Intersection(a, b)", func(a, b bool) bool { return a && b }, func(_, _, s float64) float64 { return s }}
	union         = overlay{"ST_Union(a, b)", func(a, b bool) bool { return a || b }, func(a, b, s float64) float64 { return a + b - s }}
	difference    = overlay{"ST_Difference(a, b)", func(a, b bool) bool { return a && !b }, func(a, _, s float64) float64 { return a - s }}
	symDifference = overlay{"ST_SymDifference(a, b)", func(a, b bool) bool { return a != b }, func(a, b, s float64) float64 { return a + b - 2*s }}
)

func (o overlay) ofAreas(c *trial) error {
	a := c.area()
	return o.judge(c, a, c.areaNear(a))
}

func overlayOfLines(c *trial) error {
	a := c.area()
	b := c.lineNear(a)
	if c.oneIn(3) {
		a = c.lineNear(pick(&c.drawer, a, b))
	}
	return pick(&c.drawer, intersection, intersection, union, difference, symDifference).judge(c, a, b)
}

func overlayOfCollections(c *trial) error {
	a := c.area()
	return pick(&c.drawer, intersection, union, difference, symDifference).judge(c, pick(&c.drawer, a, c.collectionNear(a)), c.collectionNear(a))
}

func (o overlay) judge(c *trial, a, b types.Geometry) error {
	if c.oneIn(2) {
		a, b = b, a
	}
	result, err := c.geometry(o.call, a, b)
	if err != nil {
		return err
	}
	tolerance := max(toleranceOf(a), toleranceOf(b))
	left, right, got := figureOf(a), figureOf(b), figureOf(result)
	if a.NumPolygons() > 0 && b.NumPolygons() > 0 {
		want := o.area(left.area(), right.area(), sharedArea(left, right))
		if math.Abs(got.area()-want) > tolerance*(left.length()+right.length()) {
			return fmt.Errorf("the area is %v, not %v", got.area(), want)
		}
	}
	return o.judgeSamples(c, left, right, got, tolerance)
}

func (o overlay) judgeSamples(c *trial, a, b, got figure, tolerance float64) error {
	edges := slices.Concat(a.edges, b.edges)
	for _, p := range c.samples(100, slices.Concat(edges, got.edges)) {
		want := o.keeps(a.encloses(p), b.encloses(p))
		if got.encloses(p) != want && min(a.clearance(p), b.clearance(p)) > tolerance {
			return fmt.Errorf("the area is wrong at %v, which it should hold: %v", p, want)
		}
	}
	for _, e := range slices.Concat(edges, got.edges) {
		if e.dimension == 2 {
			continue
		}
		p := between(e.from, e.to, c.Float64())
		inA, inB := a.possibly(p, e, tolerance), b.possibly(p, e, tolerance)
		var may, mayNot bool
		for _, inA := range inA {
			for _, inB := range inB {
				may, mayNot = may || o.keeps(inA, inB), mayNot || !o.keeps(inA, inB)
			}
		}
		// Rounding may close a result's gap, or give it an end, wherever another edge is near.
		isAlone := func() bool {
			return !slices.ContainsFunc(edges, func(f edge) bool {
				return f.distance(p) <= tolerance && (f.dimension != 1 || !f.hasInLine(e.from) || !f.hasInLine(e.to) ||
					min(f.from.minus(p).length(), f.to.minus(p).length()) <= tolerance)
			})
		}
		isHeld := func(f edge) bool { return f.dimension <= e.dimension && f.distance(p) <= tolerance/10 }
		if !mayNot && got.distance(p) > tolerance || !may && slices.ContainsFunc(got.edges, isHeld) && isAlone() {
			return fmt.Errorf("the lines or points are wrong at %v, which they should hold: %v", p, may)
		}
	}
	return nil
}

// possibly returns the right answers to whether f holds the point of an edge that was rounded to p.
func (f figure) possibly(p point, on edge, tolerance float64) []bool {
	isNear := false
	for _, e := range f.edges {
		if e.distance(p) > tolerance {
			continue
		}
		isNear = true
		// A hairline may collapse, so only the lines and points are sure to hold what is on them.
		if e.dimension < 2 && e.holds(on.from) && e.holds(on.to) {
			return []bool{true}
		}
	}
	if isNear {
		return []bool{true, false}
	}
	return []bool{f.encloses(p)}
}

func unionOfMany(c *trial) error {
	members := pick(&c.drawer, c.pile, c.pile, c.coverage, c.discs)()
	if c.oneIn(6) {
		members = append(members, c.collectionNear(members[0]).Members()...)
	}
	all := c.arena.Collection(members)
	result, err := c.geometry("geometry_union(ST_Geometries(a))", all)
	if err != nil {
		return err
	}
	return union.judgeSamples(c, figureOf(all), figure{}, figureOf(result), toleranceOf(all))
}

func subdivision(c *trial) error {
	g := c.areaNear(c.area())
	pieces, err := evaluate[types.Geometry](c, "ST_Collect(ST_Subdivide(a, 6))", g)
	if err != nil {
		return err
	}
	want, got := figureOf(g), figureOf(pieces)
	if math.Abs(got.area()-want.area()) > toleranceOf(g)*want.length() {
		return fmt.Errorf("the area is %v, not %v", got.area(), want.area())
	}
	return union.judgeSamples(c, want, figure{}, got, toleranceOf(g))
}
