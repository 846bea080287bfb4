package files

import (
	"context"
	"errors"
	"io"
	"math/bits"
	"sync"

	"github.com/rhumb-geo/rhumb/internal/format/render"
	"github.com/rhumb-geo/rhumb/internal/rows/badvalue"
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
			_ = ended.scan.Close() // it was only read
		}
	}
	if s.newest == nil && s.err == nil {
		s.err = s.beginNext()
	}
	if s.err != nil {
		return s.err
	}
	r.file, r.reader = s.newest, s.newest.scan.NewReader()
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
	return own
}

type unionReader struct {
	scan   *unionScan
	file   *memberScan
	reader table.Reader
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
		t := r.scan.fields[field].Type
		if _, ok := r.file.own[field]; ok {
			columns[i], own = widen(own[0], t), own[1:]
		} else if value := r.file.constants[field]; value != nil {
			columns[i] = widen(value, t).Repeat(0, batch.Rows)
		} else {
			columns[i] = types.NullColumn(t, batch.Rows)
		}
	}
	return types.Batch{Columns: columns, Rows: batch.Rows}
}

// widen returns the column in the type that [widerType] chose.
func widen(column *types.Column, t *types.Type) *types.Column {
	switch {
	case column.Type().Equal(t):
		return column
	case column.Type() == types.Unknown:
		return types.NullColumn(t, column.Len())
	case t == types.Smallint:
		return convert[int16](column)
	case t == types.Integer:
		return convert[int32](column)
	case t == types.Bigint:
		return convert[int64](column)
	}
	return convert[float64](column)
}

// convert goes through a double, which holds every value of the whole types that are widened to another.
func convert[T int16 | int32 | int64 | float64](column *types.Column) *types.Column {
	values := make([]T, column.Len())
	for row := range int32(len(values)) {
		if !column.IsNull(row) {
			values[row] = T(render.NumberAt(column, row))
		}
	}
	return badvalue.With(types.NewColumn(types.TypeOf[T](), values, column.Nulls()), badvalue.Marks(column))
}
