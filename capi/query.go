package capi

/*
#include "binding.h"

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out) { return stream->get_schema(stream, out); }
*/
import "C"

import (
	"cmp"
	"fmt"
	"strings"
	"sync"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/cdata"

	"github.com/rhumb-geo/rhumb"
	"github.com/rhumb-geo/rhumb/types"
)

// sqlQuery is a statement and the streams that it may name.
type sqlQuery struct {
	sql      string
	settings *settings
	network  rhumb.Network
	streams  map[string]array.RecordReader // nil once the statement has been planned

	// The statement's goroutines warn outside of any call on the handle.
	warning  sync.Mutex
	warnings strings.Builder
}

func (*sqlQuery) kind() string  { return "a query" }
func (q *sqlQuery) size() int64 { return int64(len(q.sql)) }

func (q *sqlQuery) close() error {
	q.releaseStreams()
	return nil
}

func (q *sqlQuery) releaseStreams() {
	for _, stream := range q.streams {
		stream.Release()
	}
	q.streams = nil
}

func (q *sqlQuery) warn(message string) {
	q.warning.Lock()
	defer q.warning.Unlock()
	fmt.Fprintln(&q.warnings, message)
}

var errQueryRan = misuse("the query has already run")

//export rhumb_open_query
func rhumb_open_query(sql *C.const_char, query *C.rhumb_handle) *C.rhumb_error {
	return withSettings(func(s *settings) error {
		switch {
		case sql == nil:
			return missing("sql")
		case query == nil:
			return missing("query")
		}
		*query = open(&sqlQuery{sql: C.GoString(sql), settings: s, streams: map[string]array.RecordReader{}})
		return nil
	})
}

//export rhumb_query_add_table
func rhumb_query_add_table(query C.rhumb_handle, name *C.const_char, table *C.struct_ArrowArrayStream) *C.rhumb_error {
	return use(query, func(_ *handle, q *sqlQuery) error {
		switch {
		case name == nil:
			return missing("name")
		case table == nil:
			return missing("table")
		case q.streams == nil:
			return errQueryRan
		}
		key := C.GoString(name)
		if q.streams[key] != nil {
			return misuse("the query already has a table %s", key)
		}
		stream, err := importStream((*cdata.CArrowArrayStream)(unsafe.Pointer(table)))
		if err != nil {
			return misuse("table %s: %w", key, err)
		}
		q.streams[key] = stream
		return nil
	})
}

//export rhumb_query_run
func rhumb_query_run(query C.rhumb_handle, result *C.struct_ArrowArrayStream) *C.rhumb_error {
	return use(query, func(h *handle, q *sqlQuery) error {
		switch {
		case result == nil:
			return missing("result")
		case q.streams == nil:
			return errQueryRan
		}
		defer q.releaseStreams()
		options := rhumb.Options{
			Tables: map[string]rhumb.Table{}, Threads: q.settings.threads, Warn: q.warn, Network: q.network,
			MemoryLimit: cmp.Or(h.budget.Load(), q.settings.memoryLimit), Allocator: allocator,
		}
		for name, stream := range q.streams {
			options.Tables[name] = rhumb.Stream(stream)
		}
		rows, err := rhumb.Query(h.ctx, q.settings.functions, q.sql, options)
		if err != nil {
			return err
		}
		defer rows.Release()
		cdata.ExportRecordReader(codedResult{rows}, (*cdata.CArrowArrayStream)(unsafe.Pointer(blank(result))))
		return nil
	})
}

//export rhumb_query_warnings
func rhumb_query_warnings(query C.rhumb_handle, lines **C.char) *C.rhumb_error {
	return share(query, func(_ *handle, q *sqlQuery) error {
		if lines == nil {
			return missing("lines")
		}
		q.warning.Lock()
		defer q.warning.Unlock()
		exportText(cText(q.warnings.String()), lines)
		return nil
	})
}

// importStream takes a stream over. The schema is read at once, and no batch is.
func importStream(stream *cdata.CArrowArrayStream) (array.RecordReader, error) {
	// arrow-go would call through the null pointers of a released stream.
	if (*C.struct_ArrowArrayStream)(unsafe.Pointer(stream)).release == nil {
		return nil, misuse("the stream has been released")
	}
	var declared C.struct_ArrowSchema // stays without children if this fails, and then so does the import
	if C.get_schema((*C.struct_ArrowArrayStream)(unsafe.Pointer(stream)), &declared) == 0 {
		defer cdata.ReleaseCArrowSchema((*cdata.CArrowSchema)(unsafe.Pointer(&declared)))
	}
	reader, err := cdata.ImportCRecordReader(stream, nil)
	if err != nil {
		return nil, err
	}
	records := reader.(array.RecordReader)
	markOrdered(records.Schema().Fields(), &declared)
	return records, nil
}

// markOrdered mends the fields' dictionary types, since arrow-go looks for that flag on the entries' schema.
func markOrdered(fields []arrow.Field, parent *C.struct_ArrowSchema) {
	for i, child := range unsafe.Slice(parent.children, min(int(parent.n_children), len(fields))) {
		switch t := fields[i].Type.(type) {
		case *arrow.DictionaryType:
			t.Ordered = child.flags&C.ARROW_FLAG_DICTIONARY_ORDERED != 0
		case arrow.NestedType:
			markOrdered(t.Fields(), child)
		}
	}
}

// codedResult puts the code into its error's text, which is all that an Arrow stream can report.
type codedResult struct{ *rhumb.Result }

func (r codedResult) Err() error {
	err := r.Result.Err()
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %s", types.CodeOf(err, types.GenericInternalError), cText(err.Error()))
}
