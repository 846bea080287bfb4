package spill

import (
	"slices"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/decimal256"

	"github.com/rhumb-geo/rhumb/internal/base/unsafeslice"
	"github.com/rhumb-geo/rhumb/internal/rows/badvalue"
	"github.com/rhumb-geo/rhumb/types"
)

// Rows are stored one after another, each value as a NULL flag and then its memory. Only the
// process that wrote them can read them, so the layout is neither portable nor checked. No public
// format would do: each changes some winding, empty member or envelope.

// Encoder writes the rows of one batch, for one goroutine.
type Encoder struct {
	columns      []*types.Column
	encoders     []encodeFunc
	hasBadValues bool
}

type encodeFunc func(dst []byte, row int32) []byte

// NewEncoder returns the encoder of a batch's columns.
func NewEncoder(columns []*types.Column) Encoder {
	e := Encoder{columns, make([]encodeFunc, len(columns)), badvalue.Check(columns...) != nil}
	for i, column := range columns {
		encode, _ := codecOf(column.Type())
		e.encoders[i] = encode(column)
	}
	return e
}

func (e *Encoder) appendRow(dst []byte, row int32) []byte {
	for _, encode := range e.encoders {
		dst = encode(dst, row)
	}
	return dst
}

// decoder gathers the values of one column.
type decoder interface {
	read(in *input)
	len() int32
	// finish returns the values read since it was last called.
	finish() *types.Column
}

func newDecoders(fields []types.Field) []decoder {
	decoders := make([]decoder, len(fields))
	for i, field := range fields {
		_, newDecoder := codecOf(field.Type)
		decoders[i] = newDecoder(field.Type)
	}
	return decoders
}

type (
	encoderMaker func(*types.Column) encodeFunc
	decoderMaker func(*types.Type) decoder
)

func codecOf(t *types.Type) (encoderMaker, decoderMaker) {
	switch physical := t.Physical(); {
	case physical.Element() != nil:
		return arrayEncoder, newArrayDecoder
	case physical.Fields() != nil:
		return rowEncoder, newRowDecoder
	case physical == types.GeometryType:
		return codec(appendGeometry, (*input).geometry)
	case physical == types.Varchar:
		return codec(appendString, func(in *input) string { return in.arena.Text(in.take(in.count())) })
	case physical == types.Varbinary:
		return codec(appendSlice[byte], func(in *input) []byte { return in.take(in.count()) })
	case physical == types.Boolean:
		return fixed[bool]()
	case physical == types.Tinyint:
		return fixed[int8]()
	case physical == types.Smallint:
		return fixed[int16]()
	case physical == types.Integer:
		return fixed[int32]()
	case physical == types.Bigint:
		return fixed[int64]()
	case physical == types.Real:
		return fixed[float32]()
	case physical == types.Double:
		return fixed[float64]()
	case physical == types.Int128:
		return fixed[decimal128.Num]()
	case physical == types.Int256:
		return fixed[decimal256.Num]()
	default:
		return fixed[struct{}]()
	}
}

func fixed[T any]() (encoderMaker, decoderMaker) {
	return codec(
		func(dst []byte, value T) []byte { return append(dst, unsafeslice.Bytes(unsafe.Slice(&value, 1))...) },
		func(in *input) (value T) {
			readInto(in, unsafe.Slice(&value, 1))
			return value
		})
}

func codec[T any](put func([]byte, T) []byte, get func(*input) T) (encoderMaker, decoderMaker) {
	return func(c *types.Column) encodeFunc { return encoderOf(c, put) },
		func(t *types.Type) decoder { return &valueDecoder[T]{typ: t, get: get} }
}

func encoderOf[T any](c *types.Column, put func([]byte, T) []byte) encodeFunc {
	values, at := types.Values[T](c), c.Positions()
	return func(dst []byte, row int32) []byte {
		if c.IsNull(row) {
			return append(dst, 1)
		}
		return put(append(dst, 0), values[at[row]])
	}
}

type valueDecoder[T any] struct {
	typ     *types.Type
	get     func(*input) T
	values  []T
	nulls   []bool
	anyNull bool
	// Arrays and rows point to parts before their contents are known, which finish fills in.
	children []decoder
	parts    []*types.Column
}

func (d *valueDecoder[T]) read(in *input) {
	var value T
	null := in.take(1)[0] == 1
	if !null {
		value = d.get(in)
	}
	d.values, d.nulls, d.anyNull = append(d.values, value), append(d.nulls, null), d.anyNull || null
}

func (d *valueDecoder[T]) len() int32 { return int32(len(d.values)) }

func (d *valueDecoder[T]) finish() *types.Column {
	for i, child := range d.children {
		*d.parts[i] = *child.finish()
	}
	var nulls []bool
	if d.anyNull {
		nulls = d.nulls
	}
	column := types.NewColumn(d.typ, d.values, nulls)
	d.values, d.nulls, d.anyNull = d.values[:0], d.nulls[:0], false
	return column
}

func nestedDecoder[T any](t *types.Type, fields []types.Field) *valueDecoder[T] {
	d := &valueDecoder[T]{typ: t, children: newDecoders(fields)}
	for range fields {
		d.parts = append(d.parts, new(types.Column))
	}
	return d
}

func arrayEncoder(c *types.Column) encodeFunc {
	var known *types.Column
	var encoder Encoder
	return encoderOf(c, func(dst []byte, array types.Array) []byte {
		dst = appendCount(dst, array.Len())
		elements, rows := array.Elements()
		if elements != known && len(rows) > 0 {
			known, encoder = elements, NewEncoder([]*types.Column{elements})
		}
		for _, row := range rows {
			dst = encoder.appendRow(dst, row)
		}
		return dst
	})
}

func newArrayDecoder(t *types.Type) decoder {
	d := nestedDecoder[types.Array](t, []types.Field{{Type: t.Physical().Element()}})
	d.get = func(in *input) types.Array {
		elements := d.children[0]
		start := elements.len()
		for range in.count() {
			elements.read(in)
		}
		return types.NewArray(d.parts[0], start, elements.len())
	}
	return d
}

func rowEncoder(c *types.Column) encodeFunc {
	var known []*types.Column
	var encoder Encoder
	return encoderOf(c, func(dst []byte, value types.Row) []byte {
		fields, row := value.Fields()
		if !slices.Equal(fields, known) {
			known, encoder = fields, NewEncoder(fields)
		}
		return encoder.appendRow(dst, row)
	})
}

func newRowDecoder(t *types.Type) decoder {
	d := nestedDecoder[types.Row](t, t.Physical().Fields())
	d.get = func(in *input) types.Row {
		var row int32
		for _, field := range d.children {
			row = field.len()
			field.read(in)
		}
		return types.NewRow(d.parts, row)
	}
	return d
}
