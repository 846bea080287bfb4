package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/rhumb-geo/rhumb/internal/format/files"
	"github.com/rhumb-geo/rhumb/internal/format/render"
	"github.com/rhumb-geo/rhumb/internal/host"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/registry"
)

const queryHelp = `Run one SELECT statement of Presto's SQL on files.

FROM takes a path in single quotes, or a name given with --table. A path is a GeoParquet, Arrow, CSV,
TSV, GeoJSON, Shapefile, GeoPackage or FlatGeobuf file, a folder of them, or a glob. It
may be an https://, http:// or s3:// URL, and '-' is standard input.
"rhumb functions" lists what can be called.`

const queryExamples = `  rhumb query "SELECT ST_Area(ST_Buffer(ST_Point(0, 0), 1))"

  # Count cities by country
  rhumb query "SELECT z.name, count(*) AS cities
    FROM 'examples/cities_small.csv' c JOIN 'examples/countries_small.geojson' z
    ON ST_Contains(z.geometry, c.geometry) GROUP BY 1 ORDER BY 2 DESC LIMIT 5"

  # Draw a map, coloured by the first number
  rhumb query --table cities=examples/cities_small.csv --output map.svg "SELECT population, geometry FROM cities"

  # Answer one statement for each line
  echo '{"sql": "SELECT ST_Point(1, 2)"}' | rhumb query --batch`

// query is one use of the command: its flags, and where it writes.
type query struct {
	queryFlags
	functions *registry.Registry
	out       io.Writer
	console   *console
}

func queryCommand(functions *registry.Registry) *cobra.Command {
	q := &query{functions: functions}
	command := &cobra.Command{
		Use:     "query [flags] SQL",
		Short:   "Run a SQL statement on files",
		Long:    queryHelp,
		Example: queryExamples,
		RunE: func(command *cobra.Command, args []string) error {
			if err := q.check(args); err != nil {
				return err
			}
			if q.memoryLimit > 0 {
				defer limitHeap(int64(q.memoryLimit))()
			}
			q.out, q.console = command.OutOrStdout(), newConsole(command.ErrOrStderr())
			if q.batch {
				return q.runBatch(command.Context(), command.InOrStdin())
			}
			return q.runOne(command.Context(), args[0], command.InOrStdin())
		},
	}
	q.declare(command)
	return command
}

func (q *query) runOne(ctx context.Context, sql string, in io.Reader) error {
	stats := &table.Stats{}
	stopProgress := q.console.showProgress(stats)
	defer stopProgress()
	inputs := newInputs(in)
	defer inputs.Close()
	statement, err := q.prepare(ctx, sql, inputs, stats)
	if err != nil {
		return err
	}
	defer statement.Close()
	options := q.writeOptions(ctx, stats)
	var sink table.Sink
	if q.output == "" {
		out := standardOutput{q.out, func() {}}
		if options.TerminalWidth = terminalWidth(q.out); options.TerminalWidth > 0 {
			if options.Format.IsBinary() {
				return fmt.Errorf("%s is not for a terminal; name a file with --output", options.Format)
			}
			out.beforeWrite = stopProgress
		}
		sink, err = files.NewSink(out, statement.Fields(), options)
	} else {
		var file *files.Output
		if file, err = files.Create(q.output, statement.Fields(), options); err == nil {
			defer file.Discard()
		}
		sink = file
	}
	if err == nil {
		sparing := &sparingSink{Sink: sink}
		defer sparing.close()
		err = drain(ctx, statement, sparing)
	}
	if err == nil && q.stats && options.Format != files.JSON {
		q.console.println(render.StatsText(stats))
	}
	return err
}

func drain(ctx context.Context, statement *host.Statement, sink table.Sink) error {
	if err := statement.Run(ctx, sink.Write); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return sink.Finish()
}

func (q *query) writeOptions(ctx context.Context, stats *table.Stats) files.WriteOptions {
	options := q.options(ctx, q.format, q.console, stats)
	if q.stats {
		options.Stats = stats
	}
	return options
}

func (q *query) prepare(ctx context.Context, sql string, inputs *files.Inputs, stats *table.Stats) (*host.Statement, error) {
	opener := files.Opener{Threads: q.threads, Warn: q.console.warn, Inputs: inputs, Output: q.spared(q.output)}
	open := func(name string, isPath bool, choose table.Choose) (table.Source, error) {
		expectFiles()
		return opener.Tables(ctx, q.tables.paths)(name, isPath, choose)
	}
	return host.Prepare(ctx, sql, host.Config{
		Registry: q.functions, Open: open, Threads: q.threads, MemoryLimit: int64(q.memoryLimit),
		Partitions: q.partitions, Warn: q.console.warn, Stats: stats,
	})
}

// standardOutput words the errors of a closed pipe or a full disk.
type standardOutput struct {
	io.Writer
	beforeWrite func()
}

func (s standardOutput) Write(p []byte) (int, error) {
	s.beforeWrite()
	n, err := s.Writer.Write(p)
	return n, files.WriteError("to standard output", err)
}
