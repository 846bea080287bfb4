package overlay

import (
	"slices"

	"github.com/rhumb-geo/rhumb/types"
)

func isCollection(g types.Geometry) bool { return g.Kind() == types.GeometryCollection }

func isArea(g types.Geometry) bool { return g.NumPolygons() > 0 }

// isFlatEnvelope tells the envelope of a point or of a level line.
func isFlatEnvelope(g types.Geometry) bool {
	box := g.Box()
	return g.IsEnvelope() && (box.XMin == box.XMax || box.YMin == box.YMax)
}

// emptyKinds holds Presto's empty result of each dimension.
var emptyKinds = [...]types.Kind{types.Point, types.MultiLineString, types.MultiPolygon}

func emptyResult(dimension int, a, b types.Geometry) types.Geometry {
	if isCollection(a) || isCollection(b) {
		return types.Empty(types.GeometryCollection)
	}
	return types.Empty(emptyKinds[dimension])
}

// emptyUnion is the union of empty geometries. It has a dimension only if they agree on it.
func emptyUnion(geometries []types.Geometry) types.Geometry {
	kind := types.GeometryCollection
	for _, g := range geometries {
		for leaf := range g.Leaves {
			if kind != types.GeometryCollection && kind != emptyKinds[leaf.Dimension()] {
				return types.Empty(types.GeometryCollection)
			}
			kind = emptyKinds[leaf.Dimension()]
		}
	}
	return types.Empty(kind)
}

// onlyOperand returns the one geometry that is not empty, unless it is a collection.
func onlyOperand(geometries ...types.Geometry) (only types.Geometry, ok bool) {
	for _, g := range geometries {
		if g.IsEmpty() {
			continue
		}
		if ok || isCollection(g) {
			return only, false
		}
		only, ok = g, true
	}
	return only, ok
}

// hasOtherDimension reports whether any of the geometries, even an empty one, has another dimension than g.
// Presto's union then dissolves g, though nothing is added to it.
func hasOtherDimension(geometries []types.Geometry, g types.Geometry) bool {
	return slices.ContainsFunc(geometries, func(other types.Geometry) bool {
		return !isCollection(other) && other.Dimension() != g.Dimension()
	})
}

// untouched returns an operand that nothing was added to or taken from. Presto neither splits nor
// repairs it, but does forget that it was an envelope, or a multi-geometry of one part.
func untouched(arena *types.Arena, g types.Geometry) types.Geometry {
	switch {
	case g.IsEnvelope():
		return arena.Polygon(g.XY(), g.PathEnds())
	case g.NumParts() == 1:
		return arena.Part(g, 0)
	default:
		return g
	}
}

// boxGeometry returns the common part of two envelopes.
func boxGeometry(arena *types.Arena, box types.Box) types.Geometry {
	narrow, low := box.XMin == box.XMax, box.YMin == box.YMax
	switch {
	case box.IsEmpty() || !narrow && !low:
		return arena.Envelope(box)
	case narrow && low:
		return arena.Point(box.XMin, box.YMin)
	default:
		return arena.LineString(append(arena.Floats(4)[:0], box.XMin, box.YMin, box.XMax, box.YMax))
	}
}

// gather returns all of g's parts of one dimension as one geometry, which is multi unless there is one part.
func gather(arena *types.Arena, g types.Geometry, dimension int) types.Geometry {
	var floats, paths, polygons int
	for leaf := range g.Leaves {
		if leaf.Dimension() == dimension {
			floats, paths, polygons = floats+len(leaf.XY()), paths+leaf.NumPaths(), polygons+leaf.NumPolygons()
		}
	}
	if floats == 0 {
		return types.Empty(emptyKinds[dimension])
	}
	if !isCollection(g) {
		return untouched(arena, g)
	}
	xy, pathEnds, polygonEnds := arena.Floats(floats)[:0], arena.Ints(paths)[:0], arena.Ints(polygons)[:0]
	for leaf := range g.Leaves {
		if leaf.Dimension() != dimension {
			continue
		}
		for _, end := range leaf.PolygonEnds() {
			polygonEnds = append(polygonEnds, int32(len(pathEnds))+end)
		}
		for _, end := range leaf.PathEnds() {
			pathEnds = append(pathEnds, int32(len(xy)/2)+end)
		}
		xy = append(xy, leaf.XY()...)
	}
	switch dimension {
	case 0:
		return untouched(arena, arena.MultiPoint(xy))
	case 1:
		return untouched(arena, arena.MultiLineString(xy, pathEnds))
	default:
		return untouched(arena, arena.MultiPolygon(xy, pathEnds, polygonEnds))
	}
}

// grouped returns some points, lines and polygons as Presto does: a collection only if there are several of these.
func grouped(arena *types.Arena, parts [3]types.Geometry) types.Geometry {
	members := arena.Geometries(len(parts))[:0]
	for _, part := range parts {
		if !part.IsEmpty() {
			members = append(members, untouched(arena, part))
		}
	}
	switch len(members) {
	case 0:
		return types.Empty(types.MultiPolygon)
	case 1:
		return members[0]
	}
	return arena.Collection(members)
}
