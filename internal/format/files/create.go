package files

import (
	"cmp"
	"io"
	"path/filepath"

	"github.com/rhumb-geo/rhumb/internal/format/columnfile"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// WriteOptions says how a result is written. Each format takes what applies to it.
type WriteOptions struct {
	// Warn may be nil.
	Warn table.Warn
	// Format may be empty for [Create], which then goes by the extension.
	Format Format
	// Raw keeps CSV and TSV from escaping text that a spreadsheet would run.
	Raw bool
	// Stats, if not nil, goes into JSON.
	Stats *table.Stats
	// TerminalWidth is 0 unless a table is shown on a terminal.
	TerminalWidth int
	// Columnar is for Parquet and Arrow. Its Format and Warn are taken from above.
	Columnar columnfile.WriterOptions

	layer string // the name of a GIS file's table
}

// NewSink returns a writer of the options' format, which is [Table] if they have none.
func NewSink(w io.Writer, fields []types.Field, options WriteOptions) (table.Sink, error) {
	if options.Warn == nil {
		options.Warn = func(string) {}
	}
	return cmp.Or(options.Format, Table).entry().newSink(w, table.WithUniqueNames(fields, options.Warn), options)
}

// Output is a [table.Sink] whose file appears when Finish succeeds, and otherwise not at all.
type Output struct {
	sink table.Sink
	file *AtomicFile
}

// Create starts a file. The caller defers Discard.
func Create(path string, fields []types.Field, options WriteOptions) (_ *Output, err error) {
	if options.Format, err = FormatFor(path, options.Format); err != nil {
		return nil, err
	}
	if err := checkNoLog(path); err != nil {
		return nil, err
	}
	file, err := CreateAtomic(path)
	if err != nil {
		return nil, err
	}
	options.layer = stem(filepath.Base(path))
	sink, err := NewSink(file, fields, options)
	if err != nil {
		file.Discard()
		return nil, err
	}
	return &Output{sink, file}, nil
}

// Write adds rows.
func (o *Output) Write(batch types.Batch) error { return o.explain(o.sink.Write(batch)) }

// Finish completes the file and puts it in its place.
func (o *Output) Finish() error {
	if err := o.explain(o.sink.Finish()); err != nil {
		return err
	}
	return o.file.Commit()
}

// explain prefers the file's own failure to a library's account of it.
func (o *Output) explain(err error) error { return cmp.Or(o.file.failure, err) }

// Discard removes an unfinished file. After a successful Finish it does nothing.
func (o *Output) Discard() { o.file.Discard() }
