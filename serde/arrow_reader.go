package serde

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"

	"github.com/rhumb-geo/rhumb/internal/base/provenance"
	"github.com/rhumb-geo/rhumb/types"
)

// ArrowReader turns Arrow arrays into columns. It belongs to one goroutine.
//
// Numbers, strings and interleaved coordinates are not copied, a dictionary stays a dictionary and a
// single run is a constant. A field's arrays may change between these forms from one call to the next.
// A column is valid until its field is read again, and while its array is.
type ArrowReader struct {
	// Warn, if set, is told once for each field that Z and M were dropped or that integers wrapped.
	Warn func(message string)

	fields   []types.Field
	decoders []*decoder
	columns  []*types.Column
	failures []ArrowRowError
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
	r := &ArrowReader{fields: fields, columns: make([]*types.Column, len(fields))}
	for _, field := range fields {
		r.decoders = append(r.decoders, newDecoder(field.Type, &fieldState{verbatim: provenance.Of(&field).Raw != nil}))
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
		s := spanOf(record.Column(i).Data())
		s.length = min(s.length, int(record.NumRows()))
		if err := r.read(i, record.Schema().Field(i), s, rows); err != nil {
			return types.Batch{}, err
		}
	}
	return types.Batch{Columns: r.columns, Rows: int(record.NumRows())}, r.firstFailure()
}

// ReadColumn is Read for field i alone. field gives the array's metadata.
func (r *ArrowReader) ReadColumn(i int, field arrow.Field, values arrow.Array, rows []int32) (*types.Column, error) {
	r.failures = r.failures[:0]
	if err := r.read(i, field, spanOf(values.Data()), rows); err != nil {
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
	for _, d := range r.decoders {
		size += d.arena.Size()
	}
	return size
}

func (r *ArrowReader) read(i int, field arrow.Field, s span, rows []int32) (err error) {
	d, name := r.decoders[i], cmp.Or(r.fields[i].Name, field.Name)
	defer func() {
		// Offsets are checked, to name their row. Missing buffers and children are left to Go's bounds checks.
		if cause := recover(); cause != nil {
			err = damaged(fmt.Errorf("%v", cause))
		}
		if err != nil {
			err = fmt.Errorf("column %s: %w", name, err)
		}
	}()
	if err := s.checkSize(); err != nil {
		return err
	}
	if rows == nil {
		rows = types.AllRows(s.length)
	}
	if len(rows) > 0 && (rows[0] < 0 || int(rows[len(rows)-1]) >= s.length) {
		return types.Errorf(types.GenericUserError, "the selection has rows outside the array's %d", s.length)
	}
	d.arena.Reset()
	field.Type = s.data.DataType()
	if r.columns[i], err = d.decode(field, s, rows); err != nil {
		return err
	}
	for _, failure := range d.failures {
		r.failures = append(r.failures, ArrowRowError{failure.Row, fmt.Errorf("column %s: %w", name, failure.Err)})
	}
	if d.notice != "" && !d.warned && r.Warn != nil {
		d.warned = true
		r.Warn("column " + name + ": " + d.notice)
	}
	return nil
}

// fieldState is what the decoders of one field share.
type fieldState struct {
	arena    types.Arena
	verbatim bool
	files    Decoder
	notice   string
	warned   bool
}

// decoder reads arrays as one SQL type, and keeps the buffers for it.
type decoder struct {
	*fieldState
	typ      *types.Type
	out      *types.Column
	children []*decoder // of an array's elements, or a row's fields
	entries  *decoder   // of a dictionary's or of runs' values, made when first needed
	columns  []*types.Column
	present  []int32
	selected []int32 // rows of children or entries
	failures []ArrowRowError
}

func newDecoder(t *types.Type, state *fieldState) *decoder {
	d := &decoder{fieldState: state, typ: t, out: types.NewBuffer(t)}
	if t.Element() != nil {
		d.children = append(d.children, newDecoder(t.Element(), state))
	}
	for _, field := range t.Fields() {
		d.children = append(d.children, newDecoder(field.Type, state))
	}
	d.columns = make([]*types.Column, len(d.children))
	return d
}

// decode returns a column as long as the span, in which only the given rows mean anything.
func (d *decoder) decode(field arrow.Field, s span, rows []int32) (*types.Column, error) {
	d.failures = d.failures[:0]
	if err := s.checkSize(); err != nil {
		return nil, err
	}
	switch t := s.layoutType().(type) {
	case *arrow.NullType:
		return types.NullColumn(d.typ, s.length), nil
	case *arrow.DictionaryType:
		return d.dictionary(field, t, s, rows)
	case *arrow.RunEndEncodedType:
		return d.runs(field, t, s, rows)
	}
	switch {
	case d.typ.Physical() == types.GeometryType:
		return d.geometries(layoutOf(field), s, d.begin(s, rows))
	case d.typ.Element() != nil:
		return d.arrays(s, d.begin(s, rows))
	case len(d.children) > 0 || s.layoutType().ID() == arrow.STRUCT:
		return d.structs(s, d.begin(s, rows))
	default:
		return d.leaves(field, s, rows)
	}
}

// begin readies the output buffer, and returns those of the rows that are not NULL.
func (d *decoder) begin(s span, rows []int32) []int32 {
	d.out.Reset(s.length)
	validity := s.validity()
	if validity == nil {
		return rows
	}
	d.present = d.present[:0]
	for _, row := range rows {
		if bitutil.BitIsSet(validity, s.offset+int(row)) {
			d.present = append(d.present, row)
		} else {
			d.out.SetNull(row)
		}
	}
	return d.present
}

func (d *decoder) fail(row int32, err error) {
	d.out.SetNull(row)
	d.failures = append(d.failures, ArrowRowError{row, err})
}

// blame gives each of rows the first failure among the child's rows that it is made of.
func (d *decoder) blame(child *decoder, rows []int32, childRows func(row int32) (start, end int32)) {
	if len(child.failures) == 0 {
		return
	}
	slices.SortStableFunc(child.failures, func(a, b ArrowRowError) int { return cmp.Compare(a.Row, b.Row) })
	for _, row := range rows {
		start, end := childRows(row)
		i, _ := slices.BinarySearchFunc(child.failures, start, func(f ArrowRowError, row int32) int {
			return cmp.Compare(f.Row, row)
		})
		if i < len(child.failures) && child.failures[i].Row < end {
			d.fail(row, child.failures[i].Err)
		}
	}
}
