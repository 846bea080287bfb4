package types

import (
	"cmp"

	"github.com/rhumb-geo/rhumb/internal/base/reuse"
)

// derivedKeys returns the rules of an array or a row, which is a key as far as all its parts are.
func derivedKeys(newKernel func() keyKernel, parts ...*Type) keyRules {
	rules := keyRules{comparable: true, orderable: true, newKernel: newKernel}
	for _, part := range parts {
		rules.comparable = rules.comparable && part.Comparable()
		rules.orderable = rules.orderable && part.Orderable()
	}
	return rules
}

// hashMultiplier combines the hashes of parts, as Presto Java does.
const hashMultiplier = 31

// combine returns the outcome of a comparison from those of its parts, in order.
func combine(parts []int8, rule NullRule) (outcome int8) {
	for _, part := range parts {
		if part == Indeterminate && rule == NullsInEquality {
			outcome = Indeterminate // a later part may still differ
		} else if part != 0 {
			return part
		}
	}
	return outcome
}

type arrayKernel struct {
	elements *Keys
	a, b     []Array
	hashes   []uint64
	outcomes []int8
}

func (k *arrayKernel) hash(c *Column, rows []int32, out []uint64) {
	for i, array := range gather(c, rows, &k.a) {
		out[i] = 0
		if array.Len() == 0 {
			continue
		}
		column, elements := array.Elements()
		hashes := reuse.Sized(&k.hashes, len(elements))
		k.elements.Hash(column, elements, hashes)
		for _, hash := range hashes {
			out[i] = hashMultiplier*out[i] + hash
		}
	}
}

func (k *arrayKernel) compare(a *Column, aRows []int32, b *Column, bRows []int32, rule NullRule, out []int8) {
	right := gather(b, bRows, &k.b)
	for i, left := range gather(a, aRows, &k.a) {
		out[i] = k.compareOne(left, right[i], rule)
	}
}

func (k *arrayKernel) compareOne(a, b Array, rule NullRule) int8 {
	byLength, common := int8(cmp.Compare(a.Len(), b.Len())), min(a.Len(), b.Len())
	if common == 0 || (byLength != 0 && rule == NullsInEquality) {
		return byLength
	}
	aColumn, aRows := a.Elements()
	bColumn, bRows := b.Elements()
	outcomes := reuse.Sized(&k.outcomes, common)
	k.elements.Compare(aColumn, aRows[:common], bColumn, bRows[:common], rule, outcomes)
	return cmp.Or(combine(outcomes, rule), byLength)
}

type rowKernel struct {
	fields     []*Keys
	a, b       []Row
	aRow, bRow [1]int32
	fieldHash  [1]uint64
	outcomes   []int8
}

func newRowKernel(fields []*Type) *rowKernel {
	k := &rowKernel{outcomes: make([]int8, len(fields))}
	for _, field := range fields {
		k.fields = append(k.fields, NewKeys(field))
	}
	return k
}

func (k *rowKernel) hash(c *Column, rows []int32, out []uint64) {
	for i, value := range gather(c, rows, &k.a) {
		out[i], k.aRow[0] = 1, value.row
		for f, field := range k.fields {
			field.Hash(value.fields[f], k.aRow[:], k.fieldHash[:])
			out[i] = hashMultiplier*out[i] + k.fieldHash[0]
		}
	}
}

func (k *rowKernel) compare(a *Column, aRows []int32, b *Column, bRows []int32, rule NullRule, out []int8) {
	right := gather(b, bRows, &k.b)
	for i, left := range gather(a, aRows, &k.a) {
		k.aRow[0], k.bRow[0] = left.row, right[i].row
		for f, field := range k.fields {
			field.Compare(left.fields[f], k.aRow[:], right[i].fields[f], k.bRow[:], rule, k.outcomes[f:])
		}
		out[i] = combine(k.outcomes, rule)
	}
}
