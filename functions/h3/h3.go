// Package h3 declares the functions on the cells of Uber's H3 grid, under the names and types of Foursquare's
// plug-in for Presto. They are among the additions of package extra. H3's library is loaded by the first call.
package h3

import (
	"fmt"
	"strconv"

	"github.com/rhumb-geo/rhumb/internal/native/h3"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// Functions returns the declarations.
func Functions() []registry.Function {
	const paris = "h3_string_to_h3('871fb4662ffffff')"
	return registry.Family("h3_cells", registry.Rhumb,
		registry.Function{
			Name: "h3_latlng_to_cell", Parameters: "latitude, longitude, resolution",
			Coordinates: registry.TakesDegrees,
			Description: "Returns the H3 cell that holds a place, at a resolution from 0 to 15. Latitude comes first.",
			Example:     "h3_latlng_to_cell(48.86, 2.35, 7)", Result: "608543704398954495",
			Impl: batched(h3.PlaceToCell, place, number),
		},
		registry.Function{
			Name: "h3_latlng_to_cell", Parameters: "point, resolution",
			Coordinates: registry.TakesDegrees,
			Description: "Returns the H3 cell that holds a point whose x is its longitude. NULL if it is empty.",
			Example:     "h3_h3_to_string(h3_latlng_to_cell(ST_Point(2.35, 48.86), 7))", Result: "871fb4662ffffff",
			Impl: batched(h3.PlaceToCell, point, number),
		},
		registry.Function{
			Name: "h3_cell_to_latlng", Parameters: "cell",
			Coordinates: registry.GivesDegrees,
			Description: "Returns the cell's centre, as a point whose x is its longitude.",
			Example:     "round(ST_Y(h3_cell_to_latlng(" + paris + ")), 2)", Result: "48.86",
			Impl: batched(h3.Centre, cell, func(_ *registry.Env, r h3.Result) types.Geometry { return types.PointAt(r.XY()) }),
		},
		registry.Function{
			Name: "h3_cell_to_boundary", Parameters: "cell",
			Coordinates: registry.GivesDegrees,
			Description: "Returns the polygon of the cell's corners. It is not cut at the antimeridian, so " +
				"measure or test one that lies there, or on a pole, as a SphericalGeography.",
			Example: "ST_NumPoints(h3_cell_to_boundary(" + paris + "))", Result: "6",
			Impl: batched(h3.Boundary, cell, polygon),
		},
		registry.Function{
			Name: "h3_polygon_to_cells", Parameters: "geometry, resolution",
			Coordinates: registry.TakesDegrees,
			Description: "Returns the cells, at most a million and in ascending order, whose centres are in a geometry's " +
				"polygons. An edge that spans between 180 and 360 degrees of longitude crosses the antimeridian.",
			Example: "cardinality(h3_polygon_to_cells(ST_Polygon('POLYGON ((2 48, 3 48, 3 49, 2 48))'), 5))", Result: "19",
			Impl: batched(h3.Fill, polygons, cellList),
		},
		registry.Function{
			Name: "h3_grid_disk", Parameters: "cell, steps",
			Description: "Returns the cell and those within so many steps of it, the nearest first. 576 steps make nearly a million, the limit.",
			Example:     "cardinality(h3_grid_disk(" + paris + ", 2))", Result: "19",
			Impl: batched(h3.Disk, cellAndSteps, cellList),
		},
		registry.Function{
			Name: "h3_grid_distance", Parameters: "from, to",
			Description: "Returns the number of steps between two cells of one resolution. " +
				"It fails for cells that are far apart, or on two sides of a pentagon.",
			Example: "h3_grid_distance(" + paris + ", h3_latlng_to_cell(48.8, 2.13, 7))", Result: "9",
			Impl: batched(h3.Distance, twoCells, number),
		},
		registry.Function{
			Name: "h3_grid_path_cells", Parameters: "from, to",
			Description: "Returns the cells of a shortest way between two, both included. It fails where h3_grid_distance does.",
			Example:     "cardinality(h3_grid_path_cells(" + paris + ", h3_latlng_to_cell(48.8, 2.13, 7)))", Result: "10",
			Impl: batched(h3.Path, twoCells, cellList),
		},
		registry.Function{
			Name: "h3_cell_to_parent", Parameters: "cell, resolution",
			Description: "Returns the cell's ancestor at its own resolution or a coarser one.",
			Example:     "h3_h3_to_string(h3_cell_to_parent(" + paris + ", 5))", Result: "851fb467fffffff",
			Impl: batched(h3.Parent, cellAndResolution, number),
		},
		registry.Function{
			Name: "h3_cell_to_children", Parameters: "cell, resolution",
			Description: "Returns the cell's descendants, at most a million, at its own resolution or a finer one.",
			Example:     "cardinality(h3_cell_to_children(" + paris + ", 9))", Result: "49",
			Impl: batched(h3.Children, cellAsListAndResolution, cellList),
		},
		registry.Function{
			Name: "h3_cell_to_center_child", Parameters: "cell, resolution",
			Description: "Returns the descendant at the cell's centre.",
			Example:     "h3_h3_to_string(h3_cell_to_center_child(" + paris + ", 8))", Result: "881fb46621fffff",
			Impl: batched(h3.CentreChild, cellAndResolution, number),
		},
		registry.Function{
			Name: "h3_compact_cells", Parameters: "cells",
			Description: "Returns the distinct cells, which are of one resolution, with all the children of a cell " +
				"replaced by it, as often as possible. They are in ascending order.",
			Example: "cardinality(h3_compact_cells(h3_cell_to_children(" + paris + ", 9)))", Result: "1",
			Impl: batched(h3.Compact, cells, cellList),
		},
		registry.Function{
			Name: "h3_uncompact_cells", Parameters: "cells, resolution",
			Description: "Returns the descendants of each cell in turn at a resolution, at most a million in all.",
			Example:     "cardinality(h3_uncompact_cells(ARRAY[" + paris + "], 8))", Result: "7",
			Impl: batched(h3.Children, cellsAndResolution, cellList),
		},
		registry.Function{
			Name: "h3_cell_area", Parameters: "cell, unit",
			Description: "Returns the cell's area on H3's sphere, in 'km2', 'm2' or 'rads2'.",
			Example:     "round(h3_cell_area(" + paris + ", 'km2'), 2)", Result: "4.6",
			Impl: batched(h3.Area, cellAndUnit, func(_ *registry.Env, r h3.Result) float64 { return r.Measure() }),
		},
		registry.Function{
			Name: "h3_get_resolution", Parameters: "cell",
			Description: "Returns the cell's resolution, from 0 for the 122 largest to 15.",
			Example:     "h3_get_resolution(" + paris + ")", Result: "7",
			Impl: batched(h3.Resolution, cell, func(_ *registry.Env, r h3.Result) int32 { return int32(r.Number()) }),
		},
		registry.Function{
			Name: "h3_is_valid_cell", Parameters: "number",
			Description: "Tells whether a number is an H3 cell.",
			Example:     "h3_is_valid_cell(42)", Result: "false",
			Impl: batched(h3.IsValid, cell, truth),
		},
		registry.Function{
			Name: "h3_is_pentagon", Parameters: "number",
			Description: "Tells whether a number is one of the twelve cells of each resolution that have five neighbours.",
			Example:     "h3_is_pentagon(h3_string_to_h3('8009fffffffffff'))", Result: "true",
			Impl: batched(h3.IsPentagon, cell, truth),
		},
		registry.Function{
			Name: "h3_string_to_h3", Parameters: "text",
			Description: "Returns the number that up to 16 hexadecimal digits stand for, be it a cell or not.",
			Example:     paris, Result: "608543704398954495",
			Impl: registry.Unary(func(_ *registry.Env, text string) (int64, error) {
				bits, err := strconv.ParseUint(text, 16, 64)
				if err != nil {
					return 0, fmt.Errorf("%.40q is not a hexadecimal number of 64 bits", text)
				}
				return int64(bits), nil
			}),
		},
		registry.Function{
			Name: "h3_h3_to_string", Parameters: "cell",
			Description: "Returns the cell in hexadecimal, as most tools show it.",
			Example:     "h3_h3_to_string(608543704398954495)", Result: "871fb4662ffffff",
			Impl: registry.Unary(func(env *registry.Env, cell int64) (string, error) {
				var digits [16]byte
				return env.Arena().Text(strconv.AppendUint(digits[:0], uint64(cell), 16)), nil
			}),
		},
	)
}
