package columnfile

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
)

// The library has four speeds, of which these levels choose the two slowest.
// Only the slowest finds the short repeats among coordinates, which save a further sixth.
const zstdLevel, coordinateZstdLevel = 7, 11

// chooseProperties decides the encodings from the first row group.
func (w *parquetWriter) chooseProperties() (*parquet.WriterProperties, error) {
	options := []parquet.WriterProperty{
		parquet.WithCompression(compress.Codecs.Zstd), parquet.WithCompressionLevel(zstdLevel),
		parquet.WithStoreDecimalAsInteger(true), parquet.WithPageIndexEnabled(true), parquet.WithRootRepetition(parquet.Repetitions.Required),
	}
	if w.pages != nil {
		// arrow-go then finds a page full at the end of each array that it is given, and hardly ever before.
		options = append(options, parquet.WithDataPageSize(1), parquet.WithBatchSize(int64(4*nativePage.vertices)))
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
			level := zstdLevel
			if g.native != nil {
				level = coordinateZstdLevel
			}
			encoding = bestFloatEncoding(floatSample(w.chunks[field]), floatWidth(column), level)
			options = append(options, parquet.WithCompressionLevelPath(path, level))
		case len(path) == 1 && isMostlyDistinct(w.chunks[field]):
			encoding = parquet.Encodings.DeltaBinaryPacked
		case len(path) == 1 && hardlyRepeats(w.chunks[field]):
			encoding = parquet.Encodings.Plain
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
		if g.index == field || g.derived == field {
			return g
		}
	}
	return nil
}

// sampleValues is about a page.
const sampleValues = 4096

// floatSample returns the bytes of up to eight pages of a covering's xmin or a native column's x.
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
func bestFloatEncoding(pages [][]byte, width, level int) parquet.Encoding {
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
		gain += len(codec.EncodeLevel(nil, plain, level)) - len(codec.EncodeLevel(nil, split, level))
	}
	if gain > 0 {
		return parquet.Encodings.ByteStreamSplit
	}
	return parquet.Encodings.Plain
}

// hardlyRepeats reports whether a column has floats or text of which nearly all of a sample are distinct. Their
// dictionary would hold a megabyte of the column, and a reader of any one page would need all that.
func hardlyRepeats(chunks []arrow.Array) bool {
	seen, count := map[any]bool{}, 0
	for _, chunk := range chunks {
		for row := 0; row < chunk.Len() && count < sampleValues; row, count = row+1, count+1 {
			switch chunk := chunk.(type) {
			case *array.Float32:
				seen[chunk.Value(row)] = true
			case *array.Float64:
				seen[chunk.Value(row)] = true
			case array.StringLike:
				seen[chunk.Value(row)] = true
			}
		}
	}
	return count == sampleValues && 20*len(seen) > 19*count
}

// isMostlyDistinct reports whether a column has integers, such as ids, that a dictionary would not shorten,
// since over half of a sample are distinct.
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
