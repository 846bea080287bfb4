package measure

import "math"

// Locate returns the distance along some lines, taken end to end, of their place nearest to (x, y).
// Of equally near places it takes the first. ends gives the number of vertices up to each line's end.
func Locate(xy []float64, ends []int32, x, y float64) float64 {
	nearest, located, travelled := math.Inf(1), 0.0, 0.0
	start := int32(0)
	for _, end := range ends {
		for line := xy[2*start : 2*end]; len(line) >= 4; line = line[2:] {
			distance, fraction, length := project(line[0], line[1], line[2], line[3], x, y)
			if distance < nearest {
				nearest, located = distance, travelled+float64(fraction*length)
			}
			travelled += length
		}
		start = end
	}
	return located
}

// project returns the distance from (x, y) to the segment from a to b, the fraction of the segment
// at which it is nearest, and the segment's length.
func project(ax, ay, bx, by, x, y float64) (distance, fraction, length float64) {
	dx, dy := bx-ax, by-ay
	squared := dot(dx, dy, dx, dy)
	length, fraction = math.Sqrt(squared), dot(x-ax, y-ay, dx, dy)/squared
	switch {
	case squared == 0 || fraction <= 0:
		return norm(x-ax, y-ay), 0, length
	case fraction >= 1:
		return norm(x-bx, y-by), 1, length
	default:
		// Dividing by the length would do, but rounding decides between segments that are equally near.
		return math.Abs(cross(dx, dy, ax-x, ay-y)/squared) * length, fraction, length
	}
}

// Interpolate returns the place at a distance along a line that is not empty, or its end if it is shorter.
func Interpolate(xy []float64, distance float64) (x, y float64) {
	if distance <= 0 {
		return xy[0], xy[1]
	}
	for travelled := 0.0; len(xy) >= 4; xy = xy[2:] {
		dx, dy := xy[2]-xy[0], xy[3]-xy[1]
		length := norm(dx, dy)
		if travelled+length > distance {
			fraction := (distance - travelled) / length
			if fraction >= 1 {
				return xy[2], xy[3]
			}
			return float64(dx*fraction) + xy[0], float64(dy*fraction) + xy[1]
		}
		travelled += length
	}
	return xy[0], xy[1]
}
