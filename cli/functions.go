package cli

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rhumb-geo/rhumb/conformance"
	"github.com/rhumb-geo/rhumb/internal/host/listing"
	"github.com/rhumb-geo/rhumb/registry"
)

type functionsOptions struct {
	format, origin, name string
	standard             bool
}

func functionsCommand(functions *registry.Registry) *cobra.Command {
	var options functionsOptions
	command := &cobra.Command{
		Use:   "functions [NAME]",
		Short: "List the SQL functions, or show one",
		Long: `List each geospatial signature with its description, its origin, its example evaluated just now,
and how many of the cases recorded from Presto it passes.

Geometries take longitude first: ST_Point(longitude, latitude). Latitude comes first in
bing_tile_at, bing_tiles_around, great_circle_distance, h3_latlng_to_cell and the usual Google polyline.`,
		Example: `  rhumb functions st_buffer
  rhumb functions --origin velox
  rhumb functions --format presto > functions.json`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			options.name = strings.Join(args, "")
			return options.list(command.Context(), functions, command.OutOrStdout())
		},
	}
	flags := command.Flags()
	flags.StringVarP(&options.format, "format", "f", "table",
		"table, json, markdown (the reference page) or presto (a native sidecar's /v1/functions)")
	flags.StringVar(&options.origin, "origin", "", "list only the functions of one origin: presto, velox, rhumb or standard")
	flags.BoolVar(&options.standard, "standard", false, "also list the operators, casts and general functions")
	return command
}

func (o functionsOptions) list(ctx context.Context, functions *registry.Registry, out io.Writer) error {
	write, known := map[string]func(io.Writer, []listing.Entry) error{
		"table": listing.WriteText, "json": listing.WriteJSON,
		"markdown": listing.WriteMarkdown, "presto": listing.WriteSidecar,
	}[o.format]
	if !known {
		return fmt.Errorf("--format %q is not table, json, markdown or presto", o.format)
	}
	if o.name != "" && len(functions.Overloads(o.name)) == 0 {
		_, unknown := functions.Resolve(o.name)
		return unknown
	}
	entries := listing.Entries(functions, o.wants)
	if len(entries) == 0 && o.origin != "" {
		return fmt.Errorf("no function matches --origin %q", o.origin)
	}
	if o.format == "table" || o.format == "json" {
		listing.Evaluate(ctx, functions, entries)
		if err := countCases(ctx, functions, entries); err != nil {
			return err
		}
	}
	return write(out, entries)
}

func (o functionsOptions) wants(f *registry.Function) bool {
	if o.name == "" && o.origin == "" {
		return o.standard || listing.Geospatial(f)
	}
	return (o.name == "" || strings.EqualFold(f.Name, o.name)) &&
		(o.origin == "" || strings.EqualFold(string(f.Origin), o.origin))
}

func countCases(ctx context.Context, functions *registry.Registry, entries []listing.Entry) error {
	cases, err := conformance.Required(functions)
	if err != nil {
		return err
	}
	// A statement can call a geospatial function only by its name. Operators and casts go unnamed.
	if !slices.ContainsFunc(entries, func(e listing.Entry) bool { return !listing.Geospatial(e.Function) }) {
		cases = slices.DeleteFunc(cases, func(c conformance.Case) bool {
			sql := strings.ToLower(c.SQL)
			return !slices.ContainsFunc(entries, func(e listing.Entry) bool { return strings.Contains(sql, e.Name) })
		})
	}
	report, err := conformance.Run(ctx, cases, conformance.Local(functions, conformance.Options{}))
	for i := range entries {
		passed, total := report.Passes(entries[i].Function)
		entries[i].Cases = &listing.Cases{Passed: passed, Total: total}
	}
	return err
}
