package types

import (
	"fmt"
	"reflect"
)

// keyRules is how a type behaves as a key. The zero value is that of a type that is not one.
type keyRules struct {
	comparable, orderable bool
	newKernel             func() keyKernel
}

// keyKernel compares and hashes rows that are not NULL. It holds one goroutine's scratch memory.
type keyKernel interface {
	hash(c *Column, rows []int32, out []uint64)
	compare(a *Column, aRows []int32, b *Column, bRows []int32, rule NullRule, out []int8)
}

// Option tells [Define] how a type behaves as a key. A type without options is not a key:
// statements cannot compare, group, join or sort by it.
type Option func(*Type)

// Comparable gives the type =, IN, GROUP BY, DISTINCT and hash joins.
// Unless [WithHooks] or [WithOrdinals] says otherwise, values are compared as they are stored.
func Comparable() Option { return func(t *Type) { t.keys.comparable = true } }

// Orderable is [Comparable], and also gives the type <, BETWEEN, ORDER BY, min and max.
func Orderable() Option {
	return func(t *Type) { t.keys.comparable, t.keys.orderable = true, true }
}

// WithHooks gives a type its own equality, order and hash. Each hook gets a run of a column's values,
// none NULL, and fills out, which is as long. compare writes a negative number, zero or a positive
// number as a[i] is less than, equal to or greater than b[i]; for a type that is not [Orderable],
// only zero matters. Equal values must have equal hashes. Goroutines call the hooks at once, and
// the hooks must neither change nor keep their input.
func WithHooks[T any](compare func(a, b []T, out []int8), hash func(values []T, out []uint64)) Option {
	return withKernel[T](func() keyKernel { return &hookKernel[T]{compareHook: compare, hashHook: hash} })
}

// WithOrdinals is a faster [WithHooks], for a type whose equality and order are those of one int64
// for each value. The hook writes those numbers, and a value's hash is that of its number as a bigint.
func WithOrdinals[T any](ordinals func(values []T, out []int64)) Option {
	return withOrdinals(ordinals, nil)
}

func withOrdinals[T any](ordinals func([]T, []int64), hash func([]T, []uint64)) Option {
	return withKernel[T](func() keyKernel { return &ordinalKernel[T]{ordinalHook: ordinals, hashHook: hash} })
}

func withKernel[T any](newKernel func() keyKernel) Option {
	return func(t *Type) {
		if !t.storage.holds(reflect.TypeFor[T]()) {
			panic(fmt.Sprintf("type %s: its hooks cannot take Go values of type %s", t, reflect.TypeFor[T]()))
		}
		t.keys.newKernel = newKernel
	}
}

// Comparable reports whether values of the type can be tested for equality and hashed.
func (t *Type) Comparable() bool { return t.keys.comparable }

// Orderable reports whether values of the type can be sorted.
func (t *Type) Orderable() bool { return t.keys.orderable }

// NullRule says what a comparison makes of NULL, at any depth of an array or a row.
type NullRule uint8

const (
	// NullsLast makes NULL equal to NULL and greater than any value, as grouping and sorting do.
	NullsLast NullRule = iota
	// NullsInEquality is the rule of =: [Indeterminate], unless the parts that are not NULL differ.
	// The sign of a difference means nothing.
	NullsInEquality
	// NullsInOrder is the rule of <: [Indeterminate] if a NULL comes before the first difference.
	NullsInOrder
)

// Indeterminate is the outcome of a comparison that a NULL leaves open. The others are -1, 0 and 1.
const Indeterminate int8 = 2

// Keys compares and hashes columns of one type, be they flat, constant or dictionary. Everything
// that treats values as keys goes through it. It holds scratch memory, so it belongs to one goroutine.
//
// Rows may come in any order and repeat. Result i is that of rows[i].
type Keys struct {
	kernel       keyKernel
	ordinal      ordinalSource // nil unless the type has ordinals
	aRows, bRows []int32
}

// NewKeys returns the keys of a type, and panics unless it is comparable.
func NewKeys(t *Type) *Keys {
	if !t.Comparable() {
		panic(fmt.Sprintf("type %s is not comparable", t))
	}
	k := &Keys{kernel: t.keys.newKernel()}
	k.ordinal, _ = k.kernel.(ordinalSource)
	return k
}

// Hash writes each row's hash to out. For the built-in types, and for arrays and rows of them,
// it is the value that Presto Java computes, and for NULL it is 0.
func (k *Keys) Hash(c *Column, rows []int32, out []uint64) {
	if c.Nulls() == nil {
		k.kernel.hash(c, rows, out[:len(rows)])
		return
	}
	k.aRows = k.aRows[:0]
	for _, row := range rows {
		if !c.nulls[row] {
			k.aRows = append(k.aRows, row)
		}
	}
	present := len(k.aRows)
	k.kernel.hash(c, k.aRows, out[:present])
	// Spreading from the end moves each result before its place is overwritten.
	for i := len(rows) - 1; i >= 0; i-- {
		if c.nulls[rows[i]] {
			out[i] = 0
		} else {
			present--
			out[i] = out[present]
		}
	}
}

// Compare writes to out[i] whether row aRows[i] of a is less than (-1), equal to (0) or greater
// than (1) row bRows[i] of b, or else [Indeterminate].
func (k *Keys) Compare(a *Column, aRows []int32, b *Column, bRows []int32, rule NullRule, out []int8) {
	if a.Nulls() == nil && b.Nulls() == nil {
		k.kernel.compare(a, aRows, b, bRows[:len(aRows)], rule, out[:len(aRows)])
		return
	}
	k.aRows, k.bRows = k.aRows[:0], k.bRows[:0]
	for i, row := range aRows {
		if !a.IsNull(row) && !b.IsNull(bRows[i]) {
			k.aRows, k.bRows = append(k.aRows, row), append(k.bRows, bRows[i])
		}
	}
	present := len(k.aRows)
	k.kernel.compare(a, k.aRows, b, k.bRows, rule, out[:present])
	for i := len(aRows) - 1; i >= 0; i-- {
		switch aNull, bNull := a.IsNull(aRows[i]), b.IsNull(bRows[i]); {
		case !aNull && !bNull:
			present--
			out[i] = out[present]
		case rule == NullsLast:
			out[i] = oneIf(aNull) - oneIf(bNull)
		default:
			out[i] = Indeterminate
		}
	}
}

// oneIf compiles to no branch.
func oneIf(condition bool) int8 {
	if condition {
		return 1
	}
	return 0
}
