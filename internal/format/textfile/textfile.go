// Package textfile reads and writes CSV, TSV and GeoJSON.
//
// A file is read twice. Opening it surveys every value, so that a column's type holds to the last
// row; each scan then decodes the wanted columns. Both passes stream: one goroutine at a time cuts
// a block of whole records, and all goroutines work on blocks.
package textfile

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// maxColumns is a spreadsheet's limit. It bounds what a file of ever new properties can cost.
const maxColumns = 16384

// Options says how a file is opened.
type Options struct {
	// Threads is the number of goroutines that survey the file, at least 1.
	Threads int
	// Warn must not be nil.
	Warn table.Warn
}

// source is a surveyed file. It holds no descriptor between scans.
type source struct {
	file
	fields     []types.Field
	rows, size int64
	newCutter  func(text io.Reader) cutter
	newDecoder func(columns []int) decoder
	droppedZM  sync.Once
}

func (s *source) Fields() []types.Field { return s.fields }

func (s *source) Estimate() (rows, bytes int64) { return s.rows, s.size }

// file is what reading and reporting need to know of a file.
type file struct {
	path string
	Options
}

// text is a file's content as UTF-8 without a byte-order mark. All offsets count its bytes.
type text struct {
	io.Reader
	io.Closer
}

func (f file) open() (text, error) {
	opened, err := os.Open(f.path)
	if err != nil {
		return text{}, f.explain(err)
	}
	return text{transform.NewReader(bufio.NewReaderSize(opened, 64<<10), unicode.BOMOverride(transform.Nop)), opened}, nil
}

// fault is an error at an offset. Lines are only counted when one is reported.
type fault struct {
	offset int64
	cause  string
}

func (f *fault) Error() string { return f.cause }

func faultAt(offset int64, format string, args ...any) error {
	return &fault{offset, fmt.Sprintf(format, args...)}
}

// explain gives an error its file, its place and its code.
func (f file) explain(err error) error {
	if err == nil || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	if at, ok := errors.AsType[*fault](err); ok {
		return types.Errorf(types.GenericUserError, "%s, %s: %s", f.path, f.places(at.offset)[0], at.cause)
	}
	if pathError, ok := errors.AsType[*os.PathError](err); ok {
		err = pathError.Err
	}
	return types.Errorf(types.GenericUserError, "%s: %w", f.path, err)
}

// places returns `line 3, column 14` for each of the offsets, which ascend. Columns count characters,
// as an editor does.
func (f file) places(offsets ...int64) []string {
	content := bufio.NewReader(strings.NewReader(""))
	if opened, err := f.open(); err == nil {
		defer opened.Close()
		content.Reset(opened)
	}
	var places []string
	line, column, at, previous := 1, 1, int64(0), byte(0)
	for _, offset := range offsets {
		for ; at < offset; at++ {
			c, err := content.ReadByte()
			if err != nil {
				break
			}
			switch {
			case c == '\n' && previous == '\r':
			case c == '\n' || c == '\r':
				line, column = line+1, 1
			case utf8.RuneStart(c):
				column++
			}
			previous = c
		}
		places = append(places, fmt.Sprintf("line %d, column %d", line, column))
	}
	return places
}

// quote shows a value in a message, cut short if it is long.
func quote(value string) string {
	const shown = 60
	if len(value) <= shown {
		return strconv.Quote(value)
	}
	return strconv.Quote(strings.ToValidUTF8(value[:shown], "")) + "…"
}

// names hands out column names that differ in more than letter case, since SQL ignores it.
type names map[string]int

// claim returns the name, with a number added if it is taken.
func (n names) claim(name string) string {
	key, unique := strings.ToLower(name), name
	for n[strings.ToLower(unique)] > 0 {
		n[key]++
		unique = name + "_" + strconv.Itoa(n[key])
	}
	n[strings.ToLower(unique)] = 1
	return unique
}

// claim is [names.claim] with a warning when the name has to change.
func (f file) claim(taken names, name string) string {
	unique := taken.claim(name)
	if unique != name {
		f.Warn(fmt.Sprintf("%s: the name %s is taken, so that column is called %s", f.path, quote(name), quote(unique)))
	}
	return unique
}

func (n names) has(name string) bool { return n[name] > 0 }
