package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/rhumb-geo/rhumb/internal/format/files"
)

// maxThreads and maxPartitions catch a slip of the finger, since each costs memory.
const (
	maxThreads    = 1024
	maxPartitions = 1 << 16
)

type queryFlags struct {
	writeFlags
	tables              tableFlag
	formatName, output  string
	threads, partitions int
	memoryLimit         sizeFlag
	stats, batch        bool
	// format is what check makes of formatName and output.
	format files.Format
}

func (f *queryFlags) declare(command *cobra.Command) {
	flags := command.Flags()
	flags.SortFlags = false
	flags.VarP(&f.tables, "table", "t", "name a file, folder or glob for FROM; may be repeated")
	flags.StringVarP(&f.formatName, "format", "f", "", "table (the default), csv, json, or another that --output writes")
	flags.StringVarP(&f.output, "output", "o", "", "write a `FILE`: "+files.WrittenExtensions())
	flags.IntVar(&f.threads, "threads", 0, "work on `N` threads (default: one for each core)")
	flags.Var(&f.memoryLimit, "memory-limit", "bound what joins, sorts and aggregations hold, such as 512MB")
	flags.IntVar(&f.partitions, "partitions", 0, "split spatial joins into `N` partitions")
	flags.BoolVar(&f.stats, "stats", false, "report how many rows, row groups and files were read")
	flags.BoolVar(&f.batch, "batch", false, `answer each {"sql": "…"} line of standard input with a line of JSON`)
	f.writeFlags.declare(command)
}

func (f *queryFlags) check(args []string) error {
	switch {
	case f.batch && len(args) > 0:
		return errors.New(`--batch reads {"sql": "…"} lines from standard input, and takes no statement here`)
	case !f.batch && len(args) == 0:
		return errors.New(`give a statement, as in: rhumb query "SELECT * FROM 'cities.csv' LIMIT 5"`)
	case len(args) > 1:
		return fmt.Errorf("the statement arrived as %d arguments; put double quotes around all of it", len(args))
	case f.threads < 0 || f.threads > maxThreads:
		return fmt.Errorf("--threads is %d; it must be from 1 to %d", f.threads, maxThreads)
	case f.partitions < 0 || f.partitions > maxPartitions:
		return fmt.Errorf("--partitions is %d; it must be from 1 to %d", f.partitions, maxPartitions)
	}
	if err := f.chooseFormat(); err != nil {
		return err
	}
	for _, path := range f.tables.paths { // also those that no statement names
		if err := (files.Opener{Output: f.spared(f.output)}).CheckInput(path); err != nil {
			return err
		}
	}
	return f.writeFlags.check(cmp.Or(f.format, files.JSON))
}

func (f *queryFlags) chooseFormat() (err error) {
	if f.formatName != "" {
		if f.format, err = files.ParseFormat(f.formatName); err != nil {
			return err
		}
	}
	switch {
	case f.batch && f.format != "" && f.format != files.JSON:
		return fmt.Errorf("--batch writes JSON, not %s", f.format)
	case f.batch:
		if named, _ := files.FormatFor(f.output, ""); named != "" && named != files.JSON &&
			named != files.GeoJSONLines && named != files.Table {
			return fmt.Errorf("--batch writes lines of JSON, not %s; end the output's name in .jsonl", named)
		}
	case f.output != "":
		f.format, err = files.FormatFor(f.output, f.format)
	case f.format == "":
		f.format = files.Table
	}
	return err
}

// tableFlag gathers NAME=PATH. As in SQL, the letter case of a name does not count.
type tableFlag struct{ paths map[string]string }

func (t *tableFlag) Set(value string) error {
	name, path, _ := strings.Cut(value, "=")
	if name == "" || path == "" {
		return errors.New("write NAME=PATH, such as cities=data/cities.csv")
	}
	if _, taken := t.paths[strings.ToLower(name)]; taken {
		return fmt.Errorf("%s is named twice; for several files, give a folder or a glob", name)
	}
	if t.paths == nil {
		t.paths = map[string]string{}
	}
	t.paths[strings.ToLower(name)] = path
	return nil
}

func (t *tableFlag) String() string { return "" }
func (t *tableFlag) Type() string   { return "NAME=PATH" }

// sizeFlag is a number of bytes, and 0 when it is not given.
type sizeFlag int64

func (s *sizeFlag) Set(value string) error {
	size, err := humanize.ParseBytes(value)
	hasUnit := strings.TrimRight(value, "0123456789") == value
	const leastWithoutUnit = 1 << 20 // a smaller bare number, such as 512, was not meant as bytes
	if err != nil || size == 0 || size > math.MaxInt64 || !hasUnit && size < leastWithoutUnit {
		return errors.New("write a size with its unit, such as 512MB or 2GiB")
	}
	*s = sizeFlag(size)
	return nil
}

func (s *sizeFlag) String() string { return "" }
func (s *sizeFlag) Type() string   { return "SIZE" }
