package exec

import (
	"context"
	"errors"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/host/plan"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func init() { register((*execution).values) }

func (x *execution) values(ctx context.Context, n *plan.Node, op *plan.Values, out sink) error {
	all := types.Batch{Rows: len(op.Rows)}
	for i, place := range plan.Places(n.Columns, op.IDs) {
		column := types.NewBuilder(x.plan.FieldsOf(n.Columns[i : i+1])[0].Type)
		for rows := range slices.Chunk(op.Rows, table.BatchRows) {
			cells := make([]*registry.Expr, len(rows))
			for i, row := range rows {
				cells[i] = x.withAnswers(row[place])
			}
			if err := appendConstants(ctx, column, cells); err != nil {
				return err
			}
		}
		all.Columns = append(all.Columns, column.Column())
	}
	return x.replay(ctx, all, types.AllRows(all.Rows), out)
}

func appendConstants(ctx context.Context, column *types.Builder, cells []*registry.Expr) error {
	evaluator := registry.NewEvaluator(cells...)
	values, err := evaluator.Evaluate(ctx, types.Batch{Rows: 1}, types.AllRows(1))
	for i := 0; err == nil && i < len(values); i++ {
		column.Append(values[i], types.AllRows(1))
	}
	return errors.Join(err, evaluator.Close())
}
