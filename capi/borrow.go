package capi

// arrow-go releases what it imports, and a worker only lends its batches. So it is given stand-ins,
// whose release frees nothing.

/*
#include "binding.h"

void borrowed_schema_release(struct ArrowSchema *schema) { schema->release = NULL; }
void borrowed_array_release(struct ArrowArray *array) { array->release = NULL; }
*/
import "C"

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"runtime"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/cdata"

	"github.com/rhumb-geo/rhumb/internal/base/limit"
)

// borrower imports batches. It keeps the last schema, which costs as much to import as a batch and
// seldom changes.
type borrower struct {
	schema        *arrow.Schema
	structure     *arrow.StructType
	known, latest []byte // descriptions of schemas
}

// borrow returns a record that reads the array's buffers in place. The caller releases it.
func (b *borrower) borrow(schema *C.struct_ArrowSchema, values *C.struct_ArrowArray) (record arrow.RecordBatch, err error) {
	// arrow-go reports some faults, such as a column that is too short, by panicking.
	err = guarded(func() error {
		if err := b.learn(schema); err != nil {
			return err
		}
		// Only an array's root is ever released.
		root := *values
		root.release, root.private_data = (*[0]byte)(C.borrowed_array_release), nil
		imported, err := cdata.ImportCArrayWithType((*cdata.CArrowArray)(unsafe.Pointer(&root)), b.structure)
		if err != nil {
			return err
		}
		defer imported.Release()
		record = array.RecordFromStructArray(imported.(*array.Struct), b.schema)
		return nil
	})
	if err != nil {
		return nil, misuse("the batch is not a valid Arrow struct: %w", err)
	}
	return record, nil
}

func (b *borrower) learn(schema *C.struct_ArrowSchema) (err error) {
	if b.latest, err = describe(b.latest[:0], schema, 0); err != nil || bytes.Equal(b.latest, b.known) {
		return err
	}
	var pinner runtime.Pinner
	defer pinner.Unpin()
	imported, err := cdata.ImportCArrowSchema((*cdata.CArrowSchema)(unsafe.Pointer(standIn(schema, &pinner))))
	if err == nil {
		b.schema, b.structure = imported, arrow.StructOf(imported.Fields()...)
		b.known, b.latest = b.latest, b.known
	}
	return err
}

// describe appends bytes that differ for any two schemas that do.
func describe(dst []byte, schema *C.struct_ArrowSchema, depth int) (_ []byte, err error) {
	if schema == nil || depth > limit.Nesting {
		return dst, fmt.Errorf("its schema lacks a child, or nests past %d levels", limit.Nesting)
	}
	metadata := metadataOf(schema)
	for _, number := range [...]int{int(schema.flags), int(schema.n_children), len(metadata)} {
		dst = binary.AppendVarint(dst, int64(number))
	}
	dst = append(append(dst, C.GoString(schema.format)...), 0)
	dst = append(append(dst, C.GoString(schema.name)...), 0)
	dst = append(dst, metadata...)
	for _, child := range unsafe.Slice(schema.children, schema.n_children) {
		if dst, err = describe(dst, child, depth+1); err != nil {
			return dst, err
		}
	}
	if schema.dictionary == nil {
		return append(dst, 0), nil
	}
	return describe(append(dst, 1), schema.dictionary, depth+1)
}

// metadataOf returns a schema's encoded keys and values, or nothing if it has none.
func metadataOf(schema *C.struct_ArrowSchema) []byte {
	start := (*byte)(unsafe.Pointer(schema.metadata))
	numberAt := func(offset int) int {
		return int(int32(binary.NativeEndian.Uint32(unsafe.Slice(start, offset+4)[offset:])))
	}
	if start == nil || numberAt(0) == 0 {
		return nil
	}
	size := 4
	for range 2 * numberAt(0) {
		size += 4 + numberAt(size)
	}
	return unsafe.Slice(start, size)
}

func standIn(schema *C.struct_ArrowSchema, pinner *runtime.Pinner) *C.struct_ArrowSchema {
	lent := *schema
	lent.release, lent.private_data = (*[0]byte)(C.borrowed_schema_release), nil
	pinner.Pin(&lent)
	var children []*C.struct_ArrowSchema
	for _, child := range unsafe.Slice(schema.children, schema.n_children) {
		children = append(children, standIn(child, pinner))
	}
	lent.children = unsafe.SliceData(children)
	pinner.Pin(lent.children)
	var values *C.struct_ArrowSchema
	if schema.dictionary != nil {
		lent.dictionary = standIn(schema.dictionary, pinner)
		values = lent.dictionary
	} else if len(children) == 2 && C.GoString(schema.format) == "+r" {
		values = children[1]
	}
	// arrow-go drops the metadata of encoded values, which is where their GeoArrow extension may be named.
	if values != nil && metadataOf(values) != nil {
		lent.metadata = values.metadata
	}
	return &lent
}
