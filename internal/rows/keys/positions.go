package keys

import (
	"slices"

	"github.com/rhumb-geo/rhumb/internal/base/derived"
	"github.com/rhumb-geo/rhumb/internal/rows/tuning"
	"github.com/rhumb-geo/rhumb/types"
)

// groupsByPosition remembers the group of each position in dictionaries that outlast a batch, as a join's build side
// and a Parquet dictionary do. Grouping by their columns then hashes and compares each entry once, and not each row.
type groupsByPosition struct {
	dictionaries []*derived.Memo // one for each key column
	entries      []int32         // the group plus one, or 0 if it is unknown
	unknown      []int32
}

// adopt reports whether all the columns take the same positions of such dictionaries. It forgets any others.
func (g *groupsByPosition) adopt(columns []*types.Column) bool {
	isUnfit := func(c *types.Column) bool {
		return tuning.MemoOf(c) == nil || c.IsFlat() || c.Nulls() != nil || c != columns[0] && !slices.Equal(c.Positions(), columns[0].Positions())
	}
	if len(columns) == 0 || slices.ContainsFunc(columns, isUnfit) {
		return false
	}
	if !slices.EqualFunc(columns, g.dictionaries, func(c *types.Column, memo *derived.Memo) bool { return tuning.MemoOf(c) == memo }) {
		g.forget()
		for _, column := range columns {
			g.dictionaries = append(g.dictionaries, tuning.MemoOf(column))
		}
	}
	return true
}

func (g *groupsByPosition) forget() { g.dictionaries, g.entries = g.dictionaries[:0], g.entries[:0] }

// recall sets the groups of the rows whose positions are known, and returns the other rows.
func (g *groupsByPosition) recall(positions, rows, groups []int32) []int32 {
	unknown, entries := g.unknown[:0], g.entries
	for _, row := range rows {
		if at := int(positions[row]); at < len(entries) && entries[at] > 0 {
			groups[row] = entries[at] - 1
		} else {
			unknown = append(unknown, row)
		}
	}
	g.unknown = unknown
	return unknown
}

func (g *groupsByPosition) learn(positions, rows, groups []int32) {
	for _, row := range rows {
		at := int(positions[row])
		if at >= len(g.entries) {
			g.entries = append(g.entries, make([]int32, at+1-len(g.entries))...)
		}
		g.entries[at] = groups[row] + 1
	}
}
