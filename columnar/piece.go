package columnar

import (
	"math/bits"
	"sync"
	"unsafe"

	"github.com/rhumb-geo/rhumb/internal/table"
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

// pools[i] holds buffers of 2^i bytes.
var pools [64]sync.Pool

// borrow returns n values with arbitrary contents. T holds no pointers.
func borrow[T any](s *scratch, n int) []T {
	class := bits.Len(uint(max(n*int(unsafe.Sizeof(*new(T))), 64) - 1))
	buffer, ok := pools[class].Get().(*[]byte)
	if !ok {
		buffer = new(make([]byte, 1<<class))
	}
	*s = append(*s, buffer)
	return viewAs[T](*buffer)[:n]
}

func (s *scratch) giveBack() {
	for _, buffer := range *s {
		pools[bits.Len(uint(len(*buffer)-1))].Put(buffer)
	}
	*s = nil
}

func viewAs[T any](b []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/int(unsafe.Sizeof(*new(T))))
}
