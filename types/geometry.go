package types

import (
	"sync/atomic"
	"unsafe"

	"github.com/rhumb-geo/rhumb/internal/base/derived"
)

// Kind is one of the seven OGC kinds of geometry, numbered as in Presto's serialized form.
type Kind uint8

// The kinds of geometry.
const (
	Point Kind = iota
	MultiPoint
	LineString
	MultiLineString
	Polygon
	MultiPolygon
	GeometryCollection
)

var kindNames = [...]string{
	"Point", "MultiPoint", "LineString", "MultiLineString", "Polygon", "MultiPolygon", "GeometryCollection",
}

// String returns the OGC name, such as "MultiPolygon".
func (k Kind) String() string { return kindNames[k] }

// envelopeTag marks a polygon that Presto would hold as a bare box, which some functions can observe.
// It is the number after the kinds', as in Presto's serialized form.
const envelopeTag = 7

// Geometry is a read-only view of a two-dimensional geometry, which may carry Z and M along. The zero value is POINT EMPTY.
// An [Arena] makes all others. Rings keep the winding they came with; see [Arena.Oriented].
//
// It is three words, so that it travels in registers and a column of points stays small.
type Geometry struct {
	xy     *float64
	detail *detail // nil for a point
	floats int32
	tag    uint8
}

type detail struct {
	box         Box
	memo        atomic.Pointer[derived.Memo]
	used        atomic.Bool
	pathEnds    []int32
	polygonEnds []int32
	members     []Geometry
}

// SphericalGeography is a geometry of longitudes (x) and latitudes (y) in degrees whose edges are
// great-circle arcs. Convert it to [Geometry] to read it.
type SphericalGeography Geometry

// SQLType returns [GeometryType].
func (Geometry) SQLType() *Type { return GeometryType }

// SQLType returns [SphericalGeographyType].
func (SphericalGeography) SQLType() *Type { return SphericalGeographyType }

// Kind returns the OGC kind. An envelope is a Polygon.
func (g Geometry) Kind() Kind {
	if g.IsEnvelope() {
		return Polygon
	}
	return Kind(g.tag & kindMask)
}

// IsEnvelope reports whether g was made by [Arena.Envelope].
func (g Geometry) IsEnvelope() bool { return g.tag&kindMask == envelopeTag }

// XY returns all coordinates, x and y interleaved, with the closing vertex of each ring.
// It is empty for a collection, whose coordinates are in its members.
func (g Geometry) XY() []float64 { return unsafe.Slice(g.xy, g.floats) }

// PointXY returns the ordinates of a Point. ok is false for an empty one, and for any other kind.
func (g Geometry) PointXY() (x, y float64, ok bool) {
	if g.tag&kindMask != uint8(Point) || g.floats == 0 {
		return 0, 0, false
	}
	xy := (*[2]float64)(unsafe.Pointer(g.xy))
	return xy[0], xy[1], true
}

// IsEmpty reports whether g has no vertex.
func (g Geometry) IsEmpty() bool {
	if g.floats > 0 {
		return false
	}
	for _, member := range g.Members() {
		if !member.IsEmpty() {
			return false
		}
	}
	return true
}

// Box returns the bounding box, which is empty for an empty geometry.
// As in Presto and GEOS, only a polygon's shell counts towards it.
func (g Geometry) Box() Box {
	if g.detail != nil {
		return g.detail.box
	}
	if g.floats == 0 {
		return EmptyBox()
	}
	xy := (*[2]float64)(unsafe.Pointer(g.xy))
	return Box{XMin: xy[0], YMin: xy[1], XMax: xy[0], YMax: xy[1]}
}

// Dimension returns 0 for points, 1 for lines and 2 for polygons, empty or not.
// A collection has the largest of its members', and -1 without members.
func (g Geometry) Dimension() int {
	if g.Kind() != GeometryCollection {
		return int(g.Kind()) / 2
	}
	dimension := -1
	for _, member := range g.Members() {
		dimension = max(dimension, member.Dimension())
	}
	return dimension
}

// NumVertices counts the vertices, those of members and the closing vertex of each ring included.
func (g Geometry) NumVertices() int {
	n := int(g.floats) / 2
	for _, member := range g.Members() {
		n += member.NumVertices()
	}
	return n
}

// PathEnds returns, for each line or ring, the number of vertices up to its end.
// It is empty for points and collections, and for an empty LineString or Polygon.
func (g Geometry) PathEnds() []int32 {
	if g.detail == nil {
		return nil
	}
	return g.detail.pathEnds
}

// NumPaths counts the lines or rings.
func (g Geometry) NumPaths() int { return len(g.PathEnds()) }

// Path returns the coordinates of line or ring i, counted across all parts.
func (g Geometry) Path(i int) []float64 {
	start, end := span(g.detail.pathEnds, i)
	return g.XY()[2*start : 2*end : 2*end]
}

// PolygonEnds returns, for each polygon, the number of rings up to its end.
// It is empty for other kinds and for an empty Polygon.
func (g Geometry) PolygonEnds() []int32 {
	if g.detail == nil {
		return nil
	}
	return g.detail.polygonEnds
}

// NumPolygons counts the polygons of a Polygon or MultiPolygon.
func (g Geometry) NumPolygons() int { return len(g.PolygonEnds()) }

// Rings returns the paths of polygon i: its shell is Path(shell), and its holes follow up to end.
// The two are equal for an empty member of a MultiPolygon.
func (g Geometry) Rings(i int) (shell, end int) { return span(g.detail.polygonEnds, i) }

// Members returns the members of a GeometryCollection, and nil for other kinds.
func (g Geometry) Members() []Geometry {
	if g.detail == nil {
		return nil
	}
	return g.detail.members
}

// NumParts counts the geometries that [Arena.Part] returns: the members of a multi-geometry or
// collection, empty ones included, and otherwise 1, or 0 when g is empty.
func (g Geometry) NumParts() int {
	switch g.Kind() {
	case Point, MultiPoint:
		return int(g.floats) / 2
	case LineString, MultiLineString:
		return g.NumPaths()
	case Polygon, MultiPolygon:
		return g.NumPolygons()
	default:
		return len(g.Members())
	}
}

// Leaves yields g without Z and M, or for a collection each nested member that is no collection, in order.
// Use it as `for leaf := range g.Leaves`.
func (g Geometry) Leaves(yield func(Geometry) bool) { g.eachLeaf(yield) }

func (g Geometry) eachLeaf(yield func(Geometry) bool) bool {
	if g.Kind() != GeometryCollection {
		return yield(g.Flat())
	}
	for _, member := range g.Members() {
		if !member.eachLeaf(yield) {
			return false
		}
	}
	return true
}

func span(ends []int32, i int) (start, end int) {
	if i > 0 {
		start = int(ends[i-1])
	}
	return start, int(ends[i])
}
