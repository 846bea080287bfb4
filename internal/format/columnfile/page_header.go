package columnfile

import (
	"context"
	"io"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/thrift/lib/go/thrift"
)

// The kinds of page, as Parquet numbers them.
const (
	dataPage       = 0
	dictionaryPage = 2
	dataPageV2     = 3
)

// pageHeader is what the direct page reader needs of Parquet's PageHeader, which arrow-go keeps to itself.
type pageHeader struct {
	offset                  int64 // of the body
	kind                    int32
	size, compressedSize    int32
	checksum                int32
	values                  int32 // NULLs included
	encoding, levelEncoding int32
	// A version 2 page starts with its levels, which are not compressed.
	levelBytes, repetitionBytes int32
	hasChecksum, isCompressed   bool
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
	for length := int64(usualBytes); ; length *= 8 {
		bytes := make([]byte, min(length, end-offset))
		if _, err := file.ReadAt(bytes, offset); err != nil {
			return pageHeader{}, damaged("reading at byte %d: %v", offset, err)
		}
		h, err := parsePageHeader(bytes)
		h.offset += offset
		switch {
		case err != nil && length < min(end-offset, mostBytes):
		case err != nil:
			return h, damaged("the page header at byte %d: %v", offset, err)
		case min(h.size, h.compressedSize, h.values, h.levelBytes) < 0 || h.offset+int64(h.compressedSize) > end ||
			h.levelBytes > min(h.size, h.compressedSize):
			return h, damaged("the page at byte %d has impossible sizes", offset)
		default:
			return h, nil
		}
	}
}

func parsePageHeader(bytes []byte) (pageHeader, error) {
	h := pageHeader{isCompressed: true, levelEncoding: int32(parquet.Encodings.RLE)}
	buffer := thrift.NewTMemoryBufferLen(0)
	buffer.Write(bytes)
	protocol := thrift.NewTCompactProtocolConf(buffer, &thrift.TConfiguration{MaxMessageSize: int32(len(bytes))})
	err := h.readStruct(protocol, 0)
	h.offset = int64(len(bytes) - buffer.Len())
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
			h.hasChecksum = h.hasChecksum || number == &h.checksum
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

// isCompressedField is the one field of DataPageHeaderV2 that is read and is no integer.
const isCompressedField = 7

// number returns where an integer field goes, by the field ids of parquet.thrift, or nil.
func (h *pageHeader) number(parent, id int16) *int32 {
	var fields [7]*int32
	switch parent {
	case 0:
		fields = [7]*int32{1: &h.kind, 2: &h.size, 3: &h.compressedSize, 4: &h.checksum}
	case dataField:
		fields = [7]*int32{1: &h.values, 2: &h.encoding, 3: &h.levelEncoding}
	case dictionaryField:
		fields = [7]*int32{1: &h.values, 2: &h.encoding}
	case dataV2Field:
		fields = [7]*int32{1: &h.values, 4: &h.encoding, 5: &h.levelBytes, 6: &h.repetitionBytes}
	}
	if id < 0 || int(id) >= len(fields) {
		return nil
	}
	return fields[id]
}
