package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/rhumb-geo/rhumb"
	"github.com/rhumb-geo/rhumb/internal/format/files"
	"github.com/rhumb-geo/rhumb/internal/host"
	"github.com/rhumb-geo/rhumb/types"
)

// statement is run through the front door.
type statement struct {
	sql     string
	options rhumb.Options
	fails   bool
}

const zones = `SELECT x * 20 + y AS id, ST_Buffer(ST_Point(x, y), 0.6) AS g
	FROM UNNEST(sequence(1, 12)) a (x) CROSS JOIN UNNEST(sequence(1, 12)) b (y)`

// newStatements returns every function's example, and joins, aggregates and sorts over files that it writes to folder.
func newStatements(ctx context.Context, folder string) (statements []statement, _ error) {
	for _, function := range declared.Functions() {
		if sql := function.Example; strings.HasPrefix(sql, "SELECT") {
			statements = append(statements, statement{sql: sql})
		} else if sql != "" {
			statements = append(statements, statement{sql: "SELECT " + sql})
		}
	}
	for _, name := range []string{"zones.parquet", "zones.arrow", "zones.geojson", "zones.csv"} {
		path := filepath.Join(folder, name)
		if err := write(ctx, zones, path, files.WriteOptions{}); err != nil {
			return nil, err
		}
		tables, shape := map[string]rhumb.Table{"t": rhumb.File(path)}, "g"
		if name == "zones.geojson" {
			shape = "geometry"
		}
		add := func(sql string, options rhumb.Options, fails bool) {
			options.Tables = tables
			statements = append(statements, statement{"WITH z AS (SELECT id, " + shape + " AS g FROM t) " + sql, options, fails})
		}
		const overlaps = "SELECT count(*) FROM z a FULL JOIN z b ON ST_Overlaps(a.g, b.g)"
		add(overlaps, rhumb.Options{}, false)
		add(overlaps, rhumb.Options{Partitions: 4}, false)
		add(overlaps, rhumb.Options{MemoryLimit: 32 << 10}, false)
		add("SELECT id / 20, geometry_union_agg(g), convex_hull_agg(g) FROM z GROUP BY 1 ORDER BY 1 DESC", rhumb.Options{}, false)
		add("SELECT 1 / (id - 250) FROM z WHERE ST_IsSimple(ST_Boundary(g))", rhumb.Options{}, true)
		add("SELECT missing FROM z", rhumb.Options{}, true)
	}
	return statements, nil
}

func (s statement) run(ctx context.Context, done *tally) error {
	ctx, cancel := sometimesCancelled(ctx)
	defer cancel()
	err := s.drain(ctx)
	done.statements++
	switch {
	case types.CodeOf(err, "") == types.UserCanceled:
		done.cancellations++
	case err != nil && s.fails:
		done.failedStatements++
	case err != nil:
		return fmt.Errorf("%s: %w", s.sql, err)
	case s.fails:
		return fmt.Errorf("%s did not fail", s.sql)
	}
	return nil
}

func (s statement) drain(ctx context.Context) error {
	result, err := rhumb.Query(ctx, declared, s.sql, s.options)
	if err != nil {
		return err
	}
	defer result.Release()
	for result.Next() {
		continue
	}
	return result.Err()
}

func write(ctx context.Context, sql, path string, options files.WriteOptions) error {
	statement, err := host.Prepare(ctx, sql, host.Config{Registry: declared, Threads: 1})
	if err != nil {
		return err
	}
	options.Columnar.Context = ctx
	output, err := files.Create(path, statement.Fields(), options)
	if err != nil {
		return err
	}
	defer output.Discard()
	if err := statement.Run(ctx, output.Write); err != nil {
		return err
	}
	return output.Finish()
}
