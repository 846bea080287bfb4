package exec

import (
	"context"
	"math"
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
		in.valueFilters = x.valueFilters(ctx, scan, op.Condition)
		return x.scan(ctx, input, x.skipFiles(ctx, scan, op.Condition), in)
	}
	return x.run(ctx, input, in)
}

// valueFilters returns what a condition says of single columns, for a source that has statistics.
func (x *execution) valueFilters(ctx context.Context, scan *plan.Scan, condition *registry.Expr) (filters []table.ValueFilter) {
	condition = x.withAnswers(condition)
	for _, id := range condition.Columns() {
		others := func(e *registry.Expr) bool { return !slices.Equal(e.Columns(), []int{id}) }
		test := x.plan.BoundsTest(registry.And(slices.DeleteFunc(slices.Clone(condition.Conjuncts()), others)...))
		if test == nil {
			continue
		}
		filter := table.ValueFilter{Field: id - scan.First, Type: x.plan.FieldsOf([]int{id})[0].Type}
		filter.Admits = func(least, greatest *types.Column, rows []int32) []int32 {
			evaluator := registry.NewEvaluator(test)
			defer evaluator.Close()
			admitted, err := evaluator.Filter(ctx, types.Batch{Columns: []*types.Column{least, greatest}, Rows: least.Len()}, rows)
			if err != nil {
				return rows // the filter itself fails, if a row gets that far
			}
			return slices.Clone(admitted)
		}
		if !admitsNaN(filter) {
			filters = append(filters, filter)
		}
	}
	return filters
}

// admitsNaN matters because NaN is the greatest of all numbers in SQL, and statistics leave it out.
func admitsNaN(filter table.ValueFilter) bool {
	var nan *types.Column
	switch filter.Type {
	case types.Double:
		nan = types.ColumnOf(math.NaN())
	case types.Real:
		nan = types.ColumnOf(float32(math.NaN()))
	default:
		return false
	}
	return len(filter.Admits(nan, nan, types.AllRows(1))) > 0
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
