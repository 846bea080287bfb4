package extra

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/rhumb-geo/rhumb/internal/algo/sphere"
	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/internal/spatial/shortcut"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

func formatsFamily() []registry.Function {
	const (
		withoutSRID = " An SRID below 1 means unknown, and is left out."
		rfc7946     = "The GeoJSON of RFC 7946: shells counter-clockwise, every digit, and no crs member. " +
			"An ordinate that is NaN or infinite is an error."
		point = `{"type":"Point","coordinates":[1.5,2]}`
	)
	return registry.Family("formats", registry.Rhumb,
		registry.Function{
			Name: "ST_GeomFromEWKT", Parameters: "ewkt",
			Description: "The geometry that extended well-known text describes, without Z and M. The SRID of a constant is the result's CRS.",
			Example:     "ST_GeomFromEWKT('SRID=4326;POINT (1 2)')", Result: "POINT (1 2)",
			Impl: registry.Unary(fromEWKT), BindCRS: bindEWKT, OfStored: shortcut.AlreadyParsed,
		},
		registry.Function{
			Name: "from_geojson_geometry", Parameters: "geojson", Coordinates: registry.GivesDegrees,
			Description: "The geography that geometry_from_geojson and then to_spherical_geography give, as in Trino.",
			Example:     "from_geojson_geometry('" + point + "')", Result: "POINT (1.5 2)",
			Impl: registry.Unary(geographyFromGeoJSON),
		},
		registry.Function{
			Name: "ST_AsEWKT", Parameters: "geometry, srid",
			Description: "ST_AsText with the SRID before it." + withoutSRID,
			Example:     "ST_AsEWKT(ST_Point(1, 2), 4326)", Result: "SRID=4326;POINT (1 2)",
			Impl: registry.Binary(asEWKT),
		},
		registry.Function{
			Name: "ST_AsEWKB", Parameters: "geometry, srid",
			Description: "ST_AsBinary with the SRID in its header, as PostGIS reads it." + withoutSRID,
			Example:     "to_hex(ST_AsEWKB(ST_Point(1, 2), 4326))", Result: "0101000020E6100000000000000000F03F0000000000000040",
			Impl: registry.Binary(asEWKB),
		},
		registry.Function{
			Name: "to_geojson_geometry", Parameters: "geometry", Description: rfc7946,
			Coordinates: registry.CarriesCRS,
			Example:     "to_geojson_geometry(ST_Point(1.5, 2))", Result: point,
			Impl: registry.Unary(toGeoJSON[types.Geometry]),
		},
		registry.Function{
			Name: "to_geojson_geometry", Parameters: "geography", Description: rfc7946,
			Coordinates: registry.CarriesCRS,
			Example:     "to_geojson_geometry(to_spherical_geography(ST_Point(1.5, 2)))", Result: point,
			Impl: registry.Unary(toGeoJSON[types.SphericalGeography]),
		},
		registry.Function{
			Name: "geometry_from_hadoop_shape", Parameters: "shape",
			Description: "The geometry in the bytes of the Spatial Framework for Hadoop, without Z, M and the spatial reference.",
			Example:     "geometry_from_hadoop_shape(from_hex('000000000101000000000000000000F03F0000000000000040'))",
			Result:      "POINT (1 2)",
			Impl:        registry.Unary(fromHadoopShape),
		},
	)
}

func fromEWKT(env *registry.Env, text string) (types.Geometry, error) {
	g, err := new(serde.Decoder).ReadWKT(env.Arena(), text)
	return g.Flat(), err
}

func bindEWKT(_ string, constants []*types.Column) (_ registry.Implementation, crs string, _ error) {
	if text := constants[0]; text != nil && !text.IsNull(0) {
		var srid int32
		if _, err := fmt.Sscanf(strings.ToUpper(strings.TrimSpace(types.At[string](text, 0))), "SRID=%d;", &srid); err == nil && srid > 0 {
			crs = fmt.Sprint("EPSG:", srid)
		}
	}
	return registry.Unary(fromEWKT), crs, nil
}

func geographyFromGeoJSON(env *registry.Env, text string) (types.SphericalGeography, error) {
	g, err := serde.ReadGeoJSON(env.Arena(), text)
	if err != nil {
		return types.SphericalGeography{}, err
	}
	return types.SphericalGeography(g), sphere.CheckGeometry(g)
}

// scratch holds an encoding until it is copied to the arena.
type scratch []byte

// keepText returns a copy of text, which was appended to the scratch.
func (s *scratch) keepText(arena *types.Arena, text []byte) (string, error) {
	if len(text) > limit.ValueBytes {
		return "", fmt.Errorf("the result has %d bytes, more than the limit of %d", len(text), limit.ValueBytes)
	}
	*s = text[:0]
	return arena.Text(text), nil
}

func asEWKT(env *registry.Env, g types.Geometry, srid int32) (string, error) {
	buffer := registry.Local[scratch](env)
	text := []byte(*buffer)
	if srid > 0 {
		text = fmt.Appendf(text, "SRID=%d;", srid)
	}
	return buffer.keepText(env.Arena(), serde.AppendWKT(text, g))
}

func toGeoJSON[Shape types.Geometry | types.SphericalGeography](env *registry.Env, g Shape) (string, error) {
	buffer := registry.Local[scratch](env)
	text, err := serde.AppendExactGeoJSON(*buffer, types.Geometry(g).Flat())
	if err != nil {
		return "", err
	}
	return buffer.keepText(env.Arena(), text)
}

func asEWKB(env *registry.Env, g types.Geometry, srid int32) ([]byte, error) {
	// The header is a byte order and a little-endian type code, whose last byte has the flags.
	const headerBytes, hasSRID = 5, 0x20
	buffer := registry.Local[scratch](env)
	wkb := serde.AppendWKB(*buffer, g)
	if srid > 0 {
		wkb[headerBytes-1] |= hasSRID
		wkb = slices.Insert(wkb, headerBytes, binary.LittleEndian.AppendUint32(nil, uint32(srid))...)
	}
	*buffer = wkb[:0]
	return env.Arena().CopyBytes(wkb), nil
}
