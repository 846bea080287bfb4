package functions

import (
	"fmt"

	"github.com/rhumb-geo/rhumb/internal/algo/tiles"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func bingTilesFamily() []registry.Function {
	return registry.Family("bing_tiles", registry.Presto, append(bingTileFunctions(), bingTileCovers()...)...)
}

func bingTileFunctions() []registry.Function {
	return []registry.Function{
		{
			Name: "bing_tile", Parameters: "x, y, zoom",
			Description: "Returns the tile in column x from the west and row y from the north, at a zoom level from 0 to 23.",
			Example:     "bing_tile_quadkey(bing_tile(3, 5, 3))", Result: "213",
			Impl: registry.Ternary(func(_ *registry.Env, x, y, zoom int32) (types.BingTile, error) {
				return types.NewBingTile(x, y, zoom), tiles.Tile{X: x, Y: y, Zoom: zoom}.Check()
			}),
		},
		{
			Name: "bing_tile", Parameters: "quadkey",
			Description: "Returns the tile of a quadkey, which has a digit from 0 to 3 for each zoom level.",
			Example:     "bing_tile('213') = bing_tile(3, 5, 3)", Result: "true",
			Impl: registry.Unary(func(_ *registry.Env, quadkey string) (types.BingTile, error) {
				tile, err := tiles.FromQuadkey(quadkey)
				return packTile(tile), err
			}),
		},
		{
			Name: "bing_tile_at", Parameters: "latitude, longitude, zoom",
			Coordinates: registry.TakesDegrees,
			Description: "Returns the tile that holds a point. Latitude comes first, and is within ±85.05112878.",
			Example:     "bing_tile_quadkey(bing_tile_at(48.86, 2.35, 8))", Result: "12022001",
			Impl: registry.Ternary(bingTileAt),
		},
		{
			Name: "bing_tile_quadkey", Parameters: "tile",
			Description: "Returns the tile's quadkey, which is empty at zoom level 0.",
			Example:     "bing_tile_quadkey(bing_tile(3, 5, 3))", Result: "213",
			Impl: registry.Unary(func(env *registry.Env, tile types.BingTile) (string, error) {
				return env.Arena().Text(unpackTile(tile).AppendQuadkey(make([]byte, 0, tiles.MaxZoom))), nil
			}),
		},
		{
			Name: "bing_tile_coordinates", Parameters: "tile",
			Description: "Returns the tile's column and row.",
			Example:     "bing_tile_coordinates(bing_tile('213')).y", Result: "5",
			Impl: bingTileCoordinates(),
		},
		{
			Name: "bing_tile_zoom_level", Parameters: "tile",
			Description: "Returns the tile's zoom level.",
			Example:     "bing_tile_zoom_level(bing_tile('213'))", Result: "3",
			Impl: registry.Unary(func(_ *registry.Env, tile types.BingTile) (int8, error) {
				return int8(tile.Zoom()), nil
			}),
		},
		{
			Name: "bing_tile_polygon", Parameters: "tile", KnownAs: []string{"ST_TileEnvelope"},
			Coordinates: registry.GivesDegrees,
			Description: "Returns the tile's extent as an envelope, with longitudes as x.",
			Example:     "ST_XMin(bing_tile_polygon(bing_tile(3, 5, 3)))", Result: "-45.0",
			Impl: registry.Unary(func(env *registry.Env, tile types.BingTile) (types.Geometry, error) {
				return env.Arena().Envelope(unpackTile(tile).Box()), nil
			}),
		},
		{
			Name: "bing_tile_parent", Parameters: "tile",
			Description: "Returns the tile one zoom level coarser that holds this one. At level 0 it is an error.",
			Example:     "bing_tile_quadkey(bing_tile_parent(bing_tile('213')))", Result: "21",
			Impl: registry.Unary(func(env *registry.Env, tile types.BingTile) (types.BingTile, error) {
				return bingTileParent(env, tile, tile.Zoom()-1)
			}),
		},
		{
			Name: "bing_tile_parent", Parameters: "tile, zoom",
			Description: "Returns the tile at the same or a coarser zoom level that holds this one.",
			Example:     "bing_tile_quadkey(bing_tile_parent(bing_tile('213'), 1))", Result: "2",
			Impl: registry.Binary(bingTileParent),
		},
		{
			Name: "bing_tile_children", Parameters: "tile",
			Description: "Returns the four tiles one zoom level finer, row by row. At level 23 it is an error.",
			Example:     "bing_tile_quadkey(bing_tile_children(bing_tile('21'))[2])", Result: "211",
			Impl: registry.Unary(func(env *registry.Env, tile types.BingTile) (types.List[types.BingTile], error) {
				return bingTileChildren(env, tile, tile.Zoom()+1)
			}),
		},
		{
			Name: "bing_tile_children", Parameters: "tile, zoom",
			Description: "Returns, row by row, the tiles that make up this one at a zoom level up to 10 finer.",
			Example:     "cardinality(bing_tile_children(bing_tile('21'), 4))", Result: "16",
			Impl: registry.Binary(bingTileChildren),
		},
		{
			Name: registry.CastName, Parameters: "tile",
			Description: "Returns the tile packed as Presto packs it: x·2^32 + zoom·2^26 + y.",
			Example:     "CAST(bing_tile(3, 5, 3) AS bigint)", Result: "13086228485",
			Impl: registry.Unary(func(_ *registry.Env, tile types.BingTile) (int64, error) { return int64(tile), nil }),
		},
		{
			Name: registry.CastName, Parameters: "packed",
			Description: "Returns the tile that a cast to bigint packed.",
			Example:     "bing_tile_quadkey(CAST(13086228485 AS BingTile))", Result: "213",
			Impl: registry.Unary(castToBingTile),
		},
	}
}

func packTile(t tiles.Tile) types.BingTile { return types.NewBingTile(t.X, t.Y, t.Zoom) }

func unpackTile(t types.BingTile) tiles.Tile { return tiles.Tile{X: t.X(), Y: t.Y(), Zoom: t.Zoom()} }

// listTiles returns the tiles that find appends to an empty buffer.
func listTiles(env *registry.Env, find func([]tiles.Tile) ([]tiles.Tile, error)) (types.List[types.BingTile], error) {
	buffer := registry.Local[[]tiles.Tile](env)
	found, err := find((*buffer)[:0])
	*buffer = found
	if err != nil {
		return types.List[types.BingTile]{}, err
	}
	packed := make([]types.BingTile, len(found))
	for i, tile := range found {
		packed[i] = packTile(tile)
	}
	return types.ListOf(packed), nil
}

func bingTileAt(_ *registry.Env, latitude, longitude float64, zoom int32) (types.BingTile, error) {
	if err := tiles.CheckPlace(latitude, longitude, zoom); err != nil {
		return 0, err
	}
	return packTile(tiles.At(latitude, longitude, zoom)), nil
}

func bingTileParent(_ *registry.Env, tile types.BingTile, zoom int32) (types.BingTile, error) {
	parent, err := unpackTile(tile).Parent(zoom)
	return packTile(parent), err
}

func bingTileChildren(env *registry.Env, tile types.BingTile, zoom int32) (types.List[types.BingTile], error) {
	return listTiles(env, func(dst []tiles.Tile) ([]tiles.Tile, error) {
		return unpackTile(tile).AppendChildren(dst, zoom)
	})
}

func bingTileCoordinates() registry.Implementation {
	result := types.RowType(types.Field{Name: "x", Type: types.Integer}, types.Field{Name: "y", Type: types.Integer})
	return registry.Columnar([]*types.Type{types.BingTileType}, result, func() registry.Kernel {
		fields := []*types.Column{types.NewBuffer(types.Integer), types.NewBuffer(types.Integer)}
		return func(_ *registry.Env, args []*types.Column, rows []int32, out *types.Column) {
			fields[0].Reset(out.Len())
			fields[1].Reset(out.Len())
			values, at := types.Values[types.BingTile](args[0]), args[0].Positions()
			xs, ys, results := types.Values[int32](fields[0]), types.Values[int32](fields[1]), types.Values[types.Row](out)
			for _, row := range rows {
				xs[row], ys[row], results[row] = values[at[row]].X(), values[at[row]].Y(), types.NewRow(fields, row)
			}
		}
	})
}

// castToBingTile keeps the four bits that no field uses, as Presto does.
func castToBingTile(_ *registry.Env, packed int64) (types.BingTile, error) {
	const versionShift = 58 // Presto has the version in the top six bits
	if version := uint64(packed) >> versionShift; version != 0 {
		return 0, fmt.Errorf("%d is not a packed BingTile: its version is %d, not 0", packed, version)
	}
	if err := unpackTile(types.BingTile(packed)).Check(); err != nil {
		return 0, fmt.Errorf("%d is not a packed BingTile: %w", packed, err)
	}
	return types.BingTile(packed), nil
}
