package columnfile

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// BenchmarkPageReaders reads the same columns, into the same batches, with each of the two page readers.
func BenchmarkPageReaders(b *testing.B) {
	for _, c := range []struct {
		name, table string
		columns     []string
	}{
		{"points_zstd", "points", []string{"geometry"}},
		{"points_snappy", "trip", []string{"t_pickuploc"}},
		{"lines", "roads", []string{"geometry"}},
		{"polygons", "provinces", []string{"geometry"}},
		{"integers", "trip", []string{"t_tripkey", "t_custkey"}},
		{"doubles", "cities", []string{"longitude", "latitude"}},
		{"text", "cities", []string{"name", "country"}},
	} {
		path := filepath.Join("../../../.cache/tables", c.table, c.table+".parquet")
		if _, err := os.Stat(path); err != nil {
			b.Skipf("skipping: `make bench-tables` has not made %s", path)
		}
		source, err := Open(path, nil)
		require.NoError(b, err)
		var request table.Request
		for _, name := range c.columns {
			field := slices.IndexFunc(source.Fields(), func(f types.Field) bool { return f.Name == name })
			request.Columns = append(request.Columns, field)
		}
		for _, reader := range []string{"direct", "arrow-go"} {
			b.Run(c.name+"/"+reader, func(b *testing.B) {
				source.(*parquetFile).arrowGoOnly = reader == "arrow-go"
				for b.Loop() {
					require.NoError(b, table.EachBatch(b.Context(), source, request, func(types.Batch) error { return nil }))
				}
			})
		}
	}
}
