package exec

import (
	"context"
	"math"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/rows/spill"
	"github.com/rhumb-geo/rhumb/types"
)

// series is one column of any length, in memory or spilled, that cursors read in any order.
type series struct {
	typ *types.Type
	// column has the values while they are in memory. If order is not nil, it has the row there of each.
	// A column of one row stands for any number of rows.
	column *types.Column
	order  []int32

	builder *types.Builder // of column, for a series that is appended to
	spilled *spill.Run
	ends    []int32 // of the spilled chunks
}

func newSeries(t *types.Type) *series {
	builder := types.NewBuilder(t)
	return &series{typ: t, column: builder.Column(), builder: builder}
}

// size returns the bytes that a series from newSeries holds in memory.
func (s *series) size() int64 {
	if s.builder == nil {
		return 0
	}
	return s.builder.Size()
}

// spill moves the values so far, and all later ones, to disk.
func (s *series) spill(ctx context.Context, room *spiller) (err error) {
	if s.spilled, err = room.newRun(); err != nil {
		return err
	}
	held := s.column
	s.column, s.builder = nil, nil
	return s.append(ctx, held, types.AllRows(held.Len()))
}

func (s *series) append(ctx context.Context, values *types.Column, rows []int32) error {
	if s.spilled == nil {
		s.builder.Append(values, rows)
		return nil
	}
	return appendRows(ctx, s.spilled, types.Batch{Columns: []*types.Column{values}}, rows)
}

// seal ends the appending, and allows cursors.
func (s *series) seal() error {
	if s.spilled == nil {
		return nil
	}
	end := int32(0)
	for i := range s.spilled.Chunks() {
		end += int32(s.spilled.ChunkRows(i))
		s.ends = append(s.ends, end)
	}
	return s.spilled.Flush()
}

// cursor reads a series for one goroutine.
type cursor struct {
	*series
	gatherer gatherer
	arena    types.Arena

	pages  []page // the most recently used first
	copied *types.Builder
	locals []int32
}

// page is a spilled chunk in memory.
type page struct {
	span
	reader *spill.Reader
	values *types.Column
}

// mostPages are enough for both ends of a frame, when each lies across two chunks.
const mostPages = 4

// take returns the values at some indexes, of which a negative one gives NULL. They are valid until the next call.
func (c *cursor) take(indexes []int32) (_ *types.Column, err error) {
	c.arena.Reset()
	places, values := c.arena.Ints(len(indexes)), c.column
	switch {
	case c.spilled == nil && values.Len() == 1:
		for i, index := range indexes {
			places[i] = min(index, 0)
		}
	case c.spilled == nil && c.order == nil:
		copy(places, indexes)
	default:
		values, err = c.fetch(indexes, places)
	}
	if err != nil {
		return nil, err
	}
	return values.Take(places, &c.arena), nil
}

// fetch returns the values at some indexes of a series that is scattered or spilled, and sets the place of each
// among them. Frames overlap, so it fetches a short range whole, and each of its values once.
func (c *cursor) fetch(indexes, places []int32) (*types.Column, error) {
	least, greatest := uint32(math.MaxUint32), int32(-1)
	for _, index := range indexes {
		least, greatest = min(least, uint32(index)), max(greatest, index)
	}
	if all := (span{int32(least), greatest + 1}); greatest >= 0 && all.len() <= 2*len(indexes) {
		for i, index := range indexes {
			places[i] = index - all.start
		}
		return c.fetchWithin(all)
	}
	if c.spilled != nil {
		return c.load(indexes, places)
	}
	rows := c.arena.Ints(len(indexes))
	for i, index := range indexes {
		rows[i], places[i] = c.order[max(index, 0)], int32(i)|index>>31
	}
	return c.gatherer.gather(c.column, rows), nil
}

func (c *cursor) fetchWithin(s span) (*types.Column, error) {
	if c.spilled == nil {
		return c.gatherer.gather(c.column, c.order[s.start:s.end]), nil
	}
	indexes := c.arena.Ints(s.len())
	for i := range indexes {
		indexes[i] = s.start + int32(i)
	}
	return c.load(indexes, c.arena.Ints(s.len()))
}

// load is fetch for spilled values, which it copies once for neighbours that are the same.
func (c *cursor) load(indexes, places []int32) (*types.Column, error) {
	if c.copied == nil {
		c.copied = types.NewBuilder(c.typ)
	}
	c.copied.Reset()
	for i := 0; i < len(indexes); {
		if indexes[i] < 0 {
			places[i] = -1
			i++
			continue
		}
		p, err := c.pageWith(indexes[i])
		if err != nil {
			return nil, err
		}
		locals := c.locals[:0]
		for ; i < len(indexes) && p.start <= indexes[i] && indexes[i] < p.end; i++ {
			if len(locals) == 0 || indexes[i] != indexes[i-1] {
				locals = append(locals, indexes[i]-p.start)
			}
			places[i] = int32(c.copied.Len() + len(locals) - 1)
		}
		c.copied.Append(p.values, locals)
		c.locals = locals
	}
	return c.copied.Column(), nil
}

func (c *cursor) pageWith(index int32) (page, error) {
	at := slices.IndexFunc(c.pages, func(p page) bool { return p.start <= index && index < p.end })
	if at < 0 {
		if len(c.pages) < mostPages {
			c.pages = append(c.pages, page{reader: spill.NewReader([]types.Field{{Type: c.typ}})})
		}
		at = len(c.pages) - 1
		chunk, _ := slices.BinarySearch(c.ends, index+1)
		batch, err := c.pages[at].reader.Read(c.spilled, chunk)
		if err != nil {
			return page{}, err
		}
		c.pages[at].span, c.pages[at].values = span{c.ends[chunk] - int32(batch.Rows), c.ends[chunk]}, batch.Columns[0]
	}
	p := c.pages[at]
	copy(c.pages[1:], c.pages[:at])
	c.pages[0] = p
	return p, nil
}

// within is take for the indexes of a span.
func (c *cursor) within(s span) (*types.Column, error) {
	switch {
	case c.spilled == nil && c.column.Len() == 1:
		return c.column.Repeat(0, s.len()), nil
	case c.spilled == nil && c.order == nil:
		return c.column.Slice(int(s.start), int(s.end)), nil
	default:
		c.arena.Reset()
		return c.fetchWithin(s)
	}
}

func cursorsOn(all []*series) []cursor {
	cursors := make([]cursor, len(all))
	for i, s := range all {
		cursors[i].series = s
	}
	return cursors
}

// readEach returns a column from each of the cursors.
func readEach(cursors []cursor, read func(*cursor) (*types.Column, error)) (_ []*types.Column, err error) {
	columns := make([]*types.Column, len(cursors))
	for i := 0; err == nil && i < len(cursors); i++ {
		columns[i], err = read(&cursors[i])
	}
	return columns, err
}

func readWithin(cursors []cursor, s span) ([]*types.Column, error) {
	return readEach(cursors, func(c *cursor) (*types.Column, error) { return c.within(s) })
}
