package columnfile

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/bits"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/thrift/lib/go/thrift"
)

// The kinds of page, as Parquet numbers them.
const (
	dataPage       = 0
	dictionaryPage = 2
	dataPageV2     = 3
)

// pageHeader is what rhumb needs of Parquet's PageHeader, which arrow-go keeps to itself.
type pageHeader struct {
	offset                  int64 // of the body
	kind                    int32
	size, compressedSize    int32
	checksum                int32
	values                  int32 // NULLs included
	encoding, levelEncoding int32
	repetitionEncoding      int32
	// A version 2 page starts with its levels, which are not compressed.
	levelBytes, repetitionBytes int32
	// nulls and rows are only given in version 2.
	nulls, rows               int32
	hasChecksum, isCompressed bool
	// seen has, for the header and each struct in it, a bit for each integer field that was read.
	seen [dataV2Field + 1]uint8
}

func (h *pageHeader) end() int64 { return h.offset + int64(h.compressedSize) }

// readBody returns the page's body as it is stored, once it has passed its checksum.
func (h *pageHeader) readBody(file io.ReaderAt, memory *scratch) ([]byte, error) {
	stored := borrow[byte](memory, int(h.compressedSize))
	if _, err := file.ReadAt(stored, h.offset); err != nil {
		return nil, err
	}
	if h.hasChecksum && crc32.ChecksumIEEE(stored) != uint32(h.checksum) {
		return nil, errors.New("its checksum is wrong")
	}
	return stored, nil
}

// isDirect reports whether the direct page reader can decode the page.
func (h *pageHeader) isDirect() bool {
	// A few bytes can stand for any number of rows, so very long pages go to a reader that streams.
	// The direct one takes 13 bytes for each row of a page, so about 100 MB at this limit.
	const mostValues = 1 << 23
	encoding := parquet.Encoding(h.encoding)
	return (encoding == parquet.Encodings.Plain || h.isIndexed() || encoding == parquet.Encodings.PlainDict) &&
		h.values <= mostValues && h.repetitionBytes == 0 &&
		parquet.Encoding(h.levelEncoding) == parquet.Encodings.RLE
}

// isIndexed reports whether the page holds positions in a dictionary.
func (h *pageHeader) isIndexed() bool {
	encoding := parquet.Encoding(h.encoding)
	return h.kind != dictionaryPage && (encoding == parquet.Encodings.RLEDict || encoding == parquet.Encodings.PlainDict)
}

// readPageHeader reads the header at offset, of a page that ends by end.
func readPageHeader(file io.ReaderAt, offset, end int64) (pageHeader, error) {
	// A header does not give its own length. Most are short, but statistics can hold whole values.
	// The most is the limit of Arrow's C++ reader.
	const usualBytes, mostBytes = 512, 16 << 20
	if offset < 0 || offset >= end {
		return pageHeader{}, fmt.Errorf("a page at byte %d would lie outside the file", offset)
	}
	for length := int64(usualBytes); ; length *= 8 {
		bytes := make([]byte, min(length, end-offset))
		if _, err := file.ReadAt(bytes, offset); err != nil {
			return pageHeader{}, fmt.Errorf("reading at byte %d: %w", offset, err)
		}
		h, err := parsePageHeader(bytes)
		h.offset += offset
		switch {
		case err != nil && length < min(end-offset, mostBytes):
		case err != nil:
			return h, fmt.Errorf("the page header at byte %d: %w", offset, err)
		case min(h.size, h.compressedSize, h.values, h.nulls, h.rows, h.levelBytes, h.repetitionBytes) < 0 || h.end() > end ||
			h.levelBytes > min(h.size, h.compressedSize):
			return h, fmt.Errorf("the page at byte %d has impossible sizes", offset)
		default:
			return h, nil
		}
	}
}

func parsePageHeader(bytes []byte) (pageHeader, error) {
	h := pageHeader{isCompressed: true, levelEncoding: int32(parquet.Encodings.RLE)}
	protocol, rest := newThriftReader(bytes)
	err := h.readStruct(protocol, 0)
	h.offset, h.hasChecksum = int64(len(bytes)-rest.Len()), h.seen[0]&(1<<checksumField) != 0
	if err == nil && !h.isComplete() {
		err = errors.New("it lacks a required field")
	}
	return h, err
}

// readStruct reads the header itself if parent is 0, and otherwise the struct that is its field parent.
func (h *pageHeader) readStruct(protocol thrift.TProtocol, parent int16) error {
	ctx := context.Background()
	_, err := protocol.ReadStructBegin(ctx)
	for err == nil {
		var kind thrift.TType
		var id int16
		if _, kind, id, err = protocol.ReadFieldBegin(ctx); err != nil {
			break
		}
		switch number := h.number(parent, id); {
		case kind == thrift.STOP:
			return protocol.ReadStructEnd(ctx)
		case kind == thrift.STRUCT && parent == 0 && id > 0:
			err = h.readStruct(protocol, id)
		case kind == thrift.I32 && number != nil:
			*number, err = protocol.ReadI32(ctx)
			h.seen[parent] |= 1 << id
		case kind == thrift.BOOL && parent == dataV2Field && id == isCompressedField:
			h.isCompressed, err = protocol.ReadBool(ctx)
		default:
			err = protocol.Skip(ctx, kind)
		}
	}
	return err
}

// The fields of PageHeader that hold each kind of page's own header.
const (
	dataField       = 5
	dictionaryField = 7
	dataV2Field     = 8
)

const (
	checksumField = 4
	// isCompressedField is the one field of DataPageHeaderV2 that is read and is no integer.
	isCompressedField = 7
)

// isComplete reports whether the header has the fields that its kind requires. In each struct, they are the first.
func (h *pageHeader) isComplete() bool {
	has := func(parent, fields int) bool { return bits.TrailingZeros8(^h.seen[parent]>>1) >= fields }
	switch h.kind {
	case dataPage:
		return has(0, 3) && has(dataField, 4)
	case dictionaryPage:
		return has(0, 3) && has(dictionaryField, 2)
	case dataPageV2:
		return has(0, 3) && has(dataV2Field, 6)
	default:
		return has(0, 3)
	}
}

// number returns where an integer field goes, by the field ids of parquet.thrift, or nil.
func (h *pageHeader) number(parent, id int16) *int32 {
	var fields [7]*int32
	switch parent {
	case 0:
		fields = [7]*int32{1: &h.kind, 2: &h.size, 3: &h.compressedSize, checksumField: &h.checksum}
	case dataField:
		fields = [7]*int32{1: &h.values, 2: &h.encoding, 3: &h.levelEncoding, 4: &h.repetitionEncoding}
	case dictionaryField:
		fields = [7]*int32{1: &h.values, 2: &h.encoding}
	case dataV2Field:
		fields = [7]*int32{1: &h.values, 2: &h.nulls, 3: &h.rows, 4: &h.encoding, 5: &h.levelBytes, 6: &h.repetitionBytes}
	}
	if id < 0 || int(id) >= len(fields) {
		return nil
	}
	return fields[id]
}
