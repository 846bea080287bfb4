package serde

import (
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/internal/base/unsafetext"
	"github.com/rhumb-geo/rhumb/internal/rows/arrowbridge"
	"github.com/rhumb-geo/rhumb/types"
)

// geoArrowReader reads the geometry of one field, in whichever layout each array has.
type geoArrowReader struct {
	arena   *types.Arena
	decoder Decoder
}

// open is an [arrowbridge.GeometryOpener].
func (d *geoArrowReader) open(field arrow.Field, s arrowbridge.Span, arena *types.Arena) (arrowbridge.GeometryReader, error) {
	l := layoutOf(field)
	if _, ok := storedKinds(l, s.LayoutType()); !ok {
		return nil, badStorage(l, s.LayoutType())
	}
	d.arena = arena
	return d.layoutReader(l, s), nil
}

// layoutReader is for an array whose storage is known to fit its layout.
func (d *geoArrowReader) layoutReader(l arrowLayout, s arrowbridge.Span) arrowbridge.GeometryReader {
	switch l {
	case wkbLayout, wktLayout, prestoLayout, notGeometry:
		return d.serializedReader(l, s.Binaries())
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

func (d *geoArrowReader) serializedReader(l arrowLayout, values arrowbridge.Binaries) arrowbridge.GeometryReader {
	return func(slot int) (types.Geometry, error) {
		value, err := values.At(int32(slot))
		if err != nil {
			return types.Geometry{}, err
		}
		switch l {
		case wkbLayout:
			return d.decoder.ReadWKB(d.arena, value)
		case wktLayout:
			return d.decoder.ReadWKT(d.arena, unsafetext.String(value))
		default:
			return ReadPresto(d.arena, value)
		}
	}
}

// boxReader gives a box as a polygon, and one that wraps around the antimeridian as two.
func (d *geoArrowReader) boxReader(s arrowbridge.Span) arrowbridge.GeometryReader {
	var sides [4][]float64
	dimensions := len(s.Data.Children()) / 2
	for i, child := range [4]int{0, 1, dimensions, dimensions + 1} {
		sides[i] = arrowbridge.Slots[float64](arrowbridge.SpanOf(s.Data.Children()[child]), 1)[s.Offset:]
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

func (d *geoArrowReader) unionReader(s arrowbridge.Span) arrowbridge.GeometryReader {
	union := s.LayoutType().(*arrow.DenseUnionType)
	codes, positions := arrowbridge.Slots[int8](s, 1), arrowbridge.Slots[int32](s, 2)
	children, readers := make([]arrowbridge.Span, union.NumFields()), make([]arrowbridge.GeometryReader, union.NumFields())
	for i, code := range union.TypeCodes() {
		children[i] = arrowbridge.SpanOf(s.Data.Children()[i])
		readers[i] = d.layoutReader(arrowLayout(unionKinds[code%unionDimensionStep-1]), children[i])
	}
	return func(slot int) (types.Geometry, error) {
		if codes[slot] < 0 || union.ChildIDs()[codes[slot]] == arrow.InvalidUnionChildID {
			return types.Geometry{}, arrowbridge.Damaged(fmt.Errorf("the union has no type code %d", codes[slot]))
		}
		child, position := union.ChildIDs()[codes[slot]], int(positions[slot])
		if position < 0 || position >= children[child].Length {
			return types.Geometry{}, arrowbridge.BadOffsets(position, position+1, children[child].Length)
		}
		if children[child].IsNull(position) {
			return types.Geometry{}, arrowbridge.ErrNullSlot
		}
		return readers[child](position)
	}
}

func (d *geoArrowReader) collectionReader(s arrowbridge.Span) arrowbridge.GeometryReader {
	offsets, union := s.Offsets(), arrowbridge.SpanOf(s.Data.Children()[0])
	readMember := d.unionReader(union)
	kinds, _ := unionStoredKinds(union.LayoutType())
	var zm zmDraft
	return func(slot int) (types.Geometry, error) {
		start, end, err := offsets.Within(slot, union.Length)
		if err != nil {
			return types.Geometry{}, err
		}
		members, vertices := d.arena.Geometries(end-start), 0
		for i := range members {
			members[i], err = readMember(start + i)
			if errors.Is(err, arrowbridge.ErrNullSlot) {
				err = arrowbridge.Damaged(errors.New("a collection has a NULL member"))
			}
			if err != nil {
				return types.Geometry{}, fmt.Errorf("member %d: %w", i+1, err)
			}
			// Members may share their coordinates, so the array's size does not bound their sum.
			vertices += 1 + members[i].NumVertices()
			if vertices > 2*limit.Vertices { // the limit of vertices, and as many members
				return types.Geometry{}, errTooLarge
			}
		}
		zm.dimensions = kinds.Dimensions()
		for i := 0; zm.dimensions != types.XY && i < len(members); i++ {
			own := zmOf(members[i])
			for range members[i].NumVertices() {
				zm.set(len(zm.pairs)/2, own.dimensions, own.take(1))
			}
		}
		return zm.attach(d.arena, d.arena.Collection(members)), nil
	}
}
