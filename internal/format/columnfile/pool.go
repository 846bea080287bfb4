package columnfile

import (
	"math/bits"
	"sync"
	"unsafe"

	"github.com/rhumb-geo/rhumb/internal/base/unsafeslice"
)

// scratch is memory on loan from pools that all scans share. Fresh memory would cost a page fault
// for every 4 KB, which is as much as decompressing it.
type scratch []*[]byte

// pools has a pool for each class of size. There are four to each doubling, since the unused end of a
// buffer is cleared too when it lies in a huge page.
var pools [4 * 64]sync.Pool

// classOf returns the least class that holds so many bytes, and the size of its buffers: the size rounded
// up to three significant bits, and at least a cache line.
func classOf(bytes int) (class, size int) {
	last := max(bytes, 64) - 1
	shift := bits.Len(uint(last)) - 3
	return 4*shift + last>>shift, (last>>shift + 1) << shift
}

// borrow returns n values with arbitrary contents. T holds no pointers.
func borrow[T any](s *scratch, n int) []T {
	const classesTried = 9 // its own and two doublings, so up to four times the size
	class, size := classOf(n * int(unsafe.Sizeof(*new(T))))
	var buffer *[]byte
	for i := class; i < class+classesTried && buffer == nil; i++ {
		buffer, _ = pools[i].Get().(*[]byte)
	}
	if buffer == nil {
		buffer = new(make([]byte, size))
	}
	*s = append(*s, buffer)
	return unsafeslice.Cast[T](*buffer)[:n]
}

func (s *scratch) giveBack() {
	for _, buffer := range *s {
		class, _ := classOf(len(*buffer))
		pools[class].Put(buffer)
	}
	*s = nil
}
