package columnfile

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"unsafe"

	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/klauspost/compress/zstd"

	"github.com/rhumb-geo/rhumb/internal/base/unsafetext"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/internal/rows/tuning"
	"github.com/rhumb-geo/rhumb/types"
)

// flatChunk is one row group's part of a column that is read directly from its pages: numbers, strings
// or WKB that are not nested, and are stored plainly or through a dictionary.
type flatChunk struct {
	file      io.ReaderAt
	field     types.Field
	codec     compress.Compression
	width     int // of a value in bytes, and 0 for byte arrays
	optional  bool
	bigEndian bool // for a decimal that is stored as bytes
}

// page is a data or dictionary page. Values stay where decompression put them.
type page struct {
	*flatChunk
	header     pageHeader
	dictionary *page // nil unless the page holds positions in it

	data    []byte
	starts  []int32 // for byte arrays, where each one's length is in data, and where the last ends; nil if all are the longest
	longest int
	texts   *types.Column // a dictionary's strings

	nulls []bool  // by row; nil when none is NULL
	slots []int32 // by row, the number of its value in this page or in the dictionary
}

func (p *page) load(segment *segment, r *reader) error {
	body, err := p.read(&segment.memory, r)
	if err == nil {
		err = p.parse(&segment.memory, body)
	}
	if err != nil {
		return damaged("column %s, the page at byte %d: %v", p.field.Name, p.header.offset, err)
	}
	if values := p.values(); p.field.IsSpatial() && values.longest*table.BatchRows > batchBytes {
		segment.batchEnds = findBatchEnds(len(p.slots), func(row int) int {
			if p.nulls != nil && p.nulls[row] {
				return 0
			}
			return len(values.bytesAt(p.slots[row]))
		})
	}
	return nil
}

// read returns the page's body, decompressed.
func (p *page) read(memory *scratch, r *reader) ([]byte, error) {
	h := &p.header
	var brief scratch
	defer brief.giveBack()
	isCompressed, home := h.isCompressed && p.codec != compress.Codecs.Uncompressed && h.size > h.levelBytes, memory
	if isCompressed {
		home = &brief
	}
	stored, err := h.readBody(p.file, home)
	if err != nil {
		return nil, err
	}
	if !isCompressed {
		return stored[:min(h.size, h.compressedSize)], nil
	}
	// With a little room to overshoot, zstd copies in whole words.
	const overshoot = 64
	body := borrow[byte](memory, int(h.size)+overshoot)[:h.size]
	copy(body, stored[:h.levelBytes])
	values, err := r.decompress(p.codec, body[h.levelBytes:], stored[h.levelBytes:])
	if err == nil && len(values) != int(h.size-h.levelBytes) {
		err = fmt.Errorf("it holds %d bytes where its header says %d", len(values), h.size-h.levelBytes)
	}
	return body, err
}

// decompress fills out, whose length is the expected one.
func (r *reader) decompress(compression compress.Compression, out, in []byte) (_ []byte, err error) {
	if compression == compress.Codecs.Snappy {
		// Its decoder would allocate whatever length the data starts with.
		if length, _ := binary.Uvarint(in); length != uint64(len(out)) {
			return nil, fmt.Errorf("it holds %d bytes where its header says %d", length, len(out))
		}
	}
	if compression != compress.Codecs.Zstd {
		codec, err := compress.GetCodec(compression)
		if err != nil {
			return nil, err
		}
		decoded, err := compress.Decode(codec, out, in)
		if unsafe.SliceData(decoded) != unsafe.SliceData(out) {
			copy(out, decoded)
		}
		return decoded, err
	}
	// arrow-go's one shared decoder serves at most four threads, and would grow out without bound.
	if r.zstd == nil {
		r.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true))
		if err != nil {
			return nil, err
		}
	}
	return r.zstd.DecodeAll(in, out[:0])
}

func (p *page) parse(memory *scratch, body []byte) error {
	rows := int(p.header.values)
	if p.header.kind == dictionaryPage {
		if err := p.index(memory, body, rows); err != nil || p.field.Type.Physical() != types.Varchar {
			return err
		}
		texts := make([]string, rows)
		for i := range texts {
			texts[i] = unsafetext.String(p.bytesAt(int32(i)))
		}
		p.texts = tuning.WithMemo(types.NewColumn(p.field.Type, texts, nil))
		return nil
	}
	body, present, err := p.parseNulls(memory, body)
	if err != nil {
		return err
	}
	slots := types.AllRows(present)
	if p.dictionary == nil {
		err = p.index(memory, body, present)
	} else if present > 0 {
		slots, err = p.parsePositions(memory, body, present)
	}
	p.slots = slots
	if err != nil || p.nulls == nil {
		return err
	}
	p.slots = borrow[int32](memory, rows)
	for row, null := range p.nulls {
		p.slots[row] = -1
		if !null {
			p.slots[row], slots = slots[0], slots[1:]
		}
	}
	return nil
}

// parseNulls reads the definition levels, and returns what follows them and how many rows have a value.
func (p *page) parseNulls(memory *scratch, body []byte) (rest []byte, present int, err error) {
	rows, length := int(p.header.values), int(p.header.levelBytes)
	if p.header.kind == dataPage && p.optional {
		if len(body) < 4 {
			return nil, 0, errShortPage
		}
		length, body = int(binary.LittleEndian.Uint32(body)), body[4:]
	}
	if length > len(body) {
		return nil, 0, errShortPage
	}
	if !p.optional || isAllOnes(body[:length], rows) {
		return body[length:], rows, nil
	}
	levels := borrow[int32](memory, rows)
	if greatest, err := decodeRuns(levels, body[:length], 1); err != nil || greatest > 1 {
		return nil, 0, errors.New("its definition levels are unreadable")
	}
	p.nulls = borrow[bool](memory, rows)
	for row, level := range levels {
		p.nulls[row], present = level == 0, present+int(level)
	}
	if present == rows {
		p.nulls = nil
	}
	return body[length:], present, nil
}

func (p *page) parsePositions(memory *scratch, body []byte, count int) ([]int32, error) {
	if len(body) == 0 {
		return nil, errShortPage
	}
	positions := borrow[int32](memory, count)
	greatest, err := decodeRuns(positions, body[1:], int(body[0]))
	if entries := p.dictionary.header.values; err == nil && greatest >= uint32(entries) {
		err = fmt.Errorf("it refers to entry %d of a dictionary of %d", greatest, entries)
	}
	return positions, err
}

// index checks that body has count plain values, and finds where byte arrays start.
func (p *page) index(memory *scratch, body []byte, count int) error {
	p.data = body
	if count*cmp.Or(p.width, 4) > len(body) {
		return errShortPage
	}
	if p.width > 0 {
		return nil
	}
	if length, ok := commonLength(body, count); ok {
		p.longest = length
		return nil
	}
	starts, at, longest := borrow[int32](memory, count+1), 0, 0
	for i := range count {
		if at+4 > len(body) {
			return errShortPage
		}
		length := int(binary.LittleEndian.Uint32(body[at:]))
		starts[i], at, longest = int32(at), at+4+length, max(longest, length)
	}
	if at > min(len(body), math.MaxInt32) {
		return errShortPage
	}
	starts[count] = int32(at)
	p.starts, p.longest = starts, longest
	return nil
}

// commonLength reports whether count byte arrays are all there and of one length, as points are.
func commonLength(body []byte, count int) (length int, ok bool) {
	if count == 0 {
		return 0, true
	}
	first := binary.LittleEndian.Uint32(body)
	stride := int(first) + 4
	if stride > len(body)/count {
		return 0, false
	}
	for at, end := 0, count*stride; at < end; at += stride {
		if binary.LittleEndian.Uint32(body[at:at+4]) != first {
			return 0, false
		}
	}
	return int(first), true
}

// values returns the page that slots refer to.
func (p *page) values() *page {
	if p.dictionary != nil {
		return p.dictionary
	}
	return p
}

func (p *page) bytesAt(slot int32) []byte {
	if p.starts == nil {
		end := int(slot+1) * (4 + p.longest)
		return p.data[end-p.longest : end : end]
	}
	end := p.starts[slot+1]
	return p.data[p.starts[slot]+4 : end : end]
}
