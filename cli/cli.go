// Package cli is the rhumb command line over a given registry, so that a program can offer it with
// its own functions added.
package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/rhumb-geo/rhumb/registry"
)

// Main runs the command line on the process's arguments, and exits with its status.
func Main(functions *registry.Registry) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	status := run(ctx, functions, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}

func run(ctx context.Context, functions *registry.Registry, args []string, in io.Reader, out, errOut io.Writer) int {
	root := &cobra.Command{
		Use:           "rhumb",
		Short:         "Presto's geospatial SQL functions and spatial joins, on files",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(queryCommand(functions), functionsCommand(functions), conformanceCommand(functions),
		convertCommand(), infoCommand())
	root.SetArgs(args)
	root.SetIn(in)
	root.SetOut(out)
	root.SetErr(errOut)
	if err := root.ExecuteContext(ctx); err != nil {
		_, _ = fmt.Fprintln(errOut, "rhumb:", err)
		return 1
	}
	return 0
}
