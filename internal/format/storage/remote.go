package storage

import (
	"context"
	"errors"
)

// Network opens URLs. The zero value opens none, so that only a program which asks for it links the clients.
type Network struct{ connect func(*Copies) Remote }

// NewNetwork returns the network whose statements each get a [Remote] from connect.
func NewNetwork(connect func(*Copies) Remote) Network { return Network{connect} }

// Connect returns nil for the zero Network. The Remote may add to the copies.
func Connect(network Network, copies *Copies) Remote {
	if network.connect == nil {
		return nil
	}
	return network.connect(copies)
}

// Remote is one statement's way to files on servers. It is safe for concurrent use, and its errors hold no secret.
type Remote interface {
	// Find returns the file at an http://, https:// or s3:// URL, or fails with [io/fs.ErrNotExist].
	Find(ctx context.Context, url string) (File, error)
	// List returns the objects whose s3:// URLs begin with a prefix, and opens none.
	List(ctx context.Context, prefix string) ([]File, error)
	// Close ends the connections that are idle.
	Close()
}

// Range is the bytes of a file from Start up to End.
type Range struct{ Start, End int64 }

// Prefetcher is a [Reader] for which each read is slow, but many can run at once.
type Prefetcher interface {
	// Prefetch starts to fetch ranges, and holds them for ReadAt until release is called. They may overlap,
	// and reach outside the file.
	Prefetch(ranges []Range) (release func())
}

// Failure is an error of the way to a file, and so says nothing about its content.
type Failure struct{ Err error }

func (f *Failure) Error() string { return f.Err.Error() }
func (f *Failure) Unwrap() error { return f.Err }

// FailureIn returns the [Failure] or [ErrChanged] that is the cause of an error, or nil.
func FailureIn(err error) error {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure
	}
	if errors.Is(err, ErrChanged) {
		return ErrChanged
	}
	return nil
}
