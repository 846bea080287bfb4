package types

import "fmt"

// BingTile is a map tile, packed as Presto packs it: x<<32 | zoom<<26 | y.
type BingTile int64

// BingTileType holds [BingTile] values. They are comparable, and have no order.
var BingTileType = Define[BingTile]("BingTile", Bigint, Comparable())

// SQLType returns [BingTileType].
func (BingTile) SQLType() *Type { return BingTileType }

// NewBingTile packs a tile. The caller has checked that zoom is 0 to 23, and x and y below 2^zoom.
func NewBingTile(x, y, zoom int32) BingTile {
	return BingTile(int64(x)<<32 | int64(zoom)<<26 | int64(y))
}

// X returns the tile's column, counted from the west.
func (t BingTile) X() int32 { return int32(t >> 32 & (1<<24 - 1)) }

// Y returns the tile's row, counted from the north.
func (t BingTile) Y() int32 { return int32(t & (1<<24 - 1)) }

// Zoom returns the tile's zoom level.
func (t BingTile) Zoom() int32 { return int32(t >> 26 & (1<<6 - 1)) }

// String returns the tile as Presto's command line shows it: {x=3, y=5, zoom=3}.
func (t BingTile) String() string {
	return fmt.Sprintf("{x=%d, y=%d, zoom=%d}", t.X(), t.Y(), t.Zoom())
}

// MarshalJSON returns the tile as Presto's clients receive it: {"x":3,"y":5,"zoom":3}.
func (t BingTile) MarshalJSON() ([]byte, error) {
	return fmt.Appendf(nil, `{"x":%d,"y":%d,"zoom":%d}`, t.X(), t.Y(), t.Zoom()), nil
}
