package overlay

import (
	"slices"

	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// likeOperand gives Presto's parts to what is left of an operand's points or lines after other has cut them.
func likeOperand(env *registry.Env, left, operand, other types.Geometry) types.Geometry {
	switch {
	case isCollection(operand):
	case operand.Kind() == types.MultiPoint && isArea(other):
		return withRepeats(env.Arena(), left, operand)
	case operand.Dimension() == 1 && left.Kind() == types.LineString && isLoop(left.XY()) && isTouched(env, left, operand, other):
		return cutInTwo(env.Arena(), left.XY())
	}
	return left
}

// withRepeats returns what is left of a multi-point, with each point as often as it was there.
func withRepeats(arena *types.Arena, left, points types.Geometry) types.Geometry {
	if left.IsEmpty() {
		return left
	}
	kept := make(map[[2]float64]bool, left.NumVertices())
	for xy := range slices.Chunk(left.XY(), 2) {
		kept[[2]float64(xy)] = true
	}
	sifted := arena.Floats(len(points.XY()))[:0]
	for xy := range slices.Chunk(points.XY(), 2) {
		if kept[[2]float64(xy)] {
			sifted = append(sifted, xy...)
		}
	}
	return untouched(arena, arena.MultiPoint(sifted))
}

func isLoop(xy []float64) bool { return len(xy) >= 8 && slices.Equal(xy[:2], xy[len(xy)-2:]) }

// isTouched reports whether other's edges meet the operand, without running all along the loop that is left of it.
func isTouched(env *registry.Env, loop, operand, other types.Geometry) bool {
	var lines, edges, middle planar.Prepared
	lines.Reset(operand.XY(), operand.PathEnds(), false, operand.Box())
	for leaf := range other.Leaves {
		if leaf.NumPaths() == 0 {
			continue
		}
		edges.Reset(leaf.XY(), leaf.PathEnds(), false, leaf.Box())
		if !planar.EdgesMeet(env.Context(), &lines, &edges) {
			continue
		}
		for xy := loop.XY(); len(xy) >= 4; xy = xy[2:] {
			point := []float64{(xy[0] + xy[2]) / 2, (xy[1] + xy[3]) / 2}
			middle.Reset(point, nil, false, types.BoxOf(point))
			if !planar.EdgesMeet(env.Context(), &middle, &edges) {
				return true
			}
		}
	}
	return false
}

func cutInTwo(arena *types.Arena, loop []float64) types.Geometry {
	middle := len(loop) / 4
	xy := arena.Floats(len(loop) + 2)
	copy(xy, loop[:2*middle+2])
	copy(xy[2*middle+2:], loop[2*middle:])
	return arena.MultiLineString(xy, append(arena.Ints(2)[:0], int32(middle+1), int32(len(xy)/2)))
}
