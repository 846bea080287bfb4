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
// first helps to load the pieces that lie a little ahead, and then takes the next rows. So threads
// share even a single row group, the slow work is done outside the lock, and only a few pieces are
// in memory at a time.
type scan struct {
	scanPlan
	ctx     context.Context
	threads int
	stats   *table.Stats

	mutex     sync.Mutex
	changed   sync.Cond
	parts     []*part  // planned and not yet all handed out
	unclaimed []*piece // in order of first row
	ahead     int      // pieces, other than dictionaries, that are claimed and not yet all handed out
	planned   int64    // parts so far
	exhausted bool     // no part is left to plan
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

func (s *scan) Close() error {
	if s.file == nil {
		return nil
	}
	return s.file.Close()
}

// claim takes back the pieces that r holds, and gives it the next rows and the pieces that have them.
func (s *scan) claim(r *reader) (*part, rowRange, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, p := range r.held {
		p.release()
	}
	r.held = r.held[:0]
	for {
		if s.err = cmp.Or(s.err, s.ctx.Err()); s.err != nil {
			s.changed.Broadcast()
			return nil, rowRange{}, s.err
		}
		if p := s.claimPiece(); p != nil {
			s.mutex.Unlock()
			err := r.load(p)
			s.mutex.Lock()
			p.loaded, s.err = true, cmp.Or(s.err, err)
			s.changed.Broadcast()
			continue
		}
		switch {
		case !s.exhausted && len(s.parts) <= s.threads && (len(s.parts) == 0 || s.ahead < s.reach()):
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

// reach is how many pieces may be ahead: one a column for each thread, and some to spare, so that the
// last pieces are loaded while there are still rows for the other threads.
func (s *scan) reach() int { return max(len(s.fields), 1) * (s.threads + s.threads/2) }

func (s *scan) plan() (err error) {
	defer explain(s.name, &err)
	next, err := s.nextPart()
	if s.exhausted = err == io.EOF; s.exhausted { //nolint:errorlint // only the bare EOF marks the end
		return nil
	}
	if err != nil {
		return err
	}
	next.number = s.planned
	s.planned++
	var pieces []*piece
	for _, column := range next.columns {
		for _, p := range column {
			if p.uses != nil {
				if p.uses.holders++; p.uses.holders == 1 {
					p.uses.part, p.uses.rowRange, p.uses.dictionary = next, p.rowRange, true
					pieces = append(pieces, p.uses)
				}
			}
			p.part, p.holders = next, 1
			pieces = append(pieces, p)
		}
	}
	slices.SortStableFunc(pieces, func(a, b *piece) int { return cmp.Compare(a.start, b.start) })
	s.parts, s.unclaimed = append(s.parts, next), append(s.unclaimed, pieces...)
	return nil
}

// claimPiece returns a piece that is worth loading now, or nil.
func (s *scan) claimPiece() *piece {
	const longestSearch = 256 // past the pieces of the next row, which come first
	for i, p := range s.unclaimed[:min(len(s.unclaimed), 2*len(s.fields)+longestSearch)] {
		if needed := p.part == s.parts[0] && p.start <= p.part.rows[0].start; !needed && s.ahead >= s.reach() {
			break
		}
		if p.after != nil && !p.after.loaded {
			continue
		}
		copy(s.unclaimed[1:], s.unclaimed[:i])
		s.unclaimed[0], s.unclaimed, p.after = nil, s.unclaimed[1:], nil
		if !p.dictionary {
			s.ahead++
		}
		return p
	}
	return nil
}

func (s *scan) isReady() bool {
	return !slices.ContainsFunc(s.parts[0].columns, func(pieces []*piece) bool { return !pieces[0].loaded })
}

// takeRows hands out the next batch, which lies within one piece of each column.
func (s *scan) takeRows(r *reader) rowRange {
	part := s.parts[0]
	taken := part.rows[0]
	taken.end = min(taken.end, taken.start+s.batchRows())
	for _, pieces := range part.columns {
		p := pieces[0]
		taken.end = min(taken.end, p.end)
		if i, _ := slices.BinarySearch(p.cuts, int32(taken.start-p.start)+1); i < len(p.cuts) {
			taken.end = min(taken.end, p.start+int64(p.cuts[i]))
		}
		p.holders++
		r.held = append(r.held, p)
	}
	s.rowsLeft -= taken.end - taken.start
	if part.rows[0].start = taken.end; taken.end == part.rows[0].end {
		part.rows = part.rows[1:]
	}
	for i, pieces := range part.columns {
		if len(part.rows) == 0 || pieces[0].end <= part.rows[0].start {
			pieces[0].release()
			pieces[0], part.columns[i] = nil, pieces[1:]
			s.ahead--
			s.changed.Broadcast()
		}
	}
	if len(part.rows) == 0 {
		s.parts = s.parts[1:]
	}
	return taken
}

// batchRows shrinks batches towards the end of the table, so that threads finish together.
func (s *scan) batchRows() int64 {
	const fewest = 16
	if s.rowsLeft < 0 || s.threads == 1 {
		return table.BatchRows
	}
	return min(table.BatchRows, max(s.rowsLeft/int64(2*s.threads), fewest))
}

func (p *piece) release() {
	if p.holders--; p.holders > 0 {
		return
	}
	p.memory.giveBack()
	p.content = nil
	if p.uses != nil {
		p.uses.release()
	}
}
