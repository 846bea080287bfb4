// Package tiles is the arithmetic of Bing map tiles: the Web Mercator square cut into 4^zoom cells.
// Angles are in degrees. Functions expect arguments that the Check functions have passed.
package tiles

import (
	"fmt"
	"math"

	"github.com/rhumb-geo/rhumb/internal/base/limit"
)

const (
	// MaxZoom is the finest level.
	MaxZoom = 23
	// MaxLatitude is the map's northern edge, rounded outward as Presto rounds it.
	MaxLatitude = 85.05112878
)

// ErrTooMany is returned in place of more than [limit.Tiles] tiles.
var ErrTooMany = fmt.Errorf("the result would have more than %d tiles; use a lower zoom level", limit.Tiles)

// Tile is the cell in column X from the west and row Y from the north.
type Tile struct{ X, Y, Zoom int32 }

// CheckZoom returns an error unless zoom is a level.
func CheckZoom(zoom int32) error {
	if zoom < 0 || zoom > MaxZoom {
		return fmt.Errorf("zoom level %d is not between 0 and %d", zoom, MaxZoom)
	}
	return nil
}

// Check returns an error unless the tile is on the map.
func (t Tile) Check() error {
	if err := CheckZoom(t.Zoom); err != nil {
		return err
	}
	if min(t.X, t.Y) < 0 || max(t.X, t.Y) > last(t.Zoom) {
		return fmt.Errorf("tile (%d, %d) is off the map: at zoom level %d, x and y are between 0 and %d",
			t.X, t.Y, t.Zoom, last(t.Zoom))
	}
	return nil
}

// CheckPlace returns an error unless the point is on the map and zoom is a level.
func CheckPlace(latitude, longitude float64, zoom int32) error {
	if !(math.Abs(latitude) <= MaxLatitude) {
		return fmt.Errorf("latitude %v is not between %v and %v", latitude, -MaxLatitude, MaxLatitude)
	}
	if !(math.Abs(longitude) <= 180) {
		return fmt.Errorf("longitude %v is not between -180 and 180", longitude)
	}
	return CheckZoom(zoom)
}

// last returns the number of the last column, and of the last row.
func last(zoom int32) int32 { return 1<<zoom - 1 }

// FromQuadkey reads one digit for each level. The empty key is the whole map.
func FromQuadkey(key string) (Tile, error) {
	if len(key) > MaxZoom {
		return Tile{}, fmt.Errorf("quadkey %.40q is longer than %d digits", key, MaxZoom)
	}
	var t Tile
	for i := range len(key) {
		digit := int32(key[i]) - '0'
		if digit < 0 || digit > 3 {
			return Tile{}, fmt.Errorf("quadkey %q has a character other than 0, 1, 2 or 3 at position %d", key, i+1)
		}
		t = t.child(digit&1, digit>>1)
	}
	return t, nil
}

// AppendQuadkey appends the text that [FromQuadkey] reads.
func (t Tile) AppendQuadkey(dst []byte) []byte {
	for bit := t.Zoom - 1; bit >= 0; bit-- {
		dst = append(dst, byte('0'+t.X>>bit&1+2*(t.Y>>bit&1)))
	}
	return dst
}

func (t Tile) child(east, south int32) Tile { return Tile{2*t.X + east, 2*t.Y + south, t.Zoom + 1} }

// Parent returns the tile at a level no finer than t's that holds t.
func (t Tile) Parent(zoom int32) (Tile, error) {
	if zoom < 0 || zoom > t.Zoom {
		return Tile{}, fmt.Errorf("a tile at zoom level %d has no parent at level %d", t.Zoom, zoom)
	}
	return Tile{t.X >> (t.Zoom - zoom), t.Y >> (t.Zoom - zoom), zoom}, nil
}

// maxDescent is the number of levels at which a tile's children first reach [limit.Tiles].
const maxDescent = 10

// AppendChildren appends, row by row, the tiles that make up t at a level no coarser than its own.
func (t Tile) AppendChildren(dst []Tile, zoom int32) ([]Tile, error) {
	if zoom < t.Zoom || zoom > MaxZoom {
		return dst, fmt.Errorf("a tile at zoom level %d has no children at level %d", t.Zoom, zoom)
	}
	if zoom-t.Zoom > maxDescent {
		return dst, ErrTooMany
	}
	return t.appendChildren(dst, zoom), nil
}

func (t Tile) appendChildren(dst []Tile, zoom int32) []Tile {
	levels := zoom - t.Zoom
	first := Tile{t.X << levels, t.Y << levels, zoom}
	return appendBlock(dst, first, Tile{first.X + last(levels), first.Y + last(levels), zoom})
}

func appendBlock(dst []Tile, northwest, southeast Tile) []Tile {
	for y := northwest.Y; y <= southeast.Y; y++ {
		for x := northwest.X; x <= southeast.X; x++ {
			dst = append(dst, Tile{x, y, northwest.Zoom})
		}
	}
	return dst
}
