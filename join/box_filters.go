package join

import (
	"context"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// BoxFilters returns what a filter's conjuncts imply for its Geometry columns, through a spatial predicate
// or a distance limit against constants. A scan may skip rows outside any box filter; the filter still has
// to run on the others. An empty box means that no row passes.
func BoxFilters(ctx context.Context, filter *registry.Expr) []types.BoxFilter {
	var filters []types.BoxFilter
	for _, conjunct := range filter.Conjuncts() {
		near, ok := proximityOf(conjunct)
		if !ok || near.space().coordinates != onPlane {
			continue
		}
		column, constants := near.shapes[0][0], []*registry.Expr{near.shapes[1][0]}
		if column.Op != registry.OpColumn {
			column, constants[0] = constants[0], column
		}
		if near.radius != nil {
			constants = append(constants, near.radius)
		}
		varies := func(e *registry.Expr) bool { return len(e.Columns()) > 0 }
		if column.Op != registry.OpColumn || slices.ContainsFunc(constants, varies) {
			continue
		}
		if box := constantBox(ctx, near.space(), constants); canFilter(box) {
			filters = append(filters, types.BoxFilter{Field: column.Column, Box: box})
		}
	}
	return filters
}

func constantBox(ctx context.Context, s *space, constants []*registry.Expr) types.Box {
	evaluator := registry.NewEvaluator(constants...)
	defer evaluator.Close()
	keys, err := evaluator.Evaluate(ctx, types.Batch{Rows: 1}, types.AllRows(1))
	if err != nil {
		return everywhere // the filter reports it, if a row gets that far
	}
	if slices.ContainsFunc(keys, func(key *types.Column) bool { return key.IsNull(0) }) {
		return types.EmptyBox()
	}
	return boxFunc(s.boxes).ofBatch(nil, s.radiusSide, keys, types.AllRows(1))[0]
}

// boxFilter is a [Method.BoxFilter]: the extent of the build side, if each probe's box is its geometry's own.
func (s *space) boxFilter(build Side, keys []*types.Column, rows []int32) (types.BoxFilter, bool) {
	if s.coordinates != onPlane || s.hasRadius && s.radiusSide != build {
		return types.BoxFilter{}, false
	}
	extent := types.EmptyBox()
	var boxes []types.Box
	for rows := range slices.Chunk(rows, table.BatchRows) {
		boxes = boxFunc(s.boxes).ofBatch(boxes, build, keys, rows)
		for _, box := range boxes {
			if !extent.Contains(box) {
				extent = extent.Union(box)
			}
		}
	}
	return types.BoxFilter{Field: s.firstKey, Box: extent}, canFilter(extent)
}

// canFilter is false for a box that takes in the place of empty geometries, which meet no box filter.
func canFilter(box types.Box) bool { return !box.Intersects(emptyPlace) }

// BoxFilters returns, for a sealed join, where rows of the probe side must lie to add to the output, by
// that side's own column numbers. There is none when the join gives that side's unmatched rows, computes
// that side's geometry or has spilled, or when its method has no [Method.BoxFilter]. The built-in one has
// none on the sphere, or for a radius from the probe side.
func (j *Join) BoxFilters() []types.BoxFilter {
	p, probe := j.plan, j.plan.build.Other()
	if j.block == nil || p.method.BoxFilter == nil || p.spec.Kind.tracks(probe) && p.spec.Kind != Semi {
		return nil
	}
	filter, ok := p.method.BoxFilter(p.build, p.inputs[p.build].keyColumns(j.block.rows), j.block.eligible)
	if !ok {
		return nil
	}
	in := &p.inputs[probe]
	shape := in.carried[in.keys[filter.Field]]
	if shape.Op != registry.OpColumn {
		return nil
	}
	return []types.BoxFilter{{Field: shape.Column, Box: filter.Box}}
}
