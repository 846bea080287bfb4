// Package files turns paths into tables and results into files, choosing the format by extension.
package files

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/rhumb-geo/rhumb/internal/base/secrets"
	"github.com/rhumb-geo/rhumb/internal/base/suggest"
	"github.com/rhumb-geo/rhumb/internal/format/storage"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

const wildcards = "*?[{"

// Opener opens files, folders and globs. Its zero value is ready.
type Opener struct {
	// Threads bounds the goroutines that survey text files and read footers. 0 means one for each core.
	Threads int
	// Warn may be nil.
	Warn table.Warn
	// Inputs may be nil if no file is a zip archive, whose unpacked copy would never be removed.
	Inputs *Inputs
	// Output, if set, is a file about to be written, which no table may take in.
	Output string
	// Choose, if not nil, narrows a table of key=value folders.
	Choose table.Choose

	layer string // chosen by the path that is being opened
}

// opened is a table, and if it is one file, that file and its format.
type opened struct {
	source table.Source
	file   storage.File
	format formatEntry
}

// Open returns a file, a folder or the matches of a glob as one table. A path that exists is never
// taken as a glob. Text files are read through once, to learn their types. The table holds no
// descriptor between scans, so it needs no closing.
func (o Opener) Open(ctx context.Context, path string) (table.Source, error) {
	found, err := o.open(ctx, path)
	return found.source, err
}

func (o Opener) open(ctx context.Context, path string) (opened, error) {
	if o.Threads <= 0 {
		o.Threads = runtime.GOMAXPROCS(0)
	}
	if o.Warn == nil {
		o.Warn = func(string) {}
	}
	if o.Inputs == nil {
		o.Inputs = &Inputs{}
	}
	if secrets.IsURL(path) {
		return o.openURL(ctx, path)
	}
	if err := o.CheckInput(path); err != nil {
		return opened{}, err
	}
	readsPipes := o.Inputs.Standard != nil
	if pipe, layer, _ := strings.Cut(path, "#"); readsPipes && isStandardInput(pipe) {
		o.layer = layer
		return o.openPipe(ctx, standardInput)
	}
	path, o.layer = cutLayer(path)
	info, err := os.Stat(path)
	switch {
	case err != nil && strings.ContainsAny(path, wildcards):
		return o.openGlob(ctx, path)
	case errors.Is(err, fs.ErrNotExist):
		return opened{}, userError("%s: no such file or folder%s", path, hintForMissing(path))
	case err != nil:
		return opened{}, fileError(path, err)
	case info.IsDir():
		return o.openFolder(ctx, path)
	case readsPipes && info.Mode()&fs.ModeNamedPipe != 0:
		return o.openPipe(ctx, path)
	}
	file, err := findLocal(path)
	if err != nil {
		return opened{}, err
	}
	return o.openFile(ctx, file)
}

func findLocal(path string) (storage.File, error) {
	file, err := storage.Find(path)
	if errors.Is(err, storage.ErrNotRegular) {
		return nil, userError("%s is a pipe or a device, which cannot be read twice; save it to a file first", path)
	}
	if err != nil {
		return nil, fileError(path, err)
	}
	return file, nil
}

// errNoFormat begins the message for a file of no known format.
var errNoFormat = errors.New("rhumb reads files")

func (o Opener) openFile(ctx context.Context, file storage.File) (opened, error) {
	format, err := formatToRead(ctx, file)
	if err != nil {
		return opened{}, fileError(file.Name(), err)
	}
	if format.open == nil {
		return opened{}, userError("%s: %w that end in %s%s", file.Name(), errNoFormat, readExtensions(), hintForExtension(file.Name()))
	}
	return o.openAs(ctx, format, file)
}

func (o Opener) openAs(ctx context.Context, format formatEntry, file storage.File) (opened, error) {
	source, err := format.open(ctx, file, o)
	return opened{source, file, format}, err
}

// local returns a file, or a copy of it if it is elsewhere, for a format that is read whole and more than once.
func (o Opener) local(ctx context.Context, file storage.File) (*storage.Local, error) {
	local, err := o.Inputs.copies.Local(ctx, file)
	if err != nil {
		return nil, fileError(file.Name(), err)
	}
	return local, nil
}

func fileError(name string, err error) error { return userError("%s: %w", name, storage.Cause(err)) }

func userError(format string, args ...any) error {
	return types.Errorf(types.GenericUserError, format, args...)
}

func hintForMissing(path string) string {
	if strings.HasPrefix(path, "~") {
		return "; write the home folder in full, in place of ~"
	}
	folder, name := filepath.Split(path)
	entries, _ := os.ReadDir(filepath.Clean(folder))
	var others []string
	for _, entry := range entries {
		if entry.Name() != name {
			others = append(others, entry.Name())
		}
	}
	const slip = 2 // edits: two letters that have changed places
	meant := suggest.Nearest(name, others, slip)
	if meant < 0 {
		meant = slices.IndexFunc(others, func(other string) bool { return stem(other) == stem(name) })
	}
	if meant >= 0 {
		return suggest.Hint(folder + others[meant])
	}
	if here, err := os.Getwd(); err == nil && !filepath.IsAbs(path) {
		return " in " + here
	}
	return ""
}

func stem(name string) string { return strings.TrimSuffix(name, filepath.Ext(name)) }

func hintForExtension(path string) string {
	switch extensionOf(path) {
	case ".gz", ".zst":
		return "; only text can be compressed, with a name such as a.csv" + extensionOf(path)
	case ".7z", ".bz2", ".xz":
		return "; unpack it first"
	case ".dbf", ".shx", ".prj":
		return "; name the Shapefile's .shp"
	case ".kml", ".gml", ".gpx":
		return "; GDAL's ogr2ogr converts it to GeoJSON or Parquet"
	case ".xlsx", ".xls", ".ods":
		return "; save the sheet as CSV"
	}
	return ""
}
