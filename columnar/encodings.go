package columnar

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
)

const zstdLevel = 7

// chooseProperties decides page sizes and encodings from the first row group.
func (w *parquetWriter) chooseProperties() (*parquet.WriterProperties, error) {
	step, pageBytes := w.pageSizes()
	options := []parquet.WriterProperty{
		parquet.WithCompression(compress.Codecs.Zstd), parquet.WithCompressionLevel(zstdLevel),
		parquet.WithPageIndexEnabled(true), parquet.WithBatchSize(int64(step)), parquet.WithDataPageSize(int64(pageBytes)),
		parquet.WithRootRepetition(parquet.Repetitions.Required),
	}
	stored, err := pqarrow.ToParquet(w.schema, parquet.NewWriterProperties(), pqarrow.DefaultWriterProps())
	if err != nil {
		return nil, err
	}
	for leaf := range stored.NumColumns() {
		column, field := stored.Column(leaf), stored.Root().FieldIndexByField(stored.ColumnRoot(leaf))
		path := column.ColumnPath()
		encoding := parquet.Encodings.RLEDict
		switch g := w.geometryAt(field); {
		case g != nil && g.index == field && g.native == nil:
			// The least and greatest bytes of WKB mean nothing. A logical type's statistics are its box.
			encoding = parquet.Encodings.Plain
			options = append(options, parquet.WithStatsPath(path, w.options.Version == "2.0"))
		case g != nil && floatWidth(column) > 0:
			encoding = bestFloatEncoding(floatSample(w.chunks[field]), floatWidth(column))
		case len(path) == 1 && isMostlyDistinct(w.chunks[field]):
			encoding = parquet.Encodings.DeltaBinaryPacked
		}
		if encoding != parquet.Encodings.RLEDict {
			options = append(options, parquet.WithDictionaryPath(path, false), parquet.WithEncodingPath(path, encoding))
		}
	}
	return parquet.NewWriterProperties(options...), nil
}

// geometryAt returns the writer whose column, or derived column, is the given field.
func (w *parquetWriter) geometryAt(field int) *geometryWriter {
	for _, g := range w.geometries {
		if g.index == field || g.derived > 0 && g.derived == field {
			return g
		}
	}
	return nil
}

// pageSizes returns the number of values after which arrow-go looks whether a page is full, and the
// size at which it is. A page is the least that a window can skip, so these keep the pages of a
// covering or of coordinates to a few thousand points, or fewer rows if they are large.
func (w *parquetWriter) pageSizes() (step, pageBytes int) {
	const mostValues, fewestValues, stepBytes = 4096, 64, 256 << 10
	switch {
	case len(w.geometries) == 0:
		return 1024, 1 << 20
	case !slices.ContainsFunc(w.geometries, func(g *geometryWriter) bool { return g.native == nil }):
		if w.geometries[0].geo.Encoding == "point" {
			return mostValues, 8 * mostValues
		}
		return mostValues, stepBytes
	}
	step = min(max(stepBytes*w.rows/max(w.bytes, 1), fewestValues), mostValues)
	return step, 4 * step
}

// sampleValues is about a page.
const sampleValues = 4096

// floatSample returns the bytes of some pages of a covering's xmin or a native column's x.
func floatSample(chunks []arrow.Array) (pages [][]byte) {
	for i := 0; i < len(chunks); i += len(chunks)/8 + 1 {
		leaf := chunks[i].Data()
		for len(leaf.Children()) > 0 {
			leaf = leaf.Children()[0]
		}
		if leaf.Len() > 0 {
			pages = append(pages, leaf.Buffers()[1].Bytes())
		}
	}
	return pages
}

// bestFloatEncoding measures both encodings that are widely read. Splitting the bytes into streams wins on
// full-precision values, and loses where values repeat, as shared borders and rounded coordinates do.
func bestFloatEncoding(pages [][]byte, width int) parquet.Encoding {
	codec, err := compress.GetCodec(compress.Codecs.Zstd)
	if err != nil {
		return parquet.Encodings.Plain
	}
	gain := 0
	for _, plain := range pages {
		split, count := make([]byte, len(plain)), len(plain)/width
		for i, b := range plain[:count*width] {
			split[i%width*count+i/width] = b
		}
		gain += len(codec.EncodeLevel(nil, plain, zstdLevel)) - len(codec.EncodeLevel(nil, split, zstdLevel))
	}
	if gain > 0 {
		return parquet.Encodings.ByteStreamSplit
	}
	return parquet.Encodings.Plain
}

// isMostlyDistinct reports whether a column has integers, such as ids, that a dictionary would not shorten.
func isMostlyDistinct(chunks []arrow.Array) bool {
	seen, count := map[int64]bool{}, 0
	for _, chunk := range chunks {
		for row := 0; row < chunk.Len() && count < sampleValues; row, count = row+1, count+1 {
			switch chunk := chunk.(type) {
			case *array.Int32:
				seen[int64(chunk.Value(row))] = true
			case *array.Int64:
				seen[chunk.Value(row)] = true
			}
		}
	}
	return 2*len(seen) > count
}
