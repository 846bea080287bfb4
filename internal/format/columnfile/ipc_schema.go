package columnfile

import (
	"encoding/binary"
	"io"

	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/rhumb-geo/rhumb/internal/base/limit"
)

// arrow-go allocates whatever the counts in a schema say, outside its allocator, and running out of
// memory is fatal in Go. So they are checked first. Offsets that point outside panic, which explain catches.

// The numbers of fields in Arrow's Message.fbs, File.fbs and Schema.fbs.
const (
	messageHeader, footerSchema                 = 2, 1
	schemaFields, schemaMetadata                = 1, 2
	fieldChildren, fieldMetadata                = 5, 6
	fieldTypeTag, fieldType, unionTag, unionIDs = 2, 3, 14, 1
)

// checkIPCSchema checks the schema at the start of a stream, or in the footer of a file.
func checkIPCSchema(content io.ReaderAt, size int64, format Format) error {
	// A stream starts with a mark, a length and the schema's message. A file ends with the footer,
	// its length and a mark.
	lengthAt, slot := int64(4), messageHeader
	if format == ArrowFile {
		lengthAt, slot = size-int64(4+len("ARROW1")), footerSchema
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
	check := schemaCheck{bytes: bytes, room: len(bytes)}
	schema, ok := check.child(check.table(0), slot)
	if !ok || !check.fields(schema, schemaFields, schemaMetadata, 0) {
		return damaged("its Arrow schema has impossible counts")
	}
	return nil
}

type schemaCheck struct {
	bytes []byte
	room  int // for further elements of vectors, each of which takes bytes
}

// table returns the table that the offset at a place refers to.
func (c *schemaCheck) table(at flatbuffers.UOffsetT) *flatbuffers.Table {
	return &flatbuffers.Table{Bytes: c.bytes, Pos: at + flatbuffers.GetUOffsetT(c.bytes[at:])}
}

// offsetOf returns 0 for a field that is absent. A vtable has two bytes for each slot, after two sizes.
func offsetOf(t *flatbuffers.Table, slot int) flatbuffers.UOffsetT {
	return flatbuffers.UOffsetT(t.Offset(flatbuffers.VOffsetT(4 + 2*slot)))
}

func (c *schemaCheck) child(t *flatbuffers.Table, slot int) (_ *flatbuffers.Table, ok bool) {
	if offset := offsetOf(t, slot); offset != 0 {
		return c.table(t.Pos + offset), true
	}
	return nil, false
}

// count returns a vector's length, and whether there is room for it.
func (c *schemaCheck) count(t *flatbuffers.Table, slot int) (n int, ok bool) {
	if offset := offsetOf(t, slot); offset != 0 {
		n = t.VectorLen(offset)
	}
	c.room -= n
	return n, c.room >= 0
}

// fields checks a schema or a field, given the slots of its fields and of its metadata.
func (c *schemaCheck) fields(parent *flatbuffers.Table, slot, metadataSlot, depth int) bool {
	c.count(parent, metadataSlot)
	n, ok := c.count(parent, slot)
	for i := 0; i < n && ok; i++ {
		field := c.table(parent.Vector(offsetOf(parent, slot)) + flatbuffers.UOffsetT(4*i))
		if union, has := c.child(field, fieldType); has && field.GetByteSlot(4+2*fieldTypeTag, 0) == unionTag {
			c.count(union, unionIDs)
		}
		// A map takes two levels of Arrow's for one of its own.
		ok = depth <= 2*limit.Nesting && c.fields(field, fieldChildren, fieldMetadata, depth+1)
	}
	return ok
}
