package columnfile

import (
	"fmt"
	"slices"

	"github.com/klauspost/compress/zstd"

	"github.com/rhumb-geo/rhumb/internal/rows/badvalue"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// reader is one thread's side of a scan, with the buffers that its batches are made in.
type reader struct {
	scan    *scan
	held    []*segment // one for each column of the last batch
	arena   types.Arena
	buffers []*types.Column
	columns []*types.Column
	arrow   *serde.ArrowReader
	wkb     serde.Decoder
	zstd    *zstd.Decoder // made when first needed
	// failures has the rows of the column in hand whose values could not be read.
	failures []serde.ArrowRowError
}

func (s *scan) NewReader() table.Reader {
	r := &reader{scan: s, arrow: serde.NewArrowReader(s.fields), columns: make([]*types.Column, len(s.fields))}
	r.arrow.Warn = s.warn
	for _, field := range s.fields {
		r.buffers = append(r.buffers, types.NewBuffer(field.Type))
	}
	return r
}

func (r *reader) Next() (types.Batch, table.Place, error) {
	part, rows, err := r.scan.claim(r)
	if err == nil {
		err = r.decode(part, rows)
	}
	if err != nil {
		return types.Batch{}, table.Place{}, err
	}
	r.scan.stats.RowsRead.Add(rows.end - rows.start)
	batch := types.Batch{Columns: r.columns[:r.scan.width:r.scan.width], Rows: int(rows.end - rows.start)}
	return batch, table.Place{Part: part.number, Row: rows.start}, nil
}

func (r *reader) load(seg *segment) (err error) {
	defer explain(r.scan.name, &err)
	return seg.content.load(seg, r)
}

func (r *reader) decode(part *part, rows rowRange) (err error) {
	defer explain(r.scan.name, &err)
	r.arena.Reset()
	for i, seg := range r.held {
		r.failures = r.failures[:0]
		if r.columns[i], err = seg.content.column(r, i, int(rows.start-seg.start), int(rows.end-seg.start)); err != nil {
			return err
		}
		if field := r.scan.fields[i]; windsOnSphere(field) {
			r.failures = findInsideOut(r.failures, field.Name, r.columns[i])
			slices.SortStableFunc(r.failures, func(a, b serde.ArrowRowError) int { return int(a.Row - b.Row) })
		}
		if err := r.markFailures(i, part, rows.start); err != nil {
			return err
		}
	}
	for i, kinds := range r.scan.kinds {
		r.failures = restoreKinds(&r.arena, r.columns[i], r.columns[kinds])
		if err := r.markFailures(i, part, rows.start); err != nil {
			return err
		}
	}
	return nil
}

// markFailures makes bad values of the failures in column i. A row that shows its array to be damaged
// fails the scan instead, since the rows beside it cannot be trusted either.
func (r *reader) markFailures(i int, part *part, start int64) error {
	if len(r.failures) == 0 {
		return nil
	}
	marks, name := slices.Clone(badvalue.Marks(r.columns[i])), r.scan.name
	for _, failure := range r.failures {
		row := part.nameRow(start + int64(failure.Row))
		if types.CodeOf(failure.Err, types.InvalidFunctionArgument) == types.GenericUserError {
			return fmt.Errorf("%s, %w", row, failure.Err)
		}
		place := func() string { return fmt.Sprintf("%s: %s, ", name, row) }
		marks = append(marks, badvalue.Mark{Row: failure.Row, Err: badvalue.New(place, failure.Err)})
	}
	r.columns[i] = badvalue.With(r.columns[i], marks)
	return nil
}
