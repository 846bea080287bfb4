package serde

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/twpayne/go-geom"

	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/types"
)

// ToGeom returns a copy of g as a go-geom value of layout XY, with the same winding and empty members.
func ToGeom(g types.Geometry) geom.T {
	xy := slices.Clone(g.XY())
	switch g.Kind() {
	case types.Point:
		return geom.NewPointFlat(geom.XY, xy)
	case types.MultiPoint:
		return geom.NewMultiPointFlat(geom.XY, xy)
	case types.LineString:
		return geom.NewLineStringFlat(geom.XY, xy)
	case types.MultiLineString:
		return geom.NewMultiLineStringFlat(geom.XY, xy, flatEnds(g.PathEnds()))
	case types.Polygon:
		return geom.NewPolygonFlat(geom.XY, xy, flatEnds(g.PathEnds()))
	case types.MultiPolygon:
		polygons := make([][]int, g.NumPolygons())
		for i := range polygons {
			shell, end := g.Rings(i)
			polygons[i] = flatEnds(g.PathEnds()[shell:end])
		}
		return geom.NewMultiPolygonFlat(geom.XY, xy, polygons)
	default:
		collection := geom.NewGeometryCollection().MustSetLayout(geom.XY)
		for _, member := range g.Members() {
			collection.MustPush(ToGeom(member))
		}
		return collection
	}
}

// flatEnds turns counts of vertices into go-geom's counts of ordinates.
func flatEnds(pathEnds []int32) []int {
	ends := make([]int, len(pathEnds))
	for i, end := range pathEnds {
		ends[i] = 2 * int(end)
	}
	return ends
}

// FromGeom copies a go-geom value into the arena, without its Z, M and SRID. A LinearRing becomes a
// LineString. It refuses nil, open rings and one-point lines.
func FromGeom(arena *types.Arena, value geom.T) (types.Geometry, error) {
	d := newDraft()
	defer d.release()
	g, err := d.fromGeom(arena, value, 0)
	if err != nil {
		return types.Geometry{}, types.Errorf(types.InvalidFunctionArgument, "invalid go-geom value: %w", err)
	}
	return g, nil
}

func (d *draft) fromGeom(arena *types.Arena, value geom.T, depth int) (types.Geometry, error) {
	if v := reflect.ValueOf(value); v.Kind() != reflect.Pointer || v.IsNil() {
		return types.Geometry{}, fmt.Errorf("%T is nil or no kind of geometry", value)
	}
	var kind types.Kind
	var err error
	switch value := value.(type) {
	case *geom.GeometryCollection:
		return d.fromGeomCollection(arena, value, depth)
	case *geom.Point:
		kind, err = types.Point, d.addGeomPoints(value)
	case *geom.MultiPoint:
		kind, err = types.MultiPoint, d.addGeomPoints(value)
	case *geom.LineString, *geom.LinearRing:
		kind, err = types.LineString, d.addGeomPaths(value, []int{len(value.FlatCoords())}, false)
	case *geom.MultiLineString:
		kind, err = types.MultiLineString, d.addGeomPaths(value, value.Ends(), false)
	case *geom.Polygon:
		kind, err = types.Polygon, d.addGeomPaths(value, value.Ends(), true)
	case *geom.MultiPolygon:
		kind, err = types.MultiPolygon, d.addGeomPolygons(value)
	default:
		err = fmt.Errorf("%T is no kind of geometry", value)
	}
	if err != nil {
		return types.Geometry{}, err
	}
	return d.finish(arena, kind), nil
}

func (d *draft) fromGeomCollection(arena *types.Arena, c *geom.GeometryCollection, depth int) (types.Geometry, error) {
	if depth >= limit.Nesting {
		return types.Geometry{}, errTooDeep
	}
	first := len(d.members)
	for _, value := range c.Geoms() {
		member, err := d.fromGeom(arena, value, depth+1)
		if err == nil {
			err = d.addMember(member)
		}
		if err != nil {
			return types.Geometry{}, err
		}
	}
	return d.finishCollection(arena, first), nil
}

// geomSpan returns the ordinates from start to end, which go-geom's constructors do not check.
func geomSpan(value geom.T, start, end int) (flat []float64, stride int, err error) {
	flat, stride = value.FlatCoords(), value.Stride()
	if start == end {
		return nil, 2, nil
	}
	if stride < 2 || end < start || end > len(flat) || (end-start)%stride != 0 {
		return nil, 0, fmt.Errorf("ordinates %d to %d of %d are not whole vertices of %d", start, end, len(flat), stride)
	}
	return flat[start:end], stride, nil
}

func (d *draft) addGeomPoints(value geom.T) error {
	flat, stride, err := geomSpan(value, 0, len(value.FlatCoords()))
	if err != nil {
		return err
	}
	for i := 0; i < len(flat); i += stride {
		d.addPoint(flat[i], flat[i+1])
	}
	return d.checkSize()
}

func (d *draft) addGeomPaths(value geom.T, ends []int, areRings bool) error {
	for path, end := range ends {
		flat, stride, err := geomSpan(value, len(d.xy)/2*value.Stride(), end)
		if err != nil {
			return err
		}
		for i := 0; i < len(flat); i += stride {
			d.xy = append(d.xy, flat[i], flat[i+1])
		}
		if areRings {
			err = d.endRing(path)
		} else {
			err = d.endLine()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *draft) addGeomPolygons(value *geom.MultiPolygon) error {
	for _, ends := range value.Endss() {
		if err := d.addGeomPaths(value, ends, true); err != nil {
			return err
		}
		if err := d.endMemberPolygon(true); err != nil {
			return err
		}
	}
	return nil
}
