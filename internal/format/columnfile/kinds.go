package columnfile

import (
	"fmt"

	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// GeoParquet has no native layout for a kind mixed with its multi. Such a column is stored in the multi
// layout, which any reader can use, beside a column of each row's true kind, from which rhumb restores it.

// nativeKind returns the kind whose layout can hold all of kinds. A layout has Z in every row or in none, and never M.
func nativeKind(kinds types.KindSet) (kind types.Kind, ok bool) {
	dimensions := kinds.Dimensions() & types.XYZ
	for _, single := range []types.Kind{types.Point, types.LineString, types.Polygon} {
		if kinds&^types.KindsOf(single).In(dimensions) == 0 {
			return single, true
		}
		if kinds&^types.KindsOf(single, multiOf(single)).In(dimensions) == 0 {
			return multiOf(single), true
		}
	}
	return 0, false
}

// In types.Kind, each single kind is even and its multi follows it.
func isMulti(kind types.Kind) bool         { return kind%2 == 1 }
func multiOf(single types.Kind) types.Kind { return single + 1 }
func singleOf(multi types.Kind) types.Kind { return multi - 1 }

// promote returns a column's geometries as multi-geometries, and the names of their true kinds.
func promote(arena *types.Arena, column *types.Column) (multis, kinds *types.Column) {
	values, names := arena.Geometries(column.Len()), make([]string, column.Len())
	for row := range values {
		if column.IsNull(int32(row)) {
			continue
		}
		g := types.At[types.Geometry](column, int32(row))
		names[row], values[row] = g.Kind().String(), g
		switch g.Kind() {
		case types.Point:
			g = arena.MultiPoint(g.XY())
		case types.LineString:
			g = arena.MultiLineString(g.XY(), g.PathEnds())
		case types.Polygon:
			g = arena.MultiPolygon(g.XY(), g.PathEnds(), g.PolygonEnds())
		default:
		}
		values[row] = withZMOf(arena, g, values[row])
	}
	return types.NewColumn(column.Type(), values, column.Nulls()), types.NewColumn(types.Varchar, names, column.Nulls())
}

// withZMOf gives g the Z and M of a geometry with the same vertices.
func withZMOf(arena *types.Arena, g, other types.Geometry) types.Geometry {
	return arena.WithZM(g, other.Dimensions(), other.ZM())
}

// restoreKinds undoes promote, in place, in a flat column. It returns the rows where it cannot.
func restoreKinds(arena *types.Arena, multis, kinds *types.Column) (failures []serde.ArrowRowError) {
	values, names, at := types.Values[types.Geometry](multis), types.Values[string](kinds), kinds.Positions()
	for row := range int32(multis.Len()) {
		g := values[row]
		if multis.IsNull(row) || kinds.IsNull(row) || names[at[row]] == g.Kind().String() {
			continue
		}
		switch single := singleOf(g.Kind()); {
		case names[at[row]] != single.String() || g.NumParts() > 1:
			err := fmt.Errorf("a %s of %d parts cannot be the %.40q that its kind column says",
				g.Kind(), g.NumParts(), names[at[row]])
			failures = append(failures, serde.ArrowRowError{Row: row, Err: err})
		case g.NumParts() == 0:
			values[row] = withZMOf(arena, types.Empty(single), g)
		default:
			values[row] = withZMOf(arena, arena.Part(g, 0), g)
		}
	}
	return failures
}
