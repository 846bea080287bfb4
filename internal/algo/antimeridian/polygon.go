package antimeridian

import (
	"cmp"
	"math"
	"slices"
)

// The map's border is the antimeridian, twice, and the poles. Rings are broken into arcs wherever they meet it, and
// lose what runs along it. Since the inside is on the left, each arc is continued by following the border
// counter-clockwise to where the next one begins.

// cutPolygon takes rings that have the inside on their left, and returns polygons. One with no inside gives none.
func cutPolygon(rings [][]vertex) (polygons [][][]vertex) {
	var arcs, holes [][]vertex
	for i, ring := range rings {
		switch own := arcsOf(ring); {
		case len(own) == 0 || own[0][0].isOnBorder():
			arcs = append(arcs, own...)
		case i == 0:
			polygons = append(polygons, own)
		default:
			holes = append(holes, own[0])
		}
	}
	for _, shell := range joinArcs(arcs) {
		polygons = append(polygons, [][]vertex{shell})
	}
	for i := 0; i < len(holes) && len(polygons) > 0; i++ {
		// A hole that is in no other shell is in the first.
		owner := 1 + slices.IndexFunc(polygons[1:], func(polygon [][]vertex) bool { return encloses(polygon[0], holes[i][0]) })
		polygons[owner] = append(polygons[owner], holes[i])
	}
	return polygons
}

func (v vertex) isOnBorder() bool { return v.isOnMeridian() || v.isPole() }

// arcsOf returns the arcs of a ring, or the ring itself if it stays clear of the border.
func arcsOf(ring []vertex) (arcs [][]vertex) {
	for i := 1; i < len(ring); i++ {
		onMap(ring[i-1], ring[i], func(a, b vertex) {
			if len(arcs) == 0 || a.isOnBorder() {
				arcs = append(arcs, []vertex{a})
			}
			arcs[len(arcs)-1] = append(arcs[len(arcs)-1], b)
		})
	}
	if last := len(arcs) - 1; last > 0 && !arcs[0][0].isOnBorder() {
		arcs[0], arcs = append(arcs[last], arcs[0][1:]...), arcs[:last]
	}
	return arcs
}

// onMap passes to add the segments that stand for an edge, but for those along the border.
func onMap(a, b vertex, add func(a, b vertex)) {
	if a.isPole() {
		a.x = b.x
	} else if b.isPole() {
		b.x = a.x
	}
	if a.isOnMeridian() {
		a.x = math.Copysign(180, b.x)
	} else if b.isOnMeridian() {
		b.x = math.Copysign(180, a.x)
	}
	switch span := math.Abs(a.x - b.x); {
	case a.isOnMeridian() && b.isOnMeridian(), a.x == b.x && a.y == b.y:
	case span == 180:
		pole := vertex{y: math.Copysign(90, a.y+b.y), z: (a.z + b.z) / 2}
		onMap(a, pole, add)
		onMap(pole, b, add)
	case span > 180:
		at := crossing(a, b)
		add(a, at)
		add(at.mirrored(), b)
	default:
		add(a, b)
	}
}

// corners has the corner at which each side of the border ends, counter-clockwise from the east.
var corners = [4]vertex{{x: 180, y: 90}, {x: -180, y: 90}, {x: -180, y: -90}, {x: 180, y: -90}}

// stop is where an arc meets the border. Arcs that meet it at one place are in the order that they have just inside it.
type stop struct {
	arc, side   int
	along, tilt float64
}

func stopAt(arc int, v, inner vertex) stop {
	switch tilt := (inner.y - v.y) / math.Abs(inner.x-v.x); {
	case v.x == 180:
		return stop{arc, 0, v.y, tilt}
	case v.x == -180:
		return stop{arc, 2, -v.y, -tilt}
	case v.y == 90:
		return stop{arc, 1, -v.x, 0}
	default:
		return stop{arc, 3, v.x, 0}
	}
}

func (s stop) compare(other stop) int {
	return cmp.Or(cmp.Compare(s.side, other.side), cmp.Compare(s.along, other.along), cmp.Compare(s.tilt, other.tilt))
}

func joinArcs(arcs [][]vertex) (rings [][]vertex) {
	var starts, ends []stop
	for i, arc := range arcs {
		starts, ends = append(starts, stopAt(i, arc[0], arc[1])), append(ends, stopAt(i, arc[len(arc)-1], arc[len(arc)-2]))
	}
	slices.SortFunc(starts, stop.compare)
	slices.SortFunc(ends, stop.compare)
	// Ends and starts take turns along the border. Where rings cross they may not, and each arc is still used once.
	if len(arcs) > 0 && starts[0].compare(ends[0]) < 0 {
		starts = append(starts[1:], starts[0])
	}
	next := make([]int, len(arcs))
	for i, end := range ends {
		start, arc := starts[i], arcs[end.arc]
		turns := (start.side - end.side + len(corners)) % len(corners)
		if turns == 0 && i == len(ends)-1 && start.compare(end) < 0 {
			turns = len(corners)
		}
		for turn := range turns {
			corner := corners[(end.side+turn)%len(corners)]
			arc = append(arc, vertex{corner.x, corner.y, arc[len(arc)-1].z})
		}
		next[end.arc], arcs[end.arc] = start.arc, arc
	}
	for first := range arcs {
		var ring []vertex
		for i := first; arcs[i] != nil; i = next[i] {
			ring, arcs[i] = append(ring, arcs[i]...), nil
		}
		if len(ring) == 0 {
			continue
		}
		ring = slices.CompactFunc(append(ring, ring[0]), func(a, b vertex) bool { return a.x == b.x && a.y == b.y })
		if len(ring) >= 4 {
			ring[len(ring)-1] = ring[0]
			rings = append(rings, ring)
		}
	}
	return rings
}

func encloses(ring []vertex, v vertex) (inside bool) {
	for i := 1; i < len(ring); i++ {
		if a, b := ring[i-1], ring[i]; a.y > v.y != (b.y > v.y) && v.x < a.x+(b.x-a.x)*(v.y-a.y)/(b.y-a.y) {
			inside = !inside
		}
	}
	return inside
}
