package columnfile

import (
	"encoding/json"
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

// rowGroupBytes ends a row group of large rows early, since a writer holds a whole one in memory.
const rowGroupBytes = 64 << 20

// parquetWriter writes GeoParquet. The columns that it derives from geometry follow the table's own.
type parquetWriter struct {
	out        io.Writer
	options    WriterOptions
	geometries []*geometryWriter
	plain      *serde.ArrowWriter // for all of the table's columns but native ones
	schema     *arrow.Schema
	origin     []arrow.Field
	file       *pqarrow.FileWriter // made with the first row group, which decides the encodings

	// The row group so far:
	chunks      [][]arrow.Array // for each of the schema's fields
	rows, bytes int
	pages       *pageBreaker // by the first geometry column; nil without one
}

func newParquetWriter(out io.Writer, fields []types.Field, options WriterOptions) *parquetWriter {
	fields = withArrowTypes(fields, func(t arrow.DataType) arrow.DataType { return originType(t, options.Warn) })
	w := &parquetWriter{out: out, options: options, plain: serde.NewArrowWriter(withArrowTypes(fields, parquetType), serde.GeoArrowWKB, nil)}
	stored := w.plain.Schema().Fields()
	w.origin = serde.FieldsToArrow(fields, serde.GeoArrowWKB).Fields()
	for i, field := range fields {
		if !field.IsSpatial() {
			stored[i] = annotated(stored[i], provenance.Of(field), options.Warn)
			continue
		}
		var g *geometryWriter
		g, stored = newGeometryWriter(i, field, stored, options)
		w.geometries, w.origin[i] = append(w.geometries, g), stored[i]
	}
	w.origin = append(w.origin, stored[len(fields):]...)
	for i, field := range w.origin {
		w.origin[i] = withElementNames(field)
	}
	if len(w.geometries) > 0 {
		w.pages = newPageBreaker(wkbPage)
		if w.geometries[0].native != nil {
			w.pages.size = nativePage
		}
	}
	w.schema, w.chunks = arrow.NewSchema(stored, nil), make([][]arrow.Array, len(stored))
	return w
}

func (w *parquetWriter) Write(batch types.Batch) (err error) {
	defer explainWriting(&err)
	for batch.Rows > 0 {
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
	arrays := make([]arrow.Array, w.schema.NumFields())
	for _, g := range w.geometries {
		if err := g.encode(batch.Columns[g.index], arrays); err != nil {
			return err
		}
	}
	for i := range arrays {
		if arrays[i] == nil {
			if arrays[i], err = w.plain.WriteColumn(i, batch.Columns[i], nil); err != nil {
				return err
			}
		}
		arrays[i] = array.MakeFromData(retyped(arrays[i].Data(), w.schema.Field(i).Type))
		w.chunks[i], w.bytes = append(w.chunks[i], arrays[i]), w.bytes+int(arrays[i].Data().SizeInBytes())
	}
	w.rows += batch.Rows
	if w.pages != nil {
		w.pages.add(batch.Columns[w.geometries[0].index])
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
	pageEnds := []int{w.rows}
	if w.pages != nil {
		pageEnds = w.pages.endGroup()
	}
	for i, chunks := range w.chunks {
		w.chunks[i] = nil
		if err := w.writeColumn(chunks, pageEnds); err != nil {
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
	if err := w.flush(); err != nil {
		return err
	}
	if err := w.file.AppendKeyValueMetadata(arrowSchemaKey, encodeArrowSchema(w.origin)); err != nil {
		return err
	}
	if len(w.geometries) > 0 {
		geo := geoMetadata{
			Version: w.options.Version + ".0", PrimaryColumn: w.geometries[0].field.Name, Columns: map[string]*geoColumn{},
		}
		for _, g := range w.geometries {
			geo.Columns[g.field.Name] = g.metadata()
		}
		text, err := json.Marshal(geo)
		if err == nil {
			err = w.file.AppendKeyValueMetadata(geoKey, string(text))
		}
		if err != nil {
			return err
		}
	}
	return w.file.Close()
}

func (w *parquetWriter) writeColumn(chunks []arrow.Array, pageEnds []int) error {
	whole, err := array.Concatenate(chunks, memory.DefaultAllocator)
	if err != nil {
		return err
	}
	pages, start := make([]arrow.Array, len(pageEnds)), 0
	for i, end := range pageEnds {
		pages[i], start = array.NewSlice(whole, int64(start), int64(end)), end
	}
	return w.file.WriteColumnChunked(arrow.NewChunked(whole.DataType(), pages), 0, int64(w.rows))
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
