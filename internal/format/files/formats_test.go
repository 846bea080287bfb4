package files

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

func TestEachExtensionLeadsToItsFormatAndIsDocumented(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/files.md")
	require.NoError(t, err)
	for _, format := range formats {
		for _, extension := range slices.Concat(format.extensions, format.alsoReads) {
			assert.Contains(t, string(manual), "`"+extension+"`")
			isOwn := slices.Contains(format.extensions, extension)
			if format.open != nil {
				assert.Equal(t, format.name, formatByName("a"+extension).name)
				assert.Equal(t, isOwn, isDataFile("a"+extension), extension)
			}
			if format.newSink != nil && isOwn {
				written, err := FormatFor("a"+extension, "")
				require.NoError(t, err)
				assert.Equal(t, format.name, written)
			}
		}
	}
}

func TestEachFormatReadsWhatItWrites(t *testing.T) {
	fields := []types.Field{{Name: "n", Type: types.Bigint}, {Name: "geometry", Type: types.GeometryType}}
	for _, format := range formats {
		if format.open == nil || format.newSink == nil {
			continue
		}
		path := filepath.Join(t.TempDir(), "a"+format.extensions[0])
		output, err := Create(path, fields, WriteOptions{})
		require.NoError(t, err)
		require.NoError(t, output.Write(types.Batch{
			Columns: []*types.Column{types.ColumnOf(int64(7)), types.ColumnOf(types.PointAt([]float64{1, 2}))}, Rows: 1,
		}))
		require.NoError(t, output.Finish())

		source, err := Opener{}.Open(t.Context(), path)
		require.NoError(t, err)
		var values []any
		require.NoError(t, table.EachBatch(t.Context(), source, table.Request{Columns: []int{0, 1}}, func(batch types.Batch) error {
			values = append(values, batch.Columns[0].Value(0), types.At[types.Geometry](batch.Columns[1], 0).Box())
			return nil
		}))
		assert.Equal(t, []any{int64(7), types.Box{XMin: 1, YMin: 2, XMax: 1, YMax: 2}}, values, format.name)
		description, err := Opener{}.Describe(t.Context(), path)
		require.NoError(t, err)
		assert.NotEmpty(t, description.Format, format.name)
	}
}

func TestAFileWithABadValueIsStillDescribed(t *testing.T) {
	var warning string
	d, err := Opener{Warn: func(message string) { warning = message }}.Describe(t.Context(), "../../../testdata/faults/files/one_vertex_track.geojson")
	require.NoError(t, err)
	assert.EqualValues(t, 3, d.Rows)
	assert.Nil(t, d.Columns[1].Extent)
	assert.Contains(t, warning, "a line has one vertex")
}
