package arrowbridge

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/rhumb-geo/rhumb/internal/rows/provenance"
	"github.com/rhumb-geo/rhumb/types"
)

// dictionary numbers the values of one field. It starts as its sources' dictionaries, and then grows,
// so that batches can share it.
type dictionary struct {
	typ     *arrow.DictionaryType
	unread  []provenance.Dictionary
	entries []string
	numbers map[string]int
	// shared is the entries as an array. It is only kept in Go's memory, which needs no release.
	shared arrow.ArrayData
}

func newDictionary(t *arrow.DictionaryType, values arrow.DataType, sources []provenance.Dictionary) *dictionary {
	// Only the sources know the order of their entries.
	d := &dictionary{unread: sources, numbers: map[string]int{}}
	d.typ = &arrow.DictionaryType{IndexType: t.IndexType, ValueType: values, Ordered: t.Ordered && len(sources) > 0}
	if d.isNarrow() && d.readSources() == nil && len(d.entries) > d.room() {
		d.typ.IndexType = arrow.PrimitiveTypes.Int32
	}
	return d
}

// room is how many entries the type of the indexes can tell apart.
func (d *dictionary) room() int {
	bits := min(d.typ.IndexType.(arrow.FixedWidthDataType).BitWidth(), 32)
	if bits == 32 || arrow.IsSignedInteger(d.typ.IndexType.ID()) {
		bits--
	}
	return 1 << bits
}

// isNarrow reports whether the indexes may be too few for the entries of all the batches of all the sources.
func (d *dictionary) isNarrow() bool { return d.room() <= 1<<16 }

func (d *dictionary) readSources() error {
	for ; len(d.unread) > 0; d.unread = d.unread[1:] {
		if err := d.unread[0](func(entry []byte) { d.number(entry) }, d.isNarrow()); err != nil {
			return fmt.Errorf("reading its dictionary: %w", err)
		}
	}
	return nil
}

func (d *dictionary) number(value []byte) int {
	number, known := d.numbers[string(value)]
	if !known {
		entry := string(value)
		number, d.shared = len(d.entries), nil
		d.numbers[entry], d.entries = number, append(d.entries, entry)
	}
	return number
}

func (d *dictionary) restart() {
	d.entries, d.shared = d.entries[:0], nil
	clear(d.numbers)
}

func (e *Encoder) dictionaryEncoded(field arrow.Field, d *dictionary, column *types.Column) (arrow.ArrayData, error) {
	// Outside Go's memory each batch has its own copy of the entries, so those of earlier batches are given up
	// once they would outweigh a batch of 4,096 rows.
	const mostCopied = 4096
	_, inGo := e.allocator.(*memory.GoAllocator)
	if !inGo && !d.typ.Ordered && len(d.entries) > mostCopied {
		d.restart()
	}
	if err := d.readSources(); err != nil {
		return nil, err
	}
	field.Type = d.typ.ValueType
	plain, err := e.encode(field, column)
	if err != nil {
		return nil, err
	}
	defer plain.Release()
	numbers := d.numberAll(e, SpanOf(plain))
	if len(d.entries) > d.room() && !d.typ.Ordered { // which takes a source that is not known
		d.restart()
		numbers = d.numberAll(e, SpanOf(plain))
	}
	if len(d.entries) > d.room() {
		return nil, types.Errorf(types.NotSupported, "it has more values than %s can hold; cast it to its SQL type", d.typ)
	}
	entries := d.shared
	if entries == nil {
		entries, err = e.binaries(d.typ.ValueType, len(d.entries), nil, func(dst []byte, i int) []byte { return append(dst, d.entries[i]...) })
		if err != nil {
			return nil, err
		}
	}
	if inGo {
		d.shared = entries
	} else {
		defer entries.Release()
	}
	indexes := e.Assemble(d.typ.IndexType, column.Len(), column.Nulls(), nil, e.integers(d.typ.IndexType, numbers))
	defer indexes.Release()
	return array.NewDataWithDictionary(d.typ, indexes.Len(), indexes.Buffers(), indexes.NullN(), 0, entries.(*array.Data)), nil
}

func (d *dictionary) numberAll(e *Encoder, plain Span) []int32 {
	numbers, values := e.arena.Ints(plain.Length), plain.Binaries()
	for slot := range numbers {
		numbers[slot] = 0
		if !plain.IsNull(slot) {
			value, _ := values.At(int32(slot)) // the encoder's own array is sound
			numbers[slot] = int32(d.number(value))
		}
	}
	return numbers
}

// runEncoded makes a run of the neighbouring rows that share a value's place, as those that were read from one do.
func (e *Encoder) runEncoded(field arrow.Field, t *arrow.RunEndEncodedType, column *types.Column) (arrow.ArrayData, error) {
	if t.RunEnds().ID() == arrow.INT16 && column.Len() >= 1<<15 {
		return nil, types.Errorf(types.NotSupported, "a batch of %d rows is too long for %s", column.Len(), t)
	}
	lasts, ends, at := e.arena.Ints(column.Len())[:0], e.arena.Ints(column.Len())[:0], column.Positions()
	for row := range int32(column.Len()) {
		if next := row + 1; int(next) == len(at) || at[next] != at[row] || column.IsNull(next) != column.IsNull(row) {
			lasts, ends = append(lasts, row), append(ends, next)
		}
	}
	field.Type = t.Encoded()
	values, err := e.encode(field, column.Take(lasts, &e.arena))
	if err != nil {
		return nil, err
	}
	runs := e.Assemble(t.RunEnds(), len(ends), nil, nil, e.integers(t.RunEnds(), ends))
	return e.Assemble(t, column.Len(), nil, []arrow.ArrayData{runs, values}), nil
}
