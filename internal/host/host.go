// Package host runs SQL queries over tables: package sql parses them, plan resolves and arranges
// them, and exec runs them. It knows no geometry; functions come from a registry, and every join is
// package join's.
package host

import (
	"context"
	"errors"
	"runtime"

	"github.com/rhumb-geo/rhumb/internal/host/exec"
	"github.com/rhumb-geo/rhumb/internal/host/plan"
	"github.com/rhumb-geo/rhumb/internal/host/sql"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// Config is what a statement runs with. Only Registry must be set.
type Config struct {
	Registry *registry.Registry
	// Open finds a table that FROM names, as written, or the file at a quoted path. It is called once
	// for each name. A SYNTAX_ERROR, which is right for an unknown name, gets the position put before it.
	// Open may ignore choose, and is called again for a name if it does not.
	Open func(name string, isPath bool, choose table.Choose) (table.Source, error)
	// Threads is the number of goroutines that share the work, and by default GOMAXPROCS.
	Threads int
	// MemoryLimit bounds the bytes that joins, sorts, windows and aggregations hold before they spill, and that
	// what cannot spill holds before it fails. 0 is no limit.
	MemoryLimit int64
	// Partitions, if above 1, makes spatial joins partitioned.
	Partitions int
	Warn       table.Warn
	Stats      *table.Stats
}

// Statement is a planned query. It can be run any number of times.
type Statement struct {
	plan    *plan.Plan
	options exec.Options
	// explanation is the whole result of an EXPLAIN, and otherwise nil.
	explanation []string
}

// Prepare parses and plans a statement. It opens the tables, and reads none of their rows.
func Prepare(ctx context.Context, text string, config Config) (_ *Statement, err error) {
	defer exec.RecoverAs(&err)
	parsed, err := sql.Parse(text)
	if err != nil {
		return nil, err
	}
	s := &Statement{options: config.options()}
	if s.plan, err = plan.New(parsed.Query, config.Registry, config.Open); err != nil {
		return nil, err
	}
	if parsed.Explain {
		s.explanation, err = s.plan.Explain(s.options.PlanJoin)
	}
	if err = errors.Join(err, ctx.Err()); err != nil {
		return nil, err
	}
	return s, nil
}

func (c Config) options() exec.Options {
	if c.Threads <= 0 {
		c.Threads = runtime.GOMAXPROCS(0)
	}
	if c.Warn == nil {
		c.Warn = func(string) {}
	}
	if c.Stats == nil {
		c.Stats = &table.Stats{}
	}
	return exec.Options{Threads: c.Threads, MemoryLimit: c.MemoryLimit, Partitions: c.Partitions, Warn: c.Warn, Stats: c.Stats}
}

// Fields describes the result's columns, whose names differ.
func (s *Statement) Fields() []types.Field {
	if s.explanation != nil {
		return []types.Field{{Name: "Query Plan", Type: types.Varchar}}
	}
	return table.WithUniqueNames(s.plan.Fields, nil)
}

// Functions lists the function of each call that the statement makes.
func (s *Statement) Functions() []*registry.Function { return s.plan.Functions() }

// Run gives the result to emit in batches, which have rows and are valid during the call. Calls come
// from one goroutine at a time, though not always the same one. An error from emit stops the run, and
// is returned as it is. When Run returns, its goroutines have ended and all that it held is freed.
func (s *Statement) Run(ctx context.Context, emit func(types.Batch) error) error {
	if s.explanation != nil {
		return emit(types.Batch{Columns: []*types.Column{types.ColumnOf(s.explanation...)}, Rows: len(s.explanation)})
	}
	return exec.Run(ctx, s.plan, s.options, emit)
}

// Close lets go of the statement's tables. The statement must not be running, or be used afterwards.
func (s *Statement) Close() error {
	s.plan = &plan.Plan{}
	return nil
}

// BindExpression parses one scalar SQL expression, in which names mean the given fields. The result
// reads batches that have those fields, but for the last ones if constants are given: those count as literals.
func BindExpression(text string, functions *registry.Registry, fields []types.Field, constants ...*types.Column) (_ *registry.Expr, err error) {
	defer exec.RecoverAs(&err)
	parsed, err := sql.ParseExpression(text)
	if err != nil {
		return nil, err
	}
	return plan.Expression(parsed, functions, fields, constants)
}
