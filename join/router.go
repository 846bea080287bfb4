package join

import (
	"github.com/rhumb-geo/rhumb/internal/algo/kdb"
	"github.com/rhumb-geo/rhumb/internal/base/reuse"
	"github.com/rhumb-geo/rhumb/internal/rows/keys"
	"github.com/rhumb-geo/rhumb/types"
)

// router sends carried rows to partitions, for one goroutine. Its results are valid until its next call.
type router struct {
	plan     *Plan
	hasher   *keys.Hasher
	eligible []int32
	boxes    []types.Box
	ids      []int32
	// rows[i] goes to partitions[i].
	rows, partitions []int32
}

// locate returns the rows that can match, and their boxes.
func (r *router) locate(side Side, batch types.Batch) ([]int32, []types.Box) {
	in := &r.plan.inputs[side]
	rows := in.eligible(&r.eligible, batch, types.AllRows(batch.Rows))
	r.boxes = r.plan.boxes.ofBatch(r.boxes, side, in.keyColumns(batch), rows)
	return rows, r.boxes
}

// byCell sends each row that can match to every cell that its box meets. Rows ascend.
func (r *router) byCell(tree *kdb.Tree, side Side, batch types.Batch) (rows, partitions []int32) {
	r.rows, r.partitions = r.rows[:0], r.partitions[:0]
	eligible, boxes := r.locate(side, batch)
	for i, row := range eligible {
		r.partitions = tree.Search(r.partitions, boxes[i])
		for len(r.rows) < len(r.partitions) {
			r.rows = append(r.rows, row)
		}
	}
	return r.rows, r.partitions
}

// byKey sends each row that can match to one of count partitions, by its equality keys if it has any.
func (r *router) byKey(count int, side Side, batch types.Batch) (rows, partitions []int32) {
	in := &r.plan.inputs[side]
	rows = in.eligible(&r.eligible, batch, types.AllRows(batch.Rows))
	r.partitions = fill(reuse.Sized(&r.partitions, len(rows)), 0)
	if count > 1 {
		columns := in.keyColumns(batch)[:r.plan.method.EqualKeys]
		if r.hasher == nil {
			r.hasher = keys.NewHasher(typesOf(columns)...)
		}
		reuse.Sized(&r.ids, batch.Rows)
		r.hasher.Partition(columns, rows, count, r.ids)
		for i, row := range rows {
			r.partitions[i] = r.ids[row]
		}
	}
	return rows, r.partitions
}
