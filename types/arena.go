package types

import (
	"unsafe"

	"github.com/rhumb-geo/rhumb/internal/base/unsafetext"
)

// Arena hands out memory for values and takes it all back at once, so that a batch costs no heap
// allocation for each row. The zero value is ready. If it is never Reset, its values last as long
// as they are referred to, like any Go memory.
type Arena struct {
	floats     slab[float64]
	ints       slab[int32]
	bytes      slab[byte]
	bools      slab[bool]
	geometries slab[Geometry]
	details    slab[detail]
}

// Floats returns n numbers with arbitrary contents.
func (a *Arena) Floats(n int) []float64 { return a.floats.take(n) }

// Ints returns n numbers with arbitrary contents.
func (a *Arena) Ints(n int) []int32 { return a.ints.take(n) }

// Bytes returns n bytes with arbitrary contents.
func (a *Arena) Bytes(n int) []byte { return a.bytes.take(n) }

// Bools returns n flags with arbitrary contents.
func (a *Arena) Bools(n int) []bool { return a.bools.take(n) }

// Geometries returns n geometries with arbitrary contents.
func (a *Arena) Geometries(n int) []Geometry { return a.geometries.take(n) }

// CopyBytes returns a copy of b in the arena.
func (a *Arena) CopyBytes(b []byte) []byte { return a.bytes.clone(b) }

// Text returns a copy of b in the arena, as a string.
func (a *Arena) Text(b []byte) string { return unsafetext.String(a.bytes.clone(b)) }

// Reset makes the memory available again. Every value from the arena becomes invalid.
func (a *Arena) Reset() {
	a.floats.reset()
	a.ints.reset()
	a.bytes.reset()
	a.bools.reset()
	a.geometries.reset()
	a.details.reset()
}

// Size returns the bytes that the arena holds, used or not.
func (a *Arena) Size() int64 {
	return a.floats.size + a.ints.size + a.bytes.size + a.bools.size + a.geometries.size + a.details.size
}

// Chunks start small, since many arenas hold one constant, and stop doubling at a megabyte, which is then
// the most that the last one leaves unused.
const (
	firstChunkBytes = 256
	maxChunkBytes   = 1 << 20
)

type slab[T any] struct {
	free   []T
	chunks [][]T
	used   int // how many chunks have been handed out from
	size   int64
	onGrow func(bytes int64)
}

func (s *slab[T]) take(n int) []T {
	if n > len(s.free) {
		s.advance(n)
	}
	taken := s.free[:n:n]
	s.free = s.free[n:]
	return taken
}

func (s *slab[T]) clone(values []T) []T {
	copied := s.take(len(values))
	copy(copied, values)
	return copied
}

func (s *slab[T]) advance(n int) {
	if s.used == len(s.chunks) {
		s.chunks = append(s.chunks, nil)
	}
	// A chunk that is too small is replaced, not skipped, so the slab's size follows its largest batch.
	if old := len(s.chunks[s.used]); old < n {
		width := int64(unsafe.Sizeof(*new(T)))
		length := max(n, int(min(max(s.size, firstChunkBytes), maxChunkBytes)/width))
		if s.onGrow != nil {
			s.onGrow(int64(length) * width)
		}
		s.chunks[s.used] = make([]T, length)
		s.size += int64(length-old) * width
	}
	s.free = s.chunks[s.used]
	s.used++
}

func (s *slab[T]) reset() { s.free, s.used = nil, 0 }
