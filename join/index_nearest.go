package join

import (
	"context"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/algo/hilbert"
	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/internal/algo/rtree"
	"github.com/rhumb-geo/rhumb/internal/base/share"
	"github.com/rhumb-geo/rhumb/types"
)

// nearestIndex proposes exactly the k build rows of least ST_Distance, nearest first. Of rows equally
// near, the earlier wins. Empty geometries have no distance, and so are in no pair.
type nearestIndex struct {
	name     string
	onSphere bool
	tree     *rtree.Tree // its ids are places in sites
	sites    []site
	// A row's place is its number in rows, which are in order.
	rows   []int32
	shapes *types.Column
	// twins gives for each place the next that has the same geometry, or 0. It is nil if no two have.
	twins []int32
}

// site is a geometry and all the rows that have it. Sites lie in the tree's order, so a search finds near
// ones in the same cache lines, and a point needs nothing else.
type site struct {
	at      planar.Point
	first   int32 // place
	isPoint bool  // or lies all in one place, which is as far
}

// nearestIndexer returns the [Method.NewIndex] of a join on the named function.
func nearestIndexer(name string) indexer {
	return func(ctx context.Context, _ Side, keys []*types.Column, rows []int32) (Index, error) {
		shapes := keys[0]
		x := &nearestIndex{name: name, onSphere: shapes.Type() == types.SphericalGeographyType, rows: rows, shapes: shapes}
		if err := x.check(shapes, rows); err != nil {
			return nil, err
		}
		x.build(ctx)
		return x, nil
	}
}

func (x *nearestIndex) shape(place int32) types.Geometry {
	return types.At[types.Geometry](x.shapes, x.rows[place])
}

func (x *nearestIndex) build(ctx context.Context) {
	boxes := plainBoxes(ctx, nil, x.shapes, x.rows)
	order := hilbert.Order(ctx, boxes)
	for len(order) > 0 && boxes[order[len(order)-1]].IsEmpty() {
		order = order[:len(order)-1]
	}
	x.sites = make([]site, len(order))
	share.Stretches(ctx, len(order), func(start, end int) {
		for i := start; i < end; i++ {
			place := order[i]
			box := &boxes[place]
			x.sites[i] = site{at: planar.Point{X: box.XMin, Y: box.YMin}, first: place}
			x.sites[i].isPoint = box.XMin == box.XMax && box.YMin == box.YMax
		}
	})
	if ctx.Err() == nil {
		order = x.mergeTwins(order)
	}
	x.tree = rtree.NewInOrder(ctx, boxes, nil, order)
}

// mergeTwins leaves one site for each run of the same geometry, which the curve brings together in order
// of place. Otherwise every probe would measure all of them, to find the earliest.
func (x *nearestIndex) mergeTwins(order []int32) []int32 {
	kept, previous := 0, int32(0)
	for _, s := range x.sites {
		if kept > 0 && x.areTwins(x.sites[kept-1], s) && previous < s.first {
			if x.twins == nil {
				x.twins = make([]int32, len(x.rows))
			}
			x.twins[previous] = s.first
		} else {
			x.sites[kept], order[kept] = s, s.first
			kept++
		}
		previous = s.first
	}
	x.sites = x.sites[:kept]
	return order[:kept]
}

func (x *nearestIndex) areTwins(a, b site) bool {
	if a.at != b.at || a.isPoint || b.isPoint {
		return a.at == b.at && a.isPoint == b.isPoint
	}
	one, other := x.shape(a.first), x.shape(b.first)
	return one.Kind() == other.Kind() && one.Kind() != types.GeometryCollection && slices.Equal(one.XY(), other.XY()) &&
		slices.Equal(one.PathEnds(), other.PathEnds()) && slices.Equal(one.PolygonEnds(), other.PolygonEnds())
}

// plainBoxes returns the planar boxes that a distance is measured from.
func plainBoxes(ctx context.Context, buffer []types.Box, shapes *types.Column, rows []int32) []types.Box {
	return boxFunc((&space{hasRadius: true, radiusSide: Left}).boxes).ofAll(ctx, buffer, Right, []*types.Column{shapes}, rows)
}

func (x *nearestIndex) check(shapes *types.Column, rows []int32) error {
	for i := 0; x.onSphere && i < len(rows); i++ {
		if g := types.At[types.Geometry](shapes, rows[i]); g.Kind() != types.Point && !g.IsEmpty() {
			return types.Errorf(types.InvalidFunctionArgument, "%s: on the sphere it takes points, not a %s", x.name, g.Kind())
		}
	}
	return nil
}

func (x *nearestIndex) NewSearcher() Searcher {
	return &nearestSearcher{index: x}
}
