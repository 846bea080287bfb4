package types

import (
	"math"
	"unsafe"
)

// PointAt returns the point whose coordinates are xy[0] and xy[1], without copying them.
// As in Presto, a point with a NaN ordinate is empty.
func PointAt(xy []float64) Geometry {
	if math.IsNaN(xy[0]) || math.IsNaN(xy[1]) {
		return Geometry{}
	}
	return Geometry{xy: &xy[0], floats: 2}
}

// Empty returns the empty geometry of a kind.
func Empty(kind Kind) Geometry { return Geometry{tag: uint8(kind)} }

// Point returns a point. It is empty if x or y is NaN.
func (a *Arena) Point(x, y float64) Geometry {
	// This is Floats(2) written out, since the compiler does not inline the generic call.
	if len(a.floats.free) < 2 {
		a.floats.advance(2)
	}
	xy := a.floats.free
	xy[0], xy[1], a.floats.free = x, y, xy[2:]
	return PointAt(xy)
}

// MultiPoint returns a view of xy, which holds no empty point. Like the constructors below it
// keeps its slices without copying or checking them.
func (a *Arena) MultiPoint(xy []float64) Geometry {
	return a.view(MultiPoint, xy, nil, nil)
}

// LineString returns a view of xy.
func (a *Arena) LineString(xy []float64) Geometry {
	if len(xy) == 0 {
		return Empty(LineString)
	}
	return a.view(LineString, xy, a.single(len(xy)/2), nil)
}

// MultiLineString returns a view of xy, cut into lines as by [Geometry.PathEnds].
func (a *Arena) MultiLineString(xy []float64, pathEnds []int32) Geometry {
	return a.view(MultiLineString, xy, pathEnds, nil)
}

// Polygon returns a view of xy, cut into a shell and its holes as by [Geometry.PathEnds].
func (a *Arena) Polygon(xy []float64, pathEnds []int32) Geometry {
	if len(xy) == 0 {
		return Empty(Polygon)
	}
	return a.view(Polygon, xy, pathEnds, a.single(len(pathEnds)))
}

// MultiPolygon returns a view of xy, cut as by [Geometry.PathEnds] and [Geometry.PolygonEnds].
func (a *Arena) MultiPolygon(xy []float64, pathEnds, polygonEnds []int32) Geometry {
	return a.view(MultiPolygon, xy, pathEnds, polygonEnds)
}

// Collection returns a GeometryCollection of the members, without their Z and M.
func (a *Arena) Collection(members []Geometry) Geometry {
	box, dimensions := EmptyBox(), XY
	for _, member := range members {
		box, dimensions = box.Union(member.Box()), dimensions|member.Dimensions()
	}
	if dimensions != XY {
		members = a.geometries.clone(members)
		for i := range members {
			members[i] = members[i].Flat()
		}
	}
	return Geometry{tag: uint8(GeometryCollection), detail: a.newDetail(box, nil, nil, members)}
}

// Envelope returns the box as a polygon of five vertices, even when it is flat,
// and POLYGON EMPTY for an empty box.
func (a *Arena) Envelope(box Box) Geometry {
	if box.IsEmpty() {
		return Empty(Polygon)
	}
	xy := a.floats.clone([]float64{
		box.XMin, box.YMin, box.XMin, box.YMax, box.XMax, box.YMax, box.XMax, box.YMin, box.XMin, box.YMin,
	})
	g := a.Polygon(xy, a.single(len(xy)/2))
	g.tag = envelopeTag
	return g
}

// Part returns part i of g, counted from 0 up to [Geometry.NumParts]. It shares g's x and y.
func (a *Arena) Part(g Geometry, i int) Geometry {
	switch g.Kind() {
	case MultiPoint:
		return PointAt(g.XY()[2*i:])
	case MultiLineString:
		return a.LineString(g.Path(i))
	case MultiPolygon:
		shell, end := g.Rings(i)
		if shell == end {
			return Empty(Polygon)
		}
		start, _ := span(g.PathEnds(), shell)
		pathEnds := a.ints.clone(g.PathEnds()[shell:end])
		for ring := range pathEnds {
			pathEnds[ring] -= int32(start)
		}
		return a.Polygon(g.XY()[2*start:2*g.PathEnds()[end-1]], pathEnds)
	case GeometryCollection:
		return g.Members()[i]
	default:
		return g.Flat()
	}
}

// Clone returns a copy of g that shares no memory with it.
func (a *Arena) Clone(g Geometry) Geometry {
	if x, y, ok := g.PointXY(); ok && g.Dimensions() == XY {
		return a.Point(x, y)
	}
	g.xy = firstOf(a.floats.clone(unsafe.Slice(g.xy, int(g.floats)+len(g.ZM()))))
	if d := g.detail; d != nil {
		members := a.Geometries(len(d.members))
		for i, member := range d.members {
			members[i] = a.Clone(member)
		}
		g.detail = a.newDetail(d.box, a.ints.clone(d.pathEnds), a.ints.clone(d.polygonEnds), members)
	}
	return g
}

func (a *Arena) view(kind Kind, xy []float64, pathEnds, polygonEnds []int32) Geometry {
	g := Geometry{xy: firstOf(xy), floats: int32(len(xy)), tag: uint8(kind)}
	g.detail = a.newDetail(EmptyBox(), pathEnds, polygonEnds, nil)
	if len(polygonEnds) == 0 {
		g.detail.box = BoxOf(xy)
	}
	for i := range polygonEnds {
		if shell, end := g.Rings(i); shell < end {
			g.detail.box = g.detail.box.Union(BoxOf(g.Path(shell)))
		}
	}
	return g
}

func (a *Arena) newDetail(box Box, pathEnds, polygonEnds []int32, members []Geometry) *detail {
	d := &a.details.take(1)[0]
	// Assigning a whole literal would build it on the stack first, and stall on reading it back.
	*d = detail{}
	d.box.XMin, d.box.YMin, d.box.XMax, d.box.YMax = box.XMin, box.YMin, box.XMax, box.YMax
	d.pathEnds, d.polygonEnds, d.members = pathEnds, polygonEnds, members
	return d
}

func (a *Arena) single(end int) []int32 {
	ends := a.Ints(1)
	ends[0] = int32(end)
	return ends
}

func firstOf(xy []float64) *float64 {
	if len(xy) == 0 {
		return nil
	}
	return unsafe.SliceData(xy)
}
