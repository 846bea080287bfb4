package columnfile

import (
	"io"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/rhumb-geo/rhumb/internal/rows/provenance"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// rowGroupBytes ends a row group of large rows early, since a writer holds a whole one in memory,
// and arrow-go's pool of buffers grows to twice as much.
const rowGroupBytes = 24 << 20

// parquetWriter writes GeoParquet. The columns that it derives from geometry follow the table's own.
type parquetWriter struct {
	out     io.Writer
	options WriterOptions
	fields  []types.Field
	primary int // the geometry field, or -1

	// The first batch decides these:
	geometries []*geometryWriter
	plain      *serde.ArrowWriter // for all of the table's columns but native ones
	schema     *arrow.Schema
	origin     []arrow.Field
	file       *pqarrow.FileWriter // made with the first row group, which decides the encodings

	// The row group so far:
	chunks      [][]arrow.Array // for each of the schema's fields
	rows, bytes int
	pages       *pageBreaker // by the primary geometry column; nil without one
}

func newParquetWriter(out io.Writer, fields []types.Field, options WriterOptions) *parquetWriter {
	fields = withArrowTypes(fields, func(t arrow.DataType) arrow.DataType { return originType(t, options.Warn) })
	return &parquetWriter{out: out, options: options, fields: fields, primary: provenance.PrimaryGeometry(fields)}
}

// chooseSchema does nothing after its first call.
func (w *parquetWriter) chooseSchema(first types.Batch) {
	if w.schema != nil {
		return
	}
	fields, options := w.fields, w.options
	w.plain = serde.NewArrowWriter(withArrowTypes(fields, parquetType), serde.GeoArrowWKB, nil)
	stored := w.plain.Schema().Fields()
	w.origin = serde.FieldsToArrow(fields, serde.GeoArrowWKB).Fields()
	for i, field := range fields {
		if !field.IsSpatial() {
			stored[i] = annotated(stored[i], provenance.Of(field), options.Warn)
			continue
		}
		var g *geometryWriter
		boxes := findBoxes(fields, first, i, func(field int) bool { return w.geometryAt(field) == nil })
		g, stored = newGeometryWriter(i, boxes, i == w.primary, field, stored, options)
		w.geometries, w.origin[i] = append(w.geometries, g), stored[i]
	}
	w.origin = append(w.origin, stored[len(fields):]...)
	for i, field := range w.origin {
		w.origin[i] = withElementNames(field)
	}
	if len(w.geometries) > 0 {
		w.pages = newPageBreaker(wkbPage)
		if w.geometryAt(w.primary).native != nil {
			w.pages.size = nativePage
		}
	}
	w.schema, w.chunks = arrow.NewSchema(stored, nil), make([][]arrow.Array, len(stored))
}

func (w *parquetWriter) Write(batch types.Batch) (err error) {
	defer explainWriting(&err)
	for batch.Rows > 0 {
		w.chooseSchema(batch)
		n := min(batch.Rows, w.options.RowGroupRows-w.rows)
		if err := w.add(batch.Slice(0, n)); err != nil {
			return err
		}
		batch = batch.Slice(n, batch.Rows)
		if w.rows == w.options.RowGroupRows || w.bytes >= rowGroupBytes {
			if err := w.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *parquetWriter) add(batch types.Batch) (err error) {
	arrays, before := make([]arrow.Array, w.schema.NumFields()), w.bytes
	for _, g := range w.geometries {
		if err := g.encode(batch, arrays); err != nil {
			return err
		}
	}
	for i := range arrays {
		if arrays[i] == nil {
			if arrays[i], err = w.plain.WriteColumn(i, batch.Columns[i], nil); err != nil {
				return err
			}
		}
		arrays[i] = array.MakeFromData(retyped(withStructsNulls(arrays[i].Data(), nil), w.schema.Field(i).Type))
		w.chunks[i], w.bytes = append(w.chunks[i], arrays[i]), w.bytes+int(arrays[i].Data().SizeInBytes())
	}
	w.rows += batch.Rows
	if w.pages != nil {
		w.pages.add(batch.Columns[w.primary], w.bytes-before)
	}
	return nil
}

func (w *parquetWriter) flush() error {
	if w.file == nil {
		properties, err := w.chooseProperties()
		if err != nil {
			return err
		}
		if w.file, err = pqarrow.NewFileWriter(w.schema, w.out, properties, pqarrow.DefaultWriterProps()); err != nil {
			return err
		}
	}
	if w.rows == 0 {
		return nil
	}
	if err := w.file.NewRowGroupChecked(); err != nil {
		return err
	}
	var pageEnds []int
	if w.pages != nil {
		pageEnds = w.pages.endGroup()
	}
	for i, chunks := range w.chunks {
		w.chunks[i] = nil
		if err := w.writeColumn(chunks, pageEnds, i < len(w.fields) && hasDictionary(provenance.Of(w.fields[i]))); err != nil {
			return err
		}
	}
	for _, g := range w.geometries {
		g.endGroup()
	}
	w.rows, w.bytes = 0, 0
	return nil
}

func (w *parquetWriter) Finish() (err error) {
	defer explainWriting(&err)
	w.chooseSchema(types.Batch{})
	if err := w.flush(); err != nil {
		return err
	}
	columns := map[string]*geoColumn{}
	for _, g := range w.geometries {
		columns[g.field.Name] = g.metadata()
	}
	about := fileMetadata(w.fields, w.options.Version, columns)
	// pyarrow shows the stored schema's metadata in place of the file's.
	values := slices.Concat(about.Values(), []string{encodeArrowSchema(w.origin, &about)})
	for i, key := range slices.Concat(about.Keys(), []string{arrowSchemaKey}) {
		if err := w.file.AppendKeyValueMetadata(key, values[i]); err != nil {
			return err
		}
	}
	return w.file.Close()
}

// writeColumn lets go of each chunk once it is in its pages, so that the column is never in memory twice.
func (w *parquetWriter) writeColumn(chunks []arrow.Array, pageEnds []int, hasDictionary bool) (err error) {
	if hasDictionary { // which its chunks have to share
		whole, err := array.Concatenate(chunks, memory.DefaultAllocator)
		if err != nil {
			return err
		}
		chunks = []arrow.Array{whole}
	}
	pages := chunks
	if w.pages != nil {
		if pages, err = rechunked(chunks, pageEnds); err != nil {
			return err
		}
	}
	return w.file.WriteColumnChunked(arrow.NewChunked(pages[0].DataType(), pages), 0, int64(w.rows))
}

// rechunked returns the same rows in arrays that have the given ends, and clears chunks as it goes.
func rechunked(chunks []arrow.Array, ends []int) (arrays []arrow.Array, err error) {
	first, start := 0, 0 // the rows at which chunks[0] and the next array begin
	for _, end := range ends {
		var parts []arrow.Array
		for start < end {
			stop := min(end, first+chunks[0].Len())
			parts, start = append(parts, array.NewSlice(chunks[0], int64(start-first), int64(stop-first))), stop
			if stop == first+chunks[0].Len() {
				chunks[0], chunks, first = nil, chunks[1:], stop
			}
		}
		if len(parts) > 1 {
			if parts[0], err = array.Concatenate(parts, memory.DefaultAllocator); err != nil {
				return nil, err
			}
		}
		arrays = append(arrays, parts[0])
	}
	return arrays, nil
}

// freeName returns the first of the names that no field has in any letter case, lengthening the last if need be.
func freeName(fields []arrow.Field, names ...string) string {
	for {
		if !slices.ContainsFunc(fields, func(f arrow.Field) bool { return strings.EqualFold(f.Name, names[0]) }) {
			return names[0]
		}
		if len(names) > 1 {
			names = names[1:]
		} else {
			names[0] += "_"
		}
	}
}
