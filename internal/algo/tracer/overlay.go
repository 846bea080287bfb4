package tracer

import (
	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/types"
)

// In an overlay, an area is what an odd number of its rings surround, which is also how an invalid
// polygon is repaired. So neither validity nor winding needs a test. boxes hold all of the operands' rings.

// Intersection returns the area in both a and b, or declines.
func (t *Tracer) Intersection(a, b Area, boxes [2]types.Box) (Area, bool) {
	if len(a.XY) > len(b.XY) {
		a, b, boxes = b, a, [2]types.Box{boxes[1], boxes[0]}
	}
	return t.intersection(a, b, boxes)
}

// intersection takes all of a, but of b only the edges that come near it.
func (t *Tracer) intersection(a, b Area, boxes [2]types.Box) (Area, bool) {
	t.reset()
	scale := planar.Scale(boxes[0].Union(boxes[1]))
	t.addRings(a, 0)
	for i := range b.PathEnds {
		// An edge that is left out is then more than the margin from a, however the box has rounded.
		t.addNear(b.ring(i), boxes[0].Expand(4*scale*relativeMargin))
	}
	t.declined = t.declined || !(scale <= largestScale)
	return t.overlay(a, b, boxes, [2]planar.Location{planar.Inside, planar.Inside})
}

// Clip returns a valid part of a that is the same as a within a clip rectangle, or declines. An edge
// that may enter the rectangle is kept whole, since cutting it would move it by a rounding error.
func (t *Tracer) Clip(a Area, box, clip types.Box) (Area, bool) {
	t.reset()
	for i := range a.PathEnds {
		t.addNear(a.ring(i), clip)
	}
	for _, v := range t.vertices {
		clip = clip.Union(boxOf(v, v))
	}
	// The frame stays clear of the edges that were kept. Its share of their extent is about 1%, and odd, so
	// that a side is unlikely to meet a vertex of a regular grid. The margins are for when that is next to nothing.
	const oddShare, margins = 0.01237, 64
	w := clip.Expand(oddShare*clip.HalfPerimeter() + margins*relativeMargin*planar.Scale(box.Union(clip)))
	t.frame = [...]float64{w.XMin, w.YMin, w.XMin, w.YMax, w.XMax, w.YMax, w.XMax, w.YMin, w.XMin, w.YMin}
	return t.intersection(Area{XY: t.frame[:], PathEnds: frameEnds}, a, [2]types.Box{w, box})
}

var frameEnds = []int32{5}

// Difference returns the area in a and not in b, or declines.
func (t *Tracer) Difference(a, b Area, boxes [2]types.Box) (Area, bool) {
	t.reset()
	t.addRings(a, 0)
	t.addRings(b, 1)
	return t.overlay(a, b, boxes, [2]planar.Location{planar.Outside, planar.Inside})
}

// overlay keeps the stretches of each operand's rings that lie where kept says in the other operand.
func (t *Tracer) overlay(a, b Area, boxes [2]types.Box, kept [2]planar.Location) (Area, bool) {
	t.operands[0].Reset(a.XY, a.PathEnds, true, boxes[0])
	t.operands[1].Reset(b.XY, b.PathEnds, true, boxes[1])
	return t.trace(levels{
		start: func(t *Tracer, index int, _ []cut) int32 {
			p := t.paths[index]
			if t.operands[1-p.operand].Locate(t.vertices[p.start]) == kept[p.operand] {
				return 0
			}
			return 1
		},
		pass: func(level int32, p path, c *cut) int32 { return level ^ int32(p.operand^c.byOperand) },
	})
}

// addNear adds the stretches of a ring of the second operand whose edges may enter the clip rectangle.
// Each starts and ends outside it.
func (t *Tracer) addNear(ring []point, clip types.Box) {
	if len(ring) < 4 || ring[0] != ring[len(ring)-1] {
		t.declined = true
		return
	}
	start := -1
	head := 0 // the end of a stretch from the first vertex, which waits for the one that leads up to it
	before := sidesBeyond(clip, ring[0])
	for i := 1; i < len(ring); i++ {
		beyond := sidesBeyond(clip, ring[i])
		if near := before&beyond == 0; near && start < 0 {
			start = i - 1
		} else if !near && start >= 0 {
			if start == 0 {
				head = i
			} else {
				t.addPath(ring[start:i], 1, false)
			}
			start = -1
		}
		before = beyond
	}
	switch {
	case start == 0:
		t.addPath(ring, 1, true)
	case start > 0 || head > 0:
		t.rings.reset()
		if start > 0 {
			t.rings.add(ring[start:]...)
		}
		t.rings.add(ring[:head]...)
		t.addPath(planar.Points(t.rings.XY), 1, false)
	}
}

// sidesBeyond has a bit for each side of the box that p lies beyond. A NaN is beyond none, so that
// it gets added, and noticed.
func sidesBeyond(b types.Box, p point) (sides uint8) {
	if hasNaN(p) {
		return 0
	}
	if p.X < b.XMin {
		sides = 1
	} else if p.X > b.XMax {
		sides = 2
	}
	if p.Y < b.YMin {
		sides |= 4
	} else if p.Y > b.YMax {
		sides |= 8
	}
	return sides
}
