package columnfile

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/metadata"

	"github.com/rhumb-geo/rhumb/internal/format/storage"
)

// checkedFile is a Parquet file as arrow-go sees it. arrow-go ignores pages' checksums, so each read
// here first verifies the pages that it touches. Pages that a seek passes over are not read.
type checkedFile struct {
	storage.Reader
	io.Seeker // by which arrow-go learns the size
	size      int64
	mutex     sync.RWMutex
	chunks    []*checkedChunk // in order of offset
}

// checkedChunk is a column chunk that arrow-go reads.
type checkedChunk struct {
	start, end              int64
	values, leastValueBytes int64
	mutex                   sync.Mutex
	walked                  bool
	pages                   []pageHeader // in order, and each with hasChecksum until it is verified
	err                     error        // the first, kept because arrow-go loses some errors of reading
}

// watch has the pages of a chunk verified from now on.
func (f *checkedFile) watch(stored *metadata.ColumnChunkMetaData) *checkedChunk {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	start := chunkStart(stored)
	i, found := f.find(start)
	if !found {
		chunk := &checkedChunk{start: start, end: start + stored.TotalCompressedSize(), values: stored.NumValues(), leastValueBytes: 1}
		if t := stored.Type(); t == parquet.Types.ByteArray {
			chunk.leastValueBytes = 4 // of its length
		} else if t != parquet.Types.FixedLenByteArray {
			chunk.leastValueBytes = int64(t.ByteSize())
		}
		f.chunks = slices.Insert(f.chunks, i, chunk)
	}
	return f.chunks[i]
}

func (f *checkedFile) find(offset int64) (place int, startsThere bool) {
	return slices.BinarySearchFunc(f.chunks, offset, func(c *checkedChunk, offset int64) int { return cmp.Compare(c.start, offset) })
}

func (f *checkedFile) ReadAt(p []byte, offset int64) (int, error) {
	chunk := f.chunkAt(offset)
	if chunk == nil {
		return f.Reader.ReadAt(p, offset)
	}
	if err := chunk.verify(f, offset, offset+int64(len(p))); err != nil {
		return 0, err
	}
	n, err := f.Reader.ReadAt(p, offset)
	if storage.FailureIn(err) != nil {
		chunk.mutex.Lock()
		defer chunk.mutex.Unlock()
		chunk.err = err
	}
	return n, err
}

func (f *checkedFile) chunkAt(offset int64) *checkedChunk {
	f.mutex.RLock()
	defer f.mutex.RUnlock()
	if after, _ := f.find(offset + 1); after > 0 && offset < f.chunks[after-1].end {
		return f.chunks[after-1]
	}
	return nil
}

// verify checks the pages that have bytes from start up to end.
func (c *checkedChunk) verify(f *checkedFile, start, end int64) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if !c.walked {
		c.walked, c.err = true, c.walk(f)
	}
	first, _ := slices.BinarySearchFunc(c.pages, start+1, func(h pageHeader, at int64) int { return cmp.Compare(h.end(), at) })
	for i := first; i < len(c.pages) && c.pages[i].offset < end && c.err == nil; i++ {
		if h := &c.pages[i]; h.hasChecksum {
			var brief scratch
			if _, err := h.readBody(f.Reader, &brief); err != nil {
				c.err = fmt.Errorf("the page at byte %d: %w", h.offset, err)
			}
			brief.giveBack()
			h.hasChecksum = false
		}
	}
	return c.err
}

// walk finds the pages. A writer gives checksums to all data pages or to none, so it stops if the first has none.
// Checksums leave headers out, where a wrong count would shift all later rows, so the counts are added up.
func (c *checkedChunk) walk(f *checkedFile) error {
	var values int64
	for offset := c.start; values < c.values && offset < c.end; {
		h, err := readPageHeader(f.Reader, offset, f.size)
		if err != nil || values == 0 && h.kind != dictionaryPage && !h.hasChecksum {
			return err
		}
		c.pages, offset = append(c.pages, h), h.end()
		if h.kind != dictionaryPage {
			values += int64(h.values)
		} else if int64(h.values)*c.leastValueBytes > int64(h.size) {
			return fmt.Errorf("its dictionary cannot hold %d values", h.values)
		}
	}
	if values != c.values {
		return fmt.Errorf("its pages hold %d values where the footer says %d", values, c.values)
	}
	return nil
}

func (c *checkedChunk) failure() error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.err
}
