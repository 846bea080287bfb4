package columnfile

import (
	"cmp"
	"errors"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/rhumb-geo/rhumb/internal/rows/table"
)

// columnCursor reads ascending ranges of a column's rows in one row group, through arrow-go.
type columnCursor struct {
	scan   *parquetScan
	column *parquetColumn
	group  int
	chunks []*checkedChunk // one for each leaf
	starts [][]int64       // for each leaf, what pageStarts gives; nil until a row is skipped
	reader *pqarrow.ColumnReader
	row    int64
}

func (c *columnCursor) read(rows rowRange) (arrow.Array, error) {
	values, err := c.decode(rows)
	for _, chunk := range c.chunks {
		err = cmp.Or(chunk.failure(), err)
	}
	return values, err
}

func (c *columnCursor) decode(rows rowRange) (_ arrow.Array, err error) {
	if c.reader == nil {
		if err := c.open(); err != nil {
			return nil, err
		}
	}
	if err := c.skipTo(rows.start); err != nil {
		return nil, err
	}
	// Asking for a row past the group's last shows whether the column has too many.
	count := rows.end - rows.start
	if rows.end == c.scan.footer.RowGroups[c.group].NumRows {
		count++
	}
	chunks, err := c.reader.NextBatch(count)
	if err != nil {
		return nil, err
	}
	c.row = rows.end
	if int64(chunks.Len()) != rows.end-rows.start {
		return nil, errors.New("it does not have its row group's number of rows")
	}
	values := chunks.Chunk(0)
	if len(chunks.Chunks()) > 1 {
		if values, err = array.Concatenate(chunks.Chunks(), boundedAllocator{c.scan.stored.Size()}); err != nil {
			return nil, err
		}
	}
	return array.MakeFromData(retyped(values.Data(), c.column.stored.Type)), nil
}

func (c *columnCursor) open() (err error) {
	leaves := map[int]bool{}
	for _, leaf := range c.column.leaves {
		chunk, err := c.scan.watch(c.group, leaf)
		if err != nil {
			return err
		}
		leaves[leaf], c.chunks = true, append(c.chunks, chunk)
	}
	c.reader, err = c.scan.library.GetFieldReader(c.scan.ctx, c.column.index, leaves, []int{c.group})
	return err
}

// skipTo seeks as near to a row as it can, and reads the rest of the way.
func (c *columnCursor) skipTo(row int64) error {
	if row == c.row {
		return nil
	}
	if near := c.seekableRow(row); near > c.row {
		if err := c.reader.SeekToRow(near); err != nil {
			return err
		}
		c.row = near
	}
	for ; c.row < row; c.row += table.BatchRows {
		if _, err := c.reader.NextBatch(min(table.BatchRows, row-c.row)); err != nil {
			return err
		}
	}
	return nil
}

// seekableRow returns the last row, up to the given one, that arrow-go can seek. Without an index of pages
// it counts values for rows, and within a page of a list it loses track of the repetition levels. So each
// leaf needs an index, and the row must begin a page in each leaf that repeats.
func (c *columnCursor) seekableRow(row int64) int64 {
	var repeated [][]int64
	for i, leaf := range c.column.leaves {
		if i == len(c.starts) {
			c.starts = append(c.starts, c.scan.pageStarts(c.group, leaf))
		}
		if c.starts[i] == nil {
			return 0
		}
		if c.scan.footer.Schema.Column(leaf).MaxRepetitionLevel() > 0 {
			repeated = append(repeated, c.starts[i])
		}
	}
	for i := 0; i < len(repeated) && row > c.row; i++ {
		if at, begins := slices.BinarySearch(repeated[i], row); !begins {
			row, i = repeated[i][at-1], -1 // and the earlier leaves are asked again
		}
	}
	return row
}

// pageStarts returns the first row of each of a leaf's pages, or nil if it has no sound index of them.
func (s *parquetScan) pageStarts(group, leaf int) (starts []int64) {
	for _, page := range s.pagePlaces(group, leaf) {
		starts = append(starts, page.row)
	}
	return starts
}

// pagePlaces is pageStarts with each page's offset.
func (s *parquetScan) pagePlaces(group, leaf int) (pages []pagePlace) {
	defer func() {
		if recover() != nil { // arrow-go panics on an index that it cannot parse
			pages = nil
		}
	}()
	indexes, err := s.library.ParquetReader().GetPageIndexReader().RowGroup(group)
	if err != nil || indexes == nil {
		return nil
	}
	offsets, err := indexes.GetOffsetIndex(leaf)
	if err != nil || offsets == nil {
		return nil
	}
	for i, location := range offsets.GetPageLocations() {
		if i == 0 && location.FirstRowIndex != 0 || i > 0 && (location.FirstRowIndex <= pages[i-1].row || location.Offset <= pages[i-1].offset) {
			return nil
		}
		pages = append(pages, pagePlace{location.Offset, location.FirstRowIndex})
	}
	return pages
}
