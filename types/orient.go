package types

import (
	"slices"

	"github.com/rhumb-geo/rhumb/internal/base/orientation"
)

// Oriented returns g wound as Presto stores it: shells clockwise and holes counter-clockwise, each
// ring keeping its first vertex. Whatever exposes the order of vertices calls it first.
// The result is the same for either winding of each ring, even of one without area.
// It returns g itself, but for Z and M, when no ring has to turn, and an envelope always.
func (a *Arena) Oriented(g Geometry) Geometry {
	g = g.Flat()
	if g.IsEnvelope() {
		return g
	}
	if members := g.Members(); len(members) > 0 {
		oriented := a.Geometries(len(members))
		for i, member := range members {
			oriented[i] = a.Oriented(member)
		}
		if slices.Equal(oriented, members) {
			return g
		}
		return a.Collection(oriented)
	}
	oriented := g
	for polygon := range g.NumPolygons() {
		shell, end := g.Rings(polygon)
		for ring := shell; ring < end; ring++ {
			if !orientation.IsBackwards(g.Path(ring), ring == shell) {
				continue
			}
			if oriented == g {
				oriented = a.Clone(g)
			}
			orientation.Reverse(oriented.Path(ring))
		}
	}
	return oriented
}
