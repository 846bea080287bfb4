// Package sphere measures on the sphere that Presto takes for the Earth. Coordinates are degrees,
// and slices interleave longitude and latitude. Edges are the shorter great-circle arcs.
package sphere

import (
	"fmt"
	"math"

	"github.com/rhumb-geo/rhumb/types"
)

// The sphere's radius.
const (
	RadiusKilometres = 6371.01
	RadiusMetres     = 1000 * RadiusKilometres
)

// Radians converts from degrees.
func Radians(degrees float64) float64 { return float64(degrees * (math.Pi / 180)) }

// Degrees converts from radians.
func Degrees(radians float64) float64 { return float64(radians * (180 / math.Pi)) }

// Check returns an error unless the coordinates are in range. NaN is not.
func Check(latitude, longitude float64) error {
	if !(math.Abs(latitude) <= 90) {
		return fmt.Errorf("latitude %v is not between -90 and 90", latitude)
	}
	if !(math.Abs(longitude) <= 180) {
		return fmt.Errorf("longitude %v is not between -180 and 180", longitude)
	}
	return nil
}

// CheckAll is [Check] for each vertex.
func CheckAll(xy []float64) error {
	for ; len(xy) >= 2; xy = xy[2:] {
		if err := Check(xy[1], xy[0]); err != nil {
			return err
		}
	}
	return nil
}

// CheckGeometry is [Check] for each vertex of g. It reads them all, since the box leaves out holes and NaN.
func CheckGeometry(g types.Geometry) error {
	if err := CheckAll(g.XY()); err != nil {
		return err
	}
	for _, member := range g.Members() {
		if err := CheckGeometry(member); err != nil {
			return err
		}
	}
	return nil
}

// Kilometres returns the great-circle distance between two points, each given latitude first.
func Kilometres(latitude1, longitude1, latitude2, longitude2 float64) float64 {
	return RadiusKilometres * newVertex(latitude1, longitude1).angleTo(newVertex(latitude2, longitude2))
}

// Length returns the length of a line in metres.
func Length(xy []float64) float64 {
	if len(xy) == 0 {
		return 0
	}
	angle, previous := 0.0, newVertex(xy[1], xy[0])
	for i := 3; i < len(xy); i += 2 {
		next := newVertex(xy[i], xy[i-1])
		angle += previous.angleTo(next)
		previous = next
	}
	return angle * RadiusMetres
}

// vertex keeps the sine and cosine of its latitude, which both of its edges need.
type vertex struct{ sin, cos, longitude float64 }

func newVertex(latitude, longitude float64) vertex {
	sin, cos := math.Sincos(Radians(latitude))
	return vertex{sin, cos, Radians(longitude)}
}

// angleTo uses Vincenty's form, which keeps its accuracy for near and for antipodal points.
func (v vertex) angleTo(w vertex) float64 {
	sin, cos := math.Sincos(v.longitude - w.longitude)
	// The conversions forbid a fused operation, which would put a point at a distance from itself.
	east, north := w.cos*sin, float64(v.cos*w.sin)-float64(v.sin*w.cos*cos)
	return math.Atan2(math.Sqrt(east*east+north*north), v.sin*w.sin+v.cos*w.cos*cos)
}

// RingArea returns the square metres that a closed ring encloses, in either winding. The inside is
// the side without a pole or, if the ring parts the poles, the smaller side.
func RingArea(xy []float64) float64 {
	excess, laps := ringExcess(xy)
	if math.Mod(laps, 2) != 0 {
		excess = 2*math.Pi - math.Abs(excess)
	}
	return math.Abs(excess) * RadiusMetres * RadiusMetres
}

// SignedArea returns the square metres of a closed ring's smaller side, which are negative if that is on its right.
func SignedArea(xy []float64) float64 {
	excess, laps := ringExcess(xy)
	return math.Remainder(2*math.Pi*laps-excess, 4*math.Pi) * RadiusMetres * RadiusMetres
}

// ringExcess adds up the signed area between each edge and the equator, on the unit sphere, and counts the laps eastwards.
func ringExcess(xy []float64) (excess, laps float64) {
	if len(xy) == 0 {
		return 0, 0
	}
	previous := math.Tan(Radians(xy[1]) / 2)
	for i := 3; i < len(xy); i += 2 {
		east := xy[i-1] - xy[i-3]
		if math.Abs(east) > 180 {
			laps -= math.Copysign(1, east)
			east -= math.Copysign(360, east)
		}
		next := math.Tan(Radians(xy[i]) / 2)
		excess += 2 * math.Atan2(math.Tan(Radians(east)/2)*(previous+next), 1+previous*next)
		previous = next
	}
	return excess, laps
}

// Centroid returns the point above the mean of the points in space. ok is false when that mean is
// the sphere's centre to within rounding, as it is for two antipodes.
func Centroid(xy []float64) (longitude, latitude float64, ok bool) {
	var x, y, z float64
	for i := 1; i < len(xy); i += 2 {
		v := newVertex(xy[i], xy[i-1])
		sin, cos := math.Sincos(v.longitude)
		x, y, z = x+v.cos*cos, y+v.cos*sin, z+v.sin
	}
	const roundingOfOneCoordinate = 2e-16 // about 2⁻⁵², the spacing of doubles at 1
	fromAxis := math.Hypot(x, y)
	ok = math.Hypot(fromAxis, z) > roundingOfOneCoordinate*float64(len(xy))
	return Degrees(math.Atan2(y, x)), Degrees(math.Atan2(z, fromAxis)), ok
}
