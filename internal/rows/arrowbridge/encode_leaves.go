package arrowbridge

import (
	"math"
	"math/big"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/decimal256"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/google/uuid"

	"github.com/rhumb-geo/rhumb/internal/base/unsafeslice"
	"github.com/rhumb-geo/rhumb/internal/base/unsafetext"
	"github.com/rhumb-geo/rhumb/types"
)

// leaves undoes [decoder.leaves]. A value that the Arrow type cannot hold is an error, though none that was read from it is.
func (e *Encoder) leaves(field arrow.Field, column *types.Column) (arrow.ArrayData, error) {
	t := field.Type
	switch physical := column.Type().Physical(); {
	case physical == types.Varchar && isUUID(field):
		return converted(e, t, column, func(text string) (uuid.UUID, bool) {
			id, err := uuid.Parse(text)
			return id, err == nil
		})
	case physical == types.Varchar && !IsText(t):
		return e.parsed(t, column)
	case physical == types.Varchar:
		values, at := types.Values[string](column), column.Positions()
		return e.Binaries(t, column, func(dst []byte, row int) []byte { return append(dst, values[at[row]]...) })
	case physical == types.Varbinary:
		values, at := types.Values[[]byte](column), column.Positions()
		return e.Binaries(t, column, func(dst []byte, row int) []byte { return append(dst, values[at[row]]...) })
	case physical == types.Boolean:
		values, at := types.Values[bool](column), column.Positions()
		bits := e.bitmap(column.Len(), func(row int) bool { return !column.IsNull(int32(row)) && values[at[row]] })
		return e.Assemble(t, column.Len(), column.Nulls(), nil, bits), nil
	case isStoredAsItIs(t):
		return e.Assemble(t, column.Len(), column.Nulls(), nil, e.fixed(column)), nil
	}
	return e.numbers(t, column)
}

func (e *Encoder) fixed(column *types.Column) *memory.Buffer {
	switch column.Type().Physical() {
	case types.Tinyint:
		return gather[int8](e, column)
	case types.Smallint:
		return gather[int16](e, column)
	case types.Integer:
		return gather[int32](e, column)
	case types.Real:
		return gather[float32](e, column)
	case types.Double:
		return gather[float64](e, column)
	default:
		return gather[int64](e, column)
	}
}

func gather[T any](e *Encoder, column *types.Column) *memory.Buffer {
	values := types.Values[T](column)
	if column.IsFlat() && column.Nulls() == nil {
		return CopyToBuffer(e, values[:column.Len()])
	}
	buffer, out := NewBuffer[T](e, column.Len())
	clear(out)
	for row, position := range column.Positions() {
		if !column.IsNull(int32(row)) {
			out[row] = values[position]
		}
	}
	return buffer
}

func (e *Encoder) numbers(storage arrow.DataType, column *types.Column) (arrow.ArrayData, error) {
	switch t := storage.(type) {
	case *arrow.Uint8Type:
		return converted(e, t, column, narrowed[int16, uint8])
	case *arrow.Uint16Type:
		return converted(e, t, column, narrowed[int32, uint16])
	case *arrow.Uint32Type:
		return converted(e, t, column, narrowed[int64, uint32])
	case *arrow.Uint64Type:
		return converted(e, t, column, func(v decimal128.Num) (uint64, bool) { return v.LowBits(), v.HighBits() == 0 })
	case *arrow.Float16Type:
		return converted(e, t, column, halfOf)
	case *arrow.Date64Type:
		return converted(e, t, column, func(days int32) (int64, bool) { return int64(days) * millisInDay, true })
	case *arrow.Time32Type:
		return converted(e, t, column, func(millis int64) (int32, bool) {
			count, ok := inUnit(millis, 0, t.Unit)
			return int32(count), ok
		})
	case *arrow.Time64Type:
		unit := int64(t.Unit.Multiplier())
		return converted(e, t, column, func(nanos int64) (int64, bool) { return nanos / unit, nanos%unit == 0 })
	case *arrow.TimestampType:
		return e.timestamps(t, column)
	default:
		return e.decimals(storage.(arrow.DecimalType), column)
	}
}

func (e *Encoder) timestamps(t *arrow.TimestampType, column *types.Column) (arrow.ArrayData, error) {
	switch column.Type() {
	case types.TimestampType:
		return converted(e, t, column, func(millis int64) (int64, bool) { return inUnit(millis, 0, t.Unit) })
	case types.ZonedTimestampType:
		return converted(e, t, column, func(v types.ZonedTimestamp) (int64, bool) { return inUnit(v.Millis(), 0, t.Unit) })
	default:
		return converted(e, t, column, func(v types.PreciseTimestamp) (int64, bool) { return inUnit(v.Millis(), v.Nanos(), t.Unit) })
	}
}

// inUnit undoes [fromUnit], and reports whether it can.
func inUnit(millis, nanos int64, unit arrow.TimeUnit) (count int64, ok bool) {
	switch unit {
	case arrow.Second:
		count = millis / 1e3
	case arrow.Millisecond:
		count = millis
	case arrow.Microsecond:
		count = millis*1e3 + nanos/1e3
	default:
		count = millis*1e6 + nanos
	}
	backMillis, backNanos := fromUnit(count, unit)
	return count, backMillis == millis && backNanos == nanos
}

func (e *Encoder) decimals(t arrow.DecimalType, column *types.Column) (arrow.ArrayData, error) {
	width := t.(arrow.FixedWidthDataType).BitWidth() / 8
	buffer, out := NewBuffer[byte](e, width*column.Len())
	clear(out)
	for row := range int32(column.Len()) {
		if column.IsNull(row) {
			continue
		}
		unscaled := types.DecimalAt(column, row).Unscaled
		if t.GetScale() < 0 {
			unscaled = decimal256.FromBigInt(new(big.Int).Quo(unscaled.BigInt(), decimal256.GetScaleMultiplier(int(-t.GetScale())).BigInt()))
		}
		// The low bytes of a number in two's complement are that number, if its precision lets it fit.
		words := unscaled.Array()
		copy(out[width*int(row):], unsafeslice.Bytes(words[:])[:width])
	}
	return e.Assemble(t, column.Len(), column.Nulls(), nil, buffer), nil
}

func narrowed[From int16 | int32 | int64, To uint8 | uint16 | uint32](v From) (To, bool) {
	return To(v), From(To(v)) == v
}

func converted[From, To any](e *Encoder, t arrow.DataType, column *types.Column, convert func(From) (To, bool)) (arrow.ArrayData, error) {
	values := types.Values[From](column)
	buffer, out := NewBuffer[To](e, column.Len())
	clear(out)
	for row, position := range column.Positions() {
		if column.IsNull(int32(row)) {
			continue
		}
		var ok bool
		if out[row], ok = convert(values[position]); !ok {
			buffer.Release()
			return nil, misfit(column, int32(row), t)
		}
	}
	return e.Assemble(t, column.Len(), column.Nulls(), nil, buffer), nil
}

// parsed has arrow-go read back the text that it wrote.
func (e *Encoder) parsed(t arrow.DataType, column *types.Column) (arrow.ArrayData, error) {
	builder := array.NewBuilder(e.allocator, t)
	defer builder.Release()
	for row := range int32(column.Len()) {
		if column.IsNull(row) {
			builder.AppendNull()
		} else if builder.AppendValueFromString(types.At[string](column, row)) != nil {
			return nil, misfit(column, row, t)
		}
	}
	values := builder.NewArray()
	defer values.Release()
	values.Data().Retain()
	return values.Data(), nil
}

// Binaries writes the bytes that appendRow gives for each row that is not NULL, in any layout of strings or bytes.
func (e *Encoder) Binaries(
	t arrow.DataType, column *types.Column, appendRow func(dst []byte, row int) []byte,
) (arrow.ArrayData, error) {
	return e.binaries(t, column.Len(), column.Nulls(), appendRow)
}

// binaries also takes the bytes of any type of a fixed width.
func (e *Encoder) binaries(
	t arrow.DataType, length int, nulls []bool, appendRow func(dst []byte, row int) []byte,
) (arrow.ArrayData, error) {
	fixed, isFixed := t.(arrow.FixedWidthDataType)
	ends, data := e.arena.Ints(length+1), e.scratch[:0]
	ends[0] = 0
	for row := range length {
		if nulls == nil || !nulls[row] {
			data = appendRow(data, row)
		} else if isFixed {
			data = append(data, make([]byte, fixed.BitWidth()/8)...)
		}
		if len(data) > math.MaxInt32 {
			return nil, errBatchTooLarge
		}
		ends[row+1] = int32(len(data))
		if size := int(ends[row+1] - ends[row]); isFixed && size != fixed.BitWidth()/8 {
			return nil, types.Errorf(types.GenericUserError, "%s cannot hold a value of %d bytes", t, size)
		}
	}
	e.scratch = data
	if _, isView := t.(arrow.BinaryViewDataType); isView {
		return e.Assemble(t, length, nulls, nil, e.views(data, ends), CopyToBuffer(e, data)), nil
	}
	if isFixed {
		return e.Assemble(t, length, nulls, nil, CopyToBuffer(e, data)), nil
	}
	return e.Assemble(t, length, nulls, nil, e.offsets(t, ends), CopyToBuffer(e, data)), nil
}

var errBatchTooLarge = types.Errorf(types.NotSupported, "a batch is past Arrow's limit of 2 GiB in one array")

func (e *Encoder) views(data []byte, ends []int32) *memory.Buffer {
	buffer, views := NewBuffer[arrow.ViewHeader](e, len(ends)-1)
	clear(views)
	for i := range views {
		views[i].SetString(unsafetext.String(data[ends[i]:ends[i+1]]))
		if !views[i].IsInline() {
			views[i].SetIndexOffset(0, ends[i])
		}
	}
	return buffer
}
