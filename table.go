package rhumb

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/rhumb-geo/rhumb/internal/base/secrets"
	"github.com/rhumb-geo/rhumb/internal/format/columnfile"
	"github.com/rhumb-geo/rhumb/internal/format/files"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// Table is rows that a statement can name. Make one with [File], [Records] or [Stream]. Nothing is
// read from it unless a statement names it.
type Table struct {
	open func(context.Context, *catalog, table.Choose) (table.Source, error)
}

// File returns the table in a GeoParquet, Arrow, CSV, TSV, GeoJSON or GIS file, a folder of them, or a glob.
// The path may be a URL if [Options.Network] is set.
func File(path string) Table {
	return Table{func(ctx context.Context, c *catalog, choose table.Choose) (table.Source, error) {
		return files.Opener{Threads: c.Threads, Warn: c.Warn, Inputs: &c.inputs, Choose: choose}.Open(ctx, path)
	}}
}

// Records returns the table made of record batches, which are read in place. Geometry is in columns
// with a GeoArrow extension. A query retains the batches until its result is released.
func Records(schema *arrow.Schema, records ...arrow.RecordBatch) Table {
	return Table{func(_ context.Context, c *catalog, _ table.Choose) (table.Source, error) {
		for _, record := range records {
			c.retain(record)
		}
		return columnfile.FromRecords(schema, records, c.functions.Type, c.Warn)
	}}
}

// Stream returns the table made of a reader's batches, for one query. Since a statement may pass over
// a table more than once, [Query] reads the stream to its end and keeps the batches until the result
// is released. The reader stays the caller's, who may release it when Query returns.
func Stream(reader array.RecordReader) Table {
	var taken atomic.Bool
	return Table{func(ctx context.Context, c *catalog, _ table.Choose) (table.Source, error) {
		if taken.Swap(true) {
			return nil, types.Errorf(types.GenericUserError, "the stream has already been read")
		}
		var records []arrow.RecordBatch
		for reader.Next() {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			records = append(records, c.retain(reader.RecordBatch()))
		}
		if err := reader.Err(); err != nil {
			return nil, fmt.Errorf("reading the stream: %w", err)
		}
		return columnfile.FromRecords(reader.Schema(), records, c.functions.Type, c.Warn)
	}}
}

// catalog opens one query's tables, and holds their batches.
type catalog struct {
	Options
	functions *registry.Registry
	opened    map[string]table.Source
	retained  []arrow.RecordBatch
	inputs    files.Inputs
}

func (c *catalog) open(ctx context.Context, written string, isPath bool, choose table.Choose) (table.Source, error) {
	if isPath {
		return File(written).open(ctx, c, choose)
	}
	name, err := c.find(secrets.Path(written))
	if err != nil {
		return nil, err
	}
	if c.opened[name] == nil {
		isFolder := false
		source, err := c.Tables[name].open(ctx, c, func(keys []types.Field, values types.Batch) []int32 {
			isFolder = true
			return choose(keys, values)
		})
		if err != nil {
			return nil, fmt.Errorf("table %s: %w", name, err)
		}
		if isFolder { // whose next use may need other files
			return source, nil
		}
		if c.opened == nil {
			c.opened = map[string]table.Source{}
		}
		c.opened[name] = source
	}
	return c.opened[name], nil
}

// find returns the key in Tables of a name as a statement writes it.
func (c *catalog) find(written string) (string, error) {
	names := slices.Sorted(maps.Keys(c.Tables))
	matches := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.EqualFold(name, written) })
	switch {
	case len(names) == 0:
		return "", types.Errorf(types.SyntaxError, "table %s does not exist, and none was given; a path goes in single quotes", written)
	case len(matches) == 0:
		return "", types.Errorf(types.SyntaxError, "table %s does not exist (the tables are %s)", written, strings.Join(names, ", "))
	case len(matches) > 1:
		return "", types.Errorf(types.SyntaxError, "tables %s differ only in letter case", strings.Join(matches, " and "))
	case c.Tables[matches[0]].open == nil:
		return "", types.Errorf(types.GenericUserError, "table %s was not made by File, Records or Stream", matches[0])
	}
	return matches[0], nil
}

func (c *catalog) retain(record arrow.RecordBatch) arrow.RecordBatch {
	record.Retain()
	c.retained = append(c.retained, record)
	return record
}

func (c *catalog) release() {
	for _, record := range c.retained {
		record.Release()
	}
	c.inputs.Close()
	c.opened, c.retained = nil, nil
}
