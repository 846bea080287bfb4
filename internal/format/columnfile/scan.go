package columnfile

import (
	"cmp"
	"context"
	"io"
	"slices"
	"sync"

	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// scan shares a table out among readers. It has no goroutines of its own: a reader that wants a batch
// first helps to load the segments that lie a little ahead, and then takes the next rows. So threads
// share even a single row group, the slow work is done outside the lock, and only a few segments are
// in memory at a time.
type scan struct {
	scanPlan
	ctx     context.Context
	threads int
	stats   *table.Stats

	mutex     sync.Mutex
	changed   sync.Cond
	parts     []*part    // planned and not yet all handed out
	unclaimed []*segment // in order of first row
	ahead     int        // segments, other than dictionaries, that are claimed and not yet all handed out
	planned   int64      // parts so far
	exhausted bool       // no part is left to plan
	err       error
}

// scanPlan is what a format gives a scan.
type scanPlan struct {
	name   string
	warn   table.Warn
	fields []types.Field // of the parts' columns; those past width only serve others
	width  int
	// kinds maps a column in a multi layout to the column that has its rows' true kinds.
	kinds map[int]int
	// rowsLeft counts the rows still to be handed out. It is negative if unknown.
	rowsLeft int64
	// nextPart returns io.EOF after the last part. It is called under the scan's lock.
	nextPart func() (*part, error)
	file     io.Closer // may be nil
}

func newScan(ctx context.Context, request table.Request, plan scanPlan) *scan {
	s := &scan{scanPlan: plan, ctx: ctx, threads: max(request.Threads, 1), stats: request.Stats}
	s.changed.L = &s.mutex
	s.stats.RowsExpected.Add(max(plan.rowsLeft, 0))
	return s
}

// checkRequest guards against callers outside the module, and fills in what they may leave out.
func checkRequest(request *table.Request, fields []types.Field) error {
	wanted := slices.Clone(request.Columns)
	for _, filter := range request.BoxFilters {
		wanted = append(wanted, filter.Field)
	}
	for _, i := range wanted {
		if i < 0 || i >= len(fields) {
			return types.Errorf(types.GenericUserError, "there is no column %d among %d", i, len(fields))
		}
	}
	request.Stats = cmp.Or(request.Stats, new(table.Stats))
	return nil
}

func (s *scan) Close() (err error) {
	defer explain(s.name, &err)
	if s.file == nil {
		return nil
	}
	return s.file.Close()
}

// claim takes back the segments that r holds, and gives it the next rows and the segments that have them.
func (s *scan) claim(r *reader) (*part, rowRange, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, seg := range r.held {
		seg.release()
	}
	r.held = r.held[:0]
	for {
		s.err = cmp.Or(s.err, s.ctx.Err())
		if s.err != nil {
			s.changed.Broadcast()
			return nil, rowRange{}, s.err
		}
		if seg := s.claimSegment(); seg != nil {
			s.mutex.Unlock()
			err := r.load(seg)
			s.mutex.Lock()
			seg.loaded, s.err = true, cmp.Or(s.err, err)
			s.changed.Broadcast()
			continue
		}
		switch {
		case !s.exhausted && len(s.parts) <= s.threads && (len(s.parts) == 0 || s.ahead < s.readAhead()):
			s.err = s.plan()
		case len(s.parts) == 0:
			return nil, rowRange{}, io.EOF
		case s.isReady():
			part := s.parts[0]
			return part, s.takeRows(r), nil
		default:
			s.changed.Wait()
		}
	}
}

// readAhead is how many segments may be ahead: one a column for each thread, and some to spare, so that the
// last segments are loaded while there are still rows for the other threads.
func (s *scan) readAhead() int { return max(len(s.fields), 1) * (s.threads + s.threads/2) }

func (s *scan) plan() (err error) {
	defer explain(s.name, &err)
	next, err := s.nextPart()
	if err == io.EOF { //nolint:errorlint // only the bare EOF marks the end
		s.exhausted = true
		return nil
	}
	if err != nil {
		return err
	}
	next.number = s.planned
	s.planned++
	var segments []*segment
	for _, column := range next.columns {
		for _, seg := range column {
			if seg.uses != nil {
				seg.uses.holders++
				if seg.uses.holders == 1 {
					seg.uses.part, seg.uses.rowRange, seg.uses.dictionary = next, seg.rowRange, true
					segments = append(segments, seg.uses)
				}
			}
			seg.part, seg.holders = next, 1
			segments = append(segments, seg)
		}
	}
	slices.SortStableFunc(segments, func(a, b *segment) int { return cmp.Compare(a.start, b.start) })
	s.parts, s.unclaimed = append(s.parts, next), append(s.unclaimed, segments...)
	return nil
}

// claimSegment returns a segment that is worth loading now, or nil.
func (s *scan) claimSegment() *segment {
	const longestSearch = 256 // bounds the time under the lock; the next row's two segments a column come first
	for i, seg := range s.unclaimed[:min(len(s.unclaimed), 2*len(s.fields)+longestSearch)] {
		if needed := seg.part == s.parts[0] && seg.start <= seg.part.rows[0].start; !needed && s.ahead >= s.readAhead() {
			break
		}
		if seg.after != nil && !seg.after.loaded {
			continue
		}
		copy(s.unclaimed[1:], s.unclaimed[:i])
		s.unclaimed[0], s.unclaimed, seg.after = nil, s.unclaimed[1:], nil
		if !seg.dictionary {
			s.ahead++
		}
		return seg
	}
	return nil
}

func (s *scan) isReady() bool {
	return !slices.ContainsFunc(s.parts[0].columns, func(segments []*segment) bool { return !segments[0].loaded })
}

// takeRows hands out the next batch, which lies within one segment of each column.
func (s *scan) takeRows(r *reader) rowRange {
	part := s.parts[0]
	taken := part.rows[0]
	taken.end = min(taken.end, taken.start+s.batchRows())
	for _, segments := range part.columns {
		seg := segments[0]
		taken.end = min(taken.end, seg.end)
		if i, _ := slices.BinarySearch(seg.batchEnds, int32(taken.start-seg.start)+1); i < len(seg.batchEnds) {
			taken.end = min(taken.end, seg.start+int64(seg.batchEnds[i]))
		}
		seg.holders++
		r.held = append(r.held, seg)
	}
	s.rowsLeft -= taken.end - taken.start
	part.rows[0].start = taken.end
	if taken.end == part.rows[0].end {
		part.rows = part.rows[1:]
	}
	for i, segments := range part.columns {
		if len(part.rows) == 0 || segments[0].end <= part.rows[0].start {
			segments[0].release()
			segments[0], part.columns[i] = nil, segments[1:]
			s.ahead--
			s.changed.Broadcast()
		}
	}
	if len(part.rows) == 0 {
		s.parts = s.parts[1:]
		if part.release != nil {
			part.release()
			part.release = nil
		}
	}
	return taken
}

// batchRows shrinks batches towards the end of the table, so that threads finish together.
func (s *scan) batchRows() int64 {
	const fewest = 16 // smaller batches would cost more in taking the lock than they gain
	if s.rowsLeft < 0 || s.threads == 1 {
		return table.BatchRows
	}
	return min(table.BatchRows, max(s.rowsLeft/int64(2*s.threads), fewest))
}

func (seg *segment) release() {
	seg.holders--
	if seg.holders > 0 {
		return
	}
	seg.memory.giveBack()
	seg.content = nil
	if seg.uses != nil {
		seg.uses.release()
	}
}
