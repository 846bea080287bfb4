package exec

import (
	"context"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/host/plan"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/join"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func init() { register((*execution).filter) }

func (x *execution) filter(ctx context.Context, n *plan.Node, op *plan.Filter, out sink) error {
	input := n.Inputs[0]
	conditions := x.evaluators(input.Columns, op.Condition)
	defer conditions.Close()
	places, arenas := plan.Places(n.Columns, input.Columns), make([]types.Arena, x.Threads)
	in := out
	in.boxFilters = slices.Concat(out.boxFilters, join.BoxFilters(ctx, x.withAnswers(op.Condition)))
	in.push = func(ctx context.Context, thread int, batch types.Batch) error {
		rows, err := conditions.of(thread).Filter(ctx, batch, types.AllRows(batch.Rows))
		if err != nil || len(rows) == 0 {
			return err
		}
		return out.push(ctx, thread, keep(pick(batch, places), rows, &arenas[thread]))
	}
	if scan, ok := input.Operator.(*plan.Scan); ok {
		return x.scan(ctx, input, x.skipFiles(ctx, scan, op.Condition), in)
	}
	return x.run(ctx, input, in)
}

// skipFiles returns the scan without the files whose keys alone make the condition fail.
func (x *execution) skipFiles(ctx context.Context, scan *plan.Scan, condition *registry.Expr) *plan.Scan {
	source, ok := scan.Source.(table.Keyed)
	if !ok {
		return scan
	}
	fields, values := source.Keys()
	keys := make([]int, len(fields))
	for i, field := range fields {
		keys[i] = scan.First + field
	}
	onKeys := slices.DeleteFunc(slices.Clone(condition.Conjuncts()), func(e *registry.Expr) bool {
		return slices.ContainsFunc(e.Columns(), func(id int) bool { return !slices.Contains(keys, id) })
	})
	if len(onKeys) == 0 {
		return scan
	}
	test := x.evaluators(keys, registry.And(onKeys...))
	defer test.Close()
	files, err := test.of(0).Filter(ctx, values, types.AllRows(values.Rows))
	if err != nil {
		return scan // the filter itself fails, if a row gets that far
	}
	x.Stats.FilesSkipped.Add(int64(values.Rows - len(files)))
	narrowed := *scan
	narrowed.Source = source.Only(files)
	return &narrowed
}
