package functions

import (
	"fmt"
	"math"

	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// A Google polyline is the differences between successive scaled coordinates. Each is zigzag-coded
// and written five bits to a character, lowest first, with a sixth bit set on all but the last.
const (
	defaultPolylinePrecision = 5
	polylineFirstCharacter   = '?'
	polylineGroupBits        = 5
	polylineMore             = 1 << polylineGroupBits
)

func polylinesFamily() []registry.Function {
	const (
		decodes = "Returns the points of a Google encoded polyline. Latitude comes first in the usual " +
			"polyline, and so becomes each point's x."
		encodes = "Returns the points as a Google encoded polyline, x first: for the usual polyline, " +
			"latitude comes first in each point."
		precision = " Coordinates have precision_exponent decimal places, in place of 5."
	)
	return registry.Family("polylines", registry.Presto,
		registry.Function{
			Name: "google_polyline_decode", Parameters: "polyline", KnownAs: []string{"ST_LineFromEncodedPolyline"},
			Coordinates: registry.GivesDegrees,
			Description: decodes,
			Example:     "google_polyline_decode('_p~iF~ps|U_ulLnnqC')", Result: "[POINT (38.5 -120.2), POINT (40.7 -120.95)]",
			Impl: registry.Unary(func(env *registry.Env, polyline string) (types.List[types.Geometry], error) {
				return decodePolyline(env, polyline, defaultPolylinePrecision)
			}),
		},
		registry.Function{
			Name: "google_polyline_decode", Parameters: "polyline, precision_exponent",
			Coordinates: registry.GivesDegrees,
			Description: decodes + precision,
			Example:     "google_polyline_decode('aWbjA', 1)", Result: "[POINT (38.5 -120.2)]",
			Impl: registry.Binary(decodePolyline),
		},
		registry.Function{
			Name: "google_polyline_encode", Parameters: "points", KnownAs: []string{"ST_AsEncodedPolyline"},
			Coordinates: registry.TakesDegrees,
			Description: encodes,
			Example:     "google_polyline_encode(ARRAY[ST_Point(38.5, -120.2), ST_Point(40.7, -120.95)])",
			Result:      "_p~iF~ps|U_ulLnnqC",
			Impl: registry.Unary(func(env *registry.Env, points types.List[types.Geometry]) (string, error) {
				return encodePolyline(env, points, defaultPolylinePrecision)
			}),
		},
		registry.Function{
			Name: "google_polyline_encode", Parameters: "points, precision_exponent",
			Coordinates: registry.TakesDegrees,
			Description: encodes + precision,
			Example:     "google_polyline_encode(ARRAY[ST_Point(38.5, -120.2)], 1)", Result: "aWbjA",
			Impl: registry.Binary(encodePolyline),
		},
	)
}

func polylineScale(exponent int32) (float64, error) {
	const largestExponent = 308 // of a power of ten that a double holds
	if exponent < 1 || exponent > largestExponent {
		return 0, fmt.Errorf("precision exponent %d is not between 1 and %d", exponent, largestExponent)
	}
	return math.Pow10(int(exponent)), nil
}

// decodePolyline adds in 64 bits. It agrees with Presto Java wherever Java's 32 bits do not wrap.
func decodePolyline(env *registry.Env, polyline string, exponent int32) (none types.List[types.Geometry], _ error) {
	scale, err := polylineScale(exponent)
	if err != nil {
		return none, err
	}
	count, err := countPolylinePoints(polyline)
	if err != nil {
		return none, err
	}
	points, at := env.Arena().Geometries(count), 0
	var x, y int64
	for i := range points {
		x += readPolylineNumber(polyline, &at)
		y += readPolylineNumber(polyline, &at)
		points[i] = env.Arena().Point(float64(x)/scale, float64(y)/scale)
	}
	return types.ListOf(points), nil
}

// countPolylinePoints checks the whole text, so that reading it cannot fail.
func countPolylinePoints(polyline string) (int, error) {
	numbers, shift := 0, 0
	for i := range len(polyline) {
		group := polyline[i] - polylineFirstCharacter
		switch {
		case group >= 2*polylineMore:
			return 0, fmt.Errorf("polyline %.40q has a character outside ? to ~ at byte %d", polyline, i+1)
		case shift+polylineGroupBits > 64 && group>>(64-shift) != 0:
			return 0, fmt.Errorf("polyline %.40q has a number of over 64 bits at byte %d", polyline, i+1)
		case group < polylineMore:
			numbers, shift = numbers+1, 0
		default:
			shift += polylineGroupBits
		}
	}
	if shift > 0 || numbers%2 != 0 {
		return 0, fmt.Errorf("polyline %.40q ends in the middle of point %d", polyline, numbers/2+1)
	}
	if numbers/2 > limit.Vertices {
		return 0, fmt.Errorf("the polyline has %d points, over the limit of %d", numbers/2, limit.Vertices)
	}
	return numbers / 2, nil
}

func readPolylineNumber(polyline string, at *int) int64 {
	var zigzag uint64
	for shift := 0; ; shift += polylineGroupBits {
		group := polyline[*at] - polylineFirstCharacter
		*at++
		zigzag |= uint64(group%polylineMore) << shift
		if group < polylineMore {
			return int64(zigzag>>1) ^ -int64(zigzag&1)
		}
	}
}

func encodePolyline(env *registry.Env, points types.List[types.Geometry], exponent int32) (string, error) {
	scale, err := polylineScale(exponent)
	if err != nil {
		return "", err
	}
	text := registry.Local[[]byte](env)
	*text = (*text)[:0]
	var previous [2]int64
	for i := range points.Len() {
		point, ok := points.At(i)
		switch {
		case !ok:
			return "", fmt.Errorf("element %d is NULL", i+1)
		case point.Kind() != types.Point:
			return "", fmt.Errorf("element %d is a %s, not a point", i+1, point.Kind())
		case point.IsEmpty():
			return "", fmt.Errorf("element %d is an empty point", i+1)
		}
		for axis, ordinate := range point.XY() {
			scaled := float64(ordinate * scale)
			if math.Abs(scaled) >= 1<<62 { // the difference of two must fit an int64
				return "", fmt.Errorf("coordinate %v of element %d is too large for %d decimal places", ordinate, i+1, exponent)
			}
			rounded := roundHalfUp(scaled)
			*text = appendPolylineNumber(*text, rounded-previous[axis])
			previous[axis] = rounded
		}
	}
	return env.Arena().Text(*text), nil
}

// roundHalfUp rounds as Java does: -2.5 becomes -2.
func roundHalfUp(v float64) int64 {
	floor := math.Floor(v)
	if v-floor >= 0.5 {
		floor++
	}
	return int64(floor)
}

func appendPolylineNumber(dst []byte, n int64) []byte {
	zigzag := uint64(n<<1 ^ n>>63)
	for ; zigzag >= polylineMore; zigzag >>= polylineGroupBits {
		dst = append(dst, byte(polylineFirstCharacter+polylineMore+zigzag%polylineMore))
	}
	return append(dst, byte(polylineFirstCharacter+zigzag))
}
