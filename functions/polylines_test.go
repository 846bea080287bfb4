package functions

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

const googlesPolyline = "_p~iF~ps|U_ulLnnqC_mqNvxq`@"

func polylineOrdinates(points types.List[types.Geometry]) (xy []float64) {
	for i := range points.Len() {
		point, _ := points.At(i)
		xy = append(xy, point.XY()...)
	}
	return xy
}

func TestPolylinesRoundTrip(t *testing.T) {
	var env registry.Env
	for polyline, want := range map[string][]float64{
		"": nil, googlesPolyline: {38.5, -120.2, 40.7, -120.95, 43.252, -126.453},
	} {
		points, err := decodePolyline(&env, polyline, 5)
		require.NoError(t, err)
		assert.Equal(t, want, polylineOrdinates(points))
		encoded, err := encodePolyline(&env, points, 5)
		require.NoError(t, err)
		assert.Equal(t, polyline, encoded)
	}
}

func TestPolylinesRoundHalvesUpAndDoNotWrap(t *testing.T) {
	var env registry.Env
	for exponent, test := range map[int32][2][]float64{
		1: {{0.25, -0.25}, {0.3, -0.2}},
		9: {{89.123456789, -179.5}, {89.123456789, -179.5}},
	} {
		encoded, err := encodePolyline(&env, types.ListOf([]types.Geometry{types.PointAt(test[0])}), exponent)
		require.NoError(t, err)
		points, err := decodePolyline(&env, encoded, exponent)
		require.NoError(t, err)
		assert.Equal(t, test[1], polylineOrdinates(points))
	}
}

func TestBadPolylinesAreRefused(t *testing.T) {
	var env registry.Env
	for polyline, message := range map[string]string{
		"_p~iF": "middle of point 1", "??_": "middle of point 2", "?!": "at byte 2", "~~~~~~~~~~~~~~??": "over 64 bits",
	} {
		_, err := decodePolyline(&env, polyline, 5)
		assert.ErrorContains(t, err, message)
	}
	_, err := decodePolyline(&env, "", 0)
	assert.ErrorContains(t, err, "exponent 0")
	for message, g := range map[string]types.Geometry{
		"is an empty point": {}, "is a Polygon": types.Empty(types.Polygon), "too large": types.PointAt([]float64{math.Inf(1), 0}),
	} {
		_, err := encodePolyline(&env, types.ListOf([]types.Geometry{g}), 5)
		assert.ErrorContains(t, err, message)
	}
}

func FuzzPolyline(f *testing.F) {
	for _, seed := range []string{"", googlesPolyline, "_p~iF", "~~~~~~~~~~~~N?", "_?_?"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, polyline string) {
		var env registry.Env
		points, err := decodePolyline(&env, polyline, 5)
		if err != nil {
			return
		}
		for _, ordinate := range polylineOrdinates(points) {
			if math.Abs(ordinate) > 1e9 {
				return // a double no longer holds five decimal places
			}
		}
		encoded, err := encodePolyline(&env, points, 5)
		require.NoError(t, err)
		again, err := decodePolyline(&env, encoded, 5)
		require.NoError(t, err)
		require.Equal(t, polylineOrdinates(points), polylineOrdinates(again))
	})
}
