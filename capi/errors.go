package capi

// #include "binding.h"
import "C"

import (
	"errors"
	"runtime/debug"
	"strings"
	"unsafe"

	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// call runs the body of an exported function, and turns its error or its panic into C's.
func call(body func() error) *C.rhumb_error {
	if err := guarded(body); err != nil {
		return exportError(err)
	}
	return nil
}

func guarded(body func() error) (err error) {
	// Arrow buffers are the host's memory, so a bad address in one is an error and not our crash.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = types.Errorf(types.GenericInternalError, "%v", cause)
		}
	}()
	return body()
}

// exportError puts the error and its strings in one allocation, so that one free undoes it.
func exportError(err error) *C.rhumb_error {
	code := string(types.CodeOf(err, types.GenericInternalError))
	text := code + "\x00" + cText(err.Error()) + "\x00"
	block := C.malloc(C.size_t(C.sizeof_rhumb_error + len(text)))
	tail := unsafe.Add(block, C.sizeof_rhumb_error)
	copy(unsafe.Slice((*byte)(tail), len(text)), text)
	out := blank((*C.rhumb_error)(block))
	out.code, out.message, out.row = (*C.char)(tail), (*C.char)(unsafe.Add(tail, len(code)+1)), C.int64_t(rowOf(err))
	return out
}

// cText makes a message UTF-8 without zero bytes. It may quote a value, whose zero would cut it short.
func cText(message string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(message, "\uFFFD"), "\x00", `\0`)
}

func rowOf(err error) int32 {
	if failure, ok := errors.AsType[registry.RowError](err); ok {
		return failure.Row
	}
	if failure, ok := errors.AsType[serde.ArrowRowError](err); ok {
		return failure.Row
	}
	return -1
}

// renumbered returns err, with the row that it blames, if any, counted through rows.
func renumbered(err error, rows []int32) error {
	if row := rowOf(err); row >= 0 {
		return registry.RowError{Row: rows[row], Err: err}
	}
	return err
}

// misuse is the error for a call that breaks the rules of rhumb.h.
func misuse(format string, args ...any) error {
	return types.Errorf(types.GenericUserError, format, args...)
}

func missing(parameter string) error { return misuse("%s is NULL", parameter) }

// exportText gives the caller a copy of text, for rhumb_free.
func exportText(text string, out **C.char) { *blank(out) = C.CString(text) }

// blank zeroes C memory that pointers are about to be stored in. Go's write barrier reads the pointers
// that an assignment replaces, so they must not be garbage.
func blank[T any](out *T) *T {
	clear(unsafe.Slice((*byte)(unsafe.Pointer(out)), unsafe.Sizeof(*out)))
	return out
}

//export rhumb_free
func rhumb_free(errorOrText unsafe.Pointer) { C.free(errorOrText) }
