package join

import (
	"context"
	"errors"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/rhumb-geo/rhumb/internal/algo/kdb"
	"github.com/rhumb-geo/rhumb/types"
)

// Cell is one partition of a tree. A join with a cell gives only the pairs that this partition owns,
// so that the joins of all partitions together give each pair once.
//
// No partition can tell alone that a row is in no pair, so such a join is Inner. For the other kinds,
// carry a row id through the shuffle and join the matched ids back to their table.
type Cell struct {
	Tree      types.KdbTree
	Partition int
}

// Partitioner offers the steps of a partitioned spatial join singly, for an engine that shuffles rows
// itself: Sample some records, make a Tree, Assign the rows of both sides, and join each partition with
// its [Cell]. Every step must use the same [Spec] but for Cell, since Build decides whose boxes a
// constant radius widens. Records are read as by an [ArrowWorker]. A Partitioner belongs to one
// goroutine, and must be closed.
type Partitioner struct {
	readers  [2]*recordReader
	carriers [2]*carrier
	router   router
	sample   kdb.Sample
	text     types.KdbTree
	tree     *kdb.Tree
}

// NewPartitioner fails unless the plan is a spatial join other than ST_KNN, or its method has [Method.Boxes].
func (p *Plan) NewPartitioner() (*Partitioner, error) {
	if p.boxes == nil {
		return nil, p.notPartitionable()
	}
	p = p.withoutOutput()
	return &Partitioner{
		readers:  [2]*recordReader{Left: p.newRecordReader(Left), Right: p.newRecordReader(Right)},
		carriers: [2]*carrier{Left: p.newCarrier(Left), Right: p.newCarrier(Right)},
		router:   router{plan: p}, sample: kdb.Sample{Capacity: sampleBoxes},
	}, nil
}

// withoutOutput returns a plan that does not decode the columns that only the output needs.
func (p *Plan) withoutOutput() *Plan {
	narrow := *p
	for side := range narrow.inputs {
		in := &narrow.inputs[side]
		in.carried = in.carried[:slices.Max(append([]int{-1}, in.required...))+1]
	}
	return &narrow
}

func (p *Plan) notPartitionable() error {
	return types.Errorf(types.NotSupported, "only a spatial predicate, a distance limit or a method with boxes can be partitioned, not this %s", p)
}

// Sample takes in a record of either side. Memory stays bounded however many it gets.
func (p *Partitioner) Sample(ctx context.Context, side Side, record arrow.RecordBatch) error {
	carried, err := p.carry(ctx, side, record)
	if err != nil {
		return err
	}
	_, boxes := p.router.locate(side, carried)
	addToSample(&p.sample, boxes)
	return nil
}

func (p *Partitioner) carry(ctx context.Context, side Side, record arrow.RecordBatch) (types.Batch, error) {
	if side > Left {
		return types.Batch{}, types.Errorf(types.GenericUserError, "a join has no side number %d", side)
	}
	batch, err := p.readers[side].read(record, 0)
	if err != nil {
		return types.Batch{}, err
	}
	return p.carriers[side].carry(ctx, batch)
}

// Tree cuts the plane into cells that share the sample about evenly, and returns their number. That
// is up to twice the partitions asked for, and fewer if the rows lie on few spots or span many cells.
func (p *Partitioner) Tree(ctx context.Context, partitions int) (tree types.KdbTree, cells int, err error) {
	built, err := newPartitioning(ctx, p.sample.Boxes, partitions)
	if err != nil {
		return "", 0, err
	}
	leaves, _ := built.Leaves()
	return types.KdbTree(built.String()), len(leaves), nil
}

// Assign says that row rows[i] of the record goes to partitions[i]. Rows ascend; one may go to several
// partitions, or to none if it cannot match. As the indices of dictionary arrays, a partition's rows
// select its geometries without copying them. The results are valid until the next call.
func (p *Partitioner) Assign(
	ctx context.Context, tree types.KdbTree, side Side, record arrow.RecordBatch,
) (rows, partitions []int32, err error) {
	if p.tree == nil || tree != p.text {
		if p.tree, _, err = parseTiling(tree); err != nil {
			return nil, nil, err
		}
		p.text = tree
	}
	carried, err := p.carry(ctx, side, record)
	if err != nil {
		return nil, nil, err
	}
	rows, partitions = p.router.byCell(p.tree, side, carried)
	return rows, partitions, nil
}

// Close frees what the keys' functions hold.
func (p *Partitioner) Close() error {
	return errors.Join(p.carriers[Left].close(), p.carriers[Right].close())
}

// parseTiling refuses a tree with gaps or overlaps, which would lose or repeat pairs.
func parseTiling(text types.KdbTree) (*kdb.Tree, []kdb.Leaf, error) {
	tree, err := kdb.Parse(string(text))
	if err != nil {
		return nil, nil, types.Errorf(types.InvalidFunctionArgument, "the KDB tree is not valid: %w", err)
	}
	if tree != nil {
		if leaves, tiled := tree.Leaves(); tiled {
			return tree, leaves, nil
		}
	}
	return nil, nil, types.Errorf(types.InvalidFunctionArgument,
		"the KDB tree's leaves must tile the whole plane and be numbered in order from 0")
}

func (p *Plan) restrictToCell() error {
	cell := p.spec.Cell
	switch {
	case cell == nil:
		return nil
	case p.boxes == nil:
		return p.notPartitionable()
	case p.spec.Kind != Inner:
		return types.Errorf(types.NotSupported, "the join of one partition is inner, not %s; for an outer join, join its pairs back to the table by a key", p.spec.Kind)
	}
	_, leaves, err := parseTiling(cell.Tree)
	if err != nil {
		return err
	}
	if cell.Partition < 0 || cell.Partition >= len(leaves) {
		return types.Errorf(types.InvalidFunctionArgument, "the KDB tree has %d partitions, so none is number %d", len(leaves), cell.Partition)
	}
	p.cell = &leaves[cell.Partition]
	return nil
}
