package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/rhumb-geo/rhumb/internal/format/files"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
)

const convertHelp = `Copy a file, a folder or a glob to one file, in the format that OUT's extension names.

Parquet is written as GeoParquet, with its rows along a Hilbert curve, so that a spatial filter reads
little of it. Other formats keep the order of the rows. An OUT that exists is refused without --overwrite.`

const convertExamples = `  rhumb convert examples/cities_small.csv cities.parquet

  # Columns of coordinates are smaller, but fewer programs read them
  rhumb convert examples/countries_small.geojson countries.parquet --encoding native`

type conversion struct {
	writeFlags
	keepOrder bool
}

func convertCommand() *cobra.Command {
	c := &conversion{}
	command := &cobra.Command{
		Use:     "convert IN OUT",
		Short:   "Copy a table to another format, such as sorted GeoParquet",
		Long:    convertHelp,
		Example: convertExamples,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) != 2 {
				return errors.New("give one input and one output, as in: rhumb convert cities.csv cities.parquet " +
					"(for several inputs, give a folder, or a glob in quotes)")
			}
			inputs := newInputs(command.InOrStdin())
			defer inputs.Close()
			return c.run(command.Context(), args[0], args[1], inputs, newConsole(command.ErrOrStderr()))
		},
	}
	command.Flags().SortFlags = false
	c.declare(command)
	command.Flags().BoolVar(&c.keepOrder, "no-sort", false, "in Parquet, keep the order of the rows")
	return command
}

func (c *conversion) run(ctx context.Context, in, out string, inputs *files.Inputs, console *console) error {
	format, err := files.FormatFor(out, "")
	if err == nil {
		err = c.check(format)
	}
	if err == nil && !c.overwrite {
		err = files.CheckNew(out)
	}
	if err != nil {
		return err
	}
	defer spareHeap()()
	stats := &table.Stats{}
	defer console.showProgress(stats)()
	source, err := files.Opener{Warn: console.warn, Inputs: inputs, Output: c.spared(out)}.Open(ctx, in)
	if err != nil {
		return err
	}
	options := c.options(ctx, format, console, stats)
	options.Columnar.Sort = format == files.Parquet && !c.keepOrder
	return files.Copy(ctx, source, out, options, stats)
}
