package types

import (
	"math"

	"github.com/rhumb-geo/rhumb/internal/base/branchless"
)

// Box is a closed axis-aligned rectangle. It may be a segment or a point.
type Box struct{ XMin, YMin, XMax, YMax float64 }

// EmptyBox returns the box that holds nothing, which is the identity of Union.
func EmptyBox() Box {
	return Box{math.Inf(1), math.Inf(1), math.Inf(-1), math.Inf(-1)}
}

// BoxOf returns the box of interleaved x, y coordinates. NaN ordinates are passed over.
func BoxOf(xy []float64) Box {
	b := EmptyBox()
	extendBox(&b, xy)
	return b
}

func extendBoxPortable(b *Box, xy []float64) {
	for i := 1; i < len(xy); i += 2 {
		x, y := xy[i-1], xy[i]
		if x < b.XMin {
			b.XMin = x
		}
		if x > b.XMax {
			b.XMax = x
		}
		if y < b.YMin {
			b.YMin = y
		}
		if y > b.YMax {
			b.YMax = y
		}
	}
}

// IsEmpty reports whether b holds no point. A box with a NaN side holds none.
func (b Box) IsEmpty() bool { return !(b.XMin <= b.XMax && b.YMin <= b.YMax) }

// Intersects reports whether the boxes share a point, edges included.
func (b Box) Intersects(o Box) bool {
	return b.XMin <= o.XMax && o.XMin <= b.XMax && b.YMin <= o.YMax && o.YMin <= b.YMax &&
		b.XMin <= b.XMax && o.XMin <= o.XMax // or the empty box would meet an infinite one
}

// Contains reports whether o lies in b, edges included.
func (b Box) Contains(o Box) bool {
	return b.XMin <= o.XMin && o.XMax <= b.XMax && b.YMin <= o.YMin && o.YMax <= b.YMax
}

// ContainsPoint reports whether the point lies in b, edges included.
func (b Box) ContainsPoint(x, y float64) bool {
	return branchless.Bit(b.XMin <= x)&branchless.Bit(x <= b.XMax)&branchless.Bit(b.YMin <= y)&branchless.Bit(y <= b.YMax) != 0
}

// HalfPerimeter returns the width plus the height, a size that is not 0 for a level or upright segment.
func (b Box) HalfPerimeter() float64 { return b.XMax - b.XMin + b.YMax - b.YMin }

// Union returns the smallest box that holds both.
func (b Box) Union(o Box) Box {
	return Box{min(b.XMin, o.XMin), min(b.YMin, o.YMin), max(b.XMax, o.XMax), max(b.YMax, o.YMax)}
}

// Intersection returns the common part, which IsEmpty when the boxes are apart.
func (b Box) Intersection(o Box) Box {
	return Box{max(b.XMin, o.XMin), max(b.YMin, o.YMin), min(b.XMax, o.XMax), min(b.YMax, o.YMax)}
}

// Expand returns b with each side moved outward by distance.
func (b Box) Expand(distance float64) Box {
	return Box{b.XMin - distance, b.YMin - distance, b.XMax + distance, b.YMax + distance}
}
