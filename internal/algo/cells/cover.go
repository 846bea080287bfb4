// Package cells covers points, lines and polygons with S2 cells. Slices interleave longitude and
// latitude in degrees, which the caller has checked, and edges are great-circle arcs.
package cells

import (
	"context"
	"fmt"

	"github.com/golang/geo/s2"

	"github.com/rhumb-geo/rhumb/internal/base/limit"
)

// ErrTooMany is returned in place of more than [limit.Tiles] cells.
var ErrTooMany = fmt.Errorf("the result would have more than %d cells; use a lower level", limit.Tiles)

// Cover gathers the coverings of some parts, one after another, duplicates included.
type Cover struct {
	// MinLevel and MaxLevel bound the cells' levels. MaxCells is each part's target, which yields to MinLevel.
	MinLevel, MaxLevel, MaxCells int
	Cells                        []int64
}

// AddPoints adds each point's cell at MaxLevel.
func (c *Cover) AddPoints(xy []float64) error {
	if len(c.Cells)+len(xy)/2 > limit.Tiles {
		return ErrTooMany
	}
	for ; len(xy) >= 2; xy = xy[2:] {
		c.Cells = append(c.Cells, int64(s2.CellIDFromLatLng(s2.LatLngFromDegrees(xy[1], xy[0])).Parent(c.MaxLevel)))
	}
	return nil
}

// AddLine adds the covering of a line.
func (c *Cover) AddLine(ctx context.Context, xy []float64) error {
	line := s2.Polyline(distinctVertices(xy))
	if len(line) < 2 {
		return c.AddPoints(xy[:min(len(xy), 2)])
	}
	if err := line.Validate(); err != nil {
		return fmt.Errorf("the line is not valid on the sphere: %w", err)
	}
	// A line meets at least one cell for each diagonal of its extent.
	for _, vertex := range line {
		if line[0].Distance(vertex).Radians()/s2.MaxDiagMetric.Value(c.MinLevel) > limit.Tiles {
			return ErrTooMany
		}
	}
	return c.add(ctx, indexLine(line))
}

// AddPolygon adds the covering of a polygon with these closed rings, each around its smaller side.
func (c *Cover) AddPolygon(ctx context.Context, rings [][]float64) error {
	polygon, err := newPolygon(ctx, rings)
	if err != nil {
		return fmt.Errorf("the polygon is not valid on the sphere: %w", err)
	}
	if polygon.Area()/s2.MaxAreaMetric.Value(c.MinLevel) > limit.Tiles {
		return ErrTooMany
	}
	return c.add(ctx, polygon)
}

func (c *Cover) add(ctx context.Context, region s2.Region) error {
	bounded := &boundedRegion{Region: region, ctx: ctx, minLevel: c.MinLevel, room: limit.Tiles - len(c.Cells)}
	coverer := s2.RegionCoverer{
		MinLevel: c.MinLevel, MaxLevel: c.MaxLevel, LevelMod: 1, MaxCells: min(c.MaxCells, limit.Tiles),
	}
	covering := coverer.Covering(bounded)
	if bounded.err != nil {
		return bounded.err
	}
	if len(c.Cells)+len(covering) > limit.Tiles {
		return ErrTooMany
	}
	for _, id := range covering {
		c.Cells = append(c.Cells, int64(id))
	}
	return nil
}

// boundedRegion stops the coverer, which has no limit and no context of its own, by meeting no
// further cell once there is an error.
type boundedRegion struct {
	s2.Region
	ctx      context.Context
	minLevel int
	room     int
	err      error
}

func (r *boundedRegion) IntersectsCell(cell s2.Cell) bool {
	if r.err == nil {
		r.err = r.ctx.Err()
	}
	if r.err != nil || !r.Region.IntersectsCell(cell) {
		return false
	}
	if cell.Level() == r.minLevel {
		if r.room--; r.room < 0 {
			r.err = ErrTooMany
		}
	}
	return true
}
