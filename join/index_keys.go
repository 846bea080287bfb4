package join

import (
	"context"

	"github.com/rhumb-geo/rhumb/internal/algo/rtree"
	"github.com/rhumb-geo/rhumb/internal/base/reuse"
	"github.com/rhumb-geo/rhumb/internal/rows/keys"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// smallGroup is the most rows of one key that are proposed without a look at their boxes. The least tree
// has a node of 256 bytes, which is as much as 8 boxes.
const smallGroup = 4

// keyIndex proposes the build rows whose equality keys are the probe's. With a spatial conjunct as
// well, each key has an index of boxes, so the join is fast whichever of the two is the selective one.
type keyIndex struct {
	equalities int
	table      *keys.Table
	// Group g has rows[starts[g]:starts[g+1]].
	starts, rows []int32
	boxes        boxFunc // nil without a spatial conjunct
	probe        Side
	trees        []*rtree.Tree // by group; nil for a small one
}

// keyIndexer returns the [Method.NewIndex] of a join with equality keys. boxes may be nil.
func keyIndexer(equalities int, boxes boxFunc) indexer {
	return func(ctx context.Context, build Side, columns []*types.Column, rows []int32) (Index, error) {
		x := &keyIndex{equalities: equalities, boxes: boxes, probe: build.Other()}
		return x, x.build(ctx, columns, rows)
	}
}

func (x *keyIndex) build(ctx context.Context, columns []*types.Column, rows []int32) error {
	x.table = keys.NewTable(typesOf(columns[:x.equalities])...)
	x.table.Watch(ctx)
	groups := make([]int32, columns[0].Len())
	for start := 0; start < len(rows); start += table.BatchRows {
		if err := ctx.Err(); err != nil {
			return err
		}
		x.table.Insert(columns[:x.equalities], rows[start:min(start+table.BatchRows, len(rows))], groups)
	}
	x.starts, x.rows = sortByGroup(rows, groups, x.table.Len())
	if x.boxes == nil {
		return nil
	}
	x.trees = make([]*rtree.Tree, x.table.Len())
	var boxes []types.Box
	for group := range x.trees {
		if rows := x.group(int32(group)); len(rows) > smallGroup && ctx.Err() == nil {
			boxes = x.boxes.ofAll(ctx, boxes, x.probe.Other(), columns, rows)
			x.trees[group] = newTree(ctx, boxes, rows)
		}
	}
	return nil
}

func typesOf(columns []*types.Column) []*types.Type {
	result := make([]*types.Type, len(columns))
	for i, column := range columns {
		result[i] = column.Type()
	}
	return result
}

// sortByGroup is a stable counting sort of rows by groups[row].
func sortByGroup(rows, groups []int32, count int) (starts, sorted []int32) {
	next, sorted := make([]int32, count+2), make([]int32, len(rows))
	for _, row := range rows {
		next[groups[row]+2]++
	}
	for i := 1; i < len(next); i++ {
		next[i] += next[i-1]
	}
	for _, row := range rows {
		sorted[next[groups[row]+1]] = row
		next[groups[row]+1]++
	}
	return next[:count+1], sorted
}

func (x *keyIndex) group(group int32) []int32 { return x.rows[x.starts[group]:x.starts[group+1]] }

func (x *keyIndex) NewSearcher() Searcher { return &keySearcher{index: x, finder: x.table.NewFinder()} }

type keySearcher struct {
	index        *keyIndex
	finder       *keys.Finder
	rows, groups []int32
	boxes        []types.Box
}

func (s *keySearcher) Begin(_ context.Context, columns []*types.Column, rows []int32) error {
	x := s.index
	s.rows, s.groups = rows, fill(reuse.Sized(&s.groups, columns[0].Len()), keys.Absent)
	s.finder.Find(columns[:x.equalities], s.finder.Definite(columns[:x.equalities], rows), s.groups)
	if x.boxes != nil {
		s.boxes = x.boxes.ofBatch(s.boxes, x.probe, columns, rows)
	}
	return nil
}

func (s *keySearcher) Search(found []int32, i int) ([]int32, error) {
	switch x, group := s.index, s.groups[s.rows[i]]; {
	case group == keys.Absent:
		return found, nil
	case x.trees != nil && x.trees[group] != nil:
		return x.trees[group].Search(found, s.boxes[i]), nil
	default:
		return append(found, x.group(group)...), nil
	}
}
