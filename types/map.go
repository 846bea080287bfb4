package types

import (
	"cmp"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/base/reuse"
)

// Map is a value of a map type: a run of rows in a column of keys and one of values. No key is NULL.
type Map Array

// MapType returns map(key, value), whose values are [Map]. It is stored as array(row(key, value)), and is
// comparable if its parts are, whatever the order of the entries.
func MapType(key, value *Type) *Type {
	entries := ArrayType(RowType(Field{Name: "key", Type: key}, Field{Name: "value", Type: value}))
	t := Define[Map]("map("+key.name+","+value.name+")", entries)
	t.isMap = true
	t.keys = derivedKeys(func() keyKernel { return &mapKernel{keys: NewKeys(key), values: NewKeys(value)} }, key, value)
	t.keys.orderable = false
	return t
}

// IsMap reports whether t is from [MapType].
func (t *Type) IsMap() bool { return t.isMap }

// Parts returns the types that t is made of: an array's element, a map's key and value, or a row's fields.
// It is empty for other types.
func (t *Type) Parts() []*Type {
	switch {
	case t.isMap:
		return t.physical.element.Parts()
	case t.element != nil:
		return []*Type{t.element}
	}
	var parts []*Type
	for _, field := range t.fields {
		parts = append(parts, field.Type)
	}
	return parts
}

// WithParts returns the array, map or row type that has these in place of its [Type.Parts].
// Any other type is returned as it is.
func (t *Type) WithParts(parts ...*Type) *Type {
	switch {
	case t.isMap:
		return MapType(parts[0], parts[1])
	case t.element != nil:
		return ArrayType(parts[0])
	case len(t.fields) == 0:
		return t
	}
	fields := slices.Clone(t.fields)
	for i := range fields {
		fields[i].Type = parts[i]
	}
	return RowType(fields...)
}

// MapEntries returns the column that maps of type t take their entries from, with a row for each of keys and of values.
func MapEntries(t *Type, keys, values *Column) *Column {
	fields, entries := []*Column{keys, values}, make([]Row, keys.Len())
	for i := range entries {
		entries[i] = Row{fields, int32(i)}
	}
	return NewColumn(t.physical.element, entries, nil)
}

// NewMap returns the map of the rows from start up to end of a column from [MapEntries].
func NewMap(entries *Column, start, end int32) Map { return Map{entries, start, end} }

// Len returns the number of entries.
func (m Map) Len() int { return Array(m).Len() }

// Entries returns the columns that hold the keys and the values, and the map's rows in both.
// All three are nil for an empty map.
func (m Map) Entries() (keys, values *Column, rows []int32) {
	if m.Len() == 0 {
		return nil, nil, nil
	}
	// Whatever makes or copies a map leaves its entries in consecutive rows of the same two columns.
	first := At[Row](m.elements, m.start)
	return first.fields[0], first.fields[1], AllRows(int(first.row) + m.Len())[first.row:]
}

type mapKernel struct {
	keys, values           *Keys
	a, b                   []Map
	keyHashes, valueHashes []uint64
	aEntries, bEntries     []hashedEntry
	aRows, bRows           []int32
	outcomes               []int8
}

type hashedEntry struct {
	hash uint64
	row  int32
}

// hash is Presto Java's, in which the order of the entries does not count.
func (k *mapKernel) hash(c *Column, rows []int32, out []uint64) {
	for i, m := range gather(c, rows, &k.a) {
		out[i] = 0
		if m.Len() == 0 {
			continue
		}
		keys, values, entries := m.Entries()
		k.keys.Hash(keys, entries, reuse.Sized(&k.keyHashes, len(entries)))
		k.values.Hash(values, entries, reuse.Sized(&k.valueHashes, len(entries)))
		for entry, hash := range k.keyHashes {
			out[i] += hash ^ k.valueHashes[entry]
		}
	}
}

func (k *mapKernel) compare(a *Column, aRows []int32, b *Column, bRows []int32, rule NullRule, out []int8) {
	right := gather(b, bRows, &k.b)
	for i, left := range gather(a, aRows, &k.a) {
		out[i] = k.compareOne(left, right[i], rule)
	}
}

// compareOne pairs the entries by their keys, and compares the values. The sign of a difference means nothing.
func (k *mapKernel) compareOne(a, b Map, rule NullRule) int8 {
	if a.Len() != b.Len() || a.Len() == 0 {
		return oneIf(a.Len() != b.Len())
	}
	aKeys, aValues, aRows := a.Entries()
	bKeys, bValues, bRows := b.Entries()
	outcomes := reuse.Sized(&k.outcomes, len(aRows))
	k.keys.Compare(aKeys, aRows, bKeys, bRows, NullsLast, outcomes)
	if combine(outcomes, NullsLast) != 0 {
		if !k.pair(aKeys, k.byHash(aKeys, aRows, &k.aEntries), bKeys, k.byHash(bKeys, bRows, &k.bEntries)) {
			return 1
		}
		aRows, bRows = k.aRows, k.bRows
	}
	k.values.Compare(aValues, aRows, bValues, bRows, rule, outcomes)
	return combine(outcomes, rule)
}

func (k *mapKernel) byHash(keys *Column, rows []int32, buffer *[]hashedEntry) []hashedEntry {
	k.keys.Hash(keys, rows, reuse.Sized(&k.keyHashes, len(rows)))
	entries := reuse.Sized(buffer, len(rows))
	for i, row := range rows {
		entries[i] = hashedEntry{k.keyHashes[i], row}
	}
	slices.SortStableFunc(entries, func(a, b hashedEntry) int { return cmp.Compare(a.hash, b.hash) })
	return entries
}

// pair sets k.aRows and k.bRows to the rows of equal keys, and reports whether every key has a partner.
func (k *mapKernel) pair(aKeys *Column, a []hashedEntry, bKeys *Column, b []hashedEntry) bool {
	aRows, bRows, outcome := reuse.Sized(&k.aRows, len(a)), reuse.Sized(&k.bRows, len(a)), k.outcomes[:1]
	for i, entry := range a {
		aRows[i], outcome[0] = entry.row, 1
		for j := i; outcome[0] != 0; j++ { // more than once only for keys whose hashes collide
			if j == len(b) || b[j].hash != entry.hash {
				return false
			}
			b[i], b[j] = b[j], b[i]
			bRows[i] = b[i].row
			k.keys.Compare(aKeys, aRows[i:i+1], bKeys, bRows[i:i+1], NullsLast, outcome)
		}
	}
	return true
}
