package csv

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/internal/base/unsafetext"
	"github.com/rhumb-geo/rhumb/internal/format/textfile"
	"github.com/rhumb-geo/rhumb/types"
)

// dialect says how a text is split into cells.
type dialect struct {
	separator byte
	// unquoted makes a quote a character like any other.
	unquoted bool
}

// opensQuote reports whether the quote at a place opens a quoted value.
func (d dialect) opensQuote(data []byte, at int) bool {
	for at > 0 && data[at-1] == ' ' {
		at--
	}
	return !d.unquoted && (at == 0 || data[at-1] == d.separator || isLineBreak(data[at-1]))
}

// block is a run of whole records, the last of which ends with a line break.
type block struct {
	data   []byte
	offset int64 // in the text
}

// chunker divides a text at record ends.
type chunker struct {
	text       io.Reader
	blockBytes int
	dialect
	skip   int64 // bytes before the first record
	offset int64
	rest   []byte
	ended  bool
}

func (c *chunker) Next(b *block) error {
	if c.offset < c.skip {
		if _, err := io.CopyN(io.Discard, c.text, c.skip); err != nil {
			return err
		}
		c.offset = c.skip
	}
	b.data, b.offset = append(b.data[:0], c.rest...), c.offset
	end := 0
	for end == 0 && !c.ended {
		if len(b.data) >= limit.ValueBytes {
			return textfile.ErrorAt(c.offset, "the record is longer than the limit of %d bytes; is a quote left open?", limit.ValueBytes)
		}
		if err := c.readMore(b); err != nil {
			return err
		}
		end = c.lastRecordEnd(b.data)
	}
	if c.ended {
		if len(b.data) == 0 {
			return io.EOF
		}
		b.data = append(b.data, '\n')
		end = len(b.data)
	}
	c.rest = append(c.rest[:0], b.data[end:]...)
	b.data = b.data[:end]
	c.offset += int64(end)
	return nil
}

// readMore doubles a block that holds no whole record, so that a long record is searched in linear time.
func (c *chunker) readMore(b *block) error {
	known := len(b.data)
	size := min(max(c.blockBytes, 2*known), limit.ValueBytes)
	b.data = slices.Grow(b.data, size-known)[:size]
	n, err := io.ReadFull(c.text, b.data[known:])
	b.data = b.data[:known+n]
	c.ended = errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
	if c.ended {
		return nil
	}
	return err
}

// lastRecordEnd returns the length of the whole records that data begins with.
func (d dialect) lastRecordEnd(data []byte) (end int) {
	for from := 0; ; {
		at := len(data)
		if i := bytes.IndexByte(data[from:], '"'); i >= 0 {
			at = from + i
		}
		for i := at; i > from; i-- {
			if isLineBreak(data[i-1]) {
				end = i
				break
			}
		}
		if at == len(data) {
			return end
		}
		if d.opensQuote(data, at) {
			at = closingQuote(data, at)
			if at < 0 {
				return end
			}
		}
		from = at + 1
	}
}

func isLineBreak(c byte) bool { return c == '\n' || c == '\r' }

// closingQuote returns the place of the quote that closes the one at opening, or -1.
func closingQuote(data []byte, opening int) int {
	for at := opening + 1; ; at += 2 {
		i := bytes.IndexByte(data[at:], '"')
		if i < 0 {
			return -1
		}
		at += i
		if at+1 == len(data) || data[at+1] != '"' {
			return at
		}
	}
}

// records is a block split into cells, none of which has been looked at yet.
type records struct {
	dialect
	quoteUse quoteUse // in all blocks so far
	text     string   // a view of the block
	offset   int64
	masks    masks
	// bounds holds -1, then the place of each separator and line break outside quotes.
	// Cell i lies between bounds[i] and bounds[i+1].
	bounds []int32
	// firsts holds each record's first cell, then the number of cells.
	firsts []int32
}

// split finds the cells of a block. On an error, the records before it remain usable.
func (r *records) split(b *block) error {
	data, separator := b.data, r.separator
	r.masks.reset(data, separator)
	marks := r.masks.appendMarks(append(r.bounds[:0], -1))
	firsts, cells := r.firsts[:0], int32(0)
	firsts = append(firsts, 0)
	var err error
	for i := 1; i < len(marks) && err == nil; i++ {
		at := marks[i]
		switch c := data[at]; {
		case c == separator:
			cells++
			marks[cells] = at
		case isLineBreak(c):
			cells++
			marks[cells] = at
			firsts = append(firsts, cells)
		case c == '"' && r.opensQuote(data, int(at)):
			i, err = r.skipQuoted(b, marks, i)
		case c == '"':
			r.quoteUse |= insideValue
		}
	}
	r.text, r.offset, r.bounds, r.firsts = unsafetext.String(data), b.offset, marks[:cells+1], firsts
	return err
}

// skipQuoted goes from the mark of an opening quote to that of its closing one.
func (r *records) skipQuoted(b *block, marks []int32, i int) (int, error) {
	opening := int(marks[i])
	closing := closingQuote(b.data, opening)
	if closing < 0 {
		return i, textfile.ErrorAt(b.offset+int64(opening), "the quote that opens here is never closed")
	}
	after := closing + 1
	for b.data[after] == ' ' {
		after++
	}
	if c := b.data[after]; c != r.separator && !isLineBreak(c) {
		return i, textfile.ErrorAt(b.offset+int64(opening), "text follows the closing quote of the value %s; "+
			`put the whole value in quotes, and write a quote inside it as ""`, textfile.Quote(unsafetext.String(b.data[opening+1:closing])))
	}
	r.quoteUse |= enclosesValue
	if r.separator == '\t' && int(marks[i+1]) < closing {
		r.quoteUse |= useOfQuotesAround(b.data[opening+1 : closing])
	}
	for int(marks[i]) < closing {
		i++
	}
	return i, nil
}

func (r *records) count() int { return len(r.firsts) - 1 }

// offsetOf returns the place of a cell in the text.
func (r *records) offsetOf(cell int32) int64 { return r.offset + int64(r.bounds[cell]) + 1 }

// raw returns a cell as it is written.
func (r *records) raw(cell int32) string {
	return r.text[r.bounds[cell]+1 : r.bounds[cell+1]]
}

// span returns where a cell, as it is written, lies in r.text.
func (r *records) span(cell int32) (start, end int) {
	return int(r.bounds[cell]) + 1, int(r.bounds[cell+1])
}

// isBlank reports whether a record holds nothing but spaces and separators.
func (r *records) isBlank(record int) bool {
	for _, c := range []byte(r.text[r.bounds[r.firsts[record]]+1 : r.bounds[r.firsts[record+1]]]) {
		if c != r.separator && c != ' ' && c != '\t' {
			return false
		}
	}
	return true
}

// isBare reports whether a raw cell is its own value, as nearly all are.
func isBare(raw string) bool { return len(raw) > 0 && raw[0] > '"' && raw[len(raw)-1] != ' ' }

// unwrap returns a raw cell's value, which is valid as long as the block and the arena's contents.
// An empty cell is NULL unless it is quoted.
func (d dialect) unwrap(raw string, arena *types.Arena) (value string, isNull bool) {
	value = strings.Trim(raw, " ")
	if value == "" || value[0] != '"' || d.unquoted {
		return value, value == ""
	}
	value = value[1 : len(value)-1]
	if strings.IndexByte(value, '"') < 0 {
		return value, false
	}
	single := arena.Bytes(len(value))[:0]
	for i := 0; i < len(value); i++ {
		single = append(single, value[i])
		if value[i] == '"' {
			i++
		}
	}
	return unsafetext.String(single), false
}
