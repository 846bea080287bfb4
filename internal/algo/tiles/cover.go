package tiles

import (
	"context"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/types"
)

// CheckBox returns an error unless the box is on the map and zoom is a level.
func CheckBox(box types.Box, zoom int32) error {
	if err := CheckPlace(box.YMin, box.XMin, zoom); err != nil {
		return err
	}
	return CheckPlace(box.YMax, box.XMax, zoom)
}

// AppendCoverOfBox appends, row by row, the tiles from the one at the box's north-western corner
// to the one at its south-eastern corner.
func AppendCoverOfBox(dst []Tile, box types.Box, zoom int32) ([]Tile, error) {
	northwest, southeast := At(box.YMax, box.XMin, zoom), At(box.YMin, box.XMax, zoom)
	if int64(southeast.X-northwest.X+1)*int64(southeast.Y-northwest.Y+1) > limit.Tiles {
		return dst, ErrTooMany
	}
	return appendBlock(dst, northwest, southeast), nil
}

// Shape gathers points, lines and polygons, and finds the tiles that they meet. It descends the
// quadtree, handing each tile only the elements that meet its parent. Reset it before use.
type Shape struct {
	box      types.Box
	elements []element
	areas    []planar.Prepared
	// widest is the box of the line or ring with the longest side.
	widest types.Box
	// near is a stack of lists of elements, one list for each tile on the way down.
	near []int32
}

// element is a segment, which may have no length, or the diagonal of an area's box.
type element struct {
	from, to planar.Point
	role     role
	area     int32
}

type role uint8

const (
	pointOrLine role = iota
	boundary
	interior
)

// Reset empties the shape, whose parts will have the given box, and keeps its memory.
func (s *Shape) Reset(box types.Box) {
	*s = Shape{box: box, elements: s.elements[:0], areas: s.areas[:0], near: s.near[:0]}
}

// Add takes a part as [planar.Prepared.Reset] does. The slices must last until the next Reset.
func (s *Shape) Add(xy []float64, pathEnds []int32, isArea bool, box types.Box) {
	vertex := func(i int) planar.Point { return planar.Point{X: xy[2*i], Y: xy[2*i+1]} }
	if len(pathEnds) == 0 {
		for i := range len(xy) / 2 {
			s.elements = append(s.elements, element{from: vertex(i), to: vertex(i)})
		}
		return
	}
	edges := pointOrLine
	if isArea {
		edges = boundary
		low, high := planar.Point{X: box.XMin, Y: box.YMin}, planar.Point{X: box.XMax, Y: box.YMax}
		s.elements = append(s.elements, element{low, high, interior, int32(len(s.areas))})
		s.areas = append(s.areas, planar.Prepared{})
		s.areas[len(s.areas)-1].Reset(xy, pathEnds, true, box)
	}
	start := 0
	for _, end := range pathEnds {
		for i := start + 1; i < int(end); i++ {
			s.elements = append(s.elements, element{from: vertex(i - 1), to: vertex(i), role: edges})
		}
		if path := types.BoxOf(xy[2*start : 2*end]); box.Contains(path) && longerSide(path) > longerSide(s.widest) {
			s.widest = path
		}
		start = int(end)
	}
}

func longerSide(b types.Box) float64 { return max(b.XMax-b.XMin, b.YMax-b.YMin) }

// AppendCover appends the tiles at a level that the shape meets, in Presto's order.
// With dissolve, four tiles that make up a coarser one are replaced by it, as often as possible.
func (s *Shape) AppendCover(ctx context.Context, dst []Tile, zoom int32, dissolve bool) ([]Tile, error) {
	if zoom == 0 || longerSide(s.box) == 0 {
		return append(dst, At(s.box.YMin, s.box.XMin, zoom)), nil
	}
	// A path meets a tile for each column or row that it spans, and no row is taller than it is wide.
	// Only a dissolved area can do with fewer.
	if longerSide(s.widest)/360*side(zoom) > limit.Tiles+1 && (!dissolve || len(s.areas) == 0) {
		return dst, ErrTooMany
	}
	s.near = s.near[:0]
	for i := range s.elements {
		s.near = append(s.near, int32(i))
	}
	d := descent{Shape: s, ctx: ctx, zoom: zoom, dissolve: dissolve, found: dst}
	d.split(Tile{}, Tile{}.Box(), 0)
	return d.found, d.err
}

type descent struct {
	*Shape
	ctx      context.Context
	zoom     int32
	dissolve bool
	found    []Tile
	counted  int64 // towards the limit: tiles before they are dissolved
	err      error
}

// split covers the children of t, which meets the elements near[from:], and reports whether all of t is covered.
func (d *descent) split(t Tile, box types.Box, from int) (whole bool) {
	if d.err = d.ctx.Err(); d.err != nil {
		return false
	}
	order := [4][2]int32{{1, 1}, {0, 1}, {1, 0}, {0, 0}}
	if t.Zoom == 0 {
		order[1], order[2] = order[2], order[1]
	}
	xs := [3]float64{box.XMin, (box.XMin + box.XMax) / 2, box.XMax}
	ys := [3]float64{box.YMax, northEdge(2*t.Y+1, t.Zoom+1), box.YMin}
	whole = true
	for _, step := range order {
		east, south := step[0], step[1]
		quarter := types.Box{XMin: xs[east], YMin: ys[south+1], XMax: xs[east+1], YMax: ys[south]}
		whole = d.visit(t.child(east, south), quarter, from) && whole
		if d.err != nil {
			return false
		}
	}
	if whole && d.dissolve {
		d.found = append(d.found[:len(d.found)-len(order)], t)
	}
	return whole
}

// visit covers t, whose parent meets the elements near[from:], and reports whether all of t is covered.
func (d *descent) visit(t Tile, box types.Box, from int) (whole bool) {
	// A tile lacks its southern and eastern edges. Presto heeds that only where the whole shape ends there.
	if (d.box.YMax == box.YMin && t.Y < last(t.Zoom)) || (d.box.XMin == box.XMax && t.X < last(t.Zoom)) {
		return false
	}
	own := len(d.near)
	touched, cut := d.narrow(box, d.near[from:])
	switch {
	case (touched && t.Zoom == d.zoom) || (!cut && d.holdsCentre(box, d.near[own:])):
		d.keep(t)
		whole = true
	case touched:
		whole = d.split(t, box, own)
	}
	d.near = d.near[:own]
	return whole
}

// narrow pushes the elements that meet the box. It reports whether any segment does, and whether
// an area's boundary passes through the inside.
func (s *Shape) narrow(box types.Box, candidates []int32) (touched, cut bool) {
	for _, i := range candidates {
		e := &s.elements[i]
		extent := types.Box{
			XMin: min(e.from.X, e.to.X), YMin: min(e.from.Y, e.to.Y),
			XMax: max(e.from.X, e.to.X), YMax: max(e.from.Y, e.to.Y),
		}
		if !extent.Intersects(box) {
			continue
		}
		if e.role != interior {
			sides := e.sides(box)
			if sides > 0 {
				continue
			}
			touched = true
			cut = cut || (e.role == boundary && sides < 0 && insidesMeet(extent, box))
		}
		s.near = append(s.near, i)
	}
	return touched, cut
}

// sides is positive if the box lies to one side of the segment's line, 0 if it touches the line,
// and negative if it lies on both sides.
func (e *element) sides(box types.Box) int {
	if e.from == e.to {
		return 0
	}
	if (e.from.X < e.to.X) == (e.from.Y < e.to.Y) {
		box.YMin, box.YMax = box.YMax, box.YMin
	}
	return planar.Turn(e.from, e.to, planar.Point{X: box.XMin, Y: box.YMin}) *
		planar.Turn(e.from, e.to, planar.Point{X: box.XMax, Y: box.YMax})
}

func insidesMeet(a, b types.Box) bool {
	return a.XMin < b.XMax && b.XMin < a.XMax && a.YMin < b.YMax && b.YMin < a.YMax
}

func (s *Shape) holdsCentre(box types.Box, near []int32) bool {
	centre := planar.Point{X: (box.XMin + box.XMax) / 2, Y: (box.YMin + box.YMax) / 2}
	return slices.ContainsFunc(near, func(i int32) bool {
		return s.elements[i].role == interior && s.areas[s.elements[i].area].Locate(centre) == planar.Inside
	})
}

func (d *descent) keep(t Tile) {
	zoom := d.zoom
	if d.dissolve {
		zoom = t.Zoom
	}
	if d.counted += 1 << (2 * (zoom - t.Zoom)); d.counted > limit.Tiles {
		d.err = ErrTooMany
		return
	}
	d.found = t.appendChildren(d.found, zoom)
}
