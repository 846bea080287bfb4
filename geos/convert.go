package geos

/*
#cgo noescape rg_import
#cgo nocallback rg_import
#cgo noescape rg_collect
#cgo nocallback rg_collect
#cgo noescape rg_export
#cgo nocallback rg_export
#include "binding.h"
*/
import "C"

import (
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/types"
)

// MaxOrdinate bounds the size of the ordinates and distances that reach GEOS. Its arithmetic
// multiplies up to three of them, and after an overflow it answers wrongly or never. 1e300 leaves
// room below the largest double, 1.8e308, to add millions of such products.
const MaxOrdinate = 1e100

var geosTypes = [...]C.int{
	types.Point:              C.GEOS_POINT,
	types.MultiPoint:         C.GEOS_MULTIPOINT,
	types.LineString:         C.GEOS_LINESTRING,
	types.MultiLineString:    C.GEOS_MULTILINESTRING,
	types.Polygon:            C.GEOS_POLYGON,
	types.MultiPolygon:       C.GEOS_MULTIPOLYGON,
	types.GeometryCollection: C.GEOS_GEOMETRYCOLLECTION,
}

// Import copies g into GEOS, without its empty members and with long runs of one vertex cut short.
// It refuses an ordinate that is NaN or beyond [MaxOrdinate],
// a line of one vertex, and a ring that is open or has under three.
func (c *Context) Import(g types.Geometry) (Geom, error) { return c.importGeometry(g, false) }

// ImportWithRepeats is [Context.Import] for an operation whose result should have every vertex.
// A predicate of such a geometry takes time by the square of a run's length.
func (c *Context) ImportWithRepeats(g types.Geometry) (Geom, error) { return c.importGeometry(g, true) }

func (c *Context) importGeometry(g types.Geometry, keepRepeats bool) (Geom, error) {
	if err := c.ready(); err != nil {
		return Geom{}, err
	}
	if err := CheckOrdinates(g); err != nil {
		return Geom{}, err
	}
	return c.adopt(c.build(g, keepRepeats))
}

// CheckOrdinates returns the error that [Context.Import] gives for an ordinate of g, if any.
func CheckOrdinates(g types.Geometry) error {
	xy := g.XY()
	for i, v := range xy {
		if !(math.Abs(v) <= MaxOrdinate) {
			return fmt.Errorf("vertex %d of a %s is (%v %v), but ordinates must be finite and at most %v in size",
				i/2+1, g.Kind(), xy[i&^1], xy[i|1], MaxOrdinate)
		}
	}
	for _, member := range g.Members() {
		if err := CheckOrdinates(member); err != nil {
			return err
		}
	}
	return nil
}

func (c *Context) build(g types.Geometry, keepRepeats bool) *C.GEOSGeometry {
	if g.Kind() == types.GeometryCollection {
		return c.buildCollection(g.Members(), keepRepeats)
	}
	xy, pathEnds, polygonEnds := g.XY(), g.PathEnds(), g.PolygonEnds()
	if !keepRepeats && len(pathEnds) > 0 && mayRepeatLong(xy) {
		xy, pathEnds = withShortRepeats(g)
	}
	return C.rg_import(c.c, geosTypes[g.Kind()], (*C.double)(unsafe.SliceData(xy)), C.int(len(xy)/2),
		(*C.int32_t)(unsafe.SliceData(pathEnds)), C.int(len(pathEnds)),
		(*C.int32_t)(unsafe.SliceData(polygonEnds)), C.int(len(polygonEnds)))
}

// mostRepeats is how often in a row a vertex reaches GEOS, which would relate each copy to each. That
// is at most 64 pairs, and more copies than the 4 that a ring needs to be one.
const mostRepeats = 8

// mayRepeatLong is true if a vertex comes twice mostRepeats times in a row, and seldom otherwise.
func mayRepeatLong(xy []float64) bool {
	const stride = 2 * mostRepeats
	for i := stride; i < len(xy); i += stride {
		if xy[i] == xy[i-stride] && xy[i+1] == xy[i+1-stride] {
			return true
		}
	}
	return false
}

func withShortRepeats(g types.Geometry) (xy []float64, pathEnds []int32) {
	for i := range g.NumPaths() {
		path, repeats := g.Path(i), 0
		for at := 0; at < len(path); at += 2 {
			if at == 0 || path[at] != path[at-2] || path[at+1] != path[at-1] {
				repeats = 0
			}
			if repeats++; repeats <= mostRepeats {
				xy = append(xy, path[at], path[at+1])
			}
		}
		pathEnds = append(pathEnds, int32(len(xy)/2))
	}
	return xy, pathEnds
}

func (c *Context) buildCollection(members []types.Geometry, keepRepeats bool) *C.GEOSGeometry {
	built := make([]*C.GEOSGeometry, 0, 16)
	for _, member := range members {
		if member.IsEmpty() {
			continue
		}
		geometry := c.build(member, keepRepeats)
		if geometry == nil {
			for _, geometry := range built {
				C.rg_free(c.c, geometry, nil)
			}
			return nil
		}
		built = append(built, geometry)
	}
	return C.rg_collect(c.c, (*C.uintptr_t)(unsafe.Pointer(unsafe.SliceData(built))), C.int(len(built)))
}

// Export copies g into the arena. The result does not depend on g afterwards.
func (g Geom) Export(arena *types.Arena) (types.Geometry, error) {
	flat, err := g.flatten()
	if err != nil {
		return types.Geometry{}, err
	}
	return flat.next(arena), nil
}

// flatten returns g in the context's buffers, which the next call overwrites.
func (g Geom) flatten() (flattened, error) {
	s, _, err := g.operands(g)
	if err != nil {
		return flattened{}, err
	}
	c := g.context.c
	if C.rg_export(c, s.geometry) == 0 {
		return flattened{}, g.context.failure()
	}
	if vertices := len(contents[float64](c.xy)) / 2; vertices > limit.Vertices {
		return flattened{}, fmt.Errorf("the result has %d vertices, more than the limit of %d", vertices, limit.Vertices)
	}
	return flattened{xy: contents[float64](c.xy), shape: contents[int32](c.shape)}, nil
}

func contents[T any](buffer C.rg_buffer) []T {
	return unsafe.Slice((*T)(buffer.data), uintptr(buffer.length)/unsafe.Sizeof(*new(T)))
}

// flattened is the unread rest of what export.c wrote.
type flattened struct {
	xy    []float64
	shape []int32
}

func (f *flattened) next(arena *types.Arena) types.Geometry {
	kind, count := types.Kind(slices.Index(geosTypes[:], C.int(f.shape[0]))), int(f.shape[1])
	if kind == types.GeometryCollection {
		f.shape = f.shape[2:]
		members := arena.Geometries(count)
		for i := range members {
			members[i] = f.next(arena)
		}
		return arena.Collection(members)
	}
	xy, pathEnds, polygonEnds := arena.Floats(2*count), arena.Ints(int(f.shape[2])), arena.Ints(int(f.shape[3]))
	f.xy = f.xy[copy(xy, f.xy):]
	f.shape = f.shape[4:]
	f.shape = f.shape[copy(pathEnds, f.shape):]
	f.shape = f.shape[copy(polygonEnds, f.shape):]
	switch {
	case count == 0:
		return types.Empty(kind)
	case kind == types.Point:
		return types.PointAt(xy)
	case kind == types.MultiPoint:
		return arena.MultiPoint(xy)
	case kind == types.LineString:
		return arena.LineString(xy)
	case kind == types.MultiLineString:
		return arena.MultiLineString(xy, pathEnds)
	case kind == types.Polygon:
		return arena.Polygon(xy, pathEnds)
	default:
		return arena.MultiPolygon(xy, pathEnds, polygonEnds)
	}
}
