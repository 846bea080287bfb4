package cells

import (
	"context"
	"fmt"
	"slices"

	"github.com/golang/geo/s2"
)

func distinctVertices(xy []float64) []s2.Point {
	points := make([]s2.Point, len(xy)/2)
	for i := range points {
		points[i] = s2.PointFromLatLng(s2.LatLngFromDegrees(xy[2*i+1], xy[2*i]))
	}
	return slices.Compact(points)
}

// indexedLine is a line halved again and again, since s2.Polyline reads every vertex for every cell.
type indexedLine struct {
	s2.Polyline
	bound  s2.Cap
	halves []*indexedLine
}

func indexLine(line s2.Polyline) *indexedLine {
	const (
		// Up to this many vertices, reading them all costs about as much as testing more caps.
		shortLine = 16
		// slack, in radians, is above the rounding of a cap's tests. A squared chord keeps only half the
		// digits of an angle near π, which leaves an error of √2⁻⁵², or 1.5e-8.
		slack = 1e-7
	)
	if len(line) <= shortLine {
		return &indexedLine{Polyline: line, bound: line.CapBound().Expanded(slack)}
	}
	first, second := indexLine(line[:len(line)/2+1]), indexLine(line[len(line)/2:])
	return &indexedLine{line, first.bound.Union(second.bound), []*indexedLine{first, second}}
}

func (l *indexedLine) IntersectsCell(cell s2.Cell) bool { return l.meets(cell, cell.CapBound()) }

func (l *indexedLine) meets(cell s2.Cell, around s2.Cap) bool {
	switch {
	case !l.bound.Intersects(around):
		return false
	case l.halves == nil:
		return l.Polyline.IntersectsCell(cell)
	default:
		return l.halves[0].meets(cell, around) || l.halves[1].meets(cell, around)
	}
}

func newPolygon(ctx context.Context, rings [][]float64) (*s2.Polygon, error) {
	loops := make([]*s2.Loop, 0, len(rings))
	for i, ring := range rings {
		if len(ring) == 0 {
			continue
		}
		vertices := distinctVertices(ring)
		vertices = vertices[:len(vertices)-1]
		if err := checkLoop(vertices); err != nil {
			return nil, fmt.Errorf("ring %d %w", i+1, err)
		}
		loop := s2.LoopFromPoints(vertices)
		if err := loop.Validate(); err != nil {
			return nil, fmt.Errorf("ring %d: %w", i+1, err)
		}
		loop.Normalize()
		loops = append(loops, loop)
	}
	if err := checkCrossings(ctx, loops); err != nil {
		return nil, err
	}
	return s2.PolygonFromLoops(loops), nil
}

// checkLoop and checkCrossings make the checks of S2's C++ library that golang/geo lacks.
func checkLoop(vertices []s2.Point) error {
	if len(vertices) < 3 {
		return fmt.Errorf("has %d distinct vertices, and needs three", len(vertices))
	}
	seen := make(map[s2.Point]bool, len(vertices))
	for _, vertex := range vertices {
		if seen[vertex] {
			return fmt.Errorf("passes twice through %s", describe(vertex))
		}
		seen[vertex] = true
	}
	return nil
}

func checkCrossings(ctx context.Context, loops []*s2.Loop) error {
	index := s2.NewShapeIndex()
	for _, loop := range loops {
		index.Add(loop)
	}
	query := s2.NewCrossingEdgeQuery(index)
	for _, loop := range loops {
		for i := range loop.NumEdges() {
			if err := ctx.Err(); err != nil {
				return err
			}
			if edge := loop.Edge(i); len(query.CrossingsEdgeMap(edge.V0, edge.V1, s2.CrossingTypeInterior)) > 0 {
				return fmt.Errorf("the edge from %s crosses another", describe(edge.V0))
			}
		}
	}
	return nil
}

func describe(p s2.Point) string {
	place := s2.LatLngFromPoint(p)
	return fmt.Sprintf("(%.10g %.10g)", place.Lng.Degrees(), place.Lat.Degrees())
}
