package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/rhumb-geo/rhumb/internal/format/files"
	"github.com/rhumb-geo/rhumb/internal/format/render"
	"github.com/rhumb-geo/rhumb/internal/rows/crs"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

func infoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "info FILE",
		Short: "Show a file's format, rows, columns and geometry",
		Long: `Show what a file, a folder or a glob holds: its format, rows and columns, and for geometry the
kinds, the CRS, the extent and what a spatial filter can skip.`,
		Example: "  rhumb info examples/countries_small.geojson",
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("give one file, a folder, or a glob in quotes, as in: rhumb info cities.parquet")
			}
			expectFiles()
			opener := files.Opener{Warn: newConsole(command.ErrOrStderr()).warn, Inputs: newInputs(command.InOrStdin())}
			defer opener.Inputs.Close()
			description, err := opener.Describe(command.Context(), args[0])
			if err != nil {
				return err
			}
			_, err = standardOutput{command.OutOrStdout(), func() {}}.Write(infoText(description))
			return err
		},
	}
}

func infoText(d table.Description) []byte {
	var text bytes.Buffer
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	printCells(w, "format", d.Format)
	printCells(w, "size", byteSize(d.Bytes))
	printCells(w, "rows", strconv.FormatInt(d.Rows, 10))
	if d.RowGroups > 0 {
		printCells(w, "row groups", strconv.Itoa(d.RowGroups))
	}
	fmt.Fprintln(w, "\ncolumns")
	for _, column := range d.Columns {
		if column.Bytes > 0 {
			printCells(w, "  "+column.Name, column.Type.String(), byteSize(column.Bytes))
		} else {
			printCells(w, "  "+column.Name, column.Type.String())
		}
	}
	for _, column := range d.Columns {
		if column.IsSpatial() {
			printGeometry(w, column)
		}
	}
	_ = w.Flush() // a Buffer cannot fail
	return text.Bytes()
}

func printGeometry(w io.Writer, column table.ColumnDescription) {
	crsName, edges, extent := "unknown", "planar", ""
	if column.CRS != "" {
		crsName = crs.Name(column.CRS)
	}
	if column.Type == types.SphericalGeographyType {
		edges = "spherical"
	}
	if box := column.Extent; box != nil {
		extent = fmt.Sprintf("x %.9g to %.9g, y %.9g to %.9g", box.XMin, box.XMax, box.YMin, box.YMax)
	}
	fmt.Fprintln(w)
	printCells(w, "column "+column.Name)
	for _, fact := range [][2]string{
		{"kinds", column.Kinds.String()}, {"CRS", crsName}, {"edges", edges},
		{"extent", extent}, {"encoding", column.Encoding}, {"pruning", column.Pruning},
	} {
		if fact[1] != "" {
			printCells(w, "  "+fact[0], fact[1])
		}
	}
}

// printCells writes a line of a table. Its text comes from a file, and may hold control characters.
func printCells(w io.Writer, cells ...string) {
	for _, cell := range cells[:len(cells)-1] {
		fmt.Fprint(w, render.Harmless(cell), "\t")
	}
	fmt.Fprintln(w, render.Harmless(cells[len(cells)-1]))
}

func byteSize(size int64) string { return humanize.Bytes(uint64(size)) }
