package columnfile

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/parquet/metadata"

	"github.com/rhumb-geo/rhumb/types"
)

// interval bounds the values of a leaf in some rows. Where nothing is known its ends are NaN, so that
// each comparison that would exclude the rows is false.
type interval struct{ min, max float64 }

var unknownInterval = interval{math.NaN(), math.NaN()}

// excludes reports whether no row meets the wanted interval along one axis, given what bounds the rows' low
// sides and their high sides. hasWrappedBox is asked only if it could change the answer.
func (wanted interval) excludes(low, high interval, hasWrappedBox func() bool) bool {
	// Only a box that wraps around the antimeridian has its low side past its high side.
	wraps := low.min > high.min || low.max > high.max
	return !wraps && (low.min > wanted.max || high.max < wanted.min) && (!mayHideWrappedBox(low, high) || !hasWrappedBox())
}

// never is for the y axis, where nothing wraps.
func never() bool { return false }

func axesOf(box types.Box) [2]interval {
	return [2]interval{{box.XMin, box.XMax}, {box.YMin, box.YMax}}
}

// decodeInterval reads statistics of a FLOAT or DOUBLE leaf.
func decodeInterval(least, greatest []byte, width int) interval {
	if len(least) != width || len(greatest) != width {
		return unknownInterval
	}
	var bounds interval
	if width == 8 {
		bounds.min = math.Float64frombits(binary.LittleEndian.Uint64(least))
		bounds.max = math.Float64frombits(binary.LittleEndian.Uint64(greatest))
	} else {
		// Some writers round a covering to the nearest float, and not outwards.
		infinity := float32(math.Inf(1))
		bounds.min = float64(math.Nextafter32(math.Float32frombits(binary.LittleEndian.Uint32(least)), -infinity))
		bounds.max = float64(math.Nextafter32(math.Float32frombits(binary.LittleEndian.Uint32(greatest)), infinity))
	}
	if !(bounds.min <= bounds.max) {
		return unknownInterval
	}
	return bounds
}

// planarFilters leaves out the filters on spherical columns, whose edges bulge out of their vertices' box.
func (f *parquetFile) planarFilters(filters []types.BoxFilter) []types.BoxFilter {
	return slices.DeleteFunc(slices.Clone(filters), func(filter types.BoxFilter) bool {
		return f.fields[filter.Field].Type != types.GeometryType || f.columns[filter.Field].geo == nil
	})
}

// pruneGroups finds the row groups that the footer does not rule out.
func (s *parquetScan) pruneGroups(filters []types.BoxFilter) {
	var firstRow int64
	filters = s.planarFilters(filters)
	for i, group := range s.footer.RowGroups {
		if group.NumRows > 0 && !slices.ContainsFunc(filters, func(filter types.BoxFilter) bool { return s.excludesGroup(i, filter) }) {
			s.groups = append(s.groups, groupRows{i, firstRow, []rowRange{{0, group.NumRows}}})
		}
		firstRow += group.NumRows
	}
}

func (s *parquetScan) excludesGroup(group int, filter types.BoxFilter) bool {
	c, wanted := s.columns[filter.Field], axesOf(filter.Box)
	sides := s.groupSides(s.footer.RowGroup(group), c)
	return filter.Box.IsEmpty() || wanted[1].excludes(sides[1], sides[3], never) ||
		wanted[0].excludes(sides[0], sides[2], func() bool { return s.hasWrappedBox(group, c) })
}

// groupSides bounds the four sides of the rows' boxes, by the best statistics that there are.
func (f *parquetFile) groupSides(group *metadata.RowGroupMetaData, c *parquetColumn) [4]interval {
	if chunk, err := group.ColumnChunk(c.leaves[0]); err == nil {
		if stats := chunk.GeoStatistics(); stats != nil && stats.HasBoundingBox() {
			return sidesWithin(types.Box{XMin: stats.XMin(), YMin: stats.YMin(), XMax: stats.XMax(), YMax: stats.YMax()}, 0)
		}
	}
	sides := [4]interval{unknownInterval, unknownInterval, unknownInterval, unknownInterval}
	// A writer that appended rows without counting them has not widened the extent either.
	if extent, ok := c.geo.extent(); ok && c.bounds == nil && f.rows == f.footer.NumRows {
		// Writers round this box, as the specification's own example does to four decimals.
		const rounding = 1e-4
		return sidesWithin(extent, rounding)
	}
	if !coversAll(group, c) {
		return sides
	}
	for side, leaf := range c.bounds {
		if stats := leafStatistics(group, leaf); stats != nil && stats.HasMinMax() {
			sides[side] = decodeInterval(stats.EncodeMin(), stats.EncodeMax(), floatWidth(f.footer.Schema.Column(leaf)))
		}
	}
	return sides
}

func sidesWithin(box types.Box, slack float64) (sides [4]interval) {
	for axis, bounds := range axesOf(box) {
		if bounds.min <= bounds.max {
			bounds = interval{bounds.min - slack, bounds.max + slack}
		} else {
			bounds = unknownInterval
		}
		sides[axis], sides[axis+2] = bounds, bounds
	}
	return sides
}

func leafStatistics(group *metadata.RowGroupMetaData, leaf int) metadata.TypedStatistics {
	chunk, err := group.ColumnChunk(leaf)
	if err != nil {
		return nil
	}
	stats, _ := chunk.Statistics() // unreadable statistics are as good as none
	return stats
}

// coversAll reports false if a covering is known to have more NULLs than its geometry.
func coversAll(group *metadata.RowGroupMetaData, c *parquetColumn) bool {
	if c.geo.Covering == nil {
		return true
	}
	geometry := leafStatistics(group, c.leaves[0])
	return geometry == nil || !geometry.HasNullCount() || !slices.ContainsFunc(c.bounds, func(leaf int) bool {
		side := leafStatistics(group, leaf)
		return side != nil && side.NullCount() > geometry.NullCount()
	})
}

// prunePages narrows each row group to the rows that its page index does not rule out.
func (s *parquetScan) prunePages(filters []types.BoxFilter) {
	for _, filter := range s.planarFilters(filters) {
		c := s.columns[filter.Field]
		for i := range s.groups {
			g := &s.groups[i]
			if c.bounds == nil || !coversAll(s.footer.RowGroup(g.group), c) {
				continue
			}
			hasWrappedBox := [2]func() bool{func() bool { return s.hasWrappedBox(g.group, c) }, never}
			for axis, wanted := range slices.Backward(new(axesOf(filter.Box))[:]) { // y first, which may leave nothing to ask of x
				low, high := s.pageBounds(g.group, c.bounds[axis]), s.pageBounds(g.group, c.bounds[axis+2])
				g.rows = keepRows(g.rows, wanted, low, high, hasWrappedBox[axis])
			}
		}
	}
}

// pageInterval bounds a leaf's values in the rows from the previous page's end up to end.
type pageInterval struct {
	interval
	end int64
}

// pageBounds returns a leaf's pages, of which the last never ends. A missing or unsound index gives
// one page of which nothing is known.
func (s *parquetScan) pageBounds(group, leaf int) (pages []pageInterval) {
	starts, values := s.pageIndex(group, leaf)
	if starts == nil {
		return []pageInterval{{unknownInterval, math.MaxInt64}}
	}
	width := floatWidth(s.footer.Schema.Column(leaf))
	for i, end := range append(starts[1:], math.MaxInt64) {
		pages = append(pages, pageInterval{decodeInterval(values[i][0], values[i][1], width), end})
	}
	return pages
}

// pageIndex returns the first row and the bounds of each of a leaf's pages, or nothing if its index is missing or unsound.
func (s *parquetScan) pageIndex(group, leaf int) (starts []int64, pages []bounds) {
	defer func() {
		if recover() != nil { // arrow-go panics on an index that it cannot parse
			starts, pages = nil, nil
		}
	}()
	starts = s.pageStarts(group, leaf)
	indexes, err := s.library.ParquetReader().GetPageIndexReader().RowGroup(group)
	if err != nil || starts == nil {
		return nil, nil
	}
	values, err := indexes.GetColumnIndex(leaf)
	if err != nil || values == nil || len(values.GetNullPages()) != len(starts) {
		return nil, nil
	}
	pages = make([]bounds, len(starts))
	for i, isNull := range values.GetNullPages() {
		if !isNull {
			pages[i] = bounds{values.GetMinValues()[i], values.GetMaxValues()[i]}
		}
	}
	return starts, pages
}

// keepRows returns those of the rows that the pages of the low and high sides do not rule out along one axis.
func keepRows(rows []rowRange, wanted interval, low, high []pageInterval, hasWrappedBox func() bool) (kept []rowRange) {
	for _, r := range rows {
		for start := r.start; start < r.end; {
			for low[0].end <= start {
				low = low[1:]
			}
			for high[0].end <= start {
				high = high[1:]
			}
			end := min(r.end, low[0].end, high[0].end)
			switch {
			case wanted.excludes(low[0].interval, high[0].interval, hasWrappedBox):
			case len(kept) > 0 && kept[len(kept)-1].end == start:
				kept[len(kept)-1].end = end
			default:
				kept = append(kept, rowRange{start, end})
			}
			start = end
		}
	}
	return kept
}
