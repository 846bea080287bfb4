package arrowbridge

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"

	"github.com/rhumb-geo/rhumb/internal/base/panics"
	"github.com/rhumb-geo/rhumb/types"
)

// Decoder reads the arrays of one field, for one goroutine.
type Decoder struct {
	root *decoder
}

// GeometryOpener returns the reader of a span of geometry, which may allocate from the arena.
type GeometryOpener func(field arrow.Field, s Span, arena *types.Arena) (GeometryReader, error)

// GeometryReader reads one slot. Its error is that row's, unless it is [ErrNullSlot].
type GeometryReader func(slot int) (types.Geometry, error)

// ErrNullSlot says that a slot is NULL though no bitmap says so, as in a union, which has none.
var ErrNullSlot = errors.New("the slot is NULL")

// Failure is a row whose value could not be read.
type Failure struct {
	Row int32
	Err error
}

// NewDecoder returns a decoder of arrays as the field's type.
func NewDecoder(field types.Field, geometry GeometryOpener) *Decoder {
	return &Decoder{newDecoder(field.Type, &fieldState{openGeometry: geometry})}
}

// Decode returns a column as long as the span, which is valid until the next call and while the array is.
// Only the given rows, which ascend, mean anything; nil means all. field gives the array's metadata.
func (d *Decoder) Decode(field arrow.Field, s Span, rows []int32) (_ *types.Column, err error) {
	defer recoverDamage(&err)
	if err := s.checkSize(); err != nil {
		return nil, err
	}
	if rows == nil {
		rows = types.AllRows(s.Length)
	}
	if len(rows) > 0 && (rows[0] < 0 || int(rows[len(rows)-1]) >= s.Length) {
		return nil, types.Errorf(types.GenericUserError, "the selection has rows outside the array's %d", s.Length)
	}
	d.root.arena.Reset()
	field.Type = s.Data.DataType()
	return d.root.decode(field, s, rows)
}

// recoverDamage is deferred. Offsets are checked, to name their row, but missing buffers and children are
// left to Go's bounds checks.
func recoverDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = Damaged(errors.New(panics.Reword(fmt.Sprint(cause))))
	}
}

// Failures returns, in any order, the rows that the last call made NULL because they are bad.
func (d *Decoder) Failures() []Failure { return d.root.failures }

// Notice says what the values so far have lost on their way to SQL, and is empty if nothing.
func (d *Decoder) Notice() string { return d.root.notice }

// Size returns roughly the bytes that the decoder keeps for geometry and converted values.
func (d *Decoder) Size() int64 { return d.root.arena.Size() }

// fieldState is what the decoders of one field share.
type fieldState struct {
	arena        types.Arena
	openGeometry GeometryOpener
	notice       string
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
	failures []Failure
}

func newDecoder(t *types.Type, state *fieldState) *decoder {
	d := &decoder{fieldState: state, typ: t, out: types.NewBuffer(t)}
	for _, part := range t.Physical().Parts() {
		d.children = append(d.children, newDecoder(part, state))
	}
	d.columns = make([]*types.Column, len(d.children))
	return d
}

// decode returns a column as long as the span, in which only the given rows mean anything.
func (d *decoder) decode(field arrow.Field, s Span, rows []int32) (*types.Column, error) {
	d.failures = d.failures[:0]
	if err := s.checkSize(); err != nil {
		return nil, err
	}
	switch t := s.LayoutType().(type) {
	case *arrow.NullType:
		return types.NullColumn(d.typ, s.Length), nil
	case *arrow.DictionaryType:
		return d.dictionary(field, t, s, rows)
	case *arrow.RunEndEncodedType:
		return d.runs(field, t, s, rows)
	case arrow.UnionType:
		if d.typ.Physical() != types.GeometryType {
			return d.unions(t, s, rows)
		}
	}
	switch {
	case d.typ.Physical() == types.GeometryType:
		return d.geometries(field, s, d.begin(s, rows))
	case d.typ.Physical().Element() != nil:
		return d.arrays(s, d.begin(s, rows))
	case len(d.children) > 0 || s.LayoutType().ID() == arrow.STRUCT:
		return d.structs(s, d.begin(s, rows))
	default:
		return d.leaves(field, s, rows)
	}
}

func (d *decoder) geometries(field arrow.Field, s Span, rows []int32) (*types.Column, error) {
	read, err := d.openGeometry(field, s, &d.arena)
	if err != nil {
		return nil, err
	}
	out := types.Values[types.Geometry](d.out)
	for _, row := range rows {
		out[row], err = read(int(row))
		switch {
		case err == nil:
		case errors.Is(err, ErrNullSlot):
			d.out.SetNull(row)
		default:
			d.fail(row, types.Errorf(types.CodeOf(err, types.InvalidFunctionArgument), "%w", err))
		}
	}
	return d.out, nil
}

// begin readies the output buffer, and returns those of the rows that are not NULL.
func (d *decoder) begin(s Span, rows []int32) []int32 {
	d.out.Reset(s.Length)
	validity := s.validity()
	if validity == nil {
		return rows
	}
	d.present = d.present[:0]
	for _, row := range rows {
		if bitutil.BitIsSet(validity, s.Offset+int(row)) {
			d.present = append(d.present, row)
		} else {
			d.out.SetNull(row)
		}
	}
	return d.present
}

func (d *decoder) fail(row int32, err error) {
	d.out.SetNull(row)
	d.failures = append(d.failures, Failure{row, err})
}

// inheritFailures gives each of rows the first failure among the child's rows that it is made of.
func (d *decoder) inheritFailures(child *decoder, rows []int32, childRows func(row int32) (start, end int32)) {
	if len(child.failures) == 0 {
		return
	}
	slices.SortStableFunc(child.failures, func(a, b Failure) int { return cmp.Compare(a.Row, b.Row) })
	for _, row := range rows {
		start, end := childRows(row)
		i, _ := slices.BinarySearchFunc(child.failures, start, func(f Failure, row int32) int {
			return cmp.Compare(f.Row, row)
		})
		if i < len(child.failures) && child.failures[i].Row < end {
			d.fail(row, child.failures[i].Err)
		}
	}
}
