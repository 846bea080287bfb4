package columnfile

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/rhumb-geo/rhumb/internal/rows/provenance"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// Format is a kind of file.
type Format uint8

// The formats that [NewWriter] writes.
const (
	Parquet Format = iota
	ArrowFile
	ArrowStream
)

// defaultRowGroupRows is 32 batches: enough to repay a column chunk's metadata and dictionary, and few
// enough that a reader which skips only row groups still skips much.
const defaultRowGroupRows = 32 * table.BatchRows

// WriterOptions is columnar.WriterOptions, which says what each option means, and Stats.
type WriterOptions struct {
	Format       Format
	Version      string
	Native, Sort bool
	RowGroupRows int
	Context      context.Context
	Warn         table.Warn
	// Stats, if set, counts the rows that Finish has to write, and those that it has.
	Stats *table.Stats
}

// NewWriter returns a sink that writes batches with these fields to w.
func NewWriter(w io.Writer, fields []types.Field, options WriterOptions) (table.Sink, error) {
	options.Version = cmp.Or(options.Version, "1.1")
	options.RowGroupRows = cmp.Or(options.RowGroupRows, defaultRowGroupRows)
	options.Context = cmp.Or(options.Context, context.Background())
	options.Stats = cmp.Or(options.Stats, new(table.Stats))
	if options.Warn == nil {
		options.Warn = func(string) {}
	}
	fields = table.WithUniqueNames(fields, options.Warn)
	if err := options.check(fields); err != nil {
		return nil, err
	}
	switch {
	case !options.Sort || !slices.ContainsFunc(fields, types.Field.IsSpatial):
		options.Sort = false
	case keepsOrder(fields):
		options.Sort = false
		options.Warn("the rows are not sorted, since pandas finds its named index by their order; save the frame after reset_index to have them sorted")
	default:
		fields = outOfOrder(fields)
	}
	w = watchedWriter{options.Context, w}
	open := func(fields []types.Field) table.Sink {
		if options.Format == Parquet {
			return &slicingWriter{Sink: newParquetWriter(w, fields, options)}
		}
		return &slicingWriter{Sink: &ipcWriter{out: w, format: options.Format, fields: fields, warn: options.Warn, arrow: newIPCEncoder(fields, options)}}
	}
	if (options.Native || options.Sort) && slices.ContainsFunc(fields, types.Field.IsSpatial) ||
		options.Format == ArrowFile && slices.ContainsFunc(fields, func(f types.Field) bool { return hasDictionary(provenance.Of(f)) }) {
		return newDeferredWriter(fields, options, heldBytes, open), nil
	}
	return open(fields), nil
}

func hasDictionary(facts provenance.Facts) bool {
	_, ok := facts.Arrow.Type.(*arrow.DictionaryType)
	return ok || slices.ContainsFunc(facts.Parts, hasDictionary)
}

// sliceBytes bounds the rows that are copied at once. A batch of views can stand for any number of bytes.
const sliceBytes = 2 << 20

// slicingWriter passes large rows on a few at a time.
type slicingWriter struct {
	table.Sink
	sizes []int64
}

func (w *slicingWriter) Write(batch types.Batch) error {
	w.sizes = table.RowSizes(w.sizes, batch)
	for slice := range table.Slices(batch, w.sizes, sliceBytes) {
		if err := w.Sink.Write(slice); err != nil {
			return err
		}
	}
	return nil
}

// watchedWriter fails once its context is done, which stops arrow-go at the next page of a row group.
// It also hides the output's Close method, which arrow-go would call.
type watchedWriter struct {
	ctx context.Context
	out io.Writer
}

func (w watchedWriter) Write(p []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	return w.out.Write(p)
}

func (o WriterOptions) check(fields []types.Field) error {
	switch {
	case o.Version != "1.0" && o.Version != "1.1" && o.Version != "2.0":
		return types.Errorf(types.GenericUserError, "the GeoParquet version must be 1.0, 1.1 or 2.0, not %q", o.Version)
	case o.Native && o.Format == Parquet && o.Version != "1.1":
		return types.Errorf(types.GenericUserError, "GeoParquet %s has no native encoding: only 1.1 has", o.Version)
	case o.RowGroupRows < 0:
		return types.Errorf(types.GenericUserError, "a row group cannot have %d rows", o.RowGroupRows)
	case len(fields) == 0:
		return types.Errorf(types.GenericUserError, "a file needs at least one column")
	}
	for _, field := range fields {
		if field.IsSpatial() && o.Version == "2.0" { // which has no way to leave a known CRS unsaid
			if _, err := projJSONOf(field); err != nil {
				return err
			}
		}
	}
	return nil
}

func newIPCEncoder(fields []types.Field, options WriterOptions) *serde.ArrowWriter {
	if !options.Native {
		return serde.NewArrowWriter(fields, serde.GeoArrowWKB, nil)
	}
	for _, field := range fields {
		if field.Kinds&types.NestedCollections != 0 {
			options.Warn("column " + field.Name + " stays WKB, since no native layout holds nested collections")
		}
	}
	return serde.NewArrowWriter(fields, serde.GeoArrowSeparate, nil)
}

// ipcWriter writes an Arrow IPC file or stream, a record batch for each batch.
type ipcWriter struct {
	out     io.Writer
	format  Format
	fields  []types.Field
	warn    table.Warn
	arrow   *serde.ArrowWriter
	records interface {
		Write(arrow.RecordBatch) error
		Close() error
	}
}

func (w *ipcWriter) start() (err error) {
	if w.records != nil {
		return nil
	}
	schema := ipc.WithSchema(withGeoMetadata(w.arrow.Schema(), w.fields, w.warn))
	if w.format == ArrowStream {
		w.records = ipc.NewWriter(w.out, schema)
	} else {
		w.records, err = ipc.NewFileWriter(w.out, schema)
	}
	return err
}

func (w *ipcWriter) Write(batch types.Batch) (err error) {
	defer explainWriting(&err)
	if err := w.start(); err != nil {
		return err
	}
	record, err := w.arrow.Write(batch, nil)
	if err != nil {
		return err
	}
	defer record.Release()
	return w.records.Write(record)
}

// completeDictionaries has the encoder see every value of the columns that have dictionaries before the first is
// written, since a file has only one for each.
func (w *ipcWriter) completeDictionaries(batch types.Batch) error {
	for i, field := range w.fields {
		if w.format == ArrowFile && hasDictionary(provenance.Of(field)) {
			if _, err := w.arrow.WriteColumn(i, batch.Columns[i], nil); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *ipcWriter) Finish() (err error) {
	defer explainWriting(&err)
	if err := w.start(); err != nil {
		return err
	}
	return w.records.Close()
}

// explainWriting, when deferred, gives an error a code, and catches the panics with which arrow-go
// meets some failures of its output.
func explainWriting(err *error) {
	if cause := recover(); cause != nil {
		*err, _ = cause.(error)
		if *err == nil {
			*err = fmt.Errorf("%v", cause)
		}
	}
	if *err != nil {
		*err = types.Errorf(types.CodeOf(*err, types.GenericUserError), "%w", *err)
	}
}
