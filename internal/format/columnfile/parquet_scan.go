package columnfile

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/rhumb-geo/rhumb/internal/format/storage"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// parquetScan turns the row groups that pruning has left into parts.
type parquetScan struct {
	*parquetFile
	ctx     context.Context
	file    *checkedFile // nil until something has to be read
	library *pqarrow.FileReader
	wanted  []*parquetColumn
	groups  []groupRows
	fetcher *prefetcher     // nil for a local file
	wrapped map[[2]int]bool // what hasWrappedBox has found, by row group and column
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
	s := &parquetScan{parquetFile: f, ctx: ctx, wrapped: map[[2]int]bool{}}
	plan := s.planColumns(request.Columns)
	s.pruneGroups(request.BoxFilters)
	for _, filter := range request.ValueFilters {
		s.pruneGroupsByValue(filter)
	}
	if len(s.groups) > 0 {
		if err := s.open(); err != nil {
			return nil, err
		}
		if s.fetcher != nil && len(request.BoxFilters)+len(request.ValueFilters) > 0 {
			s.prefetchIndexes()
		}
		for _, filter := range request.ValueFilters {
			s.prunePagesByValue(filter)
		}
		s.prunePages(request.BoxFilters)
		s.groups = slices.DeleteFunc(s.groups, func(g groupRows) bool { return len(g.rows) == 0 })
	}
	if s.file != nil {
		plan.file = s.file
	}
	for _, group := range s.groups {
		for _, rows := range group.rows {
			plan.rowsLeft += rows.end - rows.start
		}
	}
	request.Stats.RowGroupsRead.Add(int64(len(s.groups)))
	request.Stats.RowGroupsSkipped.Add(int64(len(f.footer.RowGroups) - len(s.groups)))
	if len(s.groups) == 0 && f.rows > 0 {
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

func (s *parquetScan) open() error {
	if s.file != nil {
		return nil
	}
	opened, err := s.stored.Open(s.ctx)
	if err != nil {
		return err
	}
	checked := &checkedFile{Reader: opened, Seeker: io.NewSectionReader(opened, 0, s.stored.Size()), size: s.stored.Size()}
	allocator := boundedAllocator{s.stored.Size()}
	properties := parquet.NewReaderProperties(allocator)
	properties.BufferedStreamEnabled, properties.BufferSize = true, 64<<10 // or each column chunk is read whole
	if fetcher, ok := opened.(storage.Prefetcher); ok {
		s.fetcher, properties.BufferSize = &prefetcher{Prefetcher: fetcher}, headerSlack // or it reads past the wanted pages
	}
	reader, err := file.NewParquetReader(checked, file.WithMetadata(s.footer), file.WithReadProps(properties))
	if err == nil {
		s.library, err = pqarrow.NewFileReader(reader, pqarrow.ArrowReadProperties{}, allocator)
	}
	if err != nil {
		return errors.Join(err, opened.Close())
	}
	s.file = checked
	return nil
}

// watch has the checksums of a leaf's pages in a row group verified as arrow-go reads them.
func (s *parquetScan) watch(group, leaf int) (*checkedChunk, error) {
	stored, err := s.footer.RowGroup(group).ColumnChunk(leaf)
	if err != nil {
		return nil, err
	}
	return s.file.watch(stored), nil
}

// openLeaf returns a reader of a leaf's values in a row group, for the caller to close.
func (s *parquetScan) openLeaf(group, leaf int) (file.ColumnChunkReader, error) {
	if err := s.open(); err != nil {
		return nil, err
	}
	if _, err := s.watch(group, leaf); err != nil {
		return nil, err
	}
	return s.library.ParquetReader().RowGroup(group).Column(leaf)
}

func (s *parquetScan) nextPart() (*part, error) {
	if len(s.groups) == 0 {
		return nil, io.EOF
	}
	next := s.groups[0]
	p := &part{firstRow: next.firstRow, rows: next.rows}
	if s.fetcher != nil {
		p.release = s.prefetchGroups()
	}
	s.groups = s.groups[1:]
	for _, c := range s.wanted {
		if err := s.checkSupport(c, next.group); err != nil {
			return nil, err
		}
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

// checkSupport refuses a sound column that cannot be decoded, which would otherwise pass for a damaged one.
func (s *parquetScan) checkSupport(c *parquetColumn, group int) error {
	for _, leaf := range c.leaves {
		stored, err := s.footer.RowGroup(group).ColumnChunk(leaf)
		var feature string
		switch {
		case s.footer.RowGroups[group].Columns[leaf].IsSetCryptoMetadata():
			feature = "encryption"
		case err != nil:
			return damaged("%v", err)
		case stored.Compression() == compress.Codecs.Lzo:
			feature = "LZO compression"
		case stored.Type() == parquet.Types.FixedLenByteArray && slices.Contains(stored.Encodings(), parquet.Encodings.DeltaByteArray):
			feature = "DELTA_BYTE_ARRAY for a UUID, or beside other encodings of fixed length,"
		default:
			continue
		}
		return types.Errorf(types.NotSupported, "column %s: %s is not supported", c.field.Name, feature)
	}
	return nil
}

// isFlat reports whether the column's SQL values are its stored values as they are, short decimals, or WKB.
func (s *parquetScan) isFlat(c *parquetColumn) bool {
	leaf := s.footer.Schema.Column(c.leaves[0])
	switch physical := leaf.PhysicalType(); c.stored.Type.ID() {
	case arrow.INT32, arrow.DATE32:
		return physical == parquet.Types.Int32
	case arrow.INT64:
		return physical == parquet.Types.Int64
	case arrow.TIMESTAMP:
		return physical == parquet.Types.Int64 && c.field.Type == types.TimestampType
	case arrow.DECIMAL128:
		isShort := physical == parquet.Types.FixedLenByteArray && leaf.TypeLength() > 0 && leaf.TypeLength() <= 8
		return c.field.Type.Physical() == types.Bigint && (physical == parquet.Types.Int32 || physical == parquet.Types.Int64 || isShort)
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
	chunk := &flatChunk{file: s.file.Reader, field: c.field, codec: stored.Compression(), optional: leaf.MaxDefinitionLevel() > 0}
	switch leaf.PhysicalType() {
	case parquet.Types.ByteArray:
	case parquet.Types.FixedLenByteArray:
		chunk.width, chunk.bigEndian = leaf.TypeLength(), true
	default:
		chunk.width = leaf.PhysicalType().ByteSize()
	}
	var segments []*segment
	var dictionary *segment
	offset, wanted, pages := chunkStart(stored), g.rows, s.pagesToSkipBy(g, c.leaves[0])
	// With checksums, all pages are counted, as in [checkedChunk.walk].
	for row, countAll := int64(0), false; len(wanted) > 0 || countAll && row < group.NumRows(); {
		if pages != nil && offset >= pages[0].offset {
			if next := pages[pageOf(pages, wanted[0].start)]; next.offset > offset {
				offset, row = next.offset, next.row
			}
		}
		h, err := readPageHeader(s.file.Reader, offset, s.stored.Size())
		offset, countAll = h.end(), h.hasChecksum && pages == nil
		switch rows := (rowRange{row, row + int64(h.values)}); {
		case err != nil:
			return nil, damaged("column %s: %v", c.field.Name, err)
		case !boundedAllocator{s.stored.Size()}.allows(int(h.size)):
			return nil, damaged("column %s has a page at byte %d that claims %d bytes", c.field.Name, h.offset, h.size)
		case offset > chunkStart(stored)+stored.TotalCompressedSize() || int64(h.size) > stored.TotalUncompressedSize() ||
			!h.isDirect() || h.kind == dictionaryPage && dictionary != nil || h.isIndexed() && dictionary == nil:
			return nil, nil // arrow-go knows the faults of old writers, and reports what is truly wrong
		case h.kind == dictionaryPage:
			dictionary = &segment{content: &page{flatChunk: chunk, header: h}}
		case h.kind != dataPage && h.kind != dataPageV2 || rows.end > group.NumRows():
			return nil, damaged("column %s has a page at byte %d that does not fit its row group", c.field.Name, h.offset)
		case h.values > 0:
			if len(wanted) > 0 && wanted[0].start < rows.end {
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
		if err != nil {
			return nil, damaged("%v", err)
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
