package objects

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/rhumb-geo/rhumb/internal/format/storage"
)

// reader implements [storage.Reader] and [storage.Prefetcher]. What was not fetched ahead is fetched when it is read.
type reader struct {
	file    *file
	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup

	mutex sync.Mutex
	// held has the pieces of each call of Prefetch, which ascend and lie apart.
	held map[*[]*piece]bool
}

// piece is what one request fetches.
type piece struct {
	storage.Range
	done  chan struct{}
	bytes []byte
	err   error
}

func (f *file) Open(ctx context.Context) (storage.Reader, error) {
	r := &reader{file: f, held: map[*[]*piece]bool{}}
	r.ctx, r.stop = context.WithCancel(ctx)
	if len(f.head) > 0 {
		head := &piece{Range: storage.Range{End: int64(len(f.head))}, done: make(chan struct{}), bytes: f.head}
		close(head.done)
		r.held[&[]*piece{head}] = true
	}
	return r, nil
}

func (r *reader) Close() error {
	r.stop()
	r.running.Wait()
	return nil
}

func (r *reader) Prefetch(ranges []storage.Range) (release func()) {
	pieces := cut(ranges, storage.Range{Start: int64(len(r.file.head)), End: r.file.size})
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.held[&pieces] = true
	requests := r.file.session.requests
	r.running.Go(func() {
		for _, p := range pieces {
			if err := requests.Acquire(r.ctx, 1); err != nil {
				p.err = &storage.Failure{Err: err}
				close(p.done)
				continue
			}
			r.running.Go(func() {
				defer close(p.done)
				defer requests.Release(1)
				p.bytes = make([]byte, p.End-p.Start)
				p.err = r.file.fetch(r.ctx, p.bytes, p.Start)
			})
		}
	})
	return func() {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		delete(r.held, &pieces)
	}
}

// cut joins ranges that nearly touch, and divides long ones, so that all connections have work that is worth a request.
func cut(ranges []storage.Range, within storage.Range) (pieces []*piece) {
	const widestGap, shortest, longest = 4 << 10, 512 << 10, 8 << 20
	var joined []storage.Range
	var total int64
	for _, r := range slices.SortedFunc(slices.Values(ranges), func(a, b storage.Range) int { return cmp.Compare(a.Start, b.Start) }) {
		r = storage.Range{Start: max(r.Start, within.Start), End: min(r.End, within.End)}
		switch last := len(joined) - 1; {
		case r.Start >= r.End:
			continue
		case last >= 0 && r.Start <= joined[last].End+widestGap:
			joined[last].End = max(joined[last].End, r.End)
		default:
			joined = append(joined, r)
		}
		total += r.End - r.Start
	}
	step := min(max(total/mostRequests, shortest), longest)
	for _, r := range joined {
		for start := r.Start; start < r.End; start += step {
			pieces = append(pieces, &piece{Range: storage.Range{Start: start, End: min(start+step, r.End)}, done: make(chan struct{})})
		}
	}
	return pieces
}

func (r *reader) ReadAt(p []byte, offset int64) (n int, err error) {
	if offset < 0 {
		return 0, errors.New("a read begins before the file")
	}
	for end := min(offset+int64(len(p)), r.file.size); offset < end; {
		held, gapEnd := r.pieceAt(offset)
		length := int(min(gapEnd, end) - offset)
		if held == nil {
			err = r.file.fetch(r.ctx, p[n:n+length], offset)
		} else {
			length, err = held.copyTo(p[n:], offset)
		}
		if err != nil {
			return n, err
		}
		n, offset = n+length, offset+int64(length)
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

// pieceAt returns a piece that has the byte at an offset, or else where the next one starts.
func (r *reader) pieceAt(offset int64) (_ *piece, next int64) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	next = r.file.size
	for pieces := range r.held {
		i, _ := slices.BinarySearchFunc(*pieces, offset+1, func(p *piece, end int64) int { return cmp.Compare(p.End, end) })
		if i == len(*pieces) {
			continue
		}
		if (*pieces)[i].Start <= offset {
			return (*pieces)[i], offset
		}
		next = min(next, (*pieces)[i].Start)
	}
	return nil, next
}

func (p *piece) copyTo(out []byte, offset int64) (int, error) {
	<-p.done
	if p.err != nil {
		return 0, p.err
	}
	return copy(out, p.bytes[offset-p.Start:]), nil
}
