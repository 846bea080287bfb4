// Package textfile is what the readers of CSV and GeoJSON share: the file as text, errors that name a
// line and a column, and the sharing of blocks among goroutines.
//
// A file is read twice. Opening it surveys every value, so that a column's type holds to the last
// row; each scan then decodes the wanted columns. Both passes stream: one goroutine at a time reads
// a block of whole records, and all goroutines work on blocks.
package textfile

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rhumb-geo/rhumb/internal/format/storage"
	"github.com/rhumb-geo/rhumb/internal/rows/badvalue"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// MaxColumns is a spreadsheet's limit. It bounds what a file of ever new properties can cost.
const MaxColumns = 16384

// BufferBytes is what is read from a file, or written to one, in a system call.
const BufferBytes = 64 << 10

// DefaultBlockBytes keeps a block and its columns in a core's second-level cache, of 512 KB or more.
const DefaultBlockBytes = 128 << 10

// File is a text file, and how to read it.
type File struct {
	// Path is the file's name in messages.
	Path   string
	Stored *storage.Local
	// Threads is the number of goroutines that survey the file, at least 1.
	Threads int
	// BlockBytes is the usual size of a block, such as [DefaultBlockBytes]. A long record makes a longer one.
	BlockBytes int
	// Warn must not be nil.
	Warn table.Warn
}

// Open returns the file's content, unpacked, as UTF-8 without a byte-order mark. All offsets count these bytes.
func (f File) Open() (io.ReadCloser, error) { return f.open(new(version)) }

// open is Open for a file that has to be of a version.
func (f File) open(v *version) (io.ReadCloser, error) {
	stored, err := f.Stored.Stream(context.Background()) // a pass checks its context between blocks
	if err != nil {
		return nil, f.Explain(err)
	}
	content, release, err := unpack(bufio.NewReaderSize(&versionReader{file: stored, version: v}, BufferBytes))
	if err != nil {
		_ = stored.Close()
		return nil, f.Explain(err)
	}
	return &text{transform.NewReader(content, unicode.BOMOverride(transform.Nop)), func() error {
		release()
		return f.Explain(stored.Close())
	}}, nil
}

type text struct {
	io.Reader
	close func() error
}

func (t *text) Close() error { return t.close() }

type offsetError struct {
	offset int64
	cause  string
}

func (e *offsetError) Error() string { return e.cause }

// ErrorAt returns an error at an offset. Lines are only counted if [File.Explain] reports it.
func ErrorAt(offset int64, format string, args ...any) error {
	return &offsetError{offset, fmt.Sprintf(format, args...)}
}

// ChangedAt returns the error for a value that the survey did not see.
func ChangedAt(offset int64) error {
	return ErrorAt(offset, "%v", errChanged)
}

// BadValueAt returns the mark of a row whose value, at an offset, cannot be read.
func (f File) BadValueAt(row int32, offset int64, format string, args ...any) badvalue.Mark {
	place := func() string { return fmt.Sprintf("%s, %s: ", f.Path, f.Positions(offset)[0]) }
	return badvalue.Mark{Row: row, Err: badvalue.New(place, fmt.Errorf(format, args...))}
}

// Explain gives an error its file, its place and its code.
func (f File) Explain(err error) error {
	if err == nil || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	if at, ok := errors.AsType[*offsetError](err); ok {
		return types.Errorf(types.GenericUserError, "%s, %s: %s", f.Path, f.Positions(at.offset)[0], at.cause)
	}
	return types.Errorf(types.GenericUserError, "%s: %w", f.Path, err)
}

// Positions returns `line 3, column 14` for each of the offsets, which ascend. Columns count characters,
// as an editor does.
func (f File) Positions(offsets ...int64) []string {
	content := bufio.NewReader(strings.NewReader(""))
	if opened, err := f.Open(); err == nil {
		defer opened.Close()
		content.Reset(opened)
	}
	var positions []string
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
		positions = append(positions, fmt.Sprintf("line %d, column %d", line, column))
	}
	return positions
}

// Quote shows a value in a message, cut short if it is long.
func Quote(value string) string {
	const shown = 60
	if len(value) <= shown {
		return strconv.Quote(value)
	}
	return strconv.Quote(strings.ToValidUTF8(value[:shown], "")) + "…"
}
