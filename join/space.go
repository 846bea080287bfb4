package join

import (
	"math"

	"github.com/rhumb-geo/rhumb/internal/algo/sphere"
	"github.com/rhumb-geo/rhumb/types"
)

// coordinates says what a spatial conjunct's keys hold.
type coordinates uint8

const (
	onPlane           coordinates = iota // a Geometry
	spherical                            // a SphericalGeography, with a radius in metres
	latitudeLongitude                    // two doubles, with a radius in kilometres
)

// space gives each row one box, such that two rows can only match if their boxes meet. Indexes,
// partitions and box filters need to know nothing more of the conjunct, on the plane or on the sphere.
type space struct {
	coordinates  coordinates
	emptiesMatch bool
	// firstKey is where its keys start, after any equality keys.
	firstKey int
	// The last key of radiusSide, times unit, widens that side's boxes.
	hasRadius  bool
	radiusSide Side
	unit       float64
}

// Boxes are finite, so that half-open cells hold all their corners.
const far = math.MaxFloat64

var (
	// everywhere is the box of a row that cannot be placed, which the condition then has to judge.
	everywhere = types.Box{XMin: -far, YMin: -far, XMax: far, YMax: far}
	// emptyPlace is where empty geometries go when they match each other.
	emptyPlace = types.Box{XMin: far, YMin: far, XMax: far, YMax: far}
)

// boxes is a [Method.Boxes].
func (s *space) boxes(boxes []types.Box, side Side, keys []*types.Column, rows []int32) {
	keys = keys[s.firstKey:]
	var radius func(i int) float64
	if s.hasRadius && side == s.radiusSide {
		radii, at := types.Values[float64](keys[len(keys)-1]), keys[len(keys)-1].Positions()
		radius = func(i int) float64 { return max(radii[at[rows[i]]], 0) * s.unit }
	}
	if s.coordinates == latitudeLongitude {
		latitudes, latitudeAt := types.Values[float64](keys[0]), keys[0].Positions()
		longitudes, longitudeAt := types.Values[float64](keys[1]), keys[1].Positions()
		for i, row := range rows {
			x, y := longitudes[longitudeAt[row]], latitudes[latitudeAt[row]]
			boxes[i] = widenOnSphere(types.Box{XMin: x, YMin: y, XMax: x, YMax: y}, angle(radius, i, sphere.RadiusKilometres))
		}
		return
	}
	geometries, at := types.Values[types.Geometry](keys[0]), keys[0].Positions()
	isPlain := s.coordinates == onPlane && radius == nil
	for i, row := range rows {
		g := geometries[at[row]]
		if x, y, ok := g.PointXY(); ok && isPlain && math.Abs(x)+math.Abs(y) <= far {
			boxes[i] = types.Box{XMin: x, YMin: y, XMax: x, YMax: y}
			continue
		}
		switch {
		case len(g.XY()) == 0 && g.IsEmpty():
			boxes[i] = types.EmptyBox()
			if s.emptiesMatch {
				boxes[i] = emptyPlace
			}
		case s.coordinates == spherical:
			boxes[i] = widenOnSphere(boxOnSphere(g), angle(radius, i, sphere.RadiusMetres))
		case radius != nil:
			boxes[i] = finite(widen(boxOfVertices(g), radius(i)))
		case s.hasRadius && g.Kind() != types.Point:
			boxes[i] = finite(boxOfVertices(g))
		default:
			boxes[i] = finite(g.Box())
		}
	}
}

// angle returns a row's radius in degrees, on a sphere of the given radius.
func angle(radius func(int) float64, i int, sphereRadius float64) float64 {
	if radius == nil {
		return 0
	}
	return sphere.Degrees(radius(i) / sphereRadius)
}

func finite(b types.Box) types.Box {
	if -far <= b.XMin && b.XMin <= b.XMax && b.XMax <= far && -far <= b.YMin && b.YMin <= b.YMax && b.YMax <= far {
		return b
	}
	return everywhere
}

// boxOfVertices is g's box with any hole that strays outside its shell, which a distance can reach.
func boxOfVertices(g types.Geometry) types.Box {
	box := g.Box()
	if g.NumPaths() > g.NumPolygons() && g.NumPolygons() > 0 {
		return types.BoxOf(g.XY())
	}
	for _, member := range g.Members() {
		box = box.Union(boxOfVertices(member))
	}
	return box
}

func widen(b types.Box, radius float64) types.Box { return b.Expand(padded(radius, b)) }

// padded returns a little more than a distance from b, since a computed distance may fall short of the
// true one: by rounding in proportion to it and to the coordinates, or when a square underflows.
// Each rounding is a few times 1e-16, which the first two terms take in with room to spare. A square
// underflows for a distance below 1.5e-154.
func padded(distance float64, b types.Box) float64 {
	magnitude := math.Abs(b.XMin) + math.Abs(b.XMax) + math.Abs(b.YMin) + math.Abs(b.YMax)
	return distance*(1+1e-9) + magnitude*1e-14 + 1e-150
}
