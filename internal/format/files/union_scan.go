package files

import (
	"context"
	"errors"
	"io"
	"math/bits"
	"sync"

	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// partBits is the room for a file's number and, below it, the file's own part numbers.
// The host keeps the bits above for the passes of a join.
const partBits = 40

// unionScan has its readers share the newest file until one finds its end and opens the next.
// So one large file and many small ones both use every thread, and no more files are open than readers.
type unionScan struct {
	*union
	ctx     context.Context
	request table.Request

	mutex  sync.Mutex
	newest *memberScan // nil once its end is found
	begun  int
	open   map[*memberScan]bool
	err    error
}

type memberScan struct {
	*member
	number  int64
	scan    table.Scan
	readers int
}

func (u *union) Scan(ctx context.Context, request table.Request) (table.Scan, error) {
	rows, _ := u.Estimate()
	request.Stats.RowsExpected.Add(rows)
	request.Stats.FilesSkipped.Add(int64(u.unopened))
	return &unionScan{union: u, ctx: ctx, request: request, open: map[*memberScan]bool{}}, nil
}

func (s *unionScan) NewReader() table.Reader { return &unionReader{scan: s} }

func (s *unionScan) Close() (err error) {
	for file := range s.open {
		err = errors.Join(err, file.scan.Close())
	}
	clear(s.open)
	return err
}

// advance takes a reader from the file whose end it has found, if any, to one that may have rows left.
func (s *unionScan) advance(r *unionReader) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if ended := r.file; ended != nil {
		r.file, r.reader = nil, nil
		if s.newest == ended {
			s.newest = nil
		}
		ended.readers--
		if ended.readers == 0 {
			delete(s.open, ended)
			if err := ended.scan.Close(); err != nil { // such as that the file has changed
				s.err = err
			}
		}
	}
	if s.newest == nil && s.err == nil {
		s.err = s.beginNext()
	}
	if s.err != nil {
		return s.err
	}
	r.file, r.reader = s.newest, s.newest.scan.NewReader()
	r.wideners = make([]widener, len(s.request.Columns))
	r.file.readers++
	return nil
}

func (s *unionScan) beginNext() error {
	if s.begun == len(s.members) {
		return io.EOF
	}
	if err := s.ctx.Err(); err != nil {
		return err
	}
	m := s.members[s.begun]
	// The file's own scan knows better how many rows to expect.
	rows, _ := m.source.Estimate()
	s.request.Stats.RowsExpected.Add(-rows)
	scan, err := m.source.Scan(s.ctx, m.translate(s.request))
	if err != nil {
		return err
	}
	s.newest = &memberScan{member: m, number: int64(s.begun), scan: scan}
	s.open[s.newest] = true
	s.begun++
	return nil
}

// translate returns the request in the file's own field numbers.
func (m *member) translate(request table.Request) table.Request {
	own := table.Request{Threads: request.Threads, Stats: request.Stats}
	for _, field := range request.Columns {
		if i, ok := m.own[field]; ok {
			own.Columns = append(own.Columns, i)
		}
	}
	for _, filter := range request.BoxFilters {
		if i, ok := m.own[filter.Field]; ok && m.source.Fields()[i].IsSpatial() {
			filter.Field = i
			own.BoxFilters = append(own.BoxFilters, filter)
		}
	}
	for _, filter := range request.ValueFilters {
		if i, ok := m.own[filter.Field]; ok && m.source.Fields()[i].Type.Equal(filter.Type) {
			filter.Field = i
			own.ValueFilters = append(own.ValueFilters, filter)
		}
	}
	return own
}

type unionReader struct {
	scan     *unionScan
	file     *memberScan
	reader   table.Reader
	wideners []widener // of the file, by column; nil until needed
}

func (r *unionReader) Next() (types.Batch, table.Place, error) {
	for {
		if r.reader != nil {
			batch, place, err := r.reader.Next()
			if err == nil {
				place.Part += r.file.number << (partBits - bits.Len(uint(len(r.scan.members))))
				return r.complete(batch), place, nil
			}
			if !errors.Is(err, io.EOF) {
				return batch, place, err
			}
		}
		if err := r.scan.advance(r); err != nil {
			return types.Batch{}, table.Place{}, err
		}
	}
}

// complete gives a file's batch the union's columns.
func (r *unionReader) complete(batch types.Batch) types.Batch {
	columns, own := make([]*types.Column, len(r.scan.request.Columns)), batch.Columns
	for i, field := range r.scan.request.Columns {
		wanted := r.scan.fields[field]
		at, isOwn := r.file.own[field]
		if !isOwn {
			columns[i] = r.file.constant(field, wanted).Repeat(0, batch.Rows)
			continue
		}
		if r.wideners[i] == nil {
			r.wideners[i] = newWidener(r.file.path, r.file.source.Fields()[at], wanted)
		}
		columns[i], own = r.wideners[i](own[0]), own[1:]
	}
	return types.Batch{Columns: columns, Rows: batch.Rows}
}

// constant returns one row with the value of a field that the file lacks: its folder's, or NULL.
func (m *member) constant(i int, field types.Field) *types.Column {
	value := m.constants[i]
	if value == nil {
		return types.NullColumn(field.Type, 1)
	}
	return newWidener(m.path, types.Field{Type: value.Type()}, field)(value)
}
