package columnfile

import (
	"testing"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

func TestPagesOfPointsAreReadAsTheirValuesAre(t *testing.T) {
	folder, fields := t.TempDir(), []types.Field{{Name: "g", Type: types.Varbinary}}
	ordinate := rapid.SampledFrom([]string{"\x00\x00\x00\x00\x00\x00\xf0\x3f", "\x40\x00\x00\x00\x00\x00\x08\xc0", "\x00\x00\x00\x00\x00\x00\xf8\x7f"})
	value := rapid.Custom(func(t *rapid.T) []byte {
		switch xy := ordinate.Draw(t, "x") + ordinate.Draw(t, "y"); rapid.IntRange(0, 30).Draw(t, "kind") {
		case 20:
			return []byte("\x00\x00\x00\x00\x01" + xy) // big-endian, and as long as a plain point
		case 21:
			return []byte("\x01\x02\x00\x00\x00\x00\x00\x00\x00") // LINESTRING EMPTY
		default:
			return []byte("\x01\x01\x00\x00\x00" + xy)
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		stored := drawColumn(t, value, 20)
		shapes := make([]types.Geometry, stored.Len())
		for row, wkb := range types.Values[[]byte](stored) {
			var err error
			shapes[row], err = serde.ReadWKB(new(types.Arena), wkb)
			require.NoError(t, err)
		}
		record, err := serde.NewArrowWriter(fields, serde.GeoArrowWKB, nil).Write(types.Batch{Columns: []*types.Column{stored}, Rows: 20}, nil)
		require.NoError(t, err)
		path := storeForeign(t, folder, record, `{"version":"1.0.0","columns":{"g":{"encoding":"WKB"}}}`,
			parquet.WithDictionaryDefault(rapid.Bool().Draw(t, "dictionary")))
		want := types.NewColumn(types.GeometryType, shapes, stored.Nulls())
		require.Equal(t, rowsOf(types.Batch{Columns: []*types.Column{want}, Rows: 20}), load(t, path).rows)
	})
}

func TestABufferGoesBackToTheClassThatMadeIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		bytes := rapid.IntRange(0, 1<<32).Draw(t, "bytes")
		class, size := classOf(bytes)
		require.True(t, bytes <= size && size <= max(bytes+bytes/4, 64))
		same, _ := classOf(size)
		next, _ := classOf(size + 1)
		require.Equal(t, []int{class, class + 1}, []int{same, next})
	})
}
