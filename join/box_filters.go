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
		if !ok || near.space().coordinates != planar {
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
		if column.Op == registry.OpColumn && !slices.ContainsFunc(constants, varies) {
			filters = appendFilter(filters, column.Column, constantBox(ctx, near.space(), constants))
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
	return s.boxes(nil, s.radiusSide, keys, types.AllRows(1))[0]
}

// appendFilter passes over a box that takes in the place of empty geometries, which meet no box filter.
func appendFilter(filters []types.BoxFilter, column int, box types.Box) []types.BoxFilter {
	if box.Intersects(emptyPlace) {
		return filters
	}
	return append(filters, types.BoxFilter{Field: column, Box: box})
}

// BoxFilters returns, for a sealed join, where rows of the probe side must lie to add to the output, by
// that side's own column numbers. There is none when the join gives that side's unmatched rows, is not
// planar, computes that side's geometry or takes its radius from there, or has spilled.
func (j *Join) BoxFilters() []types.BoxFilter {
	p, probe := j.plan, j.plan.build.Other()
	if j.block == nil || p.space == nil || p.space.coordinates != planar ||
		p.space.hasRadius && p.space.radiusSide == probe || p.spec.Kind.tracks(probe) && p.spec.Kind != Semi {
		return nil
	}
	shape := p.inputs[probe].carried[p.inputs[probe].keys[p.equalities]]
	if shape.Op != registry.OpColumn {
		return nil
	}
	extent, keys := types.EmptyBox(), p.inputs[p.build].keyColumns(j.block.rows)[p.equalities:]
	var boxes []types.Box
	for rows := range slices.Chunk(j.block.eligible, table.BatchRows) {
		boxes = p.space.boxes(boxes, p.build, keys, rows)
		for _, box := range boxes {
			if !extent.Contains(box) {
				extent = extent.Union(box)
			}
		}
	}
	return appendFilter(nil, shape.Column, extent)
}
