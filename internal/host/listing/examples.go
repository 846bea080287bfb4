package listing

import (
	"context"
	"strings"

	"github.com/rhumb-geo/rhumb/internal/format/render"
	"github.com/rhumb-geo/rhumb/internal/host"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// Evaluate runs each entry's example, and sets Result to what it gives or to its error.
func Evaluate(ctx context.Context, functions *registry.Registry, entries []Entry) {
	for i := range entries {
		if entries[i].Example == "" {
			continue
		}
		result, err := evaluate(ctx, functions, entries[i].Statement())
		if err != nil {
			result = "error: " + err.Error()
		}
		entries[i].Result = result
	}
}

// Statement returns the example as a whole statement.
func (e Entry) Statement() string {
	if first, _, _ := strings.Cut(strings.ToUpper(e.Example), " "); first == "SELECT" || first == "WITH" {
		return e.Example
	}
	return "SELECT " + e.Example
}

func evaluate(ctx context.Context, functions *registry.Registry, example string) (string, error) {
	statement, err := host.Prepare(ctx, example, host.Config{Registry: functions, Threads: 1})
	if err != nil {
		return "", err
	}
	defer statement.Close()
	var rows []string
	err = statement.Run(ctx, func(batch types.Batch) error {
		for row := range int32(batch.Rows) {
			values := make([]string, len(batch.Columns))
			for i, column := range batch.Columns {
				values[i] = "NULL"
				if !column.IsNull(row) {
					values[i] = string(render.AppendText(nil, column, row))
				}
			}
			rows = append(rows, strings.Join(values, ","))
		}
		return nil
	})
	return strings.Join(rows, "; "), err
}
