package tracer

import (
	"cmp"
	"math"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/algo/planar"
)

// nesting places a ring among others that it does not cross.
type nesting struct {
	ring   int32
	shell  int32 // the ring itself, or the one that it is a hole in
	size   float64
	around bool // scratch: whether it goes around the ring being placed
}

// nest places each path, all of which are rings. The tree must be built if there are several.
func (t *Tracer) nest() bool {
	t.nesting = t.nesting[:0]
	for i := range t.paths {
		t.nesting = append(t.nesting, nesting{ring: int32(i), shell: int32(i)})
	}
	if len(t.paths) == 1 {
		return true
	}
	for i, p := range t.paths {
		t.nesting[i].size = doubleArea(t.vertices[p.start:p.end])
	}
	for i, p := range t.paths {
		// Rings that touch do so at a vertex, so the middle of an edge is the better probe.
		a, b := t.vertices[p.start], t.vertices[p.start+1]
		hits := t.castWest(point{X: (a.X + b.X) / 2, Y: (a.Y + b.Y) / 2}, i)
		for _, h := range hits {
			t.nesting[h.path].around = !t.nesting[h.path].around
		}
		depth, innermost := 0, int32(-1)
		for _, h := range hits {
			if outer := &t.nesting[h.path]; outer.around {
				outer.around = false
				depth++
				if innermost < 0 || outer.size < t.nesting[innermost].size {
					innermost = h.path
				}
			}
		}
		if depth%2 == 1 {
			t.nesting[i].shell = innermost
		}
	}
	for _, n := range t.nesting {
		t.declined = t.declined || t.nesting[n.shell].shell != n.shell
	}
	return !t.declined
}

func doubleArea(ring []point) float64 {
	sum := 0.0
	for i := 1; i < len(ring); i++ {
		sum += (ring[i].X - ring[i-1].X) * ((ring[i].Y - ring[0].Y) + (ring[i-1].Y - ring[0].Y))
	}
	return math.Abs(sum)
}

// polygons sorts the traced rings into shells and their holes. It turns a ring that winds the wrong
// way for its place, or declines if the rings are meant to be wound already.
func (t *Tracer) polygons(wound bool) (Area, bool) {
	t.reset()
	t.addRings(t.rings, 0)
	if t.declined || len(t.paths) > 1 && !t.index() || !t.nest() {
		return Area{}, false
	}
	isHole := func(n nesting) int32 { return min(n.ring^n.shell, 1) }
	slices.SortStableFunc(t.nesting, func(a, b nesting) int {
		return cmp.Or(cmp.Compare(a.shell, b.shell), cmp.Compare(isHole(a), isHole(b)))
	})
	t.result.reset()
	for i, n := range t.nesting {
		ring := t.vertices[t.paths[n.ring].start:t.paths[n.ring].end]
		_, turn := planar.Westmost(ring)
		if backwards := (turn > 0) == (n.ring == n.shell); turn == 0 || backwards && wound {
			return Area{}, false
		} else if backwards {
			slices.Reverse(ring)
		}
		t.result.add(ring...)
		t.result.endRing()
		if i+1 == len(t.nesting) || t.nesting[i+1].shell != n.shell {
			t.result.PolygonEnds = append(t.result.PolygonEnds, int32(i+1))
		}
	}
	return t.result, true
}

// IsPlainlyValid reports whether a is valid and no two of its rings touch. False proves nothing.
func (t *Tracer) IsPlainlyValid(a Area) bool {
	t.reset()
	t.addRings(a, 0)
	if !t.findCuts() || len(t.cuts) > 0 || !t.nest() {
		return false
	}
	shell := int32(0)
	for _, end := range a.PolygonEnds {
		for _, n := range t.nesting[shell:end] {
			if n.shell != shell {
				return false
			}
		}
		shell = end
	}
	return true
}
