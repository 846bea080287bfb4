package crosscheck

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/internal/base/orientation"
	"github.com/rhumb-geo/rhumb/internal/dev/geomtest"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// validShapes draws geometries of every kind. An invalid polygon is left out, since in Presto's bytes
// only its winding tells a shell from a hole.
func validShapes(t *testing.T, count int) (valid []types.Geometry) {
	isValid, err := everything.Resolve("ST_IsValid", types.GeometryType)
	require.NoError(t, err)
	c, grid, tenths := newCaller(t, isValid), geomtest.Any(geomtest.Grid()), geomtest.Any(geomtest.Tenths())
	areas := geomtest.OfKinds(geomtest.Tenths(), types.Polygon, types.MultiPolygon)
	for seed := 0; len(valid) < count; seed++ {
		for _, g := range []types.Geometry{grid.Example(seed), tenths.Example(-seed), areas.Example(seed)} {
			if c.texts(types.Batch{Columns: []*types.Column{types.ColumnOf(g)}, Rows: 1}, types.AllRows(1))[0] == "true" {
				valid = append(valid, g)
			}
		}
	}
	return append(valid, shapes(t)[:len(shapeTexts)]...)
}

func mapped(all []types.Geometry, change func(types.Geometry) types.Geometry) []types.Geometry {
	changed := make([]types.Geometry, len(all))
	for i, g := range all {
		changed[i] = change(g)
	}
	return changed
}

// rewound returns g with each ring running the other way from its first vertex.
func rewound(g types.Geometry) types.Geometry {
	g = new(types.Arena).Clone(g)
	for leaf := range g.Leaves {
		for ring := 0; leaf.Dimension() == 2 && ring < leaf.NumPaths(); ring++ {
			orientation.Reverse(leaf.Path(ring))
		}
	}
	return g
}

// through returns each geometry as it is read from an Arrow array in an encoding.
func through(t *testing.T, encoding serde.GeometryEncoding, all []types.Geometry) []types.Geometry {
	return mapped(all, func(g types.Geometry) types.Geometry {
		fields := []types.Field{{Name: "g", Type: types.GeometryType, Kinds: types.KindSet(0).With(g)}}
		batch := types.Batch{Columns: []*types.Column{types.ColumnOf(g)}, Rows: 1}
		record, err := serde.NewArrowWriter(fields, encoding, nil).Write(batch, nil)
		require.NoError(t, err)
		t.Cleanup(record.Release)
		batch, err = serde.NewArrowReader(fields).Read(record, nil)
		require.NoError(t, err)
		return types.At[types.Geometry](batch.Columns[0], 0)
	})
}

// takingShapes returns the functions with a spatial parameter, or an array of them.
func takingShapes(t *testing.T) []*registry.Function {
	return slices.DeleteFunc(overloads(t), func(f *registry.Function) bool {
		return f.Origin == registry.Standard || !slices.ContainsFunc(f.Impl.Parameters(), holdsShapes)
	})
}

func holdsShapes(t *types.Type) bool {
	return t.Physical() == types.GeometryType || (t.Element() != nil && holdsShapes(t.Element()))
}

// argumentsOver returns a row for each geometry, with its neighbours and ordinary values as the other arguments.
func argumentsOver(t *testing.T, f *registry.Function, all []types.Geometry) types.Batch {
	batch := types.Batch{Rows: len(all)}
	for position, parameter := range f.Impl.Parameters() {
		column, turned := (*types.Column)(nil), types.ColumnOf(slices.Concat(all[position:], all[:position+1])...)
		switch {
		case !holdsShapes(parameter):
			picks := slices.Repeat(types.AllRows(ordinary), len(all))[:len(all)]
			column = samples(t, parameter).Take(picks, new(types.Arena))
		case parameter.Element() == nil:
			column = turned.Slice(0, len(all)).As(parameter)
		default:
			pairs := make([]types.Array, len(all))
			for i := range pairs {
				pairs[i] = types.NewArray(turned.As(parameter.Element()), int32(i), int32(i+2))
			}
			column = types.NewColumn(parameter, pairs, nil)
		}
		batch.Columns = append(batch.Columns, column)
	}
	return batch
}

// requireSameAnswers holds each function's answers for each of the versions to those for the originals.
func requireSameAnswers(t *testing.T, originals []types.Geometry, versions map[string][]types.Geometry) {
	rows := types.AllRows(len(originals))
	for _, f := range takingShapes(t) {
		t.Run(label(f), func(t *testing.T) {
			c, args := newCaller(t, f), argumentsOver(t, f, originals)
			want := c.texts(args, rows)
			for name, version := range versions {
				for row, got := range c.texts(argumentsOver(t, f, version), rows) {
					if got != want[row] {
						require.Equal(t, want[row], got, "%s, from %s", describe(args, int32(row)), name)
					}
				}
			}
		})
	}
}

func TestAnswersAreTheSameFromEveryEncodingAndWinding(t *testing.T) {
	originals := validShapes(t, 100)
	backwards := mapped(originals, rewound)
	requireSameAnswers(t, originals, map[string][]types.Geometry{
		"Presto's bytes":              through(t, serde.PrestoBytes, originals),
		"WKB":                         through(t, serde.GeoArrowWKB, originals),
		"WKB, rewound":                through(t, serde.GeoArrowWKB, backwards),
		"GeoArrow with x and y apart": through(t, serde.GeoArrowSeparate, originals),
		"GeoArrow, rewound":           through(t, serde.GeoArrowInterleaved, backwards),
	})
}

// An outer call gets the inner one's column as it stands, so results that are still in their
// evaluators are what nested calls see.
func TestAnswersAreTheSameNestedOrSerialized(t *testing.T) {
	const resultsOfEach = 5
	var results []types.Geometry
	inputs := validShapes(t, 40)
	for i, f := range overloads(t) {
		if f.Impl.Returns() != types.GeometryType || f.Origin == registry.Standard {
			continue
		}
		args := argumentsOver(t, f, slices.Concat(inputs[i%len(inputs):], inputs[:i%len(inputs)]))
		outcomes := slices.DeleteFunc(newCaller(t, f).call(args, types.AllRows(args.Rows)),
			func(o outcome) bool { return o.err != nil || o.isNull() })
		for _, o := range outcomes[:min(len(outcomes), resultsOfEach)] {
			results = append(results, types.At[types.Geometry](o.column, o.row))
		}
	}
	require.Greater(t, len(results), 100)
	requireSameAnswers(t, results, map[string][]types.Geometry{"Presto's bytes": through(t, serde.PrestoBytes, results)})
}

func TestFunctionsNeitherSeeNorReturnZAndM(t *testing.T) {
	originals := validShapes(t, 20)
	raised := mapped(originals, func(g types.Geometry) types.Geometry {
		return new(types.Arena).WithZM(g, types.XYZM, slices.Repeat([]float64{7, 8}, g.NumVertices()))
	})
	requireSameAnswers(t, originals, map[string][]types.Geometry{"Z and M": raised})
	texts := types.ColumnOf("POINT Z (1 2 3)", `{"type":"Point","coordinates":[1,2,3]}`, "SRID=4326;POINT (1 2 3)")
	binaries := types.ColumnOf(serde.AppendExactWKB(nil, raised[0]))
	for _, f := range overloads(t) {
		var args types.Batch
		switch parameters := f.Impl.Parameters(); {
		case f.Origin == registry.Standard || f.Passes || !holdsShapes(f.Impl.Returns()):
			continue
		case slices.Equal(parameters, []*types.Type{types.Varchar}):
			args = types.Batch{Columns: []*types.Column{texts}, Rows: texts.Len()}
		case slices.Equal(parameters, []*types.Type{types.Varbinary}):
			args = types.Batch{Columns: []*types.Column{binaries}, Rows: 1}
		default:
			args = argumentsOver(t, f, raised)
		}
		for _, o := range newCaller(t, f).call(args, types.AllRows(args.Rows)) {
			if o.err == nil {
				requireFlat(t, f, o.column, o.row)
			}
		}
	}
}

func requireFlat(t *testing.T, f *registry.Function, column *types.Column, row int32) {
	switch {
	case column.IsNull(row):
	case column.Type().Element() == nil:
		require.Equal(t, types.XY, types.At[types.Geometry](column, row).Dimensions(), f.String())
	default:
		elements, rows := types.At[types.Array](column, row).Elements()
		for _, element := range rows {
			requireFlat(t, f, elements, element)
		}
	}
}
