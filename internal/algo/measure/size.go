// Package measure computes planar measures of interleaved x, y coordinates. Where the last digits
// of a result can show, it adds in the order that Presto does.
//
// Products are wrapped in float64(), which stops the compiler from fusing them with an addition on
// processors that can, so that every machine gives the same digits.
package measure

import (
	"math"

	"github.com/rhumb-geo/rhumb/internal/base/orientation"
	"github.com/rhumb-geo/rhumb/types"
)

// Area returns the area that a closed ring encloses. Its digits are the same for either winding,
// since it always adds in the direction in which Presto stores a shell or a hole.
func Area(ring []float64, isShell bool) float64 {
	if len(ring) < 2*4 { // a closed triangle
		return 0
	}
	// Measuring x from the first vertex keeps the terms small far from the origin.
	origin, sum, magnitude := ring[0], 0.0, 0.0
	for rest := ring; len(rest) >= 6; rest = rest[2:] {
		term := float64((rest[2] - origin) * (rest[1] - rest[5]))
		sum += term
		magnitude += math.Abs(term)
	}
	backwards := (sum > 0) != isShell
	if !orientation.IsSignCertain(sum, magnitude, len(ring)) {
		backwards = orientation.IsBackwards(ring, isShell)
	}
	if backwards {
		sum = 0
		for i := len(ring) - 1; i >= 5; i -= 2 {
			sum += float64((ring[i-3] - origin) * (ring[i] - ring[i-4]))
		}
	}
	return math.Abs(sum / 2)
}

// AreaOf returns the area of g's polygons, less that of their holes.
func AreaOf(g types.Geometry) float64 {
	total := 0.0
	for polygon := range g.NumPolygons() {
		area := 0.0
		shell, end := g.Rings(polygon)
		for ring := shell; ring < end; ring++ {
			if ring == shell {
				area = Area(g.Path(ring), true)
			} else {
				area -= Area(g.Path(ring), false)
			}
		}
		total += area
	}
	for _, member := range g.Members() {
		total += AreaOf(member)
	}
	return total
}

// Length returns the length of a line.
func Length(xy []float64) float64 {
	length := 0.0
	for ; len(xy) >= 4; xy = xy[2:] {
		length += norm(xy[2]-xy[0], xy[3]-xy[1])
	}
	return length
}

func norm(dx, dy float64) float64 { return math.Sqrt(dot(dx, dy, dx, dy)) }

func dot(ax, ay, bx, by float64) float64 { return float64(ax*bx) + float64(ay*by) }

func cross(ax, ay, bx, by float64) float64 { return float64(ax*by) - float64(bx*ay) }

// IsClosed reports whether a path has vertices and ends where it starts.
func IsClosed(xy []float64) bool {
	n := len(xy)
	return n > 0 && xy[0] == xy[n-2] && xy[1] == xy[n-1]
}
