package columnfile

import (
	"fmt"

	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// rowRange is the rows of a part from start up to end.
type rowRange struct{ start, end int64 }

// part is what remains to be read of a row group or a record batch.
type part struct {
	number   int64
	firstRow int64        // in the whole table, for errors
	rows     []rowRange   // ascending, apart and not empty
	columns  [][]*segment // for each column, in order, the segments that hold these rows
	release  func()       // if not nil, is called once they are all loaded
	// ownNames, if not nil, takes the place of firstRow.
	ownNames func(row int64) string
}

// nameRow words the place of one of the part's rows for a message.
func (p *part) nameRow(row int64) string {
	if p.ownNames != nil {
		return p.ownNames(row)
	}
	return fmt.Sprintf("row %d", p.firstRow+row+1)
}

// segment is some rows of one column, such as a page. One thread loads it, and then all read it.
type segment struct {
	rowRange
	part    *part
	content content
	after   *segment // must be loaded first
	uses    *segment // a dictionary, which must be kept as long as this is
	// batchEnds lists the rows, counted from start, before which a batch must end so as not to have too many vertices.
	batchEnds []int32
	memory    scratch

	// The scan's lock guards the rest.
	loaded     bool
	holders    int // the readers and segments that use it, and the scan until it has handed out the last row
	dictionary bool
}

// content is the part of a segment that depends on the format.
type content interface {
	load(seg *segment, r *reader) error
	// column returns the rows from start up to end, counted from the segment's start, in memory of the
	// segment or of the reader's column i. Several readers may call it at once. Rows whose values cannot be
	// read go to r.failures.
	column(r *reader, i, start, end int) (*types.Column, error)
}

const (
	vertexBytes = 2 * 8
	batchBytes  = table.BatchVertices * vertexBytes
)

// findBatchEnds returns a segment's batchEnds, given the bytes of geometry in each row.
func findBatchEnds(rows int, size func(row int) int) []int32 {
	var batchEnds []int32
	count, bytes := 0, 0
	for row := range rows {
		if count == table.BatchRows || bytes >= batchBytes {
			batchEnds, count, bytes = append(batchEnds, int32(row)), 0, 0
		}
		count, bytes = count+1, bytes+size(row)
	}
	return batchEnds
}
