package overlay

import (
	"slices"

	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/internal/algo/rtree"
	"github.com/rhumb-geo/rhumb/internal/base/disjoint"
	"github.com/rhumb-geo/rhumb/internal/spatial/prepared"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// piece is a polygon of a union under way, with its holes apart so that a step can pass over most of them.
// It is on the heap, so that what a step leaves behind is freed.
type piece struct {
	shell types.Geometry
	holes []*hole
}

type hole struct {
	ring []float64
	box  types.Box
	// isAtSeam is set if the step under way may change it.
	isAtSeam bool
}

func appendPieces(pieces []piece, area types.Geometry) []piece {
	if area.Kind() == types.Polygon && area.NumPaths() == 1 {
		return append(pieces, piece{shell: area})
	}
	var arena types.Arena
	for i := range area.NumPolygons() {
		shell, end := area.Rings(i)
		if shell == end {
			continue
		}
		// These are copies, or one ring that lasts would keep all the others in memory.
		p := piece{shell: arena.Polygon(slices.Clone(area.Path(shell)), []int32{int32(len(area.Path(shell)) / 2)})}
		for ring := shell + 1; ring < end; ring++ {
			p.holes = append(p.holes, &hole{ring: slices.Clone(area.Path(ring)), box: types.BoxOf(area.Path(ring))})
		}
		pieces = append(pieces, p)
	}
	return pieces
}

// areaOfPieces returns some pieces as a MultiPolygon, with the holes that are wanted.
func areaOfPieces(arena *types.Arena, pieces []piece, isWanted func(*hole) bool) types.Geometry {
	var rings [][]float64
	polygonEnds := arena.Ints(len(pieces))
	for i, p := range pieces {
		rings = append(rings, p.shell.XY())
		for _, h := range p.holes {
			if isWanted(h) {
				rings = append(rings, h.ring)
			}
		}
		polygonEnds[i] = int32(len(rings))
	}
	pathEnds, floats := arena.Ints(len(rings)), 0
	for i, ring := range rings {
		floats += len(ring)
		pathEnds[i] = int32(floats / 2)
	}
	xy := arena.Floats(floats)[:0]
	for _, ring := range rings {
		xy = append(xy, ring...)
	}
	return arena.MultiPolygon(xy, pathEnds, polygonEnds)
}

func anyHole(*hole) bool { return true }

// merge returns the union of patches, each of which makes a valid MultiPolygon. It leaves alone the pieces and
// holes that are clear of the seams between them.
func merge(env *registry.Env, patches [][]piece) (union []piece, err error) {
	for _, cluster := range clusters(env, patches) {
		if len(cluster) > 1 {
			if cluster, err = mergeCluster(env, cluster, func(h *hole) bool { return h.isAtSeam }); err != nil {
				return nil, err
			}
		}
		union = append(union, cluster...)
	}
	return union, env.Context().Err()
}

func mergeCluster(env *registry.Env, cluster []piece, isTraced func(*hole) bool) ([]piece, error) {
	arena, polygons := new(types.Arena), make([]types.Geometry, len(cluster))
	for i, p := range cluster {
		polygons[i] = p.shell
		if slices.ContainsFunc(p.holes, isTraced) {
			polygons[i] = areaOfPieces(arena, cluster[i:i+1], isTraced)
		}
	}
	t := unionOf(env, arena, polygons)
	area, err := t.traceOr(t.solve)
	if err != nil {
		return nil, err
	}
	union := appendPieces(nil, area)
	for _, p := range cluster {
		spare := slices.DeleteFunc(slices.Clone(p.holes), isTraced)
		if len(spare) == 0 {
			continue
		}
		owner := ownerOf(env, area, spare[0])
		if owner < 0 {
			return mergeCluster(env, cluster, anyHole)
		}
		union[owner].holes = append(union[owner].holes, spare...)
	}
	return union, nil
}

// ownerOf returns the polygon that has one of a hole's vertices inside it, or -1 if they all touch rings.
func ownerOf(env *registry.Env, area types.Geometry, h *hole) int {
	var arena types.Arena
	for i := range area.NumPolygons() {
		if polygon := arena.Part(area, i); polygon.Box().Contains(h.box) {
			inside := prepared.Of(env, polygon)
			if slices.ContainsFunc(planar.Points(h.ring), func(p planar.Point) bool { return inside.Locate(p) == planar.Inside }) {
				return i
			}
		}
	}
	return -1
}

// clusters groups the pieces that must be traced together, and marks their holes that must be too. An edge in the
// box of another patch's piece may be cut, and so bent by a rounding error. That involves all whose boxes it
// meets, in its own patch as well.
func clusters(env *registry.Env, patches [][]piece) (all [][]piece) {
	pieces := slices.Concat(patches...)
	var boxes []types.Box // of the pieces, and then of the holes
	var owners []int
	var holes []*hole
	for owner, patch := range patches {
		for _, p := range patch {
			boxes, owners, holes = append(boxes, p.shell.Box()), append(owners, owner), append(holes, p.holes...)
		}
	}
	for _, h := range holes {
		boxes, h.isAtSeam = append(boxes, h.box), false
	}
	index, sets := rtree.New(env.Context(), boxes, types.AllRows(len(boxes))), disjoint.New(len(pieces))
	var found []int32
	meetsOtherPatch := func(i int, box types.Box) bool {
		found = index.Search(found[:0], box)
		return slices.ContainsFunc(found, func(j int32) bool { return int(j) < len(pieces) && owners[j] != owners[i] })
	}
	link := func(i int, ring []float64) {
		const run = 2 * 32 // the ordinates of the edges that are searched at once
		for ; len(ring) > 2; ring = ring[min(run, len(ring)):] {
			if !meetsOtherPatch(i, types.BoxOf(ring[:min(run+2, len(ring))])) {
				continue
			}
			for _, j := range found {
				if int(j) < len(pieces) {
					sets.Join(int32(i), j)
				} else {
					holes[int(j)-len(pieces)].isAtSeam = true
				}
			}
		}
	}
	for i, p := range pieces {
		link(i, p.shell.XY())
		for _, h := range p.holes {
			link(i, h.ring)
		}
	}
	places := make([]int, len(pieces))
	for i, p := range pieces {
		first := sets.Find(int32(i))
		if int(first) == i {
			places[i], all = len(all), append(all, nil)
		}
		all[places[first]] = append(all[places[first]], p)
	}
	return all
}
