package adapt

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/twpayne/go-geom"
	"github.com/twpayne/go-geos"

	"github.com/rhumb-geo/rhumb/internal/spatial/prepared"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// codec moves values of one Go type out of and into columns.
type codec struct {
	goType  reflect.Type
	sqlType *types.Type
	read    func(s *session, column *types.Column, row int32) (reflect.Value, error)
	write   func(s *session, value reflect.Value, column *types.Column, row int32) error
}

var codecs = byGoType(
	newCodec(toGEOS, fromGEOS), listCodec(toGEOS, fromGEOS),
	geomCodec[geom.T](), listCodec(toGeom[geom.T], fromGeom[geom.T]),
	geomCodec[*geom.Point](), geomCodec[*geom.LineString](), geomCodec[*geom.Polygon](),
	geomCodec[*geom.MultiPoint](), geomCodec[*geom.MultiLineString](), geomCodec[*geom.MultiPolygon](),
	geomCodec[*geom.GeometryCollection](),
	newCodec(same[bool], same[bool]),
	numberCodec[int8, int8](), numberCodec[int16, int16](), numberCodec[int32, int32](), numberCodec[int64, int64](),
	numberCodec[int64, int](), numberCodec[float32, float32](), numberCodec[float64, float64](),
	// A batch's text and bytes are overwritten by the next batch's, which plain Go code does not expect.
	newCodec(func(_ *session, text string) (string, error) { return strings.Clone(text), nil }, same[string]),
	newCodec(func(_ *session, b []byte) ([]byte, error) { return bytes.Clone(b), nil },
		func(s *session, b []byte) ([]byte, error) { return s.env.Arena().CopyBytes(b), nil }),
)

func byGoType(list ...codec) map[reflect.Type]codec {
	indexed := map[reflect.Type]codec{}
	for _, c := range list {
		indexed[c.goType] = c
	}
	return indexed
}

type conversion[From, To any] = func(*session, From) (To, error)

func newCodec[Stored, Go any](toGo conversion[Stored, Go], fromGo conversion[Go, Stored]) codec {
	return codec{
		goType: reflect.TypeFor[Go](), sqlType: types.TypeOf[Stored](),
		read: func(s *session, column *types.Column, row int32) (reflect.Value, error) {
			value, err := toGo(s, types.At[Stored](column, row))
			return reflect.ValueOf(value), err
		},
		write: func(s *session, result reflect.Value, column *types.Column, row int32) (err error) {
			value, _ := reflect.TypeAssert[Go](result) // only a nil geom.T fails, and stays nil
			types.Values[Stored](column)[row], err = fromGo(s, value)
			return err
		},
	}
}

func same[T any](_ *session, value T) (T, error) { return value, nil }

type number interface {
	int8 | int16 | int32 | int64 | int | float32 | float64
}

func numberCodec[Stored, Go number]() codec {
	return newCodec(func(_ *session, n Stored) (Go, error) { return Go(n), nil },
		func(_ *session, n Go) (Stored, error) { return Stored(n), nil })
}

func listCodec[Go any](toGo conversion[types.Geometry, Go], fromGo conversion[Go, types.Geometry]) codec {
	return newCodec(func(s *session, array types.List[types.Geometry]) ([]Go, error) {
		values := make([]Go, 0, array.Len())
		for i := range array.Len() {
			if g, ok := array.At(i); ok {
				value, err := toGo(s, g)
				if err != nil {
					return nil, fmt.Errorf("element %d: %w", i+1, err)
				}
				values = append(values, value)
			}
		}
		return values, nil
	}, func(s *session, values []Go) (array types.List[types.Geometry], err error) {
		elements := s.env.Arena().Geometries(len(values))
		for i, value := range values {
			if elements[i], err = fromGo(s, value); err != nil {
				return array, fmt.Errorf("element %d: %w", i+1, err)
			}
		}
		return types.ListOf(elements), nil
	})
}

func toGEOS(s *session, g types.Geometry) (*geos.Geom, error) {
	converted, err := ToGEOS(s.geosContext(), canonical(s.env.Arena(), g))
	s.owned = append(s.owned, converted)
	return converted, err
}

func fromGEOS(s *session, g *geos.Geom) (types.Geometry, error) { return FromGEOS(s.env.Arena(), g) }

func geomCodec[T geom.T]() codec { return newCodec(toGeom[T], fromGeom[T]) }

func toGeom[T geom.T](s *session, g types.Geometry) (T, error) {
	converted, ok := serde.ToGeom(canonical(s.env.Arena(), g)).(T)
	if !ok {
		return converted, fmt.Errorf("a %s is not a %s", g.Kind(), reflect.TypeFor[T]().Elem().Name())
	}
	return converted, nil
}

func fromGeom[T geom.T](s *session, value T) (types.Geometry, error) {
	return serde.FromGeom(s.env.Arena(), value)
}

// canonical removes what depends on where a geometry was read from: its winding and its empty members.
func canonical(arena *types.Arena, g types.Geometry) types.Geometry {
	switch g.Kind() {
	case types.MultiLineString:
		g = arena.MultiLineString(g.XY(), withoutEmptySpans(arena, g.PathEnds()))
	case types.MultiPolygon:
		g = arena.MultiPolygon(g.XY(), g.PathEnds(), withoutEmptySpans(arena, g.PolygonEnds()))
	case types.GeometryCollection:
		members := arena.Geometries(len(g.Members()))[:0]
		for _, member := range g.Members() {
			if !member.IsEmpty() {
				members = append(members, canonical(arena, member))
			}
		}
		return arena.Collection(members)
	default:
	}
	return prepared.Oriented(arena, g)
}

func withoutEmptySpans(arena *types.Arena, ends []int32) []int32 {
	bounds := append(append(arena.Ints(1 + len(ends))[:0], 0), ends...)
	return slices.Compact(bounds)[1:]
}
