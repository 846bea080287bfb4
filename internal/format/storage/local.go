package storage

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// ErrNotRegular is the error of [Find] for a folder, a pipe or a device.
var ErrNotRegular = errors.New("it is a folder, a pipe or a device")

// Local is a [File] on this machine. A change shows in its size or its time.
type Local struct {
	name, path string
	stat       fs.FileInfo
	// siblings, if not nil, finds those of a copy's original.
	siblings func(ctx context.Context, extension string) (File, error)
}

// Find returns the regular file at a path, without opening it.
func Find(path string) (*Local, error) {
	stat, err := os.Stat(path)
	if err != nil {
		return nil, Cause(err)
	}
	if !stat.Mode().IsRegular() {
		return nil, ErrNotRegular
	}
	return &Local{name: path, path: path, stat: stat}, nil
}

// Name implements [File]. A copy has the name of its original.
func (l *Local) Name() string { return l.name }

// Path is for a library that opens the file by itself. Its user calls [Local.Check] before and after.
func (l *Local) Path() string { return l.path }

// Size implements [File].
func (l *Local) Size() int64 { return l.stat.Size() }

// Check fails if the file at the path is no longer this one.
func (l *Local) Check() error { return l.compare(os.Stat(l.path)) }

func (l *Local) compare(stat fs.FileInfo, err error) error {
	if err == nil && (stat.Size() != l.stat.Size() || !stat.ModTime().Equal(l.stat.ModTime())) {
		return ErrChanged
	}
	return Cause(err)
}

// WithSiblings returns a copy that finds its siblings beside its original.
func (l *Local) WithSiblings(find func(ctx context.Context, extension string) (File, error)) *Local {
	return &Local{l.name, l.path, l.stat, find}
}

// Sibling implements [File].
func (l *Local) Sibling(ctx context.Context, extension string) (File, error) {
	if l.siblings != nil {
		return l.siblings(ctx, extension)
	}
	return Find(strings.TrimSuffix(l.path, filepath.Ext(l.path)) + extension)
}

// Open implements [File].
func (l *Local) Open(context.Context) (Reader, error) { return l.open() }

// Stream implements [File].
func (l *Local) Stream(context.Context) (io.ReadCloser, error) { return l.open() }

func (l *Local) open() (*localReader, error) {
	file, err := os.Open(l.path)
	if err != nil {
		return nil, Cause(err)
	}
	if err := l.compare(file.Stat()); err != nil {
		_ = file.Close() // nothing was read
		return nil, err
	}
	return &localReader{l, file}, nil
}

type localReader struct {
	local *Local
	file  *os.File
}

func (r *localReader) ReadAt(p []byte, offset int64) (int, error) {
	n, err := r.file.ReadAt(p, offset)
	return n, r.explain(err)
}

func (r *localReader) Read(p []byte) (int, error) {
	n, err := r.file.Read(p)
	return n, r.explain(err)
}

func (r *localReader) explain(err error) error {
	if err == io.EOF { //nolint:errorlint // a file returns it bare
		return cmp.Or(r.local.compare(r.file.Stat()), err)
	}
	if err != nil {
		return Cause(err)
	}
	return nil
}

func (r *localReader) Close() error { return cmp.Or(r.local.compare(r.file.Stat()), r.file.Close()) }
