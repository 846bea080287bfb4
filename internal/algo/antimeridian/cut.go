// Package antimeridian cuts geographies at longitude 180, so that a flat map shows what they mean on the sphere.
package antimeridian

import (
	"math"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/algo/sphere"
	"github.com/rhumb-geo/rhumb/types"
)

// Cut returns a geography none of whose edges crosses the antimeridian. Lines and polygons that do are split where
// their great circles meet it, and a polygon around a pole is closed along that pole. Z is interpolated, and M is
// dropped. If nothing crosses, or a coordinate is out of range, the result is g itself.
func Cut(arena *types.Arena, g types.Geometry) types.Geometry {
	needsCut := false
	for leaf := range g.Leaves {
		if sphere.CheckAll(leaf.XY()) != nil {
			return g
		}
		needsCut = needsCut || anyCrosses(leaf, 0, leaf.NumPaths())
	}
	if !needsCut {
		return g
	}
	c := cutter{arena: arena, dimensions: g.Dimensions(), unread: g.ZM()}
	cut := c.geometry(g.Flat())
	if c.dimensions&types.XYZ == 0 {
		return cut
	}
	return arena.WithZM(cut, types.XYZ, c.z)
}

func anyCrosses(g types.Geometry, firstPath, end int) bool {
	for i := firstPath; i < end; i++ {
		for xy := g.Path(i); len(xy) >= 4; xy = xy[2:] {
			if crosses(vertex{x: xy[0], y: xy[1]}, vertex{x: xy[2], y: xy[3]}) {
				return true
			}
		}
	}
	return false
}

type vertex struct{ x, y, z float64 }

func (v vertex) isOnMeridian() bool { return math.Abs(v.x) == 180 }
func (v vertex) isPole() bool       { return math.Abs(v.y) == 90 }

// mirrored returns a vertex of the antimeridian as the other side of the map has it.
func (v vertex) mirrored() vertex { return vertex{-v.x, v.y, v.z} }

// crosses leaves out an edge along a pole, which is how a map closes Antarctica.
func crosses(a, b vertex) bool { return math.Abs(a.x-b.x) > 180 && !(a.isPole() && a.y == b.y) }

// crossing returns where an edge meets the antimeridian, on a's side of the map. Neither end lies on it.
func crossing(a, b vertex) vertex {
	before, after := sphere.Radians(180-math.Abs(a.x)), sphere.Radians(180-math.Abs(b.x))
	rise := float64(math.Tan(sphere.Radians(a.y))*math.Sin(after)) + float64(math.Tan(sphere.Radians(b.y))*math.Sin(before))
	return vertex{math.Copysign(180, a.x), sphere.Degrees(math.Atan2(rise, math.Sin(before+after))), a.z + (b.z-a.z)*before/(before+after)}
}

// cutter reads a geometry's vertices in order, and gathers the Z of those that it makes.
type cutter struct {
	arena      *types.Arena
	dimensions types.Dimensions
	unread, z  []float64
}

func (c *cutter) read(xy []float64) []vertex {
	path := make([]vertex, len(xy)/2)
	for i := range path {
		path[i] = vertex{x: xy[2*i], y: xy[2*i+1]}
		if c.dimensions != types.XY {
			path[i].z, c.unread = c.unread[0], c.unread[c.dimensions.Extra():]
		}
	}
	return path
}

func (c *cutter) readPaths(g types.Geometry, first, end int) (paths [][]vertex) {
	for i := first; i < end; i++ {
		paths = append(paths, c.read(g.Path(i)))
	}
	return paths
}

func (c *cutter) write(paths ...[]vertex) (xy []float64, ends []int32) {
	for _, path := range paths {
		for _, v := range path {
			xy, c.z = append(xy, v.x, v.y), append(c.z, v.z)
		}
		ends = append(ends, int32(len(xy)/2))
	}
	return xy, ends
}

func (c *cutter) geometry(g types.Geometry) types.Geometry {
	switch {
	case g.Kind() == types.GeometryCollection:
		members := c.arena.Geometries(len(g.Members()))
		for i, member := range g.Members() {
			members[i] = c.geometry(member)
		}
		return c.arena.Collection(members)
	case !anyCrosses(g, 0, g.NumPaths()):
		c.write(c.read(g.XY()))
		return g
	case g.NumPolygons() == 0:
		return c.lines(g)
	default:
		return c.polygons(g)
	}
}

func (c *cutter) lines(g types.Geometry) types.Geometry {
	var pieces [][]vertex
	for _, line := range c.readPaths(g, 0, g.NumPaths()) {
		pieces = append(pieces, cutLine(line)...)
	}
	xy, ends := c.write(pieces...)
	if g.Kind() == types.LineString && len(pieces) == 1 {
		return c.arena.LineString(xy)
	}
	return c.arena.MultiLineString(xy, ends)
}

func (c *cutter) polygons(g types.Geometry) types.Geometry {
	var pieces [][][]vertex
	for i := range g.NumPolygons() {
		shell, end := g.Rings(i)
		rings := c.readPaths(g, shell, end)
		if !anyCrosses(g, shell, end) {
			pieces = append(pieces, rings)
			continue
		}
		for j, ring := range rings {
			if isShell := j == 0; sphere.SignedArea(g.Path(shell+j)) < 0 == isShell {
				slices.Reverse(ring)
			}
		}
		pieces = append(pieces, cutPolygon(rings)...)
	}
	var polygonEnds []int32
	var rings [][]vertex
	for _, piece := range pieces {
		rings = append(rings, piece...)
		polygonEnds = append(polygonEnds, int32(len(rings)))
	}
	xy, ends := c.write(rings...)
	if g.Kind() == types.Polygon && len(pieces) == 1 {
		return c.arena.Polygon(xy, ends)
	}
	return c.arena.MultiPolygon(xy, ends, polygonEnds)
}

func cutLine(line []vertex) (pieces [][]vertex) {
	var piece []vertex
	for _, b := range line {
		switch last := len(piece) - 1; {
		case last < 0 || !crosses(piece[last], b):
			piece = append(piece, b)
		case b.isOnMeridian():
			piece = append(piece, b.mirrored())
		default:
			if !piece[last].isOnMeridian() {
				piece = append(piece, crossing(piece[last], b))
			}
			if len(piece) > 1 {
				pieces = append(pieces, piece)
			}
			piece = []vertex{piece[len(piece)-1].mirrored(), b}
		}
	}
	return append(pieces, piece)
}
