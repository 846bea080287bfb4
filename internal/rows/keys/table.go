package keys

import (
	"context"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/base/reuse"
	"github.com/rhumb-geo/rhumb/internal/rows/tuning"
	"github.com/rhumb-geo/rhumb/types"
)

// Table numbers the distinct keys that it is given, from 0 up, and keeps the first value of each.
// NULL is a key like any other, as in GROUP BY; for =, pass only the rows of [Hasher.Definite].
//
// Each key becomes one word. A lone column with ordinals is its own word. Other keys use their
// hash and are then checked against the group's first value; one that finds a different key there
// tries a next word.
type Table struct {
	keyTypes  []*types.Type
	words     wordMap
	nullGroup int32 // of a lone column with ordinals, where every word is some value's
	builders  []*types.Builder
	stored    []*types.Column
	own       *Finder
	fresh     []int32
	known     groupsByPosition
}

const (
	// hashOfNull is not Presto's 0, which is also the hash of the number 0. Its bits are arbitrary.
	hashOfNull = 0x2545F4914F6CDD1D
	// collisionStep is odd, so a key's words never repeat. Its other bits are arbitrary.
	collisionStep = 0x5851F42D4C957F2D
)

// Mixed is [Hasher.Hash] for uses that need not agree with Presto. Its hashes of whole doubles differ in so few
// bits that those of two columns, such as a grid's cells, collide by the million.
func (h *Hasher) Mixed(columns []*types.Column, rows []int32) []uint64 {
	hashes := reuse.Sized(&h.hashes, len(rows))
	clear(hashes)
	for c, column := range columns {
		part := reuse.Sized(&h.column, len(rows))
		hashColumn(h.keys[c], column, rows, hashOfNull, part)
		for i, hash := range part {
			hash = (hashes[i] ^ hash) * 0xBF58476D1CE4E5B9 // a step of SplitMix64
			hashes[i] = hash ^ hash>>31
		}
	}
	return hashes
}

// NewTable returns an empty table for keys of these types, which have passed [Check].
// With no types, every row has the same key.
func NewTable(keyTypes ...*types.Type) *Table {
	t := &Table{keyTypes: keyTypes, words: newWordMap(), nullGroup: Absent}
	for _, keyType := range keyTypes {
		builder := types.NewBuilder(keyType)
		t.builders, t.stored = append(t.builders, builder), append(t.stored, builder.Column())
	}
	t.own = t.NewFinder()
	return t
}

// Watch makes Insert put off enlarging the table once ctx is done. Its results stay right.
func (t *Table) Watch(ctx context.Context) { t.words.ctx = ctx }

// Reset empties the table, and keeps its memory for new keys.
func (t *Table) Reset() {
	clear(t.words.slots)
	t.known.forget()
	t.words.groups, t.nullGroup = 0, Absent
	for _, builder := range t.builders {
		builder.Reset()
	}
}

// Len returns the number of groups.
func (t *Table) Len() int { return int(t.words.groups) }

// Keys returns the key columns, with a row for each group. They grow with the table.
func (t *Table) Keys() []*types.Column { return t.stored }

// Size returns roughly the bytes held.
func (t *Table) Size() int64 {
	size := t.words.size() + reuse.Bytes(t.known.entries)
	for _, builder := range t.builders {
		size += builder.Size()
	}
	return size
}

// Insert sets groups[row], for each of rows, to the group of its key, and copies the keys that are
// new. It returns the rows that began a group, ascending if rows are, and valid until the next call.
func (t *Table) Insert(columns []*types.Column, rows, groups []int32) (fresh []int32) {
	if !t.known.adopt(columns) {
		return t.insert(columns, rows, groups)
	}
	rows = t.known.recall(columns[0].Positions(), rows, groups)
	fresh = t.insert(columns, rows, groups)
	t.known.learn(columns[0].Positions(), rows, groups)
	return fresh
}

func (t *Table) insert(columns []*types.Column, rows, groups []int32) (fresh []int32) {
	t.fresh = t.fresh[:0]
	f := t.own
	if f.isExact() {
		present, nulls := f.splitNulls(columns[0], rows)
		t.insertWords(pack(tuning.PackedOrdinals(f.keys[0], columns[0], present)), columns, present, groups)
		t.insertNulls(nulls, groups)
	} else {
		for words := f.firstWords(columns, rows); len(rows) > 0; {
			t.insertWords(pack(words, 0), columns, rows, groups)
			words, rows = f.collided(words, columns, rows, groups)
		}
	}
	if !slices.IsSorted(t.fresh) {
		slices.Sort(t.fresh)
	}
	return t.fresh
}

func (t *Table) insertWords(words packedWords, columns []*types.Column, rows, groups []int32) {
	known := len(t.fresh)
	t.fresh = t.words.insert(words, rows, groups, t.fresh)
	for c, builder := range t.builders {
		builder.Append(columns[c], t.fresh[known:])
	}
}

func (t *Table) insertNulls(rows, groups []int32) {
	if len(rows) > 0 && t.nullGroup == Absent {
		t.nullGroup = t.words.groups
		t.words.groups++
		t.builders[0].AppendNull()
		t.fresh = append(t.fresh, rows[0])
	}
	for _, row := range rows {
		groups[row] = t.nullGroup
	}
}

// Finder looks keys up in a table. Each goroutine has its own, and any number may be in use at
// once while nothing is being inserted.
type Finder struct {
	*Hasher
	table                 *Table
	words                 []int64
	rows, others, claimed []int32
	orders, differences   []int8
}

// NewFinder returns a finder for one goroutine.
func (t *Table) NewFinder() *Finder { return &Finder{Hasher: NewHasher(t.keyTypes...), table: t} }

// Find sets groups[row], for each of rows, to the group of its key, or to [Absent].
func (f *Finder) Find(columns []*types.Column, rows, groups []int32) {
	if f.isExact() {
		present, nulls := f.splitNulls(columns[0], rows)
		f.table.words.lookup(pack(tuning.PackedOrdinals(f.keys[0], columns[0], present)), present, groups)
		for _, row := range nulls {
			groups[row] = f.table.nullGroup
		}
		return
	}
	for words := f.firstWords(columns, rows); len(rows) > 0; {
		f.table.words.lookup(pack(words, 0), rows, groups)
		words, rows = f.collided(words, columns, rows, groups)
	}
}

// isExact reports whether equal words mean equal keys.
func (f *Finder) isExact() bool { return len(f.keys) == 1 && tuning.HasOrdinals(f.keys[0]) }

func (f *Finder) splitNulls(column *types.Column, rows []int32) (present, nulls []int32) {
	isNull := column.Nulls()
	if isNull == nil {
		return rows, nil
	}
	f.rows, f.others = f.rows[:0], f.others[:0]
	for _, row := range rows {
		if isNull[row] {
			f.others = append(f.others, row)
		} else {
			f.rows = append(f.rows, row)
		}
	}
	return f.rows, f.others
}

func (f *Finder) firstWords(columns []*types.Column, rows []int32) []int64 {
	words := reuse.Sized(&f.words, len(rows))
	for i, hash := range f.Mixed(columns, rows) {
		words[i] = int64(hash)
	}
	return words
}

// collided returns the rows whose word led to the group of a different key, with their next words.
func (f *Finder) collided(words []int64, columns []*types.Column, rows, groups []int32) ([]int64, []int32) {
	found, claimed, n := reuse.Sized(&f.others, len(rows)), reuse.Sized(&f.claimed, len(rows)), 0
	for i, row := range rows {
		found[n], claimed[n], words[n] = row, groups[row], words[i]
		if groups[row] != Absent {
			n++
		}
	}
	orders, differences := reuse.Sized(&f.orders, n), reuse.Sized(&f.differences, n)
	clear(differences)
	for c, column := range columns {
		f.keys[c].Compare(column, found[:n], f.table.stored[c], claimed[:n], types.NullsLast, orders)
		for i, order := range orders {
			differences[i] |= order
		}
	}
	f.rows = f.rows[:0]
	for i, difference := range differences {
		if difference != 0 {
			words[len(f.rows)] = words[i] + collisionStep
			f.rows = append(f.rows, found[i])
		}
	}
	return words[:len(f.rows)], f.rows
}
