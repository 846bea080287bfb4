package serde

import (
	"errors"
	"fmt"
	"math"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"

	"github.com/rhumb-geo/rhumb/types"
)

// span is a run of an Arrow array's slots, read in place. Nothing in the array is trusted: each buffer
// is seen as a Go slice of its true length, so a wrong size is caught and is never a stray read.
type span struct {
	data           arrow.ArrayData
	offset, length int // offset counts from the start of the buffers
}

func spanOf(data arrow.ArrayData) span { return span{data, data.Offset(), data.Len()} }

// layoutType returns the type that says how the buffers are laid out.
func (s span) layoutType() arrow.DataType {
	if extension, ok := s.data.DataType().(arrow.ExtensionType); ok {
		return extension.StorageType()
	}
	return s.data.DataType()
}

func (s span) bytes(buffer int) []byte {
	if b := s.data.Buffers()[buffer]; b != nil {
		return b.Bytes()[:b.Len():b.Len()]
	}
	return nil
}

func castBytes[T any](b []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/int(unsafe.Sizeof(*new(T))))
}

// slots returns the span's part of a buffer of fixed-width values.
func slots[T any](s span, buffer int) []T {
	if s.length == 0 {
		return nil
	}
	return castBytes[T](s.bytes(buffer))[s.offset : s.offset+s.length]
}

// child returns the slots from start up to end of a child array.
func (s span) child(i int, start, end int) (span, error) {
	child := s.data.Children()[i]
	if start < 0 || start > end || end > child.Len() || end-start > math.MaxInt32 {
		return span{}, badOffsets(start, end, child.Len())
	}
	return span{child, child.Offset() + start, end - start}, nil
}

// validity returns the bitmap of rows that are not NULL, or nil when none is NULL.
func (s span) validity() []byte {
	if s.data.NullN() == 0 || len(s.data.Buffers()) == 0 || len(s.bytes(0)) == 0 {
		return nil
	}
	return s.bytes(0)
}

func (s span) isNull(slot int) bool {
	validity := s.validity()
	return validity != nil && bitutil.BitIsNotSet(validity, s.offset+slot)
}

// checkSize refuses a length that the buffers cannot back, before memory is set aside for it.
func (s span) checkSize() error {
	if s.offset < 0 || s.length < 0 || s.length > math.MaxInt32 {
		return damaged(fmt.Errorf("it has %d slots from %d on", s.length, s.offset))
	}
	var room int
	switch t := s.layoutType(); {
	case s.length == 0:
		return nil
	case len(s.data.Buffers()) > 1 && t.ID() == arrow.BOOL:
		room = 8 * len(s.bytes(1))
	case len(s.data.Buffers()) > 1 && len(s.bytes(1)) > 0:
		room = len(s.bytes(1))
	default:
		room = maxUnbackedSlots + s.offset // NULLs, runs and structs have no buffer of their own
	}
	if s.offset+s.length > room {
		return damaged(errors.New("its buffers are shorter than its length"))
	}
	return nil
}

const maxUnbackedSlots = 1 << 27

// offsets holds where the slots of a list or binary array start and end, in 32 or 64 bits.
type offsets struct {
	narrow []int32
	wide   []int64
}

func (s span) offsets() offsets {
	if s.length == 0 {
		return offsets{narrow: []int32{0}}
	}
	s.length++
	switch s.layoutType().ID() {
	case arrow.LARGE_LIST, arrow.LARGE_BINARY, arrow.LARGE_STRING:
		return offsets{wide: slots[int64](s, 1)}
	default:
		return offsets{narrow: slots[int32](s, 1)}
	}
}

func (o offsets) at(i int) int {
	if o.wide != nil {
		return int(o.wide[i])
	}
	return int(o.narrow[i])
}

// within returns slot i's range, which must lie among limit elements.
func (o offsets) within(i, limit int) (start, end int, err error) {
	start, end = o.at(i), o.at(i+1)
	if start < 0 || start > end || end > limit {
		return 0, 0, badOffsets(start, end, limit)
	}
	return start, end, nil
}

// binaries reads any of Arrow's layouts of strings and bytes, and the bits of fixed-width values.
type binaries struct {
	span
	data    []byte
	offsets offsets
	views   []arrow.ViewHeader
	width   int // -1 unless values have a fixed width
}

func (s span) binaries() binaries {
	b := binaries{span: s, width: -1}
	switch t := s.layoutType().(type) {
	case arrow.BinaryViewDataType:
		b.views = slots[arrow.ViewHeader](s, 1)
	case arrow.FixedWidthDataType:
		b.data, b.width = s.bytes(1), t.BitWidth()/8
	default:
		b.data, b.offsets = s.bytes(2), s.offsets()
	}
	return b
}

func (b *binaries) at(slot int32) ([]byte, error) {
	data := b.data
	var start, end int
	switch {
	case b.width >= 0:
		start = (b.offset + int(slot)) * b.width
		end = start + b.width
	case b.views == nil:
		start, end = b.offsets.at(int(slot)), b.offsets.at(int(slot)+1)
	default:
		view := &b.views[slot]
		if view.Len() >= 0 && view.IsInline() {
			return view.InlineBytes(), nil
		}
		buffer := int(view.BufferIndex()) + 2
		if buffer < 2 || buffer >= len(b.span.data.Buffers()) {
			return nil, damaged(fmt.Errorf("a view refers to buffer %d, which is missing", buffer-2))
		}
		data, start = b.bytes(buffer), int(view.BufferOffset())
		end = start + view.Len()
	}
	if start < 0 || start > end || end > len(data) {
		return nil, badOffsets(start, end, len(data))
	}
	return data[start:end:end], nil
}

func badOffsets(start, end, limit int) error {
	return damaged(fmt.Errorf("offsets run from %d to %d among %d values", start, end, limit))
}

func damaged(cause error) error {
	return types.Errorf(types.GenericUserError, "damaged Arrow array: %w", cause)
}
