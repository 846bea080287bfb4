package serde

import (
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/internal/base/unsafetext"
	"github.com/rhumb-geo/rhumb/types"
)

func (d *decoder) geometries(l arrowLayout, s span, rows []int32) (*types.Column, error) {
	if _, ok := storedKinds(l, s.layoutType()); !ok {
		return nil, badStorage(l, s.layoutType())
	}
	read, out := d.geometryReader(l, s), types.Values[types.Geometry](d.out)
	for _, row := range rows {
		var err error
		if out[row], err = read(int(row)); errors.Is(err, errNullMember) && l == mixedLayout {
			d.out.SetNull(row) // a union keeps its NULLs in its children
		} else if err != nil {
			d.fail(row, types.Errorf(types.CodeOf(err, types.InvalidFunctionArgument), "%w", err))
		}
	}
	if d.files.DroppedZM {
		d.notice = "Z and M are dropped, since geometry is two-dimensional"
	}
	return d.out, nil
}

// geometryReader reads one slot of an array whose storage is known to fit its layout.
type geometryReader func(slot int) (types.Geometry, error)

func (d *decoder) geometryReader(l arrowLayout, s span) geometryReader {
	switch l {
	case wkbLayout, wktLayout, prestoLayout, notGeometry:
		return d.serializedReader(l, s.binaries())
	case boxLayout:
		return d.boxReader(s)
	case mixedLayout:
		return d.unionReader(s)
	case arrowLayout(types.GeometryCollection):
		return d.collectionReader(s)
	default:
		return d.nativeReader(types.Kind(l), s).read
	}
}

func (d *decoder) serializedReader(l arrowLayout, values binaries) geometryReader {
	return func(slot int) (types.Geometry, error) {
		value, err := values.at(int32(slot))
		if err != nil {
			return types.Geometry{}, err
		}
		switch l {
		case wkbLayout:
			return d.files.ReadWKB(&d.arena, value)
		case wktLayout:
			return d.files.ReadWKT(&d.arena, unsafetext.String(value))
		default:
			return ReadPresto(&d.arena, value)
		}
	}
}

// boxReader gives a box as a polygon, and one that wraps around the antimeridian as two.
func (d *decoder) boxReader(s span) geometryReader {
	var sides [4][]float64
	dimensions := len(s.data.Children()) / 2
	for i, child := range [4]int{0, 1, dimensions, dimensions + 1} {
		sides[i] = slots[float64](spanOf(s.data.Children()[child]), 1)[s.offset:]
	}
	return func(slot int) (types.Geometry, error) {
		box := types.Box{XMin: sides[0][slot], YMin: sides[1][slot], XMax: sides[2][slot], YMax: sides[3][slot]}
		if box.XMin > box.XMax && box.YMin <= box.YMax {
			east, west := box, box
			east.XMax, west.XMin = max(180, box.XMin), min(-180, box.XMax)
			xy := append(append(d.arena.Floats(20)[:0], d.arena.Envelope(east).XY()...), d.arena.Envelope(west).XY()...)
			return d.arena.MultiPolygon(xy, []int32{5, 10}, []int32{1, 2}), nil
		}
		return d.arena.Envelope(box), nil
	}
}

var errNullMember = damaged(errors.New("a collection has a NULL member"))

func (d *decoder) unionReader(s span) geometryReader {
	union := s.layoutType().(*arrow.DenseUnionType)
	codes, positions := slots[int8](s, 1), slots[int32](s, 2)
	children, readers := make([]span, union.NumFields()), make([]geometryReader, union.NumFields())
	for i, code := range union.TypeCodes() {
		children[i] = spanOf(s.data.Children()[i])
		readers[i] = d.geometryReader(arrowLayout(unionKinds[code%10-1]), children[i])
	}
	return func(slot int) (types.Geometry, error) {
		if codes[slot] < 0 || union.ChildIDs()[codes[slot]] == arrow.InvalidUnionChildID {
			return types.Geometry{}, damaged(fmt.Errorf("the union has no type code %d", codes[slot]))
		}
		child, position := union.ChildIDs()[codes[slot]], int(positions[slot])
		if position < 0 || position >= children[child].length {
			return types.Geometry{}, badOffsets(position, position+1, children[child].length)
		}
		if children[child].isNull(position) {
			return types.Geometry{}, errNullMember
		}
		return readers[child](position)
	}
}

func (d *decoder) collectionReader(s span) geometryReader {
	offsets, union := s.offsets(), spanOf(s.data.Children()[0])
	readMember := d.unionReader(union)
	return func(slot int) (types.Geometry, error) {
		start, end, err := offsets.within(slot, union.length)
		if err != nil {
			return types.Geometry{}, err
		}
		members, vertices := d.arena.Geometries(end-start), 0
		for i := range members {
			if members[i], err = readMember(start + i); err != nil {
				// Not wrapped, so that a NULL member is not taken for a NULL row.
				return types.Geometry{}, types.Errorf(types.GenericUserError, "member %d: %s", i+1, err.Error())
			}
			// Members may share their coordinates, so the array's size does not bound their sum.
			if vertices += 1 + members[i].NumVertices(); vertices > 2*limit.Vertices {
				return types.Geometry{}, errTooLarge
			}
		}
		return d.arena.Collection(members), nil
	}
}
