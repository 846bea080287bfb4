package objects

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"

	"github.com/rhumb-geo/rhumb/internal/format/storage"
)

// file implements [storage.File]. Each answer is held against its size and version.
type file struct {
	session *session
	place   object
	size    int64
	version string
	// head is its first bytes, if the request that found it brought them.
	head []byte
}

// find asks for a file's first bytes, since a signed URL allows only GET. If the server sends all instead, the file is a copy.
func (s *session) find(ctx context.Context, place object) (storage.File, error) {
	const headBytes = 4 << 10
	f := &file{session: s, place: place}
	var found storage.File = f
	err := retry(ctx, func() error {
		answer, err := request(ctx, place, rangeHeader(storage.Range{End: headBytes}))
		isSizeUnknown := err == nil && strings.HasSuffix(answer.contentRange, "/*")
		if isSizeUnknown {
			_ = answer.body.Close()
		}
		// The file is empty, or some servers will not cut the range to it.
		if isSizeUnknown || hasStatus(err, http.StatusRequestedRangeNotSatisfiable) {
			answer, err = request(ctx, place, "")
		}
		if err != nil {
			return err
		}
		defer answer.body.Close()
		if answer.contentRange == "" {
			whole, err := s.copies.Keep(ctx, place.name(), answer.body)
			if err == nil {
				found = whole.WithSiblings(f.Sibling)
			}
			return err
		}
		sent, size, err := parseContentRange(answer.contentRange, 0)
		if err != nil {
			return err
		}
		f.size, f.version, f.head = size, answer.version, make([]byte, min(sent.End, headBytes))
		_, err = io.ReadFull(answer.body, f.head)
		return brokenOff(err)
	})
	return found, err
}

func rangeHeader(r storage.Range) string { return fmt.Sprintf("bytes=%d-%d", r.Start, r.End-1) }

// parseContentRange refuses a range that does not begin where it should, or is of a file of unknown size.
func parseContentRange(header string, start int64) (sent storage.Range, size int64, err error) {
	_, err = fmt.Sscanf(header, "bytes %d-%d/%d", &sent.Start, &sent.End, &size)
	if err != nil || sent.Start != start || sent.End < sent.Start-1 || sent.End >= size {
		return sent, 0, fmt.Errorf("the server sends the range %.60q when asked for that from byte %d", header, start)
	}
	sent.End++
	return sent, size, nil
}

// brokenOff is for the error of a read that must not meet the end.
func brokenOff(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return connectionError(err)
	}
	return err
}

func (f *file) Name() string { return f.place.name() }
func (f *file) Size() int64  { return f.size }

func (f *file) Sibling(ctx context.Context, extension string) (storage.File, error) {
	sibling, err := f.session.find(ctx, f.place.withExtension(extension))
	// S3 answers so for a missing object, to those who may not list the bucket.
	if hasStatus(err, http.StatusForbidden) {
		return nil, fs.ErrNotExist
	}
	return sibling, err
}

func (f *file) Stream(ctx context.Context) (io.ReadCloser, error) {
	rest := f.transfer(ctx, storage.Range{Start: int64(len(f.head)), End: f.size})
	return struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(f.head), rest), rest}, nil
}

// fetch fills p from an offset.
func (f *file) fetch(ctx context.Context, p []byte, offset int64) error {
	t := f.transfer(ctx, storage.Range{Start: offset, End: offset + int64(len(p))})
	defer t.Close()
	_, err := io.ReadFull(t, p)
	return err
}

// transfer reads a range, and after a passing fault goes on from where it was.
type transfer struct {
	ctx     context.Context
	file    *file
	rest    storage.Range
	body    io.ReadCloser // nil between requests
	retrier retrier
}

func (f *file) transfer(ctx context.Context, wanted storage.Range) *transfer {
	return &transfer{ctx: ctx, file: f, rest: wanted}
}

func (t *transfer) Read(p []byte) (int, error) {
	for t.rest.Start < t.rest.End {
		n, err := t.attempt(p[:min(int64(len(p)), t.rest.End-t.rest.Start)])
		t.rest.Start += int64(n)
		if err != nil {
			_ = t.Close()
		}
		if n > 0 || err == nil {
			t.retrier = retrier{}
			return n, nil
		}
		if err := t.retrier.after(t.ctx, brokenOff(err)); err != nil {
			return 0, err
		}
	}
	return 0, io.EOF
}

func (t *transfer) attempt(p []byte) (int, error) {
	if t.body == nil {
		answer, err := request(t.ctx, t.file.place, rangeHeader(t.rest))
		if errors.Is(err, fs.ErrNotExist) || hasStatus(err, http.StatusRequestedRangeNotSatisfiable) {
			return 0, storage.ErrChanged
		}
		if err != nil {
			return 0, err
		}
		if err := t.check(answer); err != nil {
			_ = answer.body.Close()
			return 0, err
		}
		t.body = answer.body
	}
	return t.body.Read(p)
}

func (t *transfer) check(answer *response) error {
	switch {
	case answer.version != t.file.version && t.file.version != "":
		return storage.ErrChanged
	case answer.contentRange == "" && t.rest == storage.Range{End: t.file.size}:
		return nil
	case answer.contentRange == "":
		return &passing{error: errors.New("the server has stopped sending ranges")}
	}
	_, size, err := parseContentRange(answer.contentRange, t.rest.Start)
	if err == nil && size != t.file.size {
		return storage.ErrChanged
	}
	return err
}

func (t *transfer) Close() error {
	if t.body != nil {
		_ = t.body.Close() // it was only read
		t.body = nil
	}
	return nil
}
