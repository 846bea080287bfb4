package columnfile

import (
	"errors"
	"fmt"

	"github.com/klauspost/compress/zstd"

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
		if r.columns[i], err = seg.content.column(r, i, int(rows.start-seg.start), int(rows.end-seg.start)); err != nil {
			return withRow(err, part.firstRow+rows.start)
		}
	}
	for i, kinds := range r.scan.kinds {
		if err := restoreKinds(&r.arena, r.columns[i], r.columns[kinds]); err != nil {
			return withRow(err, part.firstRow+rows.start)
		}
	}
	return nil
}

// withRow names the row of the table, counted from 1, if the error is that of a row in a batch.
func withRow(err error, batchStart int64) error {
	if failure, ok := errors.AsType[serde.ArrowRowError](err); ok {
		return fmt.Errorf("row %d, %w", batchStart+int64(failure.Row)+1, failure.Err)
	}
	return err
}
