package prepared

import (
	"github.com/rhumb-geo/rhumb/internal/base/derived"
	"github.com/rhumb-geo/rhumb/internal/rows/tuning"
	"github.com/rhumb-geo/rhumb/types"
)

// With fewer vertices, a copy takes less time and memory than keeping one does: a memo and an arena's first
// chunks are about a kilobyte, which is 64 vertices.
const leastKeptVertices = 64

// Oriented is [types.Arena.Oriented] for a function's argument. A geometry that is used again and again, such as
// a constant or a row of a join, is oriented once, and all rows get the same result with its indexes.
func Oriented(arena *types.Arena, g types.Geometry) types.Geometry {
	if g.Dimension() == 2 && g.NumVertices() >= leastKeptVertices {
		if memo := tuning.Reuse(g); memo != nil {
			return derived.Value(memo, g, orient).Geometry
		}
	}
	return arena.Oriented(g)
}

type oriented struct{ types.Geometry }

func orient(g types.Geometry) *oriented { return &oriented{new(types.Arena).Oriented(g)} }
