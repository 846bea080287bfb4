package textfile

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// blockBytes keeps a block and its columns in the processor's cache. Tests lower it.
var blockBytes = 128 << 10

// block is a run of whole records. Its memory belongs to one goroutine, which reuses it.
type block struct {
	number int64
	data   []byte
	// offset is the place of a CSV block in the text, and features are those of a GeoJSON block.
	offset   int64
	features []featureSpan
}

// cutter fills blocks from a text in order, and returns io.EOF when none remains.
type cutter interface{ cut(b *block) error }

// decoder turns blocks into rows for one goroutine. A batch is valid until the next call.
type decoder interface {
	decode(b *block) (types.Batch, error)
}

// feed shares a file's blocks out among goroutines.
type feed struct {
	ctx    context.Context
	text   text
	mutex  sync.Mutex
	cutter cutter
	blocks int64
	err    error
}

func (s *source) newFeed(ctx context.Context) (*feed, error) {
	opened, err := s.open()
	if err != nil {
		return nil, err
	}
	return &feed{ctx: ctx, text: opened, cutter: s.newCutter(opened)}, nil
}

func (f *feed) next(b *block) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.err == nil {
		f.err = f.ctx.Err()
	}
	if f.err == nil {
		f.err = f.cutter.cut(b)
	}
	b.number = f.blocks
	f.blocks++
	return f.err
}

// stop gives all later calls of next the end of the file.
func (f *feed) stop() {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.err = io.EOF
}

// surveyor gathers what one goroutine finds in its blocks.
type surveyor interface{ survey(b *block) error }

// surveyAll passes each block to one of s.Threads surveyors, and returns those. Of several errors it
// returns the first in the file, so that the message does not depend on timing.
func surveyAll[S surveyor](ctx context.Context, s *source, newSurveyor func() S) ([]S, error) {
	blocks, err := s.newFeed(ctx)
	if err != nil {
		return nil, err
	}
	defer blocks.text.Close()
	surveyors, errs, last := make([]S, s.Threads), make([]error, s.Threads), make([]block, s.Threads)
	var running sync.WaitGroup
	for i := range surveyors {
		surveyors[i] = newSurveyor()
		running.Go(func() {
			defer blocks.stop()
			for errs[i] == nil {
				if errs[i] = blocks.next(&last[i]); errs[i] == nil {
					errs[i] = surveyors[i].survey(&last[i])
				}
			}
		})
	}
	running.Wait()
	var failedBlock int64
	for i, found := range errs {
		if !errors.Is(found, io.EOF) && (err == nil || last[i].number < failedBlock) {
			err, failedBlock = found, last[i].number
		}
	}
	return surveyors, s.explain(err)
}

func (s *source) Scan(ctx context.Context, request table.Request) (table.Scan, error) {
	blocks, err := s.newFeed(ctx)
	if err != nil {
		return nil, err
	}
	request.Stats.FilesRead.Add(1)
	request.Stats.RowsExpected.Add(s.rows)
	return &scan{s, blocks, request}, nil
}

type scan struct {
	source  *source
	blocks  *feed
	request table.Request
}

func (s *scan) NewReader() table.Reader {
	return &reader{scan: s, decoder: s.source.newDecoder(s.request.Columns)}
}

func (s *scan) Close() error { return s.blocks.text.Close() }

type reader struct {
	*scan
	decoder decoder
	block   block
	rows    types.Batch // of the block
	given   int
}

func (r *reader) Next() (types.Batch, table.Place, error) {
	for r.given == r.rows.Rows {
		r.rows, r.given = types.Batch{}, 0
		err := r.blocks.next(&r.block)
		if errors.Is(err, io.EOF) {
			return types.Batch{}, table.Place{}, io.EOF
		}
		if err == nil {
			r.rows, err = r.decoder.decode(&r.block)
		}
		if err != nil {
			return types.Batch{}, table.Place{}, r.source.explain(err)
		}
		r.request.Stats.RowsRead.Add(int64(r.rows.Rows))
	}
	start := r.given
	r.given = min(start+table.BatchRows, r.rows.Rows)
	return r.rows.Slice(start, r.given), table.Place{Part: r.block.number, Row: int64(start)}, nil
}
