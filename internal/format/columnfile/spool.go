package columnfile

import (
	"bufio"
	"io"
	"os"

	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// spoolBytes is how much of a table a writer keeps in memory.
const spoolBytes = 256 << 20

// spool keeps rows in order: the latest in memory, and past a budget the others in a temporary file.
type spool struct {
	fields  []types.Field
	budget  int64
	memory  *types.BatchBuilder
	spilled int64 // the size that the file's rows had in memory
	file    *os.File
	writer  table.Sink
}

func newSpool(fields []types.Field, budget int64) *spool {
	return &spool{fields: fields, budget: budget, memory: types.NewBatchBuilder(fields)}
}

func (s *spool) add(batch types.Batch, rows []int32) error {
	if s.memory.Append(batch, rows); s.memory.Size() < s.budget {
		return nil
	}
	if s.file == nil {
		var err error
		if s.file, err = os.CreateTemp("", "rhumb-spool-"); err != nil {
			return err
		}
		// Without a name, the file goes away however the process ends.
		if err := os.Remove(s.file.Name()); err != nil {
			return err
		}
		s.writer = &ipcWriter{out: s.file, format: ArrowStream, arrow: serde.NewArrowWriter(s.fields, serde.GeoArrowWKB, nil)}
	}
	err := inBatches(s.memory.Batch(), types.AllRows(s.memory.Len()), s.writer.Write)
	s.spilled += s.memory.Size()
	s.memory = types.NewBatchBuilder(s.fields)
	return err
}

// replay passes all rows to use, once.
func (s *spool) replay(use func(types.Batch) error) error {
	if s.file != nil {
		if err := s.replayFile(use); err != nil {
			return err
		}
	}
	return inBatches(s.memory.Batch(), types.AllRows(s.memory.Len()), use)
}

func (s *spool) replayFile(use func(types.Batch) error) error {
	if err := s.writer.Finish(); err != nil {
		return err
	}
	if _, err := s.file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	records, err := ipc.NewReader(bufio.NewReader(s.file))
	if err != nil {
		return err
	}
	defer records.Release()
	for reader := serde.NewArrowReader(s.fields); records.Next(); {
		batch, err := reader.Read(records.RecordBatch(), nil)
		if err == nil {
			err = use(batch)
		}
		if err != nil {
			return err
		}
	}
	return records.Err()
}

func (s *spool) close() error {
	file := s.file
	if s.file, s.memory = nil, nil; file == nil {
		return nil
	}
	return file.Close()
}

// inBatches passes the given rows of a large batch to use, in batches of the usual size.
func inBatches(all types.Batch, rows []int32, use func(types.Batch) error) error {
	var arena types.Arena
	for len(rows) > 0 {
		n, vertices := 0, 0
		for ; n < min(len(rows), table.BatchRows) && vertices < table.BatchVertices; n++ {
			for _, column := range all.Columns {
				if column.Type().Physical() == types.GeometryType && !column.IsNull(rows[n]) {
					vertices += types.At[types.Geometry](column, rows[n]).NumVertices()
				}
			}
		}
		arena.Reset()
		if err := use(all.Take(rows[:n], &arena)); err != nil {
			return err
		}
		rows = rows[n:]
	}
	return nil
}
