// Package keys groups, looks up, sorts and partitions rows by key columns. It knows no type:
// equality, order and hash all come from [types.Keys], a column at a time.
package keys

import (
	"github.com/rhumb-geo/rhumb/internal/base/reuse"
	"github.com/rhumb-geo/rhumb/types"
)

// Check returns a SYNTAX_ERROR unless values of t can be tested for equality.
// use names the place, such as "GROUP BY".
func Check(t *types.Type, use string) error {
	if t.Comparable() {
		return nil
	}
	return refuse(t, "equality", use)
}

// CheckOrder is [Check] for a place that sorts values.
func CheckOrder(t *types.Type, use string) error {
	if t.Orderable() {
		return nil
	}
	return refuse(t, "order", use)
}

func refuse(t *types.Type, lacks, use string) error {
	return types.Errorf(types.SyntaxError, "%s has no %s, so it cannot be used in %s%s", t, lacks, use, alternative(t))
}

func alternative(t *types.Type) string {
	switch t {
	case types.GeometryType:
		return "; compare shapes with ST_Equals(a, b), or use ST_AsBinary(g) as the key"
	case types.SphericalGeographyType:
		return "; after to_geometry(g), compare shapes with ST_Equals or use ST_AsBinary as the key"
	case types.BingTileType:
		return "; use bing_tile_quadkey(tile) as the key"
	}
	for _, part := range t.Parts() {
		if text := alternative(part); text != "" {
			return text
		}
	}
	return ""
}

// Hasher hashes rows of key columns. It belongs to one goroutine.
type Hasher struct {
	keys           []*types.Keys
	hashes, column []uint64
	outcomes       []int8
	definite       []int32
}

// NewHasher returns a hasher for columns of these types, which have passed [Check].
func NewHasher(keyTypes ...*types.Type) *Hasher {
	h := &Hasher{}
	for _, t := range keyTypes {
		h.keys = append(h.keys, types.NewKeys(t))
	}
	return h
}

// Hash returns Presto Java's hash of each of rows, at its index in rows. It is valid until the next call.
func (h *Hasher) Hash(columns []*types.Column, rows []int32) []uint64 {
	return h.hash(columns, rows, 0)
}

func (h *Hasher) hash(columns []*types.Column, rows []int32, ofNull uint64) []uint64 {
	hashes := reuse.Sized(&h.hashes, len(rows))
	if len(columns) == 0 {
		clear(hashes)
		return hashes
	}
	hashColumn(h.keys[0], columns[0], rows, ofNull, hashes)
	for c := 1; c < len(columns); c++ {
		part := reuse.Sized(&h.column, len(rows))
		hashColumn(h.keys[c], columns[c], rows, ofNull, part)
		for i, hash := range part {
			hashes[i] = 31*hashes[i] + hash // as Presto Java combines the hashes of columns
		}
	}
	return hashes
}

func hashColumn(keys *types.Keys, column *types.Column, rows []int32, ofNull uint64, out []uint64) {
	keys.Hash(column, rows, out)
	if nulls := column.Nulls(); nulls != nil {
		for i, row := range rows {
			if nulls[row] {
				out[i] = ofNull
			}
		}
	}
}

// Partition sets partitions[row], for each of rows, to a number below count that equal keys share.
// The hash is folded to 32 bits, and read as a fraction of count, which needs no division.
func (h *Hasher) Partition(columns []*types.Column, rows []int32, count int, partitions []int32) {
	for i, hash := range h.Hash(columns, rows) {
		partitions[rows[i]] = int32(uint64(uint32(hash^hash>>32)) * uint64(count) >> 32)
	}
}

// Definite returns those of rows whose keys hold no NULL at any depth: the only ones that = can
// match. The result is valid until the next call.
func (h *Hasher) Definite(columns []*types.Column, rows []int32) []int32 {
	for c, column := range columns {
		if t := column.Type(); column.Nulls() == nil && len(t.Parts()) == 0 {
			continue
		}
		outcomes := reuse.Sized(&h.outcomes, len(rows))
		h.keys[c].Compare(column, rows, column, rows, types.NullsInEquality, outcomes)
		kept := h.definite[:0]
		for i, row := range rows {
			if outcomes[i] != types.Indeterminate {
				kept = append(kept, row)
			}
		}
		rows, h.definite = kept, kept
	}
	return rows
}
