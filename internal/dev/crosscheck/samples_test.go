package crosscheck

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// ordinary is how many of a type's samples, at the start, most functions accept.
const ordinary = 3

var shapeTexts = []string{
	"POINT (1 2)", "LINESTRING (0 0, 2 2, 3 1)", "POLYGON ((0 0, 4 0, 4 4, 0 4, 0 0), (1 1, 1 2, 2 2, 1 1))",
	"MULTIPOINT (1 1, 5 5)", "MULTILINESTRING ((0 1, 4 1), (1 0, 1 3))",
	"MULTIPOLYGON (((0 0, 0 1, 1 0, 0 0)), ((2 2, 2 5, 5 2, 2 2)))",
	"POINT EMPTY", "LINESTRING EMPTY", "POLYGON EMPTY", "MULTIPOINT EMPTY", "MULTILINESTRING EMPTY", "MULTIPOLYGON EMPTY",
	"GEOMETRYCOLLECTION EMPTY", "GEOMETRYCOLLECTION (POINT EMPTY, GEOMETRYCOLLECTION (POLYGON EMPTY))",
	"GEOMETRYCOLLECTION (POINT (1 2), GEOMETRYCOLLECTION (LINESTRING (0 0, 1 1), POLYGON ((2 2, 2 3, 3 2, 2 2)), POINT EMPTY))",
}

// shapes returns the geometries of shapeTexts, an envelope, and some with ordinates that text cannot hold.
func shapes(t *testing.T) (all []types.Geometry) {
	arena, nan, infinity := new(types.Arena), math.NaN(), math.Inf(1)
	for _, text := range shapeTexts {
		g, err := serde.ReadWKT(arena, text)
		require.NoError(t, err)
		all = append(all, g)
	}
	return append(all, arena.Envelope(types.Box{XMin: 1, YMin: 1, XMax: 3, YMax: 2}), arena.Point(infinity, 1),
		arena.LineString([]float64{0, 0, nan, 1, 2, 2}), arena.Polygon([]float64{0, 0, 0, 3, 3, nan, 3, 0, 0, 0}, []int32{5}))
}

// samples returns values of a type: the ordinary ones, the awkward ones, and lastly NULL.
func samples(t *testing.T, of *types.Type) *types.Column {
	builder, values := types.NewBuilder(of), presentSamples(t, of)
	builder.Append(values, types.AllRows(values.Len()))
	builder.AppendNull()
	return builder.Column()
}

func presentSamples(t *testing.T, of *types.Type) *types.Column {
	switch of {
	case types.BingTileType:
		return types.ColumnOf(types.NewBingTile(3, 5, 3), types.NewBingTile(0, 0, 0), types.NewBingTile(1, 0, 1),
			types.NewBingTile(1<<23-1, 1<<23-1, 23))
	case types.KdbTreeType:
		const leaf = `{"root":{"extent":{"xmin":0.0,"ymin":0.0,"xmax":4.0,"ymax":4.0},"leafId":0}}`
		return types.ColumnOf[types.KdbTree](leaf, leaf, leaf, "{}")
	case types.IPAddressType:
		return types.ColumnOf[types.IPAddress](make([]byte, 16), []byte("0123456789abcdef"), slices.Repeat([]byte{0xFF}, 16))
	case types.SphericalGeographyType:
		// No function makes a geography of ordinates that are not finite.
		return types.ColumnOf(shapes(t)[:len(shapeTexts)]...).As(of)
	}
	switch {
	case of.IsDecimal():
		nines := strings.Repeat("9", of.Precision()) + fmt.Sprint("e-", of.Scale())
		return castSamples(t, of, "0.5", "0.25", "0.75", "0", "-0.5", nines, "-"+nines)
	case of.IsPrecise():
		return castSamples(t, of, "2024-04-10 10:00:00.000001", "1969-12-31 23:59:59.999999 Asia/Tokyo", "1970-01-01", "290000-01-01")
	case of.IsMap():
		keys, values := presentSamples(t, of.Parts()[0]), samples(t, of.Parts()[1])
		entries := types.MapEntries(of, keys.Slice(0, ordinary), values.Slice(values.Len()-ordinary, values.Len()))
		return types.NewColumn(of, []types.Map{
			types.NewMap(entries, 0, 1), types.NewMap(entries, 0, 2), types.NewMap(entries, 1, ordinary), {},
		}, nil)
	case of.Element() != nil:
		return arraySamples(of, samples(t, of.Element()))
	case of.Fields() != nil:
		return rowSamples(t, of)
	}
	return physicalSamples(t, of.Physical()).As(of)
}

func castSamples(t *testing.T, of *types.Type, texts ...string) *types.Column {
	cast, err := everything.Cast(registry.Column(0, types.Varchar), of)
	require.NoError(t, err)
	evaluator := registry.NewEvaluator(cast)
	defer evaluator.Close()
	results, err := evaluator.Evaluate(t.Context(), types.Batch{Columns: []*types.Column{types.ColumnOf(texts...)}, Rows: len(texts)}, types.AllRows(len(texts)))
	require.NoError(t, err)
	return results[0]
}

func physicalSamples(t *testing.T, of *types.Type) *types.Column {
	switch of {
	case types.Boolean:
		return types.ColumnOf(true, false, true)
	case types.Tinyint:
		return types.ColumnOf[int8](1, 2, 3, 0, -1, math.MinInt8, math.MaxInt8)
	case types.Smallint:
		return types.ColumnOf[int16](1, 2, 3, 0, -1, math.MinInt16, math.MaxInt16)
	case types.Integer:
		return types.ColumnOf[int32](1, 2, 3, 0, -1, math.MinInt32, math.MaxInt32)
	case types.Bigint:
		return types.ColumnOf[int64](1, 2, 3, 0, -1, math.MinInt64, math.MaxInt64)
	case types.Real:
		return types.ColumnOf(1, 0.25, 2, 0, -1, float32(math.NaN()), float32(math.Inf(1)))
	case types.Double:
		return types.ColumnOf(1, 0.25, 2, 0, -1, math.NaN(), math.Inf(1), math.Inf(-1))
	case types.Varchar:
		return types.ColumnOf(append([]string{
			"12", "T********", "_p~iF~ps|U_ulLnnqC", "", "NaN", "é\xff", "POINT (NaN NaN)", `{"type":"Point","coordinates":[]}`,
		}, shapeTexts...)...)
	case types.Varbinary:
		var values [][]byte
		for _, g := range shapes(t) {
			values = append(values, serde.AppendExactWKB(nil, g))
		}
		return types.ColumnOf(append(values, []byte{}, values[1][:20])...)
	case types.GeometryType:
		return types.ColumnOf(shapes(t)...)
	}
	require.FailNow(t, "add samples of "+of.String())
	return nil
}

// arraySamples returns the ordinary elements, none, all, and each beside the first and beside itself.
func arraySamples(of *types.Type, elements *types.Column) *types.Column {
	lists := [][]int32{types.AllRows(ordinary), {}, types.AllRows(elements.Len()), types.AllRows(elements.Len() - 1)}
	for _, row := range types.AllRows(elements.Len()) {
		lists = append(lists, []int32{0, row}, []int32{row, row})
	}
	arrays := make([]types.Array, len(lists))
	for i, list := range lists {
		arrays[i] = types.NewArray(elements.Take(list, new(types.Arena)), 0, int32(len(list)))
	}
	return types.NewColumn(of, arrays, nil)
}

func rowSamples(t *testing.T, of *types.Type) *types.Column {
	var fieldTypes []*types.Type
	for _, field := range of.Fields() {
		fieldTypes = append(fieldTypes, field.Type)
	}
	fields := combinations(t, fieldTypes, 1)
	rows := make([]types.Row, fields.Rows)
	for i := range rows {
		rows[i] = types.NewRow(fields.Columns, int32(i))
	}
	return types.NewColumn(of, rows, nil)
}

// combinations returns dictionary columns in which each sample stands in each position, beside each
// ordinary value in the others, and beside that many drawn from all the samples.
func combinations(t *testing.T, parameters []*types.Type, drawn int) types.Batch {
	values, picks := make([]*types.Column, len(parameters)), make([][]int32, len(parameters))
	for i, parameter := range parameters {
		values[i] = samples(t, parameter)
	}
	random, batch := rand.New(rand.NewPCG(1, 2)), types.Batch{Rows: 1}
	for position := range parameters {
		for _, sample := range types.AllRows(values[position].Len()) {
			for beside := range int32(ordinary + drawn) {
				for i := range parameters {
					pick := beside
					if i == position {
						pick = sample
					} else if beside >= ordinary {
						pick = random.Int32N(int32(values[i].Len()))
					}
					picks[i] = append(picks[i], pick)
				}
				if len(parameters) == 1 {
					break
				}
			}
		}
	}
	for i := range parameters {
		batch.Columns, batch.Rows = append(batch.Columns, values[i].Take(picks[i], new(types.Arena))), len(picks[i])
	}
	return batch
}
