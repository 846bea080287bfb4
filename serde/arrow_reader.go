package serde

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/rhumb-geo/rhumb/internal/rows/arrowbridge"
	"github.com/rhumb-geo/rhumb/types"
)

// TypeLookup returns the type of a name, or nil. A registry's Type method is one.
type TypeLookup func(name string) *types.Type

// FieldsFromArrow returns the SQL fields that an Arrow schema is read as. lookup, which may be nil,
// finds users' logical types; a column of a type that nobody knows is read as its physical type.
//
// Each SQL type holds every value of the Arrow type: unsigned integers widen, those of 64 bits to decimal(20,0),
// and a UUID or an interval is text. The fields remember their Arrow types, for an [ArrowWriter] to restore.
func FieldsFromArrow(schema *arrow.Schema, lookup TypeLookup) ([]types.Field, error) {
	return arrowbridge.ImportFields(schema.Fields(), lookup, importGeometryField)
}

// ArrowReader turns Arrow arrays into columns. It belongs to one goroutine.
//
// Numbers, strings and interleaved coordinates are not copied, a dictionary stays a dictionary and a
// single run is a constant. A field's arrays may change between these forms from one call to the next.
// A column is valid until its field is read again, and while its array is.
type ArrowReader struct {
	// Warn, if set, is told once for each field that its time zone is unknown.
	Warn func(message string)

	fields   []*fieldReader
	columns  []*types.Column
	failures []ArrowRowError
}

type fieldReader struct {
	name     string
	arrays   *arrowbridge.Decoder
	geometry geoArrowReader
	warned   bool
}

// ArrowRowError says which row held a value that could not be read.
type ArrowRowError struct {
	Row int32
	Err error
}

func (e ArrowRowError) Error() string { return e.Err.Error() }
func (e ArrowRowError) Unwrap() error { return e.Err }

// NewArrowReader returns a reader of arrays as these fields, which may come from [FieldsFromArrow] or
// from what a function takes. A logical type is read from an array of its physical type, and
// geometry from binary values with no GeoArrow extension is read as Presto's serialized bytes.
func NewArrowReader(fields []types.Field) *ArrowReader {
	r := &ArrowReader{columns: make([]*types.Column, len(fields))}
	for _, field := range fields {
		f := &fieldReader{name: field.Name}
		f.arrays = arrowbridge.NewDecoder(field, f.geometry.open)
		r.fields = append(r.fields, f)
	}
	return r
}

// Read returns the record's columns, which are the reader's fields in order. Only the given rows, which
// ascend, are decoded, and the others must not be read; nil means all rows.
//
// If values are bad, the error is the first row's [ArrowRowError]. The batch is then still complete,
// with NULL for those values, and Failures lists them. After any other error there is no batch.
func (r *ArrowReader) Read(record arrow.RecordBatch, rows []int32) (types.Batch, error) {
	if int(record.NumCols()) != len(r.fields) {
		return types.Batch{}, types.Errorf(types.GenericUserError,
			"an Arrow batch has %d columns where %d are expected", record.NumCols(), len(r.fields))
	}
	r.failures = r.failures[:0]
	for i := range r.fields {
		s := arrowbridge.SpanOf(record.Column(i).Data())
		s.Length = min(s.Length, int(record.NumRows()))
		if err := r.read(i, record.Schema().Field(i), s, rows); err != nil {
			return types.Batch{}, err
		}
	}
	return types.Batch{Columns: r.columns, Rows: int(record.NumRows())}, r.firstFailure()
}

// ReadColumn is Read for field i alone. field gives the array's metadata.
func (r *ArrowReader) ReadColumn(i int, field arrow.Field, values arrow.Array, rows []int32) (*types.Column, error) {
	r.failures = r.failures[:0]
	if err := r.read(i, field, arrowbridge.SpanOf(values.Data()), rows); err != nil {
		return nil, err
	}
	return r.columns[i], r.firstFailure()
}

// Failures returns the first error of each row that failed in the last call, in order of row.
func (r *ArrowReader) Failures() []ArrowRowError { return r.failures }

func (r *ArrowReader) firstFailure() error {
	if len(r.failures) == 0 {
		return nil
	}
	slices.SortStableFunc(r.failures, func(a, b ArrowRowError) int { return cmp.Compare(a.Row, b.Row) })
	r.failures = slices.CompactFunc(r.failures, func(a, b ArrowRowError) bool { return a.Row == b.Row })
	return r.failures[0]
}

// Size returns roughly the bytes that the reader keeps for geometry and converted values.
func (r *ArrowReader) Size() int64 {
	var size int64
	for _, f := range r.fields {
		size += f.arrays.Size()
	}
	return size
}

func (r *ArrowReader) read(i int, field arrow.Field, s arrowbridge.Span, rows []int32) (err error) {
	f, name := r.fields[i], cmp.Or(r.fields[i].name, field.Name)
	if r.columns[i], err = f.arrays.Decode(field, s, rows); err != nil {
		return fmt.Errorf("column %s: %w", name, err)
	}
	for _, failure := range f.arrays.Failures() {
		r.failures = append(r.failures, ArrowRowError{failure.Row, fmt.Errorf("column %s: %w", name, failure.Err)})
	}
	if notice := f.arrays.Notice(); notice != "" && !f.warned && r.Warn != nil {
		f.warned = true
		r.Warn("column " + name + ": " + notice)
	}
	return nil
}
