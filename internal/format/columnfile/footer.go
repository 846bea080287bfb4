package columnfile

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/thrift/lib/go/thrift"

	"github.com/rhumb-geo/rhumb/internal/format/storage"
	"github.com/rhumb-geo/rhumb/types"
)

// readFooter decodes a Parquet file's footer with arrow-go's structures, but not its reader, which would
// refuse a schema before mendSchema could see it.
func readFooter(file io.ReaderAt, size int64) (*metadata.FileMetaData, error) {
	var tail struct {
		Length uint32
		Magic  [4]byte
	}
	end := size - int64(binary.Size(tail))
	err := binary.Read(io.NewSectionReader(file, end, size), binary.LittleEndian, &tail)
	if storage.FailureIn(err) != nil {
		return nil, err
	}
	if err != nil || string(tail.Magic[:]) != parquetMagic || int64(tail.Length) > end {
		return nil, damaged("it does not end with a Parquet footer")
	}
	content := make([]byte, tail.Length)
	if _, err := file.ReadAt(content, end-int64(tail.Length)); err != nil {
		return nil, damaged("reading its footer: %v", err)
	}
	footer := new(metadata.FileMetaData)
	allocate(&footer.FileMetaData)
	protocol, _ := newThriftReader(content)
	if err := footer.Read(context.Background(), protocol); err != nil {
		return nil, damaged("its footer: %v", err)
	}
	footer.SetSourceFileSize(size)
	footer.WriterVersion() // which it keeps, for row groups to use
	return footer, nil
}

// allocate makes a value of one of arrow-go's internal types, which cannot be named here.
func allocate[T any](pointer **T) { *pointer = new(T) }

// newThriftReader returns a reader of content, and the buffer that holds what it has not yet read.
func newThriftReader(content []byte) (thrift.TProtocol, *bytes.Buffer) {
	rest := bytes.NewBuffer(content)
	limits := &thrift.TConfiguration{MaxMessageSize: int32(min(len(content), 1<<31-1))}
	return thrift.NewTCompactProtocolConf(&thrift.TMemoryBuffer{Buffer: rest}, limits), rest
}

// countRows adds up the row groups. The footer's own total is wrong in files from early parquet-rs, and in
// those that fastparquet appended to. So each group is held against its columns instead.
func countRows(footer *metadata.FileMetaData) (rows int64, err error) {
	for i, group := range footer.RowGroups {
		rows += group.NumRows
		if group.NumRows < 0 || rows < 0 || len(group.Columns) != footer.Schema.NumColumns() {
			return 0, damaged("row group %d claims %d rows and %d columns", i, group.NumRows, len(group.Columns))
		}
		for leaf, chunk := range group.Columns {
			column := footer.Schema.Column(leaf)
			switch stored := chunk.MetaData; {
			case chunk.IsSetCryptoMetadata():
			case chunk.GetFilePath() != "":
				return 0, types.Errorf(types.NotSupported, "its rows are in other files, such as %.200q; read those", chunk.GetFilePath())
			case stored == nil || stored.NumValues < group.NumRows || stored.NumValues > group.NumRows && column.MaxRepetitionLevel() == 0:
				return 0, damaged("column %s does not have the %d rows of row group %d", column.Path(), group.NumRows, i)
			case parquet.Type(stored.Type) != column.PhysicalType() || stored.SizeStatistics != nil &&
				(!countsLevels(stored.SizeStatistics.DefinitionLevelHistogram, column.MaxDefinitionLevel()) ||
					!countsLevels(stored.SizeStatistics.RepetitionLevelHistogram, column.MaxRepetitionLevel())):
				return 0, damaged("column %s of row group %d is not as the schema says", column.Path(), i)
			}
		}
	}
	return rows, nil
}

func countsLevels(histogram []int64, greatest int16) bool {
	return len(histogram) == 0 || len(histogram) == int(greatest)+1
}
