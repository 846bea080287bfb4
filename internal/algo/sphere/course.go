package sphere

import "math"

// At a pole, north is the way that the point's own meridian runs on across it. That keeps Project
// the inverse of Azimuth there too.

// Azimuth returns the direction in which the shortest way leaves the first point for the second, in
// radians clockwise from north, from 0 up to 2π.
func Azimuth(latitude1, longitude1, latitude2, longitude2 float64) float64 {
	from, to := newVertex(latitude1, longitude1), newVertex(latitude2, longitude2)
	sin, cos := math.Sincos(Radians(math.Remainder(longitude2-longitude1, 360)) / 2)
	// Half angles keep the digits that a difference of products would lose between near points.
	east, north := 2*to.cos*sin*cos, math.Sin(Radians(latitude2-latitude1))+2*from.sin*to.cos*sin*sin
	azimuth := math.Atan2(east, north)
	// An azimuth so little west of north, within a dozen steps of a double at 2π, is 0 rather than nearly 2π.
	const roundingOfDueNorth = 1e-14
	if azimuth < -roundingOfDueNorth {
		return azimuth + 2*math.Pi
	}
	return max(azimuth, 0)
}

// Project returns the point that is reached by going some metres along the great circle that leaves
// a point at an azimuth.
func Project(latitude, longitude, metres, azimuth float64) (toLatitude, toLongitude float64) {
	if metres == 0 {
		return latitude, longitude
	}
	from := newVertex(latitude, longitude)
	sinAngle, cosAngle := math.Sincos(metres / RadiusMetres)
	sinAzimuth, cosAzimuth := math.Sincos(azimuth)
	// x points at the equator on the first point's meridian, y east and z north.
	x := from.cos*cosAngle - from.sin*sinAngle*cosAzimuth
	y := sinAngle * sinAzimuth
	z := from.sin*cosAngle + from.cos*sinAngle*cosAzimuth
	return Degrees(math.Atan2(z, math.Hypot(x, y))), math.Remainder(longitude+Degrees(math.Atan2(y, x)), 360)
}
