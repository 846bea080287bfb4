package columnfile

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/rhumb-geo/rhumb/internal/rows/table"
)

// parquetScan turns the row groups that pruning has left into parts.
type parquetScan struct {
	*parquetFile
	ctx     context.Context
	file    *os.File
	library *pqarrow.FileReader
	wanted  []*parquetColumn
	groups  []groupRows
}

// groupRows is the rows of a row group that may be wanted.
type groupRows struct {
	group    int
	firstRow int64
	rows     []rowRange
}

func (f *parquetFile) Scan(ctx context.Context, request table.Request) (_ table.Scan, err error) {
	defer explain(f.path, &err)
	if err := checkRequest(&request, f.fields); err != nil {
		return nil, err
	}
	s := &parquetScan{parquetFile: f, ctx: ctx}
	plan := s.planColumns(request.Columns)
	if s.groups, err = f.pruneGroups(request.BoxFilters); err != nil {
		return nil, err
	}
	if len(s.groups) > 0 {
		if err := s.open(); err != nil {
			return nil, err
		}
		plan.file = s.file
		s.prunePages(request.BoxFilters)
	}
	for _, group := range s.groups {
		for _, rows := range group.rows {
			plan.rowsLeft += rows.end - rows.start
		}
	}
	request.Stats.RowGroupsRead.Add(int64(len(s.groups)))
	request.Stats.RowGroupsSkipped.Add(int64(len(f.footer.RowGroups) - len(s.groups)))
	if len(s.groups) == 0 && f.footer.NumRows > 0 {
		request.Stats.FilesSkipped.Add(1)
	} else {
		request.Stats.FilesRead.Add(1)
	}
	return newScan(ctx, request, plan), nil
}

func (s *parquetScan) planColumns(columns []int) scanPlan {
	plan := scanPlan{name: s.path, warn: s.warn, width: len(columns), kinds: map[int]int{}, nextPart: s.nextPart}
	for _, i := range columns {
		s.wanted = append(s.wanted, s.columns[i])
	}
	for i, c := range s.wanted {
		if c.kinds != nil {
			plan.kinds[i], s.wanted = len(s.wanted), append(s.wanted, c.kinds)
		}
	}
	for _, c := range s.wanted {
		plan.fields = append(plan.fields, c.field)
	}
	return plan
}

func (s *parquetScan) open() (err error) {
	if s.file, err = s.reopen(); err != nil {
		return err
	}
	allocator := boundedAllocator{s.stat.Size()}
	properties := parquet.NewReaderProperties(allocator)
	properties.BufferedStreamEnabled, properties.BufferSize = true, 64<<10 // or each column chunk is read whole
	reader, err := file.NewParquetReader(s.file, file.WithMetadata(s.footer), file.WithReadProps(properties))
	if err == nil {
		s.library, err = pqarrow.NewFileReader(reader, pqarrow.ArrowReadProperties{}, allocator)
	}
	if err != nil {
		return errors.Join(err, s.file.Close())
	}
	return nil
}

func (s *parquetScan) nextPart() (*part, error) {
	if len(s.groups) == 0 {
		return nil, io.EOF
	}
	next := s.groups[0]
	s.groups = s.groups[1:]
	p := &part{firstRow: next.firstRow, rows: next.rows}
	for _, c := range s.wanted {
		segments, err := s.directSegments(c, next)
		if err == nil && segments == nil {
			segments, err = s.arrowGoSegments(c, next)
		}
		if err != nil {
			return nil, err
		}
		p.columns = append(p.columns, segments)
	}
	return p, nil
}

// isFlat reports whether the column's SQL values are its stored values as they are, or WKB.
func (s *parquetScan) isFlat(c *parquetColumn) bool {
	stored := c.stored.Type
	if dictionary, ok := stored.(*arrow.DictionaryType); ok {
		stored = dictionary.ValueType
	}
	switch physical := s.footer.Schema.Column(c.leaves[0]).PhysicalType(); stored.ID() {
	case arrow.INT32, arrow.DATE32:
		return physical == parquet.Types.Int32
	case arrow.INT64:
		return physical == parquet.Types.Int64
	case arrow.FLOAT32, arrow.FLOAT64:
		return true
	case arrow.STRING, arrow.LARGE_STRING, arrow.BINARY, arrow.LARGE_BINARY:
		return physical == parquet.Types.ByteArray && (c.geo != nil || !c.field.IsSpatial())
	default:
		return false
	}
}

// directSegments returns a segment for each page that has wanted rows, or nil if the direct page reader cannot read them.
func (s *parquetScan) directSegments(c *parquetColumn, g groupRows) ([]*segment, error) {
	if s.arrowGoOnly || !s.isFlat(c) {
		return nil, nil
	}
	group, leaf := s.footer.RowGroup(g.group), s.footer.Schema.Column(c.leaves[0])
	stored, err := group.ColumnChunk(c.leaves[0])
	if err != nil {
		return nil, damaged("%v", err)
	}
	chunk := &flatChunk{file: s.file, field: c.field, codec: stored.Compression(), optional: leaf.MaxDefinitionLevel() > 0}
	if leaf.PhysicalType() != parquet.Types.ByteArray {
		chunk.width = leaf.PhysicalType().ByteSize()
	}
	var segments []*segment
	var dictionary *segment
	offset, wanted := chunkStart(stored), g.rows
	for row := int64(0); len(wanted) > 0; {
		h, err := readPageHeader(s.file, offset, s.stat.Size())
		offset = h.offset + int64(h.compressedSize)
		switch rows := (rowRange{row, row + int64(h.values)}); {
		case err != nil:
			return nil, err
		case !boundedAllocator{s.stat.Size()}.allows(int(h.size)):
			return nil, damaged("column %s has a page at byte %d that claims %d bytes", c.field.Name, h.offset, h.size)
		case offset > chunkStart(stored)+stored.TotalCompressedSize() || int64(h.size) > stored.TotalUncompressedSize() ||
			!h.isDirect() || h.kind == dictionaryPage && dictionary != nil || h.isIndexed() && dictionary == nil:
			return nil, nil // arrow-go knows the faults of old writers, and reports what is truly wrong
		case h.kind == dictionaryPage:
			dictionary = &segment{content: &page{flatChunk: chunk, header: h}}
		case h.kind != dataPage && h.kind != dataPageV2 || rows.end > group.NumRows():
			return nil, damaged("column %s has a page at byte %d that does not fit its row group", c.field.Name, h.offset)
		case h.values > 0:
			if wanted[0].start < rows.end {
				segments = append(segments, newPageSegment(&page{flatChunk: chunk, header: h}, rows, dictionary))
			}
			for row = rows.end; len(wanted) > 0 && wanted[0].end <= row; {
				wanted = wanted[1:]
			}
		}
	}
	return segments, nil
}

func newPageSegment(content *page, rows rowRange, dictionary *segment) *segment {
	if !content.header.isIndexed() {
		return &segment{rowRange: rows, content: content}
	}
	content.dictionary = dictionary.content.(*page)
	return &segment{rowRange: rows, content: content, after: dictionary, uses: dictionary}
}

func chunkStart(chunk *metadata.ColumnChunkMetaData) int64 {
	if offset := chunk.DictionaryPageOffset(); offset > 0 && offset < chunk.DataPageOffset() {
		return offset
	}
	return chunk.DataPageOffset()
}

// arrowGoSegments reads any column through arrow-go. Its reader is sequential, so each segment waits for the last.
func (s *parquetScan) arrowGoSegments(c *parquetColumn, g groupRows) ([]*segment, error) {
	const (
		segmentBytes = 8 * batchBytes // so that the other threads have batches while one loads the next
		fewestRows   = 16             // however large they are, since each call into arrow-go allocates
		mostRows     = defaultRowGroupRows
		mostSegments = 1 << 20 // bounds what a false count of rows can cost to plan, at about 300 MB
	)
	group, bytes := s.footer.RowGroup(g.group), int64(0)
	for _, leaf := range c.leaves {
		chunk, err := group.ColumnChunk(leaf)
		if err != nil || chunk.NumValues() < group.NumRows() {
			return nil, damaged("column %s lacks values in row group %d", c.field.Name, g.group)
		}
		bytes += max(chunk.TotalUncompressedSize(), chunk.NumValues())
	}
	step := min(max(segmentBytes/max(bytes/group.NumRows(), 1), fewestRows), mostRows)
	if group.NumRows()/step > mostSegments {
		return nil, damaged("row group %d claims %d rows", g.group, group.NumRows())
	}
	cursor := &columnCursor{scan: s, column: c, group: g.group}
	var segments []*segment
	var previous *segment
	for _, wanted := range g.rows {
		for start := wanted.start; start < wanted.end; start += step {
			rows := rowRange{start, min(start+step, wanted.end)}
			previous = &segment{rowRange: rows, after: previous, content: &arrayContent{
				field: c.stored, spatial: c.field.IsSpatial(),
				read: func() (arrow.Array, error) { return cursor.read(rows) },
			}}
			segments = append(segments, previous)
		}
	}
	return segments, nil
}

// columnCursor reads ascending ranges of a column's rows in one row group.
type columnCursor struct {
	scan   *parquetScan
	column *parquetColumn
	group  int
	reader *pqarrow.ColumnReader
	row    int64
}

func (c *columnCursor) read(rows rowRange) (_ arrow.Array, err error) {
	if c.reader == nil {
		leaves := map[int]bool{}
		for _, leaf := range c.column.leaves {
			leaves[leaf] = true
		}
		if c.reader, err = c.scan.library.GetFieldReader(c.scan.ctx, c.column.index, leaves, []int{c.group}); err != nil {
			return nil, err
		}
	}
	if err := c.skipTo(rows.start); err != nil {
		return nil, err
	}
	chunks, err := c.reader.NextBatch(rows.end - rows.start)
	c.row = rows.end
	if err != nil {
		return nil, err
	}
	var values arrow.Array
	if len(chunks.Chunks()) == 1 {
		values = chunks.Chunk(0)
	} else if values, err = array.Concatenate(chunks.Chunks(), boundedAllocator{c.scan.stat.Size()}); err != nil {
		return nil, err
	}
	if data := values.Data(); data.DataType().ID() == arrow.BINARY && c.column.stored.Type.ID() == arrow.STRING { // see isTextAsBytes
		values = array.MakeFromData(array.NewData(c.column.stored.Type, data.Len(), data.Buffers(), nil, data.NullN(), data.Offset()))
	}
	return values, nil
}

// skipTo seeks if each leaf has an index of its pages. Without one, arrow-go counts values for rows.
func (c *columnCursor) skipTo(row int64) error {
	if row == c.row {
		return nil
	}
	group := c.scan.footer.RowGroup(c.group)
	if !slices.ContainsFunc(c.column.leaves, func(leaf int) bool {
		chunk, err := group.ColumnChunk(leaf)
		return err != nil || chunk.GetOffsetIndexLocation() == nil
	}) {
		return c.reader.SeekToRow(row)
	}
	for ; c.row < row; c.row += table.BatchRows {
		if _, err := c.reader.NextBatch(min(table.BatchRows, row-c.row)); err != nil {
			return err
		}
	}
	return nil
}
