package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/rhumb-geo/rhumb/conformance"
	"github.com/rhumb-geo/rhumb/registry"
)

type conformanceOptions struct {
	path          string
	only, servers []string
	server        conformance.Server
	local         conformance.Options
	record        bool
	show          int
}

func conformanceCommand(functions *registry.Registry) *cobra.Command {
	var o conformanceOptions
	command := &cobra.Command{
		Use:   "conformance [DIR]",
		Short: "Check rhumb's answers against Presto's",
		Long: `Run the cases recorded from Presto Java, or the .jsonl and .sql files in DIR (or one such file),
and report by family. An open case accepts any answer, and is counted apart from those that
passed. The exit status is 1 if any case fails.

With --server, each statement also runs on that Presto, and rhumb is held to its answer.
With two, the second server is held to the first. Only queries are ever run on a server.`,
		Example: `  rhumb conformance
  rhumb conformance --only overlays --only 'reports-001?'
  rhumb conformance queries --server http://presto:8080 --catalog hive --schema geo --table zones=zones.parquet
  rhumb conformance queries --server http://presto:8080 --record
  rhumb conformance queries --server http://java:8080 --server http://canary:8080`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) > 0 {
				o.path = args[0]
			}
			return o.run(command.Context(), functions, command.OutOrStdout())
		},
	}
	flags := command.Flags()
	flags.StringSliceVar(&o.only, "only", nil, "run only the cases whose family or id matches this `PATTERN` (* and ? are wild)")
	flags.IntVar(&o.show, "show", 10, "show at most `N` failing cases of each family")
	flags.StringToStringVar(&o.local.Tables, "table", nil, "let rhumb read a file or folder as a table, given as `NAME=PATH`")
	flags.IntVar(&o.local.Partitions, "partitions", 0, "run rhumb's spatial joins in `N` partitions")
	flags.StringArrayVar(&o.servers, "server", nil, "the `URL` of a Presto coordinator; give two to compare them")
	flags.BoolVar(&o.record, "record", false, "save the server's answers to statements that have none, as DIR/NAME.jsonl")
	flags.StringVar(&o.server.User, "user", "rhumb", "the server session's user")
	flags.StringVar(&o.server.Catalog, "catalog", "", "the server session's catalog")
	flags.StringVar(&o.server.Schema, "schema", "", "the server session's schema")
	flags.StringArrayVar(&o.server.Session, "session", nil, "a server session property, as `NAME=VALUE`")
	flags.DurationVar(&o.server.Timeout, "timeout", 10*time.Minute, "cancel a statement on a server after this long")
	return command
}

func (o conformanceOptions) run(ctx context.Context, functions *registry.Registry, out io.Writer) error {
	switch {
	case len(o.servers) > 2:
		return errors.New("--server can be given once or twice")
	case o.record && (len(o.servers) != 1 || o.path == "" || len(o.only) > 0):
		return errors.New("--record needs DIR and one --server, and cannot be used with --only")
	}
	cases, folder, err := o.load(functions)
	if err != nil {
		return err
	}
	engines, err := o.connect(ctx)
	if err != nil {
		return err
	}
	if o.record {
		added, err := conformance.Record(ctx, cases, engines[0], folder)
		_, _ = fmt.Fprintf(out, "Recorded %d answers in %s\n", added, folder)
		return err
	}
	engines = append(engines, conformance.Local(functions, o.local))
	var report conformance.Report
	if len(engines) == 1 {
		report, err = conformance.Run(ctx, cases, engines[0])
	} else {
		report, err = conformance.RunAgainst(ctx, cases, engines[1], engines[0])
	}
	if err != nil {
		return err
	}
	if _, err = io.WriteString(out, report.Text(o.show)); err == nil && report.Failed() > 0 {
		err = fmt.Errorf("%d of %d cases failed", report.Failed(), len(report))
	}
	return err
}

// load returns the chosen cases, and the folder that their files are in.
func (o conformanceOptions) load(functions *registry.Registry) (cases []conformance.Case, folder string, err error) {
	switch {
	case o.path != "":
		cases, folder, err = loadCases(o.path)
	case len(o.servers) > 0: // Presto has none of the additions
		cases, err = conformance.Recorded()
	default:
		cases, err = conformance.Required(functions)
	}
	if err != nil || len(o.only) == 0 {
		return cases, folder, err
	}
	for _, pattern := range o.only {
		if !slices.ContainsFunc(cases, func(c conformance.Case) bool { return caseMatches(c, pattern) }) {
			return nil, "", fmt.Errorf("no family or id matches --only %q", pattern)
		}
	}
	return slices.DeleteFunc(cases, func(c conformance.Case) bool {
		return !slices.ContainsFunc(o.only, func(pattern string) bool { return caseMatches(c, pattern) })
	}), folder, nil
}

func loadCases(given string) (cases []conformance.Case, folder string, err error) {
	info, err := os.Stat(given)
	if err != nil {
		return nil, "", err
	}
	folder, name := given, "."
	if !info.IsDir() {
		folder, name = filepath.Dir(given), filepath.Base(given)
	} else if inner, err := os.Stat(filepath.Join(given, "cases")); err == nil && inner.IsDir() {
		folder = filepath.Join(given, "cases")
	}
	if cases, err = conformance.Load(os.DirFS(folder), name); err == nil && len(cases) == 0 {
		err = fmt.Errorf("%s holds no statements: they go in .sql or .jsonl files", given)
	}
	return cases, folder, err
}

// caseMatches takes a malformed pattern as one that matches nothing.
func caseMatches(c conformance.Case, pattern string) bool {
	byFamily, _ := path.Match(pattern, c.Family)
	byID, _ := path.Match(pattern, c.ID)
	return byFamily || byID
}

func (o conformanceOptions) connect(ctx context.Context) (engines []conformance.Engine, err error) {
	for _, o.server.URL = range o.servers {
		engine, err := o.server.Connect(ctx)
		if err != nil {
			return nil, err
		}
		engines = append(engines, engine)
	}
	return engines, nil
}
