package columnfile

import (
	"encoding/binary"
	"io"

	"github.com/rhumb-geo/rhumb/internal/base/limit"
)

// arrow-go trusts a schema's flatbuffer: it follows any offset, and allocates whatever the counts say, outside
// its allocator, and running out of memory is fatal in Go. Go's flatbuffers package has no verifier, so here is one.

// slotKind says what a field of a flatbuffer's table holds. Besides required, just one of its members is set.
type slotKind struct {
	scalar, scalars int // the bytes of a number, or of each in a vector
	text, required  bool
	table, tables   *[]slotKind
	union           map[byte][]slotKind // by the tag in the slot before; a table that is not listed has no fields
}

// The tables of Arrow's Message.fbs, File.fbs and Schema.fbs, as their fields in order.
var (
	byteSlot, shortSlot, intSlot, longSlot = slotKind{scalar: 1}, slotKind{scalar: 2}, slotKind{scalar: 4}, slotKind{scalar: 8}

	metadataSlot    = slotKind{tables: &[]slotKind{{text: true}, {text: true}}}
	integerTable    = []slotKind{intSlot, byteSlot}
	dictionaryTable = []slotKind{longSlot, {table: &integerTable}, byteSlot, shortSlot}
	typeTables      = map[byte][]slotKind{
		2: integerTable, 3: {shortSlot}, 7: {intSlot, intSlot, intSlot}, 8: {shortSlot}, 9: {shortSlot, intSlot},
		10: {shortSlot, {text: true}}, 11: {shortSlot}, 14: {shortSlot, {scalars: 4}}, 15: {intSlot}, 16: {intSlot},
		17: {byteSlot}, 18: {shortSlot},
	}
	fieldTable   []slotKind
	schemaTable  = []slotKind{shortSlot, {tables: &fieldTable, required: true}, metadataSlot, {scalars: 8}}
	messageTable = []slotKind{shortSlot, byteSlot, {union: map[byte][]slotKind{1: schemaTable}}, longSlot, metadataSlot}
	footerTable  = []slotKind{shortSlot, {table: &schemaTable}, {scalars: 24}, {scalars: 24}, metadataSlot}
)

func init() { // since a field holds fields
	fieldTable = []slotKind{{text: true}, byteSlot, byteSlot, {union: typeTables}, {table: &dictionaryTable}, {tables: &fieldTable}, metadataSlot}
}

// checkIPCSchema checks the schema at the start of a stream, or in the footer of a file.
func checkIPCSchema(content io.ReaderAt, size int64, format Format) error {
	// A stream starts with a mark, a length and the schema's message. A file ends with the footer,
	// its length and a mark.
	lengthAt, root := int64(4), messageTable
	if format == ArrowFile {
		lengthAt, root = size-int64(4+len("ARROW1")), footerTable
	}
	var length uint32
	if err := binary.Read(io.NewSectionReader(content, lengthAt, 4), binary.LittleEndian, &length); err != nil || int64(length) > size {
		return damaged("its Arrow schema has no sound length")
	}
	start := lengthAt + 4
	if format == ArrowFile {
		start = lengthAt - int64(length)
	}
	bytes := make([]byte, length)
	if _, err := content.ReadAt(bytes, start); err != nil {
		return damaged("reading its Arrow schema: %v", err)
	}
	v := verifier{bytes: bytes, room: len(bytes)}
	v.table(v.follow(0), root, 0)
	if v.failed {
		return damaged("its Arrow schema has impossible offsets or counts")
	}
	// Arrow 0.8 brought version 4, and none is newer than 5. They are numbered from 0. An early footer may give none.
	if at := v.slot(v.follow(0), 0); format == ArrowStream && (at == 0 || v.number(at, 2) < 3 || v.number(at, 2) > 4) {
		return damaged("its Arrow schema is of an unknown version")
	}
	return nil
}

// verifier checks that each part of a flatbuffer lies inside it and is aligned. Once it has failed, all numbers are 0.
type verifier struct {
	bytes  []byte
	room   int // for further tables, each of which takes bytes
	failed bool
}

func (v *verifier) require(condition bool) { v.failed = v.failed || !condition }

func (v *verifier) number(at, size int) int {
	v.require(at >= 0 && at%size == 0 && at+size <= len(v.bytes))
	if v.failed {
		return 0
	}
	return int(littleEndianPrefix(v.bytes[at : at+size]))
}

// follow returns the place that the offset at a place refers to.
func (v *verifier) follow(at int) int {
	offset := v.number(at, 4)
	v.require(offset > 0)
	return at + offset
}

// slot returns the place of a table's field, or 0 if it is absent. A vtable has two sizes, and then each field's offset.
func (v *verifier) slot(table, field int) int {
	vtable := table - int(int32(v.number(table, 4)))
	size, entry := v.number(vtable, 2), 4+2*field
	v.require(size%2 == 0 && vtable+size <= len(v.bytes))
	if entry >= size || v.number(vtable+entry, 2) == 0 {
		return 0
	}
	return table + v.number(vtable+entry, 2)
}

// vector returns the start and end of the elements of the vector that the offset at a place refers to.
func (v *verifier) vector(at, elementBytes int) (start, end int) {
	start = v.follow(at) + 4
	end = start + v.number(start-4, 4)*elementBytes
	v.require(end <= len(v.bytes))
	return start, end
}

func (v *verifier) table(table int, fields []slotKind, depth int) {
	// A map takes two levels of Arrow's for one of its own, and a field lies in a schema in a message, over its type.
	v.room--
	v.require(v.room >= 0 && depth <= 2*limit.Nesting+4)
	v.slot(table, 0) // a table without fields has a vtable too
	for i, kind := range fields {
		switch at := v.slot(table, i); {
		case at == 0:
			v.require(!kind.required)
		case kind.scalar > 0:
			v.number(at, kind.scalar)
		case kind.scalars > 0:
			v.vector(at, kind.scalars)
		case kind.text:
			_, end := v.vector(at, 1)
			v.require(v.number(end, 1) == 0)
		case kind.table != nil:
			v.table(v.follow(at), *kind.table, depth+1)
		case kind.tables != nil:
			for next, end := v.vector(at, 4); next < end && !v.failed; next += 4 {
				v.table(v.follow(next), *kind.tables, depth+1)
			}
		default:
			v.table(v.follow(at), kind.union[byte(v.number(v.slot(table, i-1), 1))], depth+1)
		}
	}
}
