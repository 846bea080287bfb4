package columnfile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/rhumb-geo/rhumb/internal/base/panics"
	"github.com/rhumb-geo/rhumb/internal/format/storage"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

const (
	// parquetMagic starts and ends a Parquet file.
	parquetMagic = "PAR1"
	// streamMark starts each message of an Arrow stream.
	streamMark = "\xff\xff\xff\xff"
)

// Open is [OpenStored] for a local file.
func Open(path string, warn table.Warn) (table.Source, error) {
	stored, err := storage.Find(path)
	if err != nil {
		return nil, types.Errorf(types.GenericUserError, "%s: %w", path, err)
	}
	return OpenStored(context.Background(), stored, warn)
}

// OpenStored returns the table in a Parquet file or an Arrow IPC file or stream, telling them apart by content.
// Columns have the types that serde.FieldsFromArrow gives. Arrow has to be local, since it is read in small pieces.
func OpenStored(ctx context.Context, stored storage.File, warn table.Warn) (_ table.Source, err error) {
	defer explain(stored.Name(), &err)
	file, err := stored.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	prefetchEnds(file, stored.Size())
	var magic [6]byte
	if _, err := file.ReadAt(magic[:], 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	o := origin{path: stored.Name(), stored: stored, warn: warnOnce(stored.Name(), warn)}
	switch {
	case string(magic[:4]) == parquetMagic:
		return openParquet(o, file)
	case string(magic[:4]) == "PARE":
		return nil, types.Errorf(types.NotSupported, "encrypted Parquet is not supported")
	case string(magic[:]) == "ARROW1":
		return openIPC(o, file, ArrowFile)
	case string(magic[:4]) == streamMark:
		return openIPC(o, file, ArrowStream)
	default:
		return nil, errors.New("not a Parquet or Arrow file")
	}
}

// origin is the file that a source was opened from.
type origin struct {
	path   string // for messages
	stored storage.File
	warn   table.Warn
}

// warnOnce passes each message on once, however many readers come upon its cause.
func warnOnce(name string, warn table.Warn) table.Warn {
	var seen sync.Map
	return func(message string) {
		if _, repeated := seen.LoadOrStore(message, true); !repeated && warn != nil {
			warn(name + ": " + message)
		}
	}
}

// explain, when deferred, gives an error the file's name and a code.
// It also catches the panics with which arrow-go meets some damaged files.
func explain(name string, err *error) {
	if cause := recover(); cause != nil {
		*err = damaged("%v", cause)
	}
	if *err == nil || *err == io.EOF { //nolint:errorlint // only the bare EOF marks the end of a scan
		return
	}
	if plain := panics.Reword((*err).Error()); plain != (*err).Error() {
		*err = errors.New(plain)
	}
	*err = types.Errorf(types.CodeOf(*err, types.GenericUserError), "%s: %w", name, *err)
}

// damaged blames the file, unless one of the arguments is a failure to get at it.
func damaged(format string, args ...any) error {
	for _, arg := range args {
		if cause, ok := arg.(error); ok && storage.FailureIn(cause) != nil {
			return storage.FailureIn(cause)
		}
	}
	// The cause is not wrapped: an EOF within a file must not pass for the end of a scan.
	return errors.New("the file is damaged or cut short: " + fmt.Sprintf(format, args...))
}
