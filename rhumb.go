// Package rhumb runs Presto's geospatial SQL over Arrow tables and files, and returns Arrow batches.
//
// [Query] takes the functions that a statement may call: functions.Registry() has Presto's, to which
// a program can add its own. Engines that plan their own queries use packages registry and join instead.
package rhumb

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/rhumb-geo/rhumb/internal/format/files"
	"github.com/rhumb-geo/rhumb/internal/format/storage"
	"github.com/rhumb-geo/rhumb/internal/host"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// Options says what a statement runs over, and how. The zero value is ready.
type Options struct {
	// Tables has the tables that FROM may name, in any letter case. A path in single quotes needs no entry.
	Tables map[string]Table
	// Threads is the number of goroutines that share the work. 0 means GOMAXPROCS.
	Threads int
	// MemoryLimit bounds the bytes that joins, sorts, windows and aggregations hold before they spill to the
	// temporary directory. What cannot spill, such as an IN subquery, fails past it. 0 is no limit.
	MemoryLimit int64
	// Partitions, if above 1, makes spatial joins partitioned.
	Partitions int
	// Encoding is that of the result's geometry, and by default geoarrow.wkb.
	Encoding serde.GeometryEncoding
	// Allocator gives the result's memory. nil means Go's.
	Allocator memory.Allocator
	// Warn, if set, receives one-line notices, such as that a file lacks a column. Several goroutines
	// may call it at once.
	Warn func(message string)
	// Network, if it is remote.Network(), lets paths be URLs.
	Network Network
}

// Network is a way to open URLs, which package remote gives. The zero value opens none.
type Network = storage.Network

// Query plans one SELECT or EXPLAIN statement, and returns its result, which the caller must release.
// Mistakes in the statement are reported here, and those in the data by [Result.Err].
// [types.CodeOf] gives Presto's code for either. The statement stops when ctx ends.
//
// Queries may run at once, over the same registry and tables.
func Query(ctx context.Context, functions *registry.Registry, sql string, options Options) (*Result, error) {
	if functions == nil {
		return nil, types.Errorf(types.GenericUserError, "a query needs a registry, such as functions.Registry()")
	}
	if options.Threads < 0 || options.MemoryLimit < 0 || options.Partitions < 0 {
		return nil, types.Errorf(types.GenericUserError, "threads (%d), memory limit (%d) and partitions (%d) cannot be negative",
			options.Threads, options.MemoryLimit, options.Partitions)
	}
	tables, stats := &catalog{Options: options, functions: functions, inputs: files.Inputs{Network: options.Network}}, &table.Stats{}
	statement, err := host.Prepare(ctx, sql, host.Config{
		Registry: functions, Threads: options.Threads, MemoryLimit: options.MemoryLimit, Partitions: options.Partitions,
		Warn: options.Warn, Stats: stats,
		Open: func(name string, isPath bool, choose table.Choose) (table.Source, error) {
			return tables.open(ctx, name, isPath, choose)
		},
	})
	if err != nil {
		tables.release()
		return nil, err
	}
	return newResult(ctx, statement, tables, stats), nil
}
