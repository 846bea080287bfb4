package render

import (
	"fmt"
	"io"
	"strings"

	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

type jsonWriter struct {
	out     io.Writer
	stats   *table.Stats
	pending []byte
	hasRows bool
}

// NewJSON returns a sink that writes one line, `{"types": […], "rows": [[…]]}`. Unless stats is nil,
// the object also holds what stats counts when the sink finishes.
func NewJSON(w io.Writer, fields []types.Field, stats *table.Stats) table.Sink {
	head := []byte(`{"types":[`)
	for i, field := range fields {
		if i > 0 {
			head = append(head, ',')
		}
		head = AppendQuoted(head, field.Type.String())
	}
	return &jsonWriter{out: w, stats: stats, pending: append(head, `],"rows":[`...)}
}

func (j *jsonWriter) Write(batch types.Batch) error {
	for row := range int32(batch.Rows) {
		if j.hasRows {
			j.pending = append(j.pending, ',')
		}
		j.pending, j.hasRows = AppendJSONRow(j.pending, batch.Columns, row), true
		if len(j.pending) >= 64<<10 {
			if err := j.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (j *jsonWriter) Finish() error {
	j.pending = append(j.pending, ']')
	if j.stats != nil {
		j.pending = fmt.Appendf(j.pending, `,"stats":{%s}`, joinCounts(j.stats, "%q:%d", ","))
	}
	j.pending = append(j.pending, "}\n"...)
	return j.flush()
}

func (j *jsonWriter) flush() error {
	_, err := j.out.Write(j.pending)
	j.pending = j.pending[:0]
	return err
}

// ErrorJSON returns the line that stands in place of a result: `{"error": {"code", "message"}}`.
func ErrorJSON(err error) []byte {
	line := AppendQuoted([]byte(`{"error":{"code":`), string(types.CodeOf(err, types.GenericInternalError)))
	line = AppendQuoted(append(line, `,"message":`...), err.Error())
	return append(line, "}}\n"...)
}

// StatsText returns the counts as `rows_read=810 files_read=1 …`.
func StatsText(stats *table.Stats) string { return joinCounts(stats, "%s=%d", " ") }

func joinCounts(stats *table.Stats, format, separator string) string {
	return strings.Join([]string{
		fmt.Sprintf(format, "rows_read", stats.RowsRead.Load()),
		fmt.Sprintf(format, "files_read", stats.FilesRead.Load()),
		fmt.Sprintf(format, "files_skipped", stats.FilesSkipped.Load()),
		fmt.Sprintf(format, "row_groups_read", stats.RowGroupsRead.Load()),
		fmt.Sprintf(format, "row_groups_skipped", stats.RowGroupsSkipped.Load()),
		fmt.Sprintf(format, "spilled_bytes", stats.SpilledBytes.Load()),
	}, separator)
}
