package svg

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/rhumb-geo/rhumb/types"
)

// canvas draws polygons, then lines, then points, so that nothing small hides behind something large.
type canvas struct {
	*writer
	frame
	colours scale
	// specks holds the lines and polygons that are smaller than a pixel.
	specks dots
	path   []byte
	spots  []spot
}

// mark is a member of a row's geometry that is no collection.
type mark struct {
	leaf types.Geometry
	row  int32
}

func (c *canvas) draw() {
	var polygons, lines []mark
	points := 0
	for row, g := range c.shapes {
		for leaf := range g.Leaves {
			switch leaf.Dimension() {
			case 2:
				polygons = append(polygons, mark{leaf, int32(row)})
			case 1:
				lines = append(lines, mark{leaf, int32(row)})
			default:
				points += leaf.NumVertices()
			}
		}
	}
	fmt.Fprintf(c.out, `<g transform="scale(%g)" stroke-linejoin="round" stroke-linecap="round">`+"\n", 1.0/unitsPerPixel)
	c.specks = newDots(unitsPerPixel)
	c.drawPolygons(polygons)
	c.drawLines(lines)
	c.drawDots(c.specks, 1.5*unitsPerPixel)
	c.drawPoints(points)
	fmt.Fprintln(c.out, "</g>")
}

func (c *canvas) classOf(row int32) int { return c.colours.classOf(c.values[row]) }

// drawPolygons goes from large to small. White outlines would hide small polygons, which are outlined
// in their own colour.
func (c *canvas) drawPolygons(polygons []mark) {
	size := func(m mark) float64 {
		box := m.leaf.Box()
		return (box.XMax/2 - box.XMin/2) / c.reach * c.shrink * ((box.YMax/2 - box.YMin/2) / c.reach) * 4
	}
	slices.SortStableFunc(polygons, func(a, b mark) int { return cmp.Compare(size(b), size(a)) })
	const outlinedUnits = 6 * unitsPerPixel
	fmt.Fprintln(c.out, `<g fill-rule="evenodd" stroke="#fff" stroke-width="0.9">`)
	for _, m := range polygons {
		colour := c.colours.colours[c.classOf(m.row)]
		paint := `fill="` + colour + `"`
		if size(m) < outlinedUnits*outlinedUnits {
			paint += ` stroke="` + colour + `"`
		}
		c.drawPaths(m, paint)
	}
	fmt.Fprintln(c.out, "</g>")
}

func (c *canvas) drawLines(lines []mark) {
	fmt.Fprintf(c.out, `<g fill="none" stroke-width="%.2g">`+"\n", unitsPerPixel*thinning(len(lines), 2.5, 0.7))
	for class, colour := range c.colours.colours {
		fmt.Fprintf(c.out, `<g stroke="%s">`+"\n", colour)
		for _, m := range lines {
			if c.classOf(m.row) == class {
				c.drawPaths(m, "")
			}
		}
		fmt.Fprintln(c.out, "</g>")
	}
	fmt.Fprintln(c.out, "</g>")
}

// thinning returns a width in pixels that falls from wide, for 10^1.5 marks, to narrow for 10^4.
func thinning(marks int, wide, narrow float64) float64 {
	crowding := min(max((math.Log10(float64(marks))-1.5)/2.5, 0), 1)
	return wide + (narrow-wide)*crowding
}

func (c *canvas) drawPaths(m mark, paint string) {
	c.path = c.path[:0]
	isPolygon := m.leaf.Dimension() == 2
	for i := range m.leaf.NumPaths() {
		c.thin(m.leaf.Path(i))
		if len(c.spots) > 1 {
			c.path = appendPath(c.path, c.spots, isPolygon)
		}
	}
	if len(c.path) == 0 {
		if xy := m.leaf.XY(); len(xy) > 0 {
			c.specks.add(c.place(xy[0], xy[1]), c.classOf(m.row), m.row)
		}
		return
	}
	if paint != "" {
		paint += " "
	}
	fmt.Fprintf(c.out, `<path %sd="%s"`, paint, c.path)
	c.endElement("path", m.row)
}

func (c *canvas) endElement(name string, row int32) {
	if c.labels == nil || c.labels[row] == "" {
		fmt.Fprintln(c.out, "/>")
	} else {
		fmt.Fprintf(c.out, "><title>%s</title></%s>\n", c.labels[row], name)
	}
}

// thin sets spots to the vertices that lie a pixel or more from the one kept before. The last is kept
// too, so that lines meet.
func (c *canvas) thin(xy []float64) {
	c.spots = c.spots[:0]
	for i := 0; i < len(xy); i += 2 {
		at := c.place(xy[i], xy[i+1])
		if n := len(c.spots); n > 0 {
			dx, dy := at.x-c.spots[n-1].x, at.y-c.spots[n-1].y
			if step := max(dx, -dx, dy, -dy); step == 0 || step < unitsPerPixel && (i+2 < len(xy) || n == 1) {
				continue
			}
		}
		c.spots = append(c.spots, at)
	}
}

func appendPath(path []byte, spots []spot, isRing bool) []byte {
	path = append(appendPair(append(path, 'M'), spots[0].x, spots[0].y), 'l')
	for i := 1; i < len(spots); i++ {
		path = appendPair(path, spots[i].x-spots[i-1].x, spots[i].y-spots[i-1].y)
	}
	if isRing {
		path = append(path, 'z')
	}
	return path
}

// appendPair writes a space only where no command or minus sign parts two numbers.
func appendPair(path []byte, x, y int32) []byte {
	for _, n := range [...]int32{x, y} {
		if last := path[len(path)-1]; n >= 0 && '0' <= last && last <= '9' {
			path = append(path, ' ')
		}
		path = strconv.AppendInt(path, int64(n), 10)
	}
	return path
}

func (c *canvas) drawPoints(count int) {
	width := thinning(count, 10, 2) * unitsPerPixel
	points := newDots(max(unitsPerPixel, int32(width/4)))
	for row, g := range c.shapes {
		for leaf := range g.Leaves {
			if leaf.Dimension() != 0 {
				continue
			}
			for xy := leaf.XY(); len(xy) > 0; xy = xy[2:] {
				points.add(c.place(xy[0], xy[1]), c.classOf(int32(row)), int32(row))
			}
		}
	}
	if count > maxLabels {
		c.drawDots(points, width)
		return
	}
	fmt.Fprintln(c.out, `<g stroke="#fff" stroke-width="1">`)
	for _, d := range points.sorted() {
		fmt.Fprintf(c.out, `<circle cx="%d" cy="%d" r="%.3g" fill="%s"`, d.x, d.y, width/2, c.colours.colours[d.class])
		c.endElement("circle", d.row)
	}
	fmt.Fprintln(c.out, "</g>")
}

// drawDots draws each dot as a line of no length, which has only its round ends and takes few bytes.
func (c *canvas) drawDots(all dots, width float64) {
	// Some renderers refuse a very long attribute.
	const dotsInPath = 10000
	for rest := all.sorted(); len(rest) > 0; {
		class, previous, n := rest[0].class, spot{}, 0
		c.path = c.path[:0]
		for ; n < min(len(rest), dotsInPath) && rest[n].class == class; n++ {
			c.path = append(appendPair(append(c.path, 'm'), rest[n].x-previous.x, rest[n].y-previous.y), "h0"...)
			previous = rest[n].spot
		}
		fmt.Fprintf(c.out, `<path stroke="%s" stroke-width="%.3g" d="%s"/>`+"\n", c.colours.colours[class], width, c.path)
		rest = rest[n:]
	}
}

// dots keeps one dot for each cell of a grid: the one of the highest class, which would be drawn on top.
type dots struct {
	cellUnits, columns int32
	byCell             map[int32]dot
}

type dot struct {
	spot
	class int
	row   int32
}

func newDots(cellUnits int32) dots {
	return dots{cellUnits, pageWidth*unitsPerPixel/cellUnits + 1, map[int32]dot{}}
}

func (d dots) add(at spot, class int, row int32) {
	cell := at.y/d.cellUnits*d.columns + at.x/d.cellUnits
	if known, ok := d.byCell[cell]; !ok || class > known.class {
		d.byCell[cell] = dot{at, class, row}
	}
}

// sorted returns the dots by class, and within it as lines of text run, so that the steps are short.
func (d dots) sorted() []dot {
	return slices.SortedFunc(maps.Values(d.byCell), func(a, b dot) int {
		return cmp.Or(cmp.Compare(a.class, b.class), cmp.Compare(a.y, b.y), cmp.Compare(a.x, b.x))
	})
}
