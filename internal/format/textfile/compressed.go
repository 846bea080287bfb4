package textfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// unpack returns what a file of gzip or zstd holds, and any other file as it is. No text begins as those
// do, so the name is not asked: a server may have unpacked a file on its way, and a pipe has no name.
func unpack(stored *bufio.Reader) (text io.Reader, release func(), err error) {
	head, err := stored.Peek(4)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, nil, err
	}
	switch {
	case len(head) == 4 && string(head[:2]) == "\x1f\x8b":
		unpacked, err := gzip.NewReader(stored)
		return unpacker{unpacked, "gzip"}, func() {}, unpackError("gzip", err)
	case string(head) == "\x28\xb5\x2f\xfd" || len(head) == 4 && head[0]&0xf0 == 0x50 && string(head[1:]) == "\x2a\x4d\x18": // or a frame to skip
		unpacked, err := zstd.NewReader(stored, zstd.WithDecoderConcurrency(1))
		return unpacker{unpacked, "zstd"}, unpacked.Close, unpackError("zstd", err)
	}
	return stored, func() {}, nil
}

type unpacker struct {
	unpacked io.Reader
	method   string
}

func (u unpacker) Read(p []byte) (int, error) {
	n, err := u.unpacked.Read(p)
	if err == io.EOF { // only the bare EOF marks the end
		return n, err
	}
	return n, unpackError(u.method, err)
}

// unpackError does not wrap its cause, since an unexpected EOF must not pass for a last, short block.
func unpackError(method string, err error) error {
	if err == nil || errors.Is(err, errChanged) {
		return err
	}
	return fmt.Errorf("its %s is damaged or cut short: %v", method, err) //nolint:errorlint // see above
}
