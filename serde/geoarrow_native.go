package serde

import (
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/rhumb-geo/rhumb/internal/algo/measure"
	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/internal/rows/arrowbridge"
	"github.com/rhumb-geo/rhumb/types"
)

// nativeReader reads lists of lists of coordinates.
type nativeReader struct {
	arena  *types.Arena
	kind   types.Kind
	lists  [3]arrowbridge.Offsets
	counts [3]int // of the elements of each list
	// The ordinates of vertex i are x[i*stride] and y[i*stride].
	x, y   []float64
	stride int
	// So are its Z and M, in each of extra.
	dimensions types.Dimensions
	extra      [][]float64
	// gappy has the inner lists, the vertices and the ordinates, as far as they have NULLs. GeoArrow allows none
	// there, but plain lists and structs, as SQL engines make them, do.
	gappy []innerSpan
}

// innerSpan has width slots for each element of the list at level.
type innerSpan struct {
	arrowbridge.Span
	level, width int
}

var errNullPart = types.Errorf(types.InvalidFunctionArgument, "a part, a vertex or an ordinate of the geometry is NULL")

func (r *nativeReader) watch(s arrowbridge.Span, level, width int) {
	if s.Data.NullN() != 0 {
		r.gappy = append(r.gappy, innerSpan{s, level, width})
	}
}

// checkElements refuses a NULL in the elements from start up to end of the list at level.
func (r *nativeReader) checkElements(level, start, end int) error {
	for _, s := range r.gappy {
		for slot := start * s.width; s.level == level && slot < end*s.width; slot++ {
			if s.IsNull(slot) {
				return errNullPart
			}
		}
	}
	return nil
}

func (d *geoArrowReader) nativeReader(kind types.Kind, s arrowbridge.Span) *nativeReader {
	r := &nativeReader{arena: d.arena, kind: kind, stride: 1}
	for depth := range listNames[kind] {
		r.lists[depth], s = s.Offsets(), arrowbridge.SpanOf(s.Data.Children()[0])
		r.counts[depth] = s.Length
		r.watch(s, depth, 1)
	}
	ordinates := func(child int) []float64 {
		start, end := s.Offset*r.stride, (s.Offset+s.Length)*r.stride
		values := arrowbridge.SpanOf(s.Data.Children()[child])
		all := arrowbridge.Slots[float64](values, 1)
		values.Offset += start
		r.watch(values, len(listNames[kind])-1, r.stride)
		return all[:len(all):len(all)][start:end]
	}
	var axis func(place int) []float64
	x, y := 0, 1
	if t, separate := s.LayoutType().(*arrow.StructType); separate {
		axis = ordinates
		x, y = axisFields(t)
	} else {
		r.stride = int(s.LayoutType().(*arrow.FixedSizeListType).Len())
		all := ordinates(0)
		axis = func(place int) []float64 { return all[min(place, len(all)):] }
	}
	dimensions, places := extraAxes(s.LayoutType())
	r.x, r.y, r.dimensions = axis(x), axis(y), dimensions
	for _, place := range places {
		r.extra = append(r.extra, axis(place))
	}
	return r
}

// withZM returns g, whose vertices are those from start on, with their Z and M.
func (r *nativeReader) withZM(g types.Geometry, start int) types.Geometry {
	zm := r.arena.Floats(len(r.extra) * g.NumVertices())
	for i := range zm {
		zm[i] = r.extra[i%len(r.extra)][(start+i/len(r.extra))*r.stride]
	}
	return r.arena.WithZM(g, r.dimensions, zm)
}

// vertices returns interleaved coordinates, in place if that is how they are stored.
func (r *nativeReader) vertices(start, end int) []float64 {
	if r.stride == 2 {
		return r.x[2*start : 2*end : 2*end]
	}
	xy := r.arena.Floats(2 * (end - start))
	for i, at := 1, start*r.stride; i < len(xy); i, at = i+2, at+r.stride {
		xy[i-1], xy[i] = r.x[at], r.y[at]
	}
	return xy
}

func (r *nativeReader) read(slot int) (types.Geometry, error) {
	if r.kind == types.Point {
		if r.gappy != nil && r.checkElements(-1, slot, slot+1) != nil {
			return types.Geometry{}, r.whyNoPoint(slot)
		}
		g := types.PointAt(r.vertices(slot, slot+1))
		if r.extra != nil {
			g = r.withZM(g, slot)
		}
		return g, nil
	}
	start, end, err := r.lists[0].Within(slot, r.counts[0])
	var ends [3][]int32
	depth := len(listNames[r.kind])
	for level := 1; level <= depth && err == nil; level++ {
		if err = r.checkElements(level-1, start, end); err == nil && level < depth {
			ends[level], start, end, err = r.descend(level, start, end)
		}
	}
	if err != nil {
		return types.Geometry{}, err
	}
	if end-start > limit.Vertices {
		return types.Geometry{}, errTooLarge
	}
	l := layout{xy: r.vertices(start, end), pathEnds: ends[depth-1]}
	if r.kind == types.MultiPolygon {
		l.polygonEnds = ends[1]
	}
	g := l.view(r.arena, r.kind)
	if r.extra != nil {
		g = r.withZM(g, start)
	}
	if !isRegular(g) {
		// What is mended and what is refused must not depend on the encoding, so WKB's reader decides.
		return new(Decoder).ReadWKB(r.arena, AppendExactWKB(nil, g))
	}
	return g, nil
}

// whyNoPoint is for a point that lacks an ordinate. One that lacks them all is NULL.
func (r *nativeReader) whyNoPoint(slot int) error {
	lacking := 0
	for _, s := range r.gappy {
		for at := slot * s.width; at < (slot+1)*s.width; at++ {
			if s.IsNull(at) {
				lacking++
			}
		}
	}
	if lacking == 2+len(r.extra) {
		return arrowbridge.ErrNullSlot
	}
	return errNullPart
}

// descend returns the range of elements in the slots from start up to end of a list, and where each
// slot ends within that range.
func (r *nativeReader) descend(level, start, end int) (ends []int32, first, last int, err error) {
	if end-start > limit.Vertices {
		return nil, 0, 0, errTooLarge
	}
	if start == end {
		return nil, 0, 0, nil
	}
	ends, first = r.arena.Ints(end-start), r.lists[level].At(start)
	for i := range ends {
		if _, last, err = r.lists[level].Within(start+i, r.counts[level]); err != nil {
			return nil, 0, 0, err
		}
		ends[i] = int32(last - first)
	}
	return ends, first, last, nil
}

// isRegular reports whether g has the structure that every reader guarantees.
func isRegular(g types.Geometry) bool {
	if g.Kind() == types.MultiPoint {
		return !slices.ContainsFunc(g.XY(), math.IsNaN)
	}
	for i := range g.NumPaths() {
		path := g.Path(i)
		if len(path) == 2 || g.Dimension() == 2 && (len(path) < 2*minRingVertices || !measure.IsClosed(path)) {
			return false
		}
	}
	return true
}
