// Package cli is the rhumb command line over a given registry, so that a program can offer it with
// its own functions added.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/internal/base/secrets"
	"github.com/rhumb-geo/rhumb/internal/format/files"
	"github.com/rhumb-geo/rhumb/internal/format/render"
	"github.com/rhumb-geo/rhumb/registry"
)

// gracePeriod is how long a command may take to stop by itself after Ctrl-C. Some GEOS calls never
// check for an interrupt, and a read of standard input cannot be ended. Half a second is about what rhumb's own
// loops need at most; see docs/limits.md.
const gracePeriod = 500 * time.Millisecond

// Main runs the command line on the process's arguments, and exits with its status: 0, 1 after an
// error, or 128 plus the number of the signal that stopped it.
func Main(functions *registry.Registry) {
	tuneHeap()
	// A closed pipe is then an error of the write, and is reported like any other.
	signal.Ignore(syscall.SIGPIPE)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	os.Exit(supervise(signals, func(ctx context.Context) int {
		return run(ctx, functions, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
	}))
}

// supervise returns the work's status. After a signal it waits no longer than the grace period,
// and leaves no unfinished file behind.
func supervise(signals <-chan os.Signal, work func(context.Context) int) int {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	done := make(chan int, 1)
	go func() { done <- work(ctx) }()
	select {
	case status := <-done:
		return status
	case received := <-signals:
		cancel()
		select {
		case <-done:
		case <-time.After(gracePeriod):
			files.DiscardUnfinished()
		}
		number, _ := received.(syscall.Signal)
		return 128 + int(number) // as a shell reports a process that a signal has ended
	}
}

// release is rhumb's version. python/pyproject.toml has it too.
const release = "0.1.0"

func run(ctx context.Context, functions *registry.Registry, args []string, in io.Reader, out, errOut io.Writer) int {
	root := &cobra.Command{
		Use:           "rhumb",
		Short:         "Presto's geospatial SQL functions and spatial joins, on files",
		Example:       `  rhumb query "SELECT ST_Distance(ST_Point(0, 0), ST_Point(3, 4))"`,
		Version:       release + ", GEOS " + geos.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(queryCommand(functions), functionsCommand(functions), conformanceCommand(functions),
		convertCommand(), infoCommand())
	root.SetOut(out) // before the next line, which keeps the writer
	root.InitDefaultCompletionCmd(args...)
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.Example = "  source <(rhumb completion bash)"
	}
	root.SetArgs(withCommentsAsText(args))
	root.SetIn(in)
	root.SetErr(errOut)
	if err := root.ExecuteContext(ctx); err != nil {
		if ctx.Err() != nil {
			err = errors.New("interrupted")
		}
		// A message may quote a file's content, or an argument.
		_, _ = fmt.Fprintln(errOut, "rhumb:", render.HarmlessLines(secrets.Text(err.Error())))
		return 1
	}
	return 0
}

// withCommentsAsText keeps a statement that begins with a -- comment from being taken for a flag,
// by a space before it. Unlike a flag, it has a line break.
func withCommentsAsText(args []string) []string {
	args = slices.Clone(args)
	for i, arg := range args {
		if strings.HasPrefix(arg, "--") && strings.Contains(arg, "\n") {
			args[i] = " " + arg
		}
	}
	return args
}
