package columnfile

import (
	"context"
	"math"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"

	"github.com/rhumb-geo/rhumb/internal/rows/arrowbridge"
	"github.com/rhumb-geo/rhumb/internal/rows/provenance"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// chooseInt96Units sets the unit of each leaf of INT96 timestamps. A query can hold any of them in nanoseconds, but Arrow and
// Parquet then hold only the years 1677 to 2262. So microseconds are taken if the file is Spark's, which has no
// finer times, or if the leaf starts with a date such as 9999-12-31 and with no finer time.
func (f *parquetFile) chooseInt96Units(leaves []int) {
	f.int96 = map[int]arrow.TimeUnit{}
	isSparks := f.footer.KeyValueMetadata().FindValue("org.apache.spark.sql.parquet.row.metadata") != nil
	s := &parquetScan{parquetFile: f, ctx: context.Background()}
	for _, leaf := range leaves {
		f.int96[leaf] = arrow.Nanosecond
		if isSparks || f.rows > 0 && s.startsWithFarDate(leaf) {
			f.int96[leaf] = arrow.Microsecond
		}
	}
	if s.file != nil {
		_ = s.file.Close() // it was only read
	}
}

// startsWithFarDate reports false for what it cannot read, which a scan will report if the leaf is wanted.
func (s *parquetScan) startsWithFarDate(leaf int) (isFar bool) {
	defer func() { isFar = recover() == nil && isFar }()
	reader, err := s.openLeaf(0, leaf)
	if err != nil {
		return false
	}
	defer reader.Close()
	values := make([]parquet.FixedLenByteArray, table.BatchRows)
	_, count, _ := reader.(*file.FixedLenByteArrayColumnChunkReader).ReadBatch(table.BatchRows, values, nil, nil)
	for _, value := range values[:count] {
		t := arrowbridge.Int96([arrowbridge.Int96Bytes]byte(value))
		if t.Truncate(types.Microseconds) != t {
			return false
		}
		isFar = isFar || isFarDate(t)
	}
	return isFar
}

// farTimestamp has the range for any date.
var farTimestamp = &arrow.TimestampType{Unit: arrow.Microsecond}

func isFarDate(t types.PreciseTimestamp) bool {
	return t.Time().Before(time.Unix(0, math.MinInt64)) || t.Time().After(time.Unix(0, math.MaxInt64))
}

// FitInt96 returns a field of a table that is about to be copied whole. A column of INT96 timestamps that was taken for
// nanoseconds is read through first, and is written in microseconds if any row of any file has a far date and none a finer time.
func FitInt96(ctx context.Context, source table.Source, column int) (types.Field, error) {
	field := source.Fields()[column]
	facts := provenance.Of(field)
	if !facts.IsInt96 || field.Type != types.TimestampType.WithPrecision(types.Nanoseconds) {
		return field, nil
	}
	isFar, isFine := false, false
	err := table.EachBatch(ctx, source, table.Request{Columns: []int{column}}, func(batch types.Batch) error {
		for row := range int32(batch.Rows) {
			if values := batch.Columns[0]; !values.IsNull(row) {
				t := types.At[types.PreciseTimestamp](values, row)
				isFar, isFine = isFar || isFarDate(t), isFine || t.Truncate(types.Microseconds) != t
			}
		}
		return nil
	})
	if isFar && !isFine {
		facts.Arrow.Type = farTimestamp
	}
	return provenance.With(field, facts), err
}
