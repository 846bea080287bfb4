package serde

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/rhumb-geo/rhumb/internal/rows/arrowbridge"
	"github.com/rhumb-geo/rhumb/types"
)

// encodeGeometries is an [arrowbridge.GeometryEncoder].
func encodeGeometries(e *arrowbridge.Encoder, field arrow.Field, column *types.Column) (arrow.ArrayData, error) {
	values, at := types.Values[types.Geometry](column), column.Positions()
	serialize, l := AppendPresto, layoutOf(field)
	switch l {
	case prestoLayout:
	case wkbLayout:
		serialize = AppendExactWKB
	case wktLayout:
		serialize = AppendExactWKT
	default:
		builder := newNativeBuilder(l, field.Type)
		for row, position := range at {
			if column.IsNull(int32(row)) {
				builder.addNull()
			} else if g := values[position]; !builder.add(g, new(zmOf(g))) {
				return nil, types.Errorf(types.GenericUserError,
					"row %d holds a %s that the column's declared kinds leave no place for", row+1, types.KindSet(0).With(g))
			}
		}
		return builder.finish(e), nil
	}
	return e.Binaries(field.Type, column, func(dst []byte, row int) []byte { return serialize(dst, values[at[row]]) })
}

// nativeBuilder gathers geometries in one of the native layouts.
type nativeBuilder struct {
	layout     arrowLayout
	storage    arrow.DataType
	nulls      []bool
	hasNull    bool
	lists      [][]int32 // the offsets of each list, from the outermost
	dimensions types.Dimensions
	xy, zm     []float64
	// A union has a child for each kind, and a collection has the union of its members.
	children  []*nativeBuilder
	codes     []int8
	positions []int32
}

func newNativeBuilder(l arrowLayout, storage arrow.DataType) *nativeBuilder {
	kinds, _ := storedKinds(l, storage)
	b := &nativeBuilder{layout: l, storage: storage, dimensions: kinds.Dimensions()}
	switch l {
	case mixedLayout:
		union := storage.(*arrow.DenseUnionType)
		for i, field := range union.Fields() {
			b.children = append(b.children, newNativeBuilder(arrowLayout(unionKinds[union.TypeCodes()[i]%unionDimensionStep-1]), field.Type))
		}
	case arrowLayout(types.GeometryCollection):
		b.lists = [][]int32{{0}}
		b.children = append(b.children, newNativeBuilder(mixedLayout, storage.(*arrow.ListType).Elem()))
	default:
		for range listNames[l] {
			b.lists = append(b.lists, []int32{0})
		}
	}
	return b
}

func (b *nativeBuilder) addNull() {
	if b.layout == mixedLayout {
		b.choose(0).addNull()
		return
	}
	b.add(types.Empty(types.Kind(b.layout)), &zmCursor{dimensions: b.dimensions})
	b.nulls[len(b.nulls)-1], b.hasNull = true, true
}

// choose points a union's next slot at the next slot of a child.
func (b *nativeBuilder) choose(child int) *nativeBuilder {
	b.codes = append(b.codes, b.storage.(*arrow.DenseUnionType).TypeCodes()[child])
	b.positions = append(b.positions, int32(len(b.children[child].nulls)))
	return b.children[child]
}

// add reports false if the layout cannot hold g, whose Z and M are the next of zm.
func (b *nativeBuilder) add(g types.Geometry, zm *zmCursor) bool {
	if b.layout == mixedLayout {
		for i, child := range b.children {
			if child.layout == arrowLayout(g.Kind()) && child.dimensions == zm.dimensions {
				return b.choose(i).add(g, zm)
			}
		}
	}
	if b.layout != arrowLayout(g.Kind()) || b.dimensions != zm.dimensions {
		return false
	}
	b.nulls = append(b.nulls, false)
	switch g.Kind() {
	case types.Point:
		if g.IsEmpty() {
			b.xy = append(b.xy, math.NaN(), math.NaN())
			b.zm = append(b.zm, []float64{noOrdinate, noOrdinate}[:b.dimensions.Extra()]...)
		}
	case types.MultiPoint, types.LineString:
		b.extend(0, g.NumVertices())
	case types.MultiLineString, types.Polygon:
		b.extend(0, g.NumPaths())
		b.extendByEnds(1, g.PathEnds())
	case types.MultiPolygon:
		b.extend(0, g.NumPolygons())
		b.extendByEnds(1, g.PolygonEnds())
		b.extendByEnds(2, g.PathEnds())
	case types.GeometryCollection:
		b.extend(0, len(g.Members()))
		for _, member := range g.Members() {
			if !b.children[0].add(member, zm) {
				return false
			}
		}
	}
	b.xy, b.zm = append(b.xy, g.XY()...), append(b.zm, zm.take(len(g.XY())/2)...)
	return true
}

func (b *nativeBuilder) extend(level, elements int) {
	list := b.lists[level]
	b.lists[level] = append(list, list[len(list)-1]+int32(elements))
}

func (b *nativeBuilder) extendByEnds(level int, ends []int32) {
	start := int32(0)
	for _, end := range ends {
		b.extend(level, int(end-start))
		start = end
	}
}

func (b *nativeBuilder) finish(e *arrowbridge.Encoder) arrow.ArrayData {
	if b.layout == mixedLayout {
		var children []arrow.ArrayData
		for _, child := range b.children {
			children = append(children, child.finish(e))
		}
		return e.Assemble(b.storage, len(b.codes), nil, children, arrowbridge.CopyToBuffer(e, b.codes), arrowbridge.CopyToBuffer(e, b.positions))
	}
	if !b.hasNull {
		return b.finishLevel(e, b.storage, 0, nil)
	}
	return b.finishLevel(e, b.storage, 0, b.nulls)
}

func (b *nativeBuilder) finishLevel(e *arrowbridge.Encoder, t arrow.DataType, level int, nulls []bool) arrow.ArrayData {
	if level < len(b.lists) {
		elements := []arrow.ArrayData{b.finishLevel(e, t.(*arrow.ListType).Elem(), level+1, nil)}
		return e.Assemble(t, len(b.lists[level])-1, nulls, elements, arrowbridge.CopyToBuffer(e, b.lists[level]))
	}
	if len(b.children) > 0 {
		return b.children[0].finish(e)
	}
	vertices, width, double := len(b.xy)/2, 2+b.dimensions.Extra(), arrow.PrimitiveTypes.Float64
	if t.ID() == arrow.FIXED_SIZE_LIST {
		buffer, ordinates := arrowbridge.NewBuffer[float64](e, width*vertices)
		b.interleave(ordinates)
		return e.Assemble(t, vertices, nulls, []arrow.ArrayData{e.Assemble(double, len(ordinates), nil, nil, buffer)})
	}
	axes := make([]arrow.ArrayData, width)
	for axis := range axes {
		from, place, stride := b.xy, axis, 2
		if axis >= 2 {
			from, place, stride = b.zm, axis-2, width-2
		}
		buffer, ordinates := arrowbridge.NewBuffer[float64](e, vertices)
		for i := range ordinates {
			ordinates[i] = from[stride*i+place]
		}
		axes[axis] = e.Assemble(double, vertices, nil, nil, buffer)
	}
	return e.Assemble(t, vertices, nulls, axes)
}

func (b *nativeBuilder) interleave(ordinates []float64) {
	if b.dimensions == types.XY {
		copy(ordinates, b.xy)
		return
	}
	zm, ordinates := zmCursor{b.dimensions, b.zm}, ordinates[:0]
	for i := 0; i < len(b.xy); i += 2 {
		ordinates = append(append(ordinates, b.xy[i:i+2]...), zm.take(1)...)
	}
}
