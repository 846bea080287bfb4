package columnfile

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/rhumb-geo/rhumb/internal/rows/arrowbridge"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// ipcFile is an Arrow IPC file or stream. Neither has statistics, so nothing is skipped.
type ipcFile struct {
	origin
	format Format
	schema *arrow.Schema
	fields []types.Field
}

func openIPC(o origin, file io.ReaderAt, format Format) (table.Source, error) {
	f := &ipcFile{origin: o, format: format}
	err := checkIPCSchema(file, o.stored.Size(), format)
	if err == nil {
		f.schema, _, err = f.records(file)
	}
	if err != nil {
		return nil, err
	}
	if f.schema, f.fields, err = importSchema(f.schema, nil); err != nil {
		return nil, err
	}
	arrowbridge.NoteDictionaries(f.fields, f.withNewDictionaries)
	return f, nil
}

// withNewDictionaries yields each record of a stream, and the first of a file, since all of a file's share theirs.
func (f *ipcFile) withNewDictionaries(yield func(arrow.RecordBatch, error) bool) {
	file, err := f.stored.Open(context.Background())
	if err != nil {
		yield(nil, err)
		return
	}
	defer file.Close()
	_, next, err := f.records(file)
	for err == nil {
		var record arrow.RecordBatch
		if record, err = next(); err == nil && (!yield(record, nil) || f.format == ArrowFile) {
			return
		}
	}
	if err != io.EOF { //nolint:errorlint // only the bare EOF marks the end
		yield(nil, err)
	}
}

// records returns the schema, and a function that gives each record batch for keeps and then io.EOF.
func (f *ipcFile) records(file io.ReaderAt) (*arrow.Schema, func() (arrow.RecordBatch, error), error) {
	var reader interface {
		Schema() *arrow.Schema
		Read() (arrow.RecordBatch, error)
	}
	var err error
	content := io.NewSectionReader(file, 0, f.stored.Size())
	if allocator := ipc.WithAllocator(boundedAllocator{f.stored.Size()}); f.format == ArrowFile {
		reader, err = ipc.NewFileReader(content, allocator)
	} else {
		reader, err = ipc.NewReader(bufio.NewReader(content), allocator)
	}
	if err != nil {
		return nil, nil, damaged("%v", err)
	}
	return reader.Schema(), func() (arrow.RecordBatch, error) {
		record, err := reader.Read()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF means that the file is cut short
			return nil, io.EOF
		}
		if err != nil {
			return nil, damaged("%v", err)
		}
		for i, column := range record.Columns() {
			if int64(column.Len()) != record.NumRows() {
				return nil, damaged("column %s has %d values for %d rows", record.ColumnName(i), column.Len(), record.NumRows())
			}
		}
		record.Retain()
		return record, nil
	}, nil
}

// boundedAllocator refuses sizes that a file of its length cannot hold, even compressed, because running
// out of memory is fatal in Go. Its panic becomes the error of the call that reads the file.
type boundedAllocator struct{ fileBytes int64 }

func (a boundedAllocator) allows(size int) bool {
	// Deflate shrinks by at most 1,032 times, and LZ4 by 255. zstd can pass that on constant data, so any
	// file may ask for 256 MB, far more than the megabyte that writers put in a page.
	const alwaysAllowed, bestCompression = 1 << 28, 1000
	return size >= 0 && int64(size) <= alwaysAllowed+bestCompression*a.fileBytes
}

func (a boundedAllocator) check(size int) {
	if !a.allows(size) {
		panic(fmt.Errorf("a file of %d bytes asks for a buffer of %d", a.fileBytes, size))
	}
}

func (a boundedAllocator) Allocate(size int) []byte {
	a.check(size)
	return new(memory.GoAllocator).Allocate(size)
}

func (a boundedAllocator) Reallocate(size int, b []byte) []byte {
	a.check(size)
	return new(memory.GoAllocator).Reallocate(size, b)
}

func (boundedAllocator) Free([]byte) {}

func (f *ipcFile) Fields() []types.Field { return f.fields }

// Estimate guesses the rows, which only reading the whole file would tell.
func (f *ipcFile) Estimate() (rows, bytes int64) {
	const usualValueBytes = 32 // between a number's 8 and a small polygon's 100; it only picks a join's sides
	return f.stored.Size() / int64(usualValueBytes*max(len(f.fields), 1)), f.stored.Size()
}

func (f *ipcFile) Scan(ctx context.Context, request table.Request) (_ table.Scan, err error) {
	defer explain(f.path, &err)
	if err := checkRequest(&request, f.fields); err != nil {
		return nil, err
	}
	file, err := f.stored.Open(ctx)
	if err != nil {
		return nil, err
	}
	_, next, err := f.records(file)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	plan := planRecords(f.schema, f.fields, request.Columns, next)
	plan.name, plan.warn, plan.file = f.path, f.warn, file
	request.Stats.FilesRead.Add(1)
	return newScan(ctx, request, plan), nil
}
