package columnfile

import (
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/parquet/metadata"

	"github.com/rhumb-geo/rhumb/internal/format/storage"
)

// On a server each read costs a round trip. So a scan says ahead which bytes it will read, and these come in parallel.
// That only saves time: whatever is not said is fetched when it is read.

const (
	// The bytes asked for ahead begin few, in case of a LIMIT, and double with each row group.
	firstPrefetchBytes, mostPrefetchBytes = 4 << 20, 64 << 20
	mostPrefetchGroups                    = 32
	// headerSlack is what readPageHeader reads past a short page.
	headerSlack = 512
)

// prefetchEnds asks for a file's first bytes, and for enough of its last to hold most footers.
func prefetchEnds(file storage.Reader, size int64) {
	if fetcher, ok := file.(storage.Prefetcher); ok {
		tail := min(max(size/128, 8<<10), 128<<10)
		fetcher.Prefetch([]storage.Range{{End: 16}, {Start: size - tail, End: size}}) // until the file is closed
	}
}

// prefetcher is a scan's account of the row groups that it has asked for, which are the first of those left.
type prefetcher struct {
	storage.Prefetcher
	asked  []prefetched
	budget int64
}

type prefetched struct {
	bytes   int64
	release func()
}

// prefetchIndexes asks for the page indexes of the row groups, in the two runs that arrow-go reads for each.
func (s *parquetScan) prefetchIndexes() {
	var ranges []storage.Range
	for _, g := range s.groups {
		values, offsets := storage.Range{Start: math.MaxInt64}, storage.Range{Start: math.MaxInt64}
		for _, chunk := range s.footer.RowGroups[g.group].Columns {
			widen(&values, chunk.GetColumnIndexOffset(), chunk.GetColumnIndexLength())
			widen(&offsets, chunk.GetOffsetIndexOffset(), chunk.GetOffsetIndexLength())
		}
		ranges = append(ranges, values, offsets)
	}
	s.fetcher.Prefetch(ranges) // until the file is closed
}

func widen(r *storage.Range, start int64, length int32) {
	if length > 0 {
		r.Start, r.End = min(r.Start, start), max(r.End, start+int64(length))
	}
}

// prefetchGroups asks for the next row group and some after it, and returns what releases the next.
func (s *parquetScan) prefetchGroups() (release func()) {
	f := s.fetcher
	f.budget = min(max(2*f.budget, firstPrefetchBytes), mostPrefetchBytes)
	var bytes int64
	for i := 0; i < min(len(s.groups), mostPrefetchGroups) && bytes < f.budget; i++ {
		if i == len(f.asked) {
			f.asked = append(f.asked, s.prefetchGroup(s.groups[i]))
		}
		bytes += f.asked[i].bytes
	}
	release, f.asked = f.asked[0].release, f.asked[1:]
	return release
}

func (s *parquetScan) prefetchGroup(g groupRows) (asked prefetched) {
	var ranges []storage.Range
	for _, c := range s.wanted {
		for _, leaf := range c.leaves {
			if stored, err := s.footer.RowGroup(g.group).ColumnChunk(leaf); err == nil { // reading reports the error
				ranges = append(ranges, wantedBytes(stored, s.pagesToSkipBy(g, leaf), g.rows)...)
			}
		}
	}
	for i := range ranges {
		ranges[i].End += headerSlack
		asked.bytes += ranges[i].End - ranges[i].Start
	}
	asked.release = s.fetcher.Prefetch(ranges)
	return asked
}

// pagePlace is where a data page's header is, and the first of its rows.
type pagePlace struct{ offset, row int64 }

// pagesToSkipBy returns a leaf's pages if the file is on a server, only some rows are wanted and there is an index.
// In a local file the headers are walked instead, which also checks them.
func (s *parquetScan) pagesToSkipBy(g groupRows, leaf int) []pagePlace {
	if s.fetcher == nil || g.rows[0] == (rowRange{0, s.footer.RowGroups[g.group].NumRows}) {
		return nil
	}
	return s.pagePlaces(g.group, leaf)
}

// pageOf returns the number of the page that has a row.
func pageOf(pages []pagePlace, row int64) int {
	after, _ := slices.BinarySearchFunc(pages, row+1, func(p pagePlace, row int64) int { return int(min(max(p.row-row, -1), 1)) })
	return after - 1
}

// wantedBytes returns a chunk's dictionary and the pages that have the rows, or without pages all of it.
func wantedBytes(stored *metadata.ColumnChunkMetaData, pages []pagePlace, rows []rowRange) []storage.Range {
	whole := storage.Range{Start: chunkStart(stored), End: chunkStart(stored) + stored.TotalCompressedSize()}
	if pages == nil {
		return []storage.Range{whole}
	}
	ranges := []storage.Range{{Start: whole.Start, End: pages[0].offset}}
	for _, wanted := range rows {
		run := storage.Range{Start: pages[pageOf(pages, wanted.start)].offset, End: whole.End}
		if next := pageOf(pages, wanted.end-1) + 1; next < len(pages) {
			run.End = pages[next].offset
		}
		ranges = append(ranges, run)
	}
	return ranges
}
