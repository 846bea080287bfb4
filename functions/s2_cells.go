package functions

import (
	"cmp"
	"context"
	"fmt"

	"github.com/golang/geo/s2"

	"github.com/rhumb-geo/rhumb/internal/algo/cells"
	"github.com/rhumb-geo/rhumb/internal/algo/sphere"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func s2CellsFamily() []registry.Function {
	return registry.Family("s2_cells", registry.Velox,
		registry.Function{
			Name: "s2_cell_from_token", Parameters: "token",
			Description: "Returns the id of the S2 cell with a hexadecimal token: its 64 bits, read as a signed number.",
			Example:     "s2_cell_from_token('47e64')", Result: "5180898790080512000",
			Impl: registry.Unary(func(_ *registry.Env, token string) (int64, error) {
				cell := s2.CellIDFromToken(token)
				if !cell.IsValid() {
					return 0, fmt.Errorf("%.40q is not the token of an S2 cell", token)
				}
				return int64(cell), nil
			}),
		},
		registry.Function{
			Name: "s2_cell_to_token", Parameters: "cell",
			Description: "Returns the cell's id in hexadecimal, without its trailing zeros.",
			Example:     "s2_cell_to_token(5180898790080512000)", Result: "47e64",
			Impl: ofS2Cell(s2.CellID.ToToken),
		},
		registry.Function{
			Name: "s2_cell_level", Parameters: "cell",
			Description: "Returns the cell's level, from 0 for a face of the cube to 30.",
			Example:     "s2_cell_level(s2_cell_from_token('47e64'))", Result: "7",
			Impl: ofS2Cell(func(cell s2.CellID) int32 { return int32(cell.Level()) }),
		},
		registry.Function{
			Name: "s2_cell_area_sq_km", Parameters: "cell",
			Description: "Returns the cell's area in square kilometres, on a sphere of radius 6371.01 km.",
			Example:     "round(s2_cell_area_sq_km(s2_cell_from_token('1')))", Result: "85011012.0",
			Impl: ofS2Cell(func(cell s2.CellID) float64 {
				return s2.CellFromCellID(cell).ExactArea() * sphere.RadiusKilometres * sphere.RadiusKilometres
			}),
		},
		registry.Function{
			Name: "s2_cell_parent", Parameters: "cell, level",
			Description: "Returns the cell at a level that holds this one, or this one if it is no finer than that level.",
			Example:     "s2_cell_to_token(s2_cell_parent(s2_cell_from_token('47e64'), 4))", Result: "47f",
			Impl: registry.Binary(s2CellParent),
		},
		registry.Function{
			Name: "s2_cell_contains", Parameters: "parent, child",
			Description: "Tells whether the first cell holds the second. A cell holds itself.",
			Example:     "s2_cell_contains(s2_cell_from_token('47f'), s2_cell_from_token('47e64'))", Result: "true",
			Impl: registry.Binary(func(_ *registry.Env, parent, child int64) (bool, error) {
				return s2.CellID(parent).Contains(s2.CellID(child)), cmp.Or(checkS2Cell(parent), checkS2Cell(child))
			}),
		},
		registry.Function{
			Name: "s2_cells", Parameters: "geometry, level",
			Coordinates: registry.TakesDegrees,
			Description: "Returns the cells of one level that cover a geometry, with x as longitude and edges as " +
				"great circles. Its parts are covered one by one, so a cell may repeat.",
			Example: "s2_cell_to_token(s2_cells(ST_Point(2.35, 48.86), 7)[1])", Result: "47e64",
			Impl: registry.Binary(func(env *registry.Env, g types.Geometry, level int32) (types.List[int64], error) {
				return s2Cells(env, g, level, level, 1)
			}),
		},
		registry.Function{
			Name: "s2_cells", Parameters: "geometry, min_level, max_level, max_cells",
			Coordinates: registry.TakesDegrees,
			Description: "Returns cells of mixed levels that cover a geometry: for each part at most max_cells, " +
				"unless min_level or the part's place needs more.",
			Example: "cardinality(s2_cells(ST_Polygon('POLYGON ((2 48, 3 48, 3 49, 2 48))'), 4, 12, 8))", Result: "8",
			Impl: registry.Quaternary(s2Cells),
		},
	)
}

func checkS2Cell(id int64) error {
	if !s2.CellID(id).IsValid() {
		return fmt.Errorf("%d is not the id of an S2 cell", id)
	}
	return nil
}

func checkS2Level(level int32) error {
	if level < 0 || level > s2.MaxLevel {
		return fmt.Errorf("level %d is not between 0 and %d", level, s2.MaxLevel)
	}
	return nil
}

func ofS2Cell[R any](property func(s2.CellID) R) registry.Implementation {
	return registry.Unary(func(_ *registry.Env, id int64) (none R, _ error) {
		if err := checkS2Cell(id); err != nil {
			return none, err
		}
		return property(s2.CellID(id)), nil
	})
}

func s2CellParent(_ *registry.Env, id int64, level int32) (int64, error) {
	if err := cmp.Or(checkS2Cell(id), checkS2Level(level)); err != nil {
		return 0, err
	}
	cell := s2.CellID(id)
	return int64(cell.Parent(min(int(level), cell.Level()))), nil
}

func s2Cells(env *registry.Env, g types.Geometry, minLevel, maxLevel, maxCells int32) (none types.List[int64], _ error) {
	if err := cmp.Or(checkS2Level(minLevel), checkS2Level(maxLevel), sphere.CheckGeometry(g)); err != nil {
		return none, err
	}
	if minLevel > maxLevel {
		return none, fmt.Errorf("min_level %d is above max_level %d", minLevel, maxLevel)
	}
	if maxCells < 1 {
		return none, fmt.Errorf("max_cells %d is below 1", maxCells)
	}
	cover := cells.Cover{MinLevel: int(minLevel), MaxLevel: int(maxLevel), MaxCells: int(maxCells)}
	for leaf := range g.Leaves {
		if err := addS2Cells(env.Context(), &cover, leaf); err != nil {
			return none, err
		}
	}
	return types.ListOf(cover.Cells), nil
}

func addS2Cells(ctx context.Context, cover *cells.Cover, g types.Geometry) (err error) {
	if g.Dimension() == 0 {
		return cover.AddPoints(g.XY())
	}
	for part := 0; part < g.NumParts() && err == nil; part++ {
		if g.Dimension() == 1 {
			err = cover.AddLine(ctx, g.Path(part))
			continue
		}
		var rings [][]float64
		for ring, end := g.Rings(part); ring < end; ring++ {
			rings = append(rings, g.Path(ring))
		}
		if len(rings) > 0 {
			err = cover.AddPolygon(ctx, rings)
		}
	}
	return err
}
