package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rhumb-geo/rhumb/internal/format/columnfile"
	"github.com/rhumb-geo/rhumb/internal/format/files"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
)

// writeFlags is what query and convert share: how a file is written.
type writeFlags struct {
	encoding, version string
	rowGroupRows      int
	raw, overwrite    bool
}

func (f *writeFlags) declare(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.encoding, "encoding", "", "in Parquet and Arrow, store geometry as `wkb|native` (default wkb)")
	flags.StringVar(&f.version, "geoparquet", "", "write GeoParquet version `1.0|1.1|2.0` (default 1.1)")
	flags.IntVar(&f.rowGroupRows, "row-group-rows", 0, "in Parquet, put at most `N` rows in a row group (default 131072)")
	flags.BoolVar(&f.raw, "raw", false, "in CSV, do not escape text that a spreadsheet would run as a formula")
	flags.BoolVar(&f.overwrite, "overwrite", false, "write the output even if it is among the inputs or, for convert, exists")
}

// spared returns the output for a [files.Opener] to keep out of the inputs.
func (f *writeFlags) spared(output string) string {
	if f.overwrite {
		return ""
	}
	return output
}

// check refuses a flag that the format would ignore. The writer checks the values of Parquet's own.
func (f *writeFlags) check(format files.Format) error {
	switch f.encoding = strings.ToLower(f.encoding); {
	case f.encoding != "" && f.encoding != "wkb" && f.encoding != "native":
		return fmt.Errorf("--encoding is %q; it must be wkb or native", f.encoding)
	case f.encoding != "" && !format.IsColumnar():
		return fmt.Errorf("--encoding is for Parquet and Arrow, but the output is %s", format)
	case f.version != "" && format != files.Parquet:
		return fmt.Errorf("--geoparquet is for Parquet, but the output is %s", format)
	case f.rowGroupRows != 0 && format != files.Parquet:
		return fmt.Errorf("--row-group-rows is for Parquet, but the output is %s", format)
	}
	return nil
}

func (f *writeFlags) options(ctx context.Context, format files.Format, console *console, stats *table.Stats) files.WriteOptions {
	return files.WriteOptions{Format: format, Raw: f.raw, Warn: console.warn, Columnar: columnfile.WriterOptions{
		Version: f.version, Native: f.encoding == "native", RowGroupRows: f.rowGroupRows, Context: ctx, Stats: stats,
	}}
}
