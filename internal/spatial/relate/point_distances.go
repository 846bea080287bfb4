package relate

import (
	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/internal/spatial/shortcut"
	"github.com/rhumb-geo/rhumb/types"
)

// PointDistances returns a shortcut of the distance, for the rows that pair two points.
func PointDistances() shortcut.Kernel {
	var others []int32
	return func(args []*types.Column, rows []int32, out *types.Column) []int32 {
		a, aAt := types.Values[types.Geometry](args[0]), args[0].Positions()
		b, bAt := types.Values[types.Geometry](args[1]), args[1].Positions()
		results := types.Values[float64](out)
		others = others[:0]
		for _, row := range rows {
			ax, ay, isPoint := a[aAt[row]].PointXY()
			if bx, by, ok := b[bAt[row]].PointXY(); ok && isPoint {
				results[row] = planar.PointDistance(planar.Point{X: ax, Y: ay}, planar.Point{X: bx, Y: by})
			} else {
				others = append(others, row)
			}
		}
		return others
	}
}
