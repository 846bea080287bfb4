package h3

import (
	"fmt"
	"math"

	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/types"
)

// H3 fills a polygon by testing the cells of its box against all its vertices, cannot be interrupted, and loses
// cells of one that is as wide as Antarctica. So it is given small pieces.

// Work is counted in tests of one vertex, each some nanoseconds.
const (
	// H3's search for a piece takes about as long as testing this many cells.
	cellsOfSearch = 100
	// Finding a cell's centre takes about as long as testing this many vertices.
	verticesOfCentre = 150
	// This keeps a piece to some 13,000 cells of average size, and so well within RHUMB_H3_SLACK.
	pieceWork = 2_000_000
	mostWork  = 20 * limit.Tiles * verticesOfCentre
	// Cutting a piece with fewer cells in its box gains nothing.
	fewCells = 16
	// An edge that is as long as this runs from one side of the map to the other. Files that round 180 to
	// 179.9999999 fall short by less than this millionth of a degree.
	wholeWidth = 360 - 1e-6
)

// polygon is a shell and its holes, in degrees. A ring's last vertex is joined to its first.
type polygon [][]vertex

type vertex [2]float64

// cutIntoPieces gives add pieces that together cover what g's polygons do. The shift brings a piece's
// longitudes to within 180 degrees.
func cutIntoPieces(g types.Geometry, resolution int32, add func(piece polygon, shift float64)) error {
	// A cell of resolution 0 is on average as large as a square of this side at the equator, and has seven children.
	const coarsestSide = 18.8
	c := cutter{cellSide: coarsestSide / math.Pow(7, float64(resolution)/2), add: add}
	for leaf := range g.Leaves {
		for i := range leaf.NumPolygons() {
			if shell, end := leaf.Rings(i); shell < end {
				c.cut(unwrapped(leaf, shell, end))
			}
		}
	}
	if c.work > mostWork {
		return fmt.Errorf("at resolution %d the geometry reaches over far more than %d cells; use a lower resolution", resolution, limit.Tiles)
	}
	return nil
}

// unwrapped returns the rings with longitudes that run on past the antimeridian.
func unwrapped(g types.Geometry, shell, end int) polygon {
	rings := polygon{unwrappedRing(g.Path(shell))}
	west := boxOf(rings[0]).XMin
	for path := shell + 1; path < end; path++ {
		if hole := unwrappedRing(g.Path(path)); len(hole) > 0 {
			box := boxOf(hole)
			shift := -360 * math.Floor(((box.XMin+box.XMax)/2-west)/360)
			for i := range hole {
				hole[i][0] += shift
			}
			rings = append(rings, hole)
		}
	}
	return rings
}

func unwrappedRing(xy []float64) []vertex {
	crosses := false
	for i := 2; i < len(xy); i += 2 {
		span := math.Abs(xy[i] - xy[i-2])
		crosses = crosses || span > 180 && span < wholeWidth
	}
	ring, shift := make([]vertex, len(xy)/2), 0.0
	for i := range ring {
		if crosses && i > 0 {
			shift -= 360 * math.RoundToEven((xy[2*i]-xy[2*i-2])/360)
		}
		ring[i] = vertex{xy[2*i] + shift, xy[2*i+1]}
	}
	if shift != 0 {
		// The ring goes around a pole, as the boundary of a polar cell does.
		box := boxOf(ring)
		pole := math.Copysign(90, box.YMin+box.YMax)
		ring = append(ring, vertex{ring[len(ring)-1][0], pole}, vertex{ring[0][0], pole})
	}
	return ring
}

func boxOf(ring []vertex) types.Box {
	box := types.EmptyBox()
	for _, v := range ring {
		box = box.Union(types.Box{XMin: v[0], YMin: v[1], XMax: v[0], YMax: v[1]})
	}
	return box
}

type cutter struct {
	cellSide float64
	work     float64
	add      func(polygon, float64)
}

func (c *cutter) cut(p polygon) {
	box := boxOf(p[0])
	if c.work > mostWork || !(box.XMin < box.XMax && box.YMin < box.YMax) {
		return
	}
	vertices := 0
	for _, ring := range p {
		vertices += len(ring)
	}
	nearestToEquator := max(box.YMin, -box.YMax, 0)
	columns := 1 + (box.XMax-box.XMin)*math.Cos(nearestToEquator*math.Pi/180)/c.cellSide
	rows := 1 + (box.YMax-box.YMin)/c.cellSide
	work := (columns*rows + cellsOfSearch) * float64(vertices+verticesOfCentre)
	middle := vertex{(box.XMin + box.XMax) / 2, (box.YMin + box.YMax) / 2}
	antimeridian := 180 + 360*math.Round((middle[0]-180)/360)
	isLarge := work > pieceWork && columns*rows > fewCells

	switch {
	case box.XMin < antimeridian && antimeridian < box.XMax:
		c.halve(p, 0, antimeridian)
	case box.XMax-box.XMin > 90 || isLarge && columns > rows:
		c.halve(p, 0, middle[0])
	case isLarge:
		c.halve(p, 1, middle[1])
	default:
		c.work += work
		c.add(p, -360*math.Round(middle[0]/360))
	}
}

func (c *cutter) halve(p polygon, axis int, at float64) {
	for _, side := range [...]float64{-1, 1} {
		half := polygon{clip(p[0], axis, at, side)}
		for _, hole := range p[1:] {
			if clipped := clip(hole, axis, at, side); len(clipped) > 0 {
				half = append(half, clipped)
			}
		}
		c.cut(half)
	}
}

// clip returns the part of a ring on one side of a line, by Sutherland and Hodgman's method. Edges that
// it leaves along the line may overlap, which changes nothing for a point in the ring.
func clip(ring []vertex, axis int, at, side float64) (kept []vertex) {
	from := ring[len(ring)-1]
	for _, to := range ring {
		isKept := (to[axis]-at)*side > 0
		if isKept != ((from[axis]-at)*side > 0) {
			var crossing vertex
			crossing[axis] = at
			crossing[1-axis] = from[1-axis] + (to[1-axis]-from[1-axis])*(at-from[axis])/(to[axis]-from[axis])
			kept = append(kept, crossing)
		}
		if isKept {
			kept = append(kept, to)
		}
		from = to
	}
	return kept
}
