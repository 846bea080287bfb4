package functions

import (
	"fmt"

	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/internal/base/reuse"
	"github.com/rhumb-geo/rhumb/internal/base/wkbpoint"
	"github.com/rhumb-geo/rhumb/internal/spatial/shortcut"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

func formatsFamily() []registry.Function {
	return registry.Family("formats", registry.Presto,
		registry.Function{
			Name: "ST_GeometryFromText", KnownAs: []string{"ST_GeomFromText"}, Parameters: "wkt",
			Coordinates: registry.CarriesCRS, OfStored: shortcut.AlreadyParsed,
			Description: "The geometry that well-known text describes, without Z and M.",
			Example:     "ST_GeometryFromText('point z (1 2 3)')", Result: "POINT (1 2)",
			Impl: registry.Unary(func(env *registry.Env, text string) (types.Geometry, error) {
				return serde.ReadWKT(env.Arena(), text)
			}),
		},
		registry.Function{
			Name: "ST_LineFromText", Parameters: "wkt",
			Coordinates: registry.CarriesCRS,
			Description: "The LineString that well-known text describes. Another kind is an error.",
			Example:     "ST_LineFromText('LINESTRING (0 0, 3 4)')", Result: "LINESTRING (0 0, 3 4)",
			Impl: kindFromText(types.LineString),
		},
		registry.Function{
			Name: "ST_Polygon", KnownAs: []string{"ST_PolygonFromText"}, Parameters: "wkt",
			Coordinates: registry.CarriesCRS,
			Description: "The Polygon that well-known text describes. Another kind is an error.",
			Example:     "ST_Polygon('POLYGON ((0 0, 0 3, 4 0, 0 0))')", Result: "POLYGON ((0 0, 0 3, 4 0, 0 0))",
			Impl: kindFromText(types.Polygon),
		},
		registry.Function{
			Name: "ST_AsText", Parameters: "geometry",
			Coordinates: registry.CarriesCRS,
			Description: "The well-known text, with shells clockwise and at most 16 decimals.",
			Example:     "ST_AsText(ST_Point(1.5, 1e-7))", Result: "POINT (1.5 0.0000001)",
			Impl: registry.Unary(func(env *registry.Env, g types.Geometry) (string, error) {
				text, err := encodeGeometry(env, g, serde.AppendWKT)
				return env.Arena().Text(text), err
			}),
		},
		registry.Function{
			Name: "ST_GeomFromBinary", KnownAs: []string{"ST_GeomFromWKB", "ST_GeomFromEWKB"}, Parameters: "wkb",
			Coordinates: registry.CarriesCRS, OfStored: shortcut.AlreadyParsed,
			Description: "The geometry in ISO or extended well-known binary, without Z, M and SRID.",
			Example:     "ST_GeomFromBinary(from_hex('0101000000000000000000F03F0000000000000040'))",
			Result:      "POINT (1 2)",
			Impl: shortcut.Before(registry.Unary(func(env *registry.Env, wkb []byte) (types.Geometry, error) {
				return serde.ReadWKB(env.Arena(), wkb)
			}), func() shortcut.Kernel { return new(pointReader).read }),
		},
		registry.Function{
			Name: "ST_AsBinary", KnownAs: []string{"ST_AsWKB"}, Parameters: "geometry",
			Coordinates: registry.CarriesCRS,
			Description: "The little-endian well-known binary, with shells counter-clockwise.",
			Example:     "to_hex(ST_AsBinary(ST_Point(1, 2)))", Result: "0101000000000000000000F03F0000000000000040",
			Impl: registry.Unary(func(env *registry.Env, g types.Geometry) ([]byte, error) {
				wkb, err := encodeGeometry(env, g, serde.AppendWKB)
				return env.Arena().CopyBytes(wkb), err
			}),
		},
		registry.Function{
			Name: "geometry_as_geojson", KnownAs: []string{"ST_AsGeoJSON"}, Parameters: "geometry",
			Coordinates: registry.CarriesCRS,
			Description: "The GeoJSON, with shells clockwise and 8 decimals. " +
				"It is NULL for an empty Point, LineString or Polygon.",
			Example: "geometry_as_geojson(ST_Point(1.5, 2))",
			Result:  `{"type":"Point","coordinates":[1.5,2],"crs":{"type":"name","properties":{"name":"EPSG:0"}}}`,
			Impl:    registry.Unary(asGeoJSON),
		},
		registry.Function{
			Name: "geometry_from_geojson", KnownAs: []string{"ST_GeomFromGeoJSON"}, Parameters: "geojson",
			Coordinates: registry.CarriesCRS,
			Description: "The geometry of a GeoJSON geometry or Feature, or the collection of a FeatureCollection's.",
			Example:     `geometry_from_geojson('{"type":"Point","coordinates":[1.5,2]}')`, Result: "POINT (1.5 2)",
			Impl: registry.Unary(func(env *registry.Env, text string) (types.Geometry, error) {
				return serde.ReadGeoJSON(env.Arena(), text)
			}),
		},
	)
}

func kindFromText(kind types.Kind) registry.Implementation {
	return registry.Unary(func(env *registry.Env, text string) (types.Geometry, error) {
		g, err := serde.ReadWKT(env.Arena(), text)
		if err != nil {
			return g, err
		}
		return g, requireKind(g, kind)
	})
}

func asGeoJSON(env *registry.Env, g types.Geometry) (string, error) {
	if g.IsEmpty() && !isMulti(g) {
		return "", registry.ErrNull
	}
	text, err := encodeGeometry(env, g, serde.AppendGeoJSON)
	return env.Arena().Text(text), err
}

type encodingBuffer []byte

// encodeGeometry returns g's encoding in a buffer that the next call reuses.
func encodeGeometry(env *registry.Env, g types.Geometry, encode func([]byte, types.Geometry) []byte) ([]byte, error) {
	buffer := registry.Local[encodingBuffer](env)
	encoded := encode((*buffer)[:0], g)
	if len(encoded) > limit.ValueBytes {
		return nil, fmt.Errorf("the result has %d bytes, more than the limit of %d", len(encoded), limit.ValueBytes)
	}
	*buffer = encoded
	return encoded, nil
}

// pointReader is a shortcut for the commonest WKB, a plain point. Its results last until its next batch.
type pointReader struct {
	xy     []float64
	others []int32
}

func (r *pointReader) read(args []*types.Column, rows []int32, out *types.Column) []int32 {
	binaries, at := types.Values[[]byte](args[0]), args[0].Positions()
	points, xy := types.Values[types.Geometry](out), reuse.Sized(&r.xy, 2*len(rows))
	r.others = r.others[:0]
	for i, row := range rows {
		if wkb, own := binaries[at[row]], xy[2*i:2*i+2]; wkbpoint.Is(wkb) {
			own[0], own[1] = wkbpoint.XY(wkb)
			points[row] = types.PointAt(own)
		} else {
			r.others = append(r.others, row)
		}
	}
	return r.others
}
