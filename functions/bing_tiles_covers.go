package functions

import (
	"github.com/rhumb-geo/rhumb/internal/algo/tiles"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

type tileList = types.List[types.BingTile]

func bingTileCovers() []registry.Function {
	return []registry.Function{
		{
			Name: "bing_tiles_around", Parameters: "latitude, longitude, zoom",
			Coordinates: registry.TakesDegrees,
			Description: "Returns the tile that holds a point and the up to eight that touch it. Latitude comes first.",
			Example:     "cardinality(bing_tiles_around(48.86, 2.35, 8))", Result: "9",
			Impl: registry.Ternary(bingTilesAround),
		},
		{
			Name: "bing_tiles_around", Parameters: "latitude, longitude, zoom, radius_km",
			Coordinates: registry.TakesDegrees,
			Description: "Returns the tiles, at most a million, within a radius of up to 1,000 km of a point. " +
				"Latitude comes first.",
			Example: "cardinality(bing_tiles_around(48.86, 2.35, 12, 10))", Result: "14",
			Impl: registry.Quaternary(bingTilesWithin),
		},
		{
			Name: "geometry_to_bing_tiles", Parameters: "geometry, zoom",
			Coordinates: registry.TakesDegrees,
			Description: "Returns the tiles, at most a million, that a geometry of longitudes (x) and latitudes (y) meets.",
			Example:     "cardinality(geometry_to_bing_tiles(ST_LineFromText('LINESTRING (1 1, 100 1)'), 3))", Result: "3",
			Impl: registry.Binary(func(env *registry.Env, g types.Geometry, zoom int32) (tileList, error) {
				return coverWithTiles(env, g, zoom, false)
			}),
		},
		{
			Name: "geometry_to_dissolved_bing_tiles", Parameters: "geometry, max_zoom",
			Coordinates: registry.TakesDegrees,
			Description: "Returns the tiles that a geometry meets, with any four that make up a coarser tile " +
				"replaced by it, as often as possible.",
			Example: "bing_tile_quadkey(geometry_to_dissolved_bing_tiles(" +
				"ST_Polygon('POLYGON ((1 1, 89 1, 89 66, 1 66, 1 1))'), 3)[1])",
			Result: "12",
			Impl: registry.Binary(func(env *registry.Env, g types.Geometry, zoom int32) (tileList, error) {
				return coverWithTiles(env, g, zoom, true)
			}),
		},
	}
}

func bingTilesAround(env *registry.Env, latitude, longitude float64, zoom int32) (tileList, error) {
	if err := tiles.CheckPlace(latitude, longitude, zoom); err != nil {
		return tileList{}, err
	}
	return listTiles(env, func(dst []tiles.Tile) ([]tiles.Tile, error) {
		return tiles.At(latitude, longitude, zoom).AppendNeighbourhood(dst), nil
	})
}

func bingTilesWithin(env *registry.Env, latitude, longitude float64, zoom int32, kilometres float64) (tileList, error) {
	if err := tiles.CheckPlace(latitude, longitude, zoom); err != nil {
		return tileList{}, err
	}
	return listTiles(env, func(dst []tiles.Tile) ([]tiles.Tile, error) {
		return tiles.AppendWithin(dst, latitude, longitude, zoom, kilometres)
	})
}

func coverWithTiles(env *registry.Env, g types.Geometry, zoom int32, dissolve bool) (tileList, error) {
	return listTiles(env, func(dst []tiles.Tile) ([]tiles.Tile, error) {
		if g.IsEmpty() {
			return dst, tiles.CheckZoom(zoom)
		}
		if err := tiles.CheckBox(g.Box(), zoom); err != nil {
			return dst, err
		}
		if !dissolve && fillsItsBox(g) {
			return tiles.AppendCoverOfBox(dst, g.Box(), zoom)
		}
		shape := registry.Local[tiles.Shape](env)
		shape.Reset(g.Box())
		for leaf := range g.Leaves {
			shape.Add(leaf.XY(), leaf.PathEnds(), leaf.Dimension() == 2, leaf.Box())
		}
		return shape.AppendCover(env.Context(), dst, zoom, dissolve)
	})
}

// fillsItsBox reports whether g is a point or a rectangle. Presto covers those from their corners,
// which shows in the order of the tiles and, on a tile's edge, in which are taken.
func fillsItsBox(g types.Geometry) bool {
	if g.Kind() == types.Point || g.IsEnvelope() {
		return true
	}
	if g.Kind() != types.Polygon || g.NumPaths() != 1 || g.NumVertices() != 5 {
		return false
	}
	box, xy := g.Box(), g.XY()
	for i := 0; i < 8; i += 2 {
		if (xy[i] != box.XMin && xy[i] != box.XMax) || (xy[i+1] != box.YMin && xy[i+1] != box.YMax) {
			return false
		}
	}
	return true
}
