package textfile

import (
	"errors"
	"hash/crc32"
	"io"

	"github.com/rhumb-geo/rhumb/internal/format/storage"
)

var errChanged = storage.ErrChanged

// version is a file as its survey found it.
type version struct {
	checksum uint32
	complete bool // whether the checksum is known
}

// versionReader holds a pass over a file to its version. The first pass to the end sets that. Size and time
// show most changes before a row is read, and the checksum shows the rest at the end.
type versionReader struct {
	file     io.Reader
	version  *version
	checksum uint32
}

func (r *versionReader) Read(p []byte) (int, error) {
	n, err := r.file.Read(p)
	r.checksum = crc32.Update(r.checksum, crc32.MakeTable(crc32.Castagnoli), p[:n]) // the kind that processors compute
	if !errors.Is(err, io.EOF) {
		return n, err
	}
	if !r.version.complete {
		r.version.checksum, r.version.complete = r.checksum, true
	}
	if r.checksum != r.version.checksum {
		return n, errChanged
	}
	return n, io.EOF
}
