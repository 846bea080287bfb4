package join

import (
	"math"

	"github.com/golang/geo/s2"

	"github.com/rhumb-geo/rhumb/internal/algo/sphere"
	"github.com/rhumb-geo/rhumb/types"
)

// A box on the sphere is in degrees of longitude and latitude. One that would reach the antimeridian
// or a pole takes in every longitude instead, and then prunes by latitude alone. That costs those few
// rows more candidates, and spares all else from boxes that wrap or rows that have two.

var globe = types.Box{XMin: -180, YMin: -90, XMax: 180, YMax: 90}

// slackDegrees, about a centimetre, is far more than any rounding of a distance or of a box, which is
// a few times the 3e-14 between doubles at 180.
const slackDegrees = 1e-7

// boxOnSphere bounds a geography whose edges are great-circle arcs, which bulge towards the poles.
func boxOnSphere(g types.Geometry) types.Box {
	if g.Kind() == types.Point || g.Kind() == types.MultiPoint {
		return g.Box()
	}
	box := types.EmptyBox()
	for _, member := range g.Members() {
		box = box.Union(boxOnSphere(member))
	}
	for i := range g.NumPaths() {
		if len(g.Path(i)) > 0 {
			box = box.Union(pathOnSphere(g.Path(i), g.NumPolygons() > 0))
		}
	}
	return box
}

func pathOnSphere(xy []float64, isRing bool) types.Box {
	bounder := s2.NewRectBounder()
	for i := 0; i < len(xy); i += 2 {
		bounder.AddPoint(s2.PointFromLatLng(s2.LatLngFromDegrees(xy[i+1], xy[i])))
	}
	bound := bounder.RectBound()
	box := types.Box{
		XMin: sphere.Degrees(bound.Lng.Lo), YMin: max(sphere.Degrees(bound.Lat.Lo), -90),
		XMax: sphere.Degrees(bound.Lng.Hi), YMax: min(sphere.Degrees(bound.Lat.Hi), 90),
	}
	// A ring across half the longitudes may enclose a pole, though not one beyond its hemisphere.
	mayEnclosePole := isRing && bound.Lng.Length() >= math.Pi
	if mayEnclosePole || bound.Lng.IsInverted() || box.XMin <= -180 || box.XMax >= 180 {
		box.XMin, box.XMax = -180, 180
	}
	if mayEnclosePole && box.YMax >= 0 {
		box.YMax = 90
	}
	if mayEnclosePole && box.YMin <= 0 {
		box.YMin = -90
	}
	return box
}

// widenOnSphere bounds all points within an angle, in degrees, of the box. Coordinates out of range
// go everywhere, so that the condition reports them as a cross join would.
func widenOnSphere(b types.Box, degrees float64) types.Box {
	if b.IsEmpty() || !globe.Contains(b) || math.IsNaN(degrees) {
		return globe
	}
	latitudes := degrees + slackDegrees
	wide := types.Box{XMin: -180, YMin: max(b.YMin-latitudes, -90), XMax: 180, YMax: min(b.YMax+latitudes, 90)}
	if wide.YMin == -90 || wide.YMax == 90 {
		return wide
	}
	// A cap reaches furthest in longitude where a meridian touches it, and furthest of all when
	// centred nearest a pole.
	longitudes := slackDegrees
	if degrees > 0 {
		sine := math.Sin(sphere.Radians(latitudes)) / math.Cos(sphere.Radians(max(-b.YMin, b.YMax)))
		longitudes = sphere.Degrees(math.Asin(sine))
	}
	if b.XMin-longitudes > -180 && b.XMax+longitudes < 180 {
		wide.XMin, wide.XMax = b.XMin-longitudes, b.XMax+longitudes
	}
	return wide
}
