package textfile

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// Source is the [table.Source] of a surveyed file, which a format fills in. It holds no descriptor between scans.
//
// A Block is the format's run of whole records. Its memory belongs to one goroutine, which reuses it.
type Source[Block any] struct {
	File
	Columns []types.Field
	// Rows and Bytes are what the survey counted.
	Rows, Bytes int64
	NewChunker  func(text io.Reader) Chunker[Block]
	NewDecoder  func(columns []int) Decoder[Block]

	version version
}

// Chunker divides a text into blocks, for one goroutine at a time.
type Chunker[Block any] interface {
	// Next fills the next block, or returns io.EOF.
	Next(b *Block) error
}

// Decoder turns blocks into rows, for one goroutine.
type Decoder[Block any] interface {
	// Decode returns a batch that is valid until the next call.
	Decode(b *Block) (types.Batch, error)
}

// Fields implements [table.Source].
func (s *Source[Block]) Fields() []types.Field { return s.Columns }

// Estimate implements [table.Source]. The rows are exact.
func (s *Source[Block]) Estimate() (rows, bytes int64) { return s.Rows, s.Bytes }

// pass is one reading of a file, whose blocks it shares out among goroutines.
type pass[Block any] struct {
	ctx     context.Context
	text    io.Closer
	mutex   sync.Mutex
	chunker Chunker[Block]
	blocks  int64
	err     error
}

func (s *Source[Block]) newPass(ctx context.Context) (*pass[Block], error) {
	text, err := s.open(&s.version)
	if err != nil {
		return nil, err
	}
	return &pass[Block]{ctx: ctx, text: text, chunker: s.NewChunker(text)}, nil
}

// next fills b, and returns its number even if that fails.
func (p *pass[Block]) next(b *Block) (number int64, err error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.err == nil {
		p.err = p.ctx.Err()
	}
	if p.err == nil {
		p.err = p.chunker.Next(b)
	}
	p.blocks++
	return p.blocks - 1, p.err
}

// stop gives all later calls of next the end of the file.
func (p *pass[Block]) stop() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.err = io.EOF
}

// Surveyor gathers what one goroutine finds in its blocks.
type Surveyor[Block, Self any] interface {
	Add(b *Block) error
	// Merge takes in what another goroutine has found.
	Merge(other Self)
}

// Survey passes each block to one of s.Threads surveyors, and returns them merged. Of several errors it
// returns the first in the file, so that the message does not depend on timing.
func Survey[Block any, S Surveyor[Block, S]](ctx context.Context, s *Source[Block], newSurveyor func() S) (found S, err error) {
	pass, err := s.newPass(ctx)
	if err != nil {
		return found, err
	}
	defer pass.text.Close()
	surveyors, errs, lastBlocks := make([]S, s.Threads), make([]error, s.Threads), make([]int64, s.Threads)
	var running sync.WaitGroup
	for i := range surveyors {
		surveyors[i] = newSurveyor()
		running.Go(func() {
			defer pass.stop()
			var block Block
			for errs[i] == nil {
				lastBlocks[i], errs[i] = pass.next(&block)
				if errs[i] == nil {
					errs[i] = surveyors[i].Add(&block)
				}
			}
		})
	}
	running.Wait()
	var failedBlock int64
	for i, failure := range errs {
		if !errors.Is(failure, io.EOF) && (err == nil || lastBlocks[i] < failedBlock) {
			err, failedBlock = failure, lastBlocks[i]
		}
	}
	if err != nil {
		return found, s.Explain(err)
	}
	for _, other := range surveyors[1:] {
		surveyors[0].Merge(other)
	}
	return surveyors[0], nil
}

// Scan implements [table.Source].
func (s *Source[Block]) Scan(ctx context.Context, request table.Request) (table.Scan, error) {
	pass, err := s.newPass(ctx)
	if err != nil {
		return nil, err
	}
	request.Stats.FilesRead.Add(1)
	request.Stats.RowsExpected.Add(s.Rows)
	return &scan[Block]{s, pass, request}, nil
}

type scan[Block any] struct {
	source  *Source[Block]
	pass    *pass[Block]
	request table.Request
}

func (s *scan[Block]) NewReader() table.Reader {
	return &reader[Block]{scan: s, decoder: s.source.NewDecoder(s.request.Columns)}
}

func (s *scan[Block]) Close() error { return s.pass.text.Close() }

type reader[Block any] struct {
	*scan[Block]
	decoder Decoder[Block]
	block   Block
	number  int64       // of the block
	rows    types.Batch // of the block
	given   int
}

func (r *reader[Block]) Next() (_ types.Batch, _ table.Place, err error) {
	for r.given == r.rows.Rows {
		r.rows, r.given = types.Batch{}, 0
		r.number, err = r.pass.next(&r.block)
		if errors.Is(err, io.EOF) {
			return types.Batch{}, table.Place{}, io.EOF
		}
		if err == nil {
			r.rows, err = r.decoder.Decode(&r.block)
		}
		if err != nil {
			return types.Batch{}, table.Place{}, r.source.Explain(err)
		}
		r.request.Stats.RowsRead.Add(int64(r.rows.Rows))
	}
	start := r.given
	r.given = min(start+table.BatchRows, r.rows.Rows)
	return r.rows.Slice(start, r.given), table.Place{Part: r.number, Row: int64(start)}, nil
}
