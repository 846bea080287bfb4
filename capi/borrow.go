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
	"runtime"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/cdata"

	"github.com/rhumb-geo/rhumb/internal/limit"
)

// borrowRecord returns a record that reads the array's buffers in place. The caller releases it.
func borrowRecord(schema *C.struct_ArrowSchema, array *C.struct_ArrowArray) (arrow.RecordBatch, error) {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	lent, err := standIn(schema, &pinner, 0)
	if err != nil {
		return nil, err
	}
	// Only an array's root is ever released.
	root := *array
	root.release, root.private_data = (*[0]byte)(C.borrowed_array_release), nil
	var record arrow.RecordBatch
	// arrow-go reports some faults, such as a column that is too short, by panicking.
	err = guarded(func() (err error) {
		record, err = cdata.ImportCRecordBatch((*cdata.CArrowArray)(unsafe.Pointer(&root)), (*cdata.CArrowSchema)(unsafe.Pointer(lent)))
		return err
	})
	if err != nil {
		return nil, misuse("the batch is not a valid Arrow struct: %w", err)
	}
	return record, nil
}

func standIn(schema *C.struct_ArrowSchema, pinner *runtime.Pinner, depth int) (_ *C.struct_ArrowSchema, err error) {
	if schema == nil || schema.n_children < 0 || (schema.n_children > 0 && schema.children == nil) || depth > limit.Nesting {
		return nil, misuse("the batch's schema lacks a child, or nests past %d levels", limit.Nesting)
	}
	lent := *schema
	lent.release, lent.private_data = (*[0]byte)(C.borrowed_schema_release), nil
	pinner.Pin(&lent)
	var children []*C.struct_ArrowSchema
	for _, child := range unsafe.Slice(schema.children, schema.n_children) {
		if child, err = standIn(child, pinner, depth+1); err != nil {
			return nil, err
		}
		children = append(children, child)
	}
	lent.children = unsafe.SliceData(children)
	pinner.Pin(lent.children)
	var values *C.struct_ArrowSchema
	if schema.dictionary != nil {
		if lent.dictionary, err = standIn(schema.dictionary, pinner, depth+1); err != nil {
			return nil, err
		}
		values = lent.dictionary
	} else if len(children) == 2 && C.GoString(schema.format) == "+r" {
		values = children[1]
	}
	// arrow-go drops the metadata of encoded values, which is where their GeoArrow extension may be named.
	if values != nil && values.metadata != nil && *(*int32)(unsafe.Pointer(values.metadata)) > 0 {
		lent.metadata = values.metadata
	}
	return &lent, nil
}
