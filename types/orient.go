package types

// Oriented returns g wound as Presto stores it: shells clockwise and holes counter-clockwise, each
// ring keeping its first vertex. Whatever exposes the order of vertices calls it first.
// It returns g itself when no ring has to turn, and an envelope always.
func (a *Arena) Oriented(g Geometry) Geometry {
	if g.IsEnvelope() {
		return g
	}
	if len(g.Members()) > 0 {
		members := a.Geometries(len(g.Members()))
		for i, member := range g.Members() {
			members[i] = a.Oriented(member)
		}
		return a.Collection(members)
	}
	oriented := g
	for polygon := range g.NumPolygons() {
		shell, end := g.Rings(polygon)
		for ring := shell; ring < end; ring++ {
			if isClockwise(g.Path(ring)) == (ring == shell) {
				continue
			}
			if oriented == g {
				oriented = a.Clone(g)
			}
			reverse(oriented.Path(ring))
		}
	}
	return oriented
}

// isClockwise adds in Presto's order and precision, because a nearly flat ring's bytes depend on it.
func isClockwise(xy []float64) bool {
	sum := 0.0
	for i := 3; i < len(xy); i += 2 {
		// The conversion stops the compiler from fusing the multiplication with the addition.
		sum += float64((xy[i-1] - xy[i-3]) * (xy[i] + xy[i-2]))
	}
	return sum > 0
}

func reverse(xy []float64) {
	for i, j := 0, len(xy)-2; i < j; i, j = i+2, j-2 {
		xy[i], xy[i+1], xy[j], xy[j+1] = xy[j], xy[j+1], xy[i], xy[i+1]
	}
}
