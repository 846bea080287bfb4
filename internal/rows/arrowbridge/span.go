package arrowbridge

import (
	"errors"
	"fmt"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"

	"github.com/rhumb-geo/rhumb/internal/base/unsafeslice"
	"github.com/rhumb-geo/rhumb/types"
)

// Span is a run of an Arrow array's slots, read in place. Nothing in the array is trusted: each buffer
// is seen as a Go slice of its true length, so a wrong size is caught and is never a stray read.
type Span struct {
	Data           arrow.ArrayData
	Offset, Length int // Offset counts from the start of the buffers
}

// SpanOf returns all of an array's slots.
func SpanOf(data arrow.ArrayData) Span { return Span{data, data.Offset(), data.Len()} }

// LayoutType returns the type that says how the buffers are laid out.
func (s Span) LayoutType() arrow.DataType {
	if extension, ok := s.Data.DataType().(arrow.ExtensionType); ok {
		return extension.StorageType()
	}
	return s.Data.DataType()
}

func (s Span) bytes(buffer int) []byte {
	if b := s.Data.Buffers()[buffer]; b != nil {
		return b.Bytes()[:b.Len():b.Len()]
	}
	return nil
}

// Slots returns the span's part of a buffer of fixed-width values.
func Slots[T any](s Span, buffer int) []T {
	if s.Length == 0 {
		return nil
	}
	return unsafeslice.Cast[T](s.bytes(buffer))[s.Offset : s.Offset+s.Length]
}

// child returns the slots from start up to end of a child array.
func (s Span) child(i int, start, end int) (Span, error) {
	child := s.Data.Children()[i]
	if start < 0 || start > end || end > child.Len() || end-start > math.MaxInt32 {
		return Span{}, BadOffsets(start, end, child.Len())
	}
	return Span{child, child.Offset() + start, end - start}, nil
}

// validity returns the bitmap of rows that are not NULL, or nil when none is NULL.
func (s Span) validity() []byte {
	if s.Data.NullN() == 0 || len(s.Data.Buffers()) == 0 || len(s.bytes(0)) == 0 {
		return nil
	}
	return s.bytes(0)
}

// IsNull reports whether the array's own bitmap makes a slot NULL.
func (s Span) IsNull(slot int) bool {
	validity := s.validity()
	return validity != nil && bitutil.BitIsNotSet(validity, s.Offset+slot)
}

// checkSize refuses a length that the buffers cannot back, before memory is set aside for it.
func (s Span) checkSize() error {
	if s.Offset < 0 || s.Length < 0 || s.Length > math.MaxInt32 {
		return Damaged(fmt.Errorf("it has %d slots from %d on", s.Length, s.Offset))
	}
	var room int
	switch t := s.LayoutType(); {
	case s.Length == 0:
		return nil
	case len(s.Data.Buffers()) > 1 && t.ID() == arrow.BOOL:
		room = 8 * len(s.bytes(1))
	case len(s.Data.Buffers()) > 1 && len(s.bytes(1)) > 0:
		room = len(s.bytes(1))
	default:
		room = maxUnbackedSlots + s.Offset // NULLs, runs and structs have no buffer of their own
	}
	if s.Offset+s.Length > room {
		return Damaged(errors.New("its buffers are shorter than its length"))
	}
	return nil
}

// maxUnbackedSlots bounds what a mere claim can cost: 2^27 rows are 512 MB of row numbers, and far more
// than writers put in a batch.
const maxUnbackedSlots = 1 << 27

// Offsets holds where the slots of a list or binary array start and end, in 32 or 64 bits.
type Offsets struct {
	narrow []int32
	wide   []int64
}

// Offsets returns those of a list or binary array, unchecked.
func (s Span) Offsets() Offsets {
	if s.Length == 0 {
		return Offsets{narrow: []int32{0}}
	}
	s.Length++
	switch s.LayoutType().ID() {
	case arrow.LARGE_LIST, arrow.LARGE_BINARY, arrow.LARGE_STRING:
		return Offsets{wide: Slots[int64](s, 1)}
	default:
		return Offsets{narrow: Slots[int32](s, 1)}
	}
}

// At returns where slot i starts, and so where the one before it ends.
func (o Offsets) At(i int) int {
	if o.wide != nil {
		return int(o.wide[i])
	}
	return int(o.narrow[i])
}

// Within returns slot i's range, which must lie among limit elements.
func (o Offsets) Within(i, limit int) (start, end int, err error) {
	start, end = o.At(i), o.At(i+1)
	if start < 0 || start > end || end > limit {
		return 0, 0, BadOffsets(start, end, limit)
	}
	return start, end, nil
}

// Binaries reads any of Arrow's layouts of strings and bytes, and the bits of fixed-width values.
type Binaries struct {
	Span
	data    []byte
	offsets Offsets
	views   []arrow.ViewHeader
	viewed  int // the buffer that the last view was into, and that data is; 0 before the first
	width   int // -1 unless values have a fixed width
}

// Binaries returns a reader of the span's values.
func (s Span) Binaries() Binaries {
	b := Binaries{Span: s, width: -1}
	switch t := s.LayoutType().(type) {
	case arrow.BinaryViewDataType:
		b.views = Slots[arrow.ViewHeader](s, 1)
	case arrow.FixedWidthDataType:
		b.data, b.width = s.bytes(1), t.BitWidth()/8
	default:
		b.data, b.offsets = s.bytes(2), s.Offsets()
	}
	return b
}

// At returns a slot's bytes, in the array's memory.
func (b *Binaries) At(slot int32) ([]byte, error) {
	data := b.data
	var start, end int
	switch {
	case b.width >= 0:
		start = (b.Offset + int(slot)) * b.width
		end = start + b.width
	case b.views == nil:
		start, end = b.offsets.At(int(slot)), b.offsets.At(int(slot)+1)
	default:
		view := &b.views[slot]
		if view.Len() >= 0 && view.IsInline() {
			return view.InlineBytes(), nil
		}
		if buffer := int(view.BufferIndex()) + 2; buffer != b.viewed || buffer < 2 {
			if buffer < 2 || buffer >= len(b.Data.Buffers()) {
				return nil, Damaged(fmt.Errorf("a view refers to buffer %d, which is missing", buffer-2))
			}
			b.data, b.viewed = b.bytes(buffer), buffer
		}
		data, start = b.data, int(view.BufferOffset())
		end = start + view.Len()
	}
	if start < 0 || start > end || end > len(data) {
		return nil, BadOffsets(start, end, len(data))
	}
	return data[start:end:end], nil
}

// BadOffsets returns the error for a range that is not among limit values.
func BadOffsets(start, end, limit int) error {
	return Damaged(fmt.Errorf("offsets run from %d to %d among %d values", start, end, limit))
}

// Damaged returns the error for an array that breaks Arrow's rules.
func Damaged(cause error) error {
	return types.Errorf(types.GenericUserError, "damaged Arrow array: %w", cause)
}
