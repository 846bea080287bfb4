// Package spill keeps rows in a temporary file, for work that does not fit in memory.
package spill

import (
	"cmp"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/rhumb-geo/rhumb/internal/rows/badvalue"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// File holds any number of runs. It has no name, so nothing is left however the process ends.
type File struct {
	file    *os.File
	end     atomic.Int64
	written *atomic.Int64
}

// Create returns a file in the system's temporary folder. It adds the bytes that it takes to written, which may be nil.
func Create(written *atomic.Int64) (*File, error) {
	file, err := os.CreateTemp("", "rhumb-spill-")
	if err != nil {
		return nil, failure(err)
	}
	if err := os.Remove(file.Name()); err != nil {
		_ = file.Close()
		return nil, failure(err)
	}
	return &File{file: file, written: cmp.Or(written, new(atomic.Int64))}, nil
}

func failure(err error) error {
	return types.Errorf(types.GenericUserError, "cannot spill to the temporary folder (TMPDIR): %w", err)
}

// Close gives the space back.
func (f *File) Close() error { return f.file.Close() }

// Run is a sequence of rows, stored in chunks. Goroutines may append at once, and then read at once.
type Run struct {
	file        *File
	chunkBytes  int
	mutex       sync.Mutex
	chunks      []chunk
	tail        []byte // the last chunk, which stays in memory
	tailRows    int
	rows, bytes int64
	// marks keeps the errors of bad values, which are stored as NULL.
	marks map[columnChunk][]badvalue.Mark
}

type columnChunk struct{ chunk, column int }

type chunk struct {
	offset      int64
	bytes, rows int
}

// NewRun returns an empty run that writes whenever it has gathered chunkBytes.
func (f *File) NewRun(chunkBytes int) *Run {
	return &Run{file: f, chunkBytes: chunkBytes, marks: map[columnChunk][]badvalue.Mark{}}
}

// Append adds rows of the encoder's batch.
func (r *Run) Append(encoder Encoder, rows []int32) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, row := range rows {
		before := len(r.tail)
		r.tail = encoder.appendRow(r.tail, row)
		if encoder.hasBadValues {
			r.keepMarks(encoder.columns, row)
		}
		r.tailRows++
		r.rows, r.bytes = r.rows+1, r.bytes+int64(len(r.tail)-before)
		if len(r.tail) >= r.chunkBytes || r.tailRows == table.BatchRows {
			if err := r.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Run) keepMarks(columns []*types.Column, row int32) {
	for i, column := range columns {
		if err := badvalue.At(column, row); err != nil {
			at := columnChunk{len(r.chunks), i}
			r.marks[at] = append(r.marks[at], badvalue.Mark{Row: int32(r.tailRows), Err: err})
		}
	}
}

func (r *Run) flush() error {
	size := int64(len(r.tail))
	offset := r.file.end.Add(size) - size
	if _, err := r.file.file.WriteAt(r.tail, offset); err != nil {
		return failure(err)
	}
	r.file.written.Add(size)
	r.chunks = append(r.chunks, chunk{offset, len(r.tail), r.tailRows})
	r.tail, r.tailRows = r.tail[:0], 0
	if cap(r.tail) > 2*r.chunkBytes {
		r.tail = nil // one huge row must not leave each of a thousand runs with a huge buffer
	}
	return nil
}

// Size returns the number of rows, and their bytes as stored.
func (r *Run) Size() (rows, bytes int64) { return r.rows, r.bytes }

// Chunks returns the number of chunks.
func (r *Run) Chunks() int { return len(r.chunks) + min(r.tailRows, 1) }

// Reader decodes chunks for one goroutine.
type Reader struct {
	columns []decoder
	input   input
	buffer  []byte
}

// NewReader returns a reader of runs that have these fields.
func NewReader(fields []types.Field) *Reader { return &Reader{columns: newDecoders(fields)} }

// Read returns a chunk of a run, which is valid until the next call.
func (r *Reader) Read(run *Run, index int) (types.Batch, error) {
	batch := types.Batch{Rows: run.tailRows}
	r.input.data = run.tail
	if index < len(run.chunks) {
		c := run.chunks[index]
		r.buffer = slices.Grow(r.buffer[:0], c.bytes)[:c.bytes]
		if _, err := run.file.file.ReadAt(r.buffer, c.offset); err != nil {
			return types.Batch{}, failure(err)
		}
		r.input.data, batch.Rows = r.buffer, c.rows
	}
	r.input.arena.Reset()
	for range batch.Rows {
		for _, column := range r.columns {
			column.read(&r.input)
		}
	}
	for i, column := range r.columns {
		batch.Columns = append(batch.Columns, badvalue.With(column.finish(), run.marks[columnChunk{index, i}]))
	}
	return batch, nil
}

// Each passes a run's chunks to use, in order.
func (r *Reader) Each(run *Run, use func(types.Batch) error) error {
	for i := range run.Chunks() {
		batch, err := r.Read(run, i)
		if err == nil {
			err = use(batch)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
