package relate

import (
	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/internal/spatial/shortcut"
	"github.com/rhumb-geo/rhumb/types"
)

// PointDistances returns a shortcut of the distance, for the rows that pair a point with a point, or with a geometry of few vertices.
func PointDistances() shortcut.Kernel { return new(pointDistances).measure }

type pointDistances struct {
	others  []int32
	touched float64 // keeps the compiler from dropping the reads
}

func (d *pointDistances) measure(args []*types.Column, rows []int32, out *types.Column) []int32 {
	a, aAt := types.Values[types.Geometry](args[0]), args[0].Positions()
	b, bAt := types.Values[types.Geometry](args[1]), args[1].Positions()
	results, others := types.Values[float64](out), d.others[:0]
	for _, row := range rows {
		ax, ay, isPoint := a[aAt[row]].PointXY()
		if bx, by, ok := b[bAt[row]].PointXY(); ok && isPoint {
			results[row] = planar.PointDistance(planar.Point{X: ax, Y: ay}, planar.Point{X: bx, Y: by})
		} else {
			others = append(others, row)
		}
	}
	d.others, d.touched = others[:0], touch(a, aAt, others)+touch(b, bAt, others)
	for _, row := range others {
		point, shape := &a[aAt[row]], &b[bAt[row]]
		if shape.Kind() == types.Point {
			point, shape = shape, point
		}
		if x, y, ok := point.PointXY(); ok && hasFewVertices(shape) {
			results[row] = distanceToFew(planar.Point{X: x, Y: y}, shape)
		} else {
			d.others = append(d.others, row)
		}
	}
	return d.others
}

// hasFewVertices is false for an empty geometry and a collection.
func hasFewVertices(g *types.Geometry) bool {
	return len(g.XY()) > 0 && len(g.XY()) <= 2*planar.FewVertices
}

func distanceToFew(p planar.Point, g *types.Geometry) float64 {
	return planar.DistanceToFew(p, g.XY(), g.PathEnds(), g.NumPolygons() > 0, g.Box())
}

// touch reads the start of each row's geometry. A join's rows lie all over its build side, and these cache
// misses overlap, where those of the loop that measures would come one by one.
func touch(shapes []types.Geometry, at, rows []int32) (sum float64) {
	for _, row := range rows {
		if g := &shapes[at[row]]; len(g.XY()) > 2 {
			xy := g.XY()
			sum += xy[0] + xy[len(xy)/2] + xy[len(xy)-1] + g.Box().XMin
			if ends := g.PathEnds(); len(ends) > 0 {
				sum += float64(ends[0])
			}
		}
	}
	return sum
}
