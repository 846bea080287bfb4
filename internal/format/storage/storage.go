// Package storage is where the bytes of every input come from: a local file, a temporary copy of a pipe,
// or a [Remote] store. It knows no format.
package storage

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
)

// ErrChanged is the failure to read a file that is no longer as it was found.
var ErrChanged = errors.New("the file has changed since it was opened")

// File is a file as it was when it was found. It holds no descriptor or connection, and is safe for
// concurrent use. Its errors do not name it.
type File interface {
	// Name is for messages, and holds no secret.
	Name() string
	Size() int64
	// Open is for reading here and there, until ctx ends.
	Open(ctx context.Context) (Reader, error)
	// Stream is for reading from the first byte to the last, until ctx ends.
	Stream(ctx context.Context) (io.ReadCloser, error)
	// Sibling finds the file of the same name with another extension, or fails with [fs.ErrNotExist].
	Sibling(ctx context.Context, extension string) (File, error)
}

// Reader reads a [File] for any number of goroutines. Close may be the first to report [ErrChanged].
type Reader interface {
	io.ReaderAt
	io.Closer
}

// Head returns a file's first bytes, which are fewer than asked for only if the file is shorter.
func Head(ctx context.Context, file File, bytes int) ([]byte, error) {
	reader, err := file.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	head := make([]byte, bytes)
	n, err := reader.ReadAt(head, 0)
	if err == io.EOF { //nolint:errorlint // a wrapped EOF is a broken connection
		err = nil
	}
	return head[:n], err
}

// Cause strips the operation and the path, which may be a temporary one, from a system's error.
func Cause(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	if linkError, ok := errors.AsType[*os.LinkError](err); ok {
		return linkError.Err
	}
	return err
}
