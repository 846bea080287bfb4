package columnfile

import (
	"math/bits"
	"sync"
	"unsafe"

	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// rowRange is the rows of a part from start up to end.
type rowRange struct{ start, end int64 }

// part is what remains to be read of a row group or a record batch.
type part struct {
	number   int64
	firstRow int64      // in the whole table, for errors
	rows     []rowRange // ascending, apart and not empty
	columns  [][]*piece // for each column, in order, the pieces that hold these rows
}

// piece is some rows of one column, such as a page. One thread loads it, and then all read it.
type piece struct {
	rowRange
	part    *part
	content content
	after   *piece // must be loaded first
	uses    *piece // a dictionary, which must be kept as long as this is
	// cuts lists the rows, counted from start, before which a batch must end so as not to have too many vertices.
	cuts   []int32
	memory scratch

	// The scan's lock guards the rest.
	loaded     bool
	holders    int // the readers and pieces that use it, and the scan until it has handed out the last row
	dictionary bool
}

// content is the part of a piece that depends on the format.
type content interface {
	load(p *piece, r *reader) error
	// column returns the rows from start up to end, counted from the piece's start, in memory of the
	// piece or of the reader's column i. Several readers may call it at once.
	column(r *reader, i, start, end int) (*types.Column, error)
}

// batchBytes is the size of table.BatchVertices vertices.
const batchBytes = table.BatchVertices * 16

// cutRows returns a piece's cuts, given the bytes of geometry in each row.
func cutRows(rows int, size func(row int) int) []int32 {
	var cuts []int32
	count, bytes := 0, 0
	for row := range rows {
		if count == table.BatchRows || bytes >= batchBytes {
			cuts, count, bytes = append(cuts, int32(row)), 0, 0
		}
		count, bytes = count+1, bytes+size(row)
	}
	return cuts
}

// scratch is memory on loan from pools that all scans share. Fresh memory would cost a page fault
// for every 4 KB, which is as much as decompressing it.
type scratch []*[]byte

// pools has a pool for each class of size. There are four to each doubling, since the unused end of a
// buffer is cleared too when it lies in a huge page.
var pools [4 * 64]sync.Pool

// classOf returns the least class that holds so many bytes, and the size of its buffers.
func classOf(bytes int) (class, size int) {
	last := max(bytes, 64) - 1
	shift := bits.Len(uint(last)) - 3
	return 4*shift + last>>shift, (last>>shift + 1) << shift
}

// borrow returns n values with arbitrary contents. T holds no pointers.
func borrow[T any](s *scratch, n int) []T {
	const classesTried = 9 // up to four times the size
	class, size := classOf(n * int(unsafe.Sizeof(*new(T))))
	var buffer *[]byte
	for i := class; i < class+classesTried && buffer == nil; i++ {
		buffer, _ = pools[i].Get().(*[]byte)
	}
	if buffer == nil {
		buffer = new(make([]byte, size))
	}
	*s = append(*s, buffer)
	return viewAs[T](*buffer)[:n]
}

func (s *scratch) giveBack() {
	for _, buffer := range *s {
		class, _ := classOf(len(*buffer))
		pools[class].Put(buffer)
	}
	*s = nil
}

func viewAs[T any](b []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/int(unsafe.Sizeof(*new(T))))
}
