package serde

import (
	"math"
	"strconv"

	"github.com/rhumb-geo/rhumb/internal/base/javatext"
	"github.com/rhumb-geo/rhumb/types"
)

// AppendGeoJSON appends g as geometry_as_geojson does: shells clockwise, most numbers rounded to
// 8 decimals, and a crs member that names EPSG:0. An empty geometry has `"coordinates":[]`.
func AppendGeoJSON(dst []byte, g types.Geometry) []byte {
	w := textWriter{textStyle: &prestoGeoJSON}
	return append(w.geoJSONMembers(dst, g), `,"crs":{"type":"name","properties":{"name":"EPSG:0"}}}`...)
}

// AppendExactGeoJSON appends g as RFC 7946 asks: shells counter-clockwise and no crs member. It keeps
// every digit and Z, but has no place for M. JSON has no NaN or infinity, so such an ordinate is an error and
// dst comes back as it was. Only a Z that is NaN is left out.
func AppendExactGeoJSON(dst []byte, g types.Geometry) ([]byte, error) {
	for leaf := range g.Leaves {
		for _, f := range leaf.XY() {
			if math.IsNaN(f) || math.IsInf(f, 0) {
				return dst, notInJSON(leaf.Kind(), f)
			}
		}
	}
	w := textWriter{&exactGeoJSON, zmOf(g)}
	for i := 0; w.dimensions&types.XYZ != 0 && i < len(w.rest); i += w.dimensions.Extra() {
		if math.IsInf(w.rest[i], 0) {
			return dst, notInJSON(g.Kind(), w.rest[i])
		}
	}
	return append(w.geoJSONMembers(dst, g), '}'), nil
}

func notInJSON(kind types.Kind, ordinate float64) error {
	return types.Errorf(types.InvalidFunctionArgument, "a %s has the ordinate %v, which GeoJSON cannot hold", kind, ordinate)
}

var (
	jsonPunctuation = punctuation{open: '[', close: ']', comma: ",", empty: "[]", betweenXY: ',', bracketVertices: true, onlyZ: true}
	prestoGeoJSON   = textStyle{jsonPunctuation, shellsClockwise, appendPrestoJSONNumber}
	exactGeoJSON    = textStyle{jsonPunctuation, shellsCounterClockwise, appendExactNumber}
)

// geoJSONMembers appends g's object without its closing brace.
func (s *textWriter) geoJSONMembers(dst []byte, g types.Geometry) []byte {
	dst = append(append(dst, `{"type":"`...), g.Kind().String()...)
	if g.Kind() != types.GeometryCollection {
		return s.coordinates(append(dst, `","coordinates":`...), g)
	}
	return s.list(append(dst, `","geometries":`...), len(g.Members()), func(dst []byte, i int) []byte {
		return append(s.geoJSONMembers(dst, g.Members()[i]), '}')
	})
}

// appendPrestoJSONNumber rounds as Presto does, whose upper bound looks at the value and not at its
// magnitude, so that large negative numbers are rounded too.
func appendPrestoJSONNumber(dst []byte, f float64) []byte {
	if math.Abs(f) >= 1e-3 && f < 1e7 {
		f = math.Floor(float64(f*1e8)+0.5) / 1e8
		if f >= math.MinInt64 && f == math.Trunc(f) {
			return strconv.AppendInt(dst, int64(f), 10)
		}
		if f > -1e7 {
			return javatext.AppendOrdinate(dst, f) // the same text, sooner
		}
	}
	return javatext.AppendDouble(dst, f)
}
