package serde_test

import (
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// fuzzReaders checks that input is either refused with a code, or gives a geometry that every other
// form holds too.
func fuzzReaders[T string | []byte](
	f *testing.F, write func([]byte, types.Geometry) []byte, readers ...func(*types.Arena, T) (types.Geometry, error),
) {
	for _, v := range vectors(f) {
		f.Add(T(write(nil, v.geometry)))
	}
	f.Fuzz(func(t *testing.T, input T) {
		for _, read := range readers {
			if g, err := read(new(types.Arena), input); err != nil {
				require.ErrorIs(t, err, types.InvalidFunctionArgument)
			} else if !hasEnvelope(g) {
				checkRoundTrips(t, g)
			}
		}
	})
}

// hasEnvelope reports whether g holds a bare box, which no other form can.
func hasEnvelope(g types.Geometry) bool {
	for leaf := range g.Leaves {
		if leaf.IsEnvelope() {
			return true
		}
	}
	return false
}

func FuzzPresto(f *testing.F) { fuzzReaders(f, serde.AppendPresto, serde.ReadPresto) }

func FuzzWKB(f *testing.F) {
	f.Add(wkbOf(code(0xa0000003), 4326, 1, 3, xy{0, 0, 0, 0, 1, 0, 1, 0, 0}))
	fuzzReaders(f, serde.AppendWKB, serde.ReadWKB, new(serde.Decoder).ReadWKB)
}

func FuzzWKT(f *testing.F) {
	for _, c := range wktCases {
		f.Add(c.text)
	}
	fuzzReaders(f, serde.AppendWKT, serde.ReadWKT, new(serde.Decoder).ReadWKT)
}

func FuzzGeoJSON(f *testing.F) {
	for _, c := range geoJSONCases {
		f.Add(c.text)
	}
	fuzzReaders(f, serde.AppendGeoJSON, serde.ReadGeoJSON, new(serde.Decoder).ReadGeoJSON)
}

// buffersOf returns the bytes of an array's buffers, and of its children's.
func buffersOf(data arrow.ArrayData) (all [][]byte) {
	for _, buffer := range data.Buffers() {
		if buffer != nil && buffer.Len() > 0 {
			all = append(all, buffer.Bytes())
		}
	}
	for _, child := range data.Children() {
		all = append(all, buffersOf(child)...)
	}
	return all
}

// FuzzGeoArrow changes the offsets, type codes and coordinates of a sound array. Each three bytes of
// edits give a buffer, a place in it and a new byte.
func FuzzGeoArrow(f *testing.F) {
	var shapes []types.Geometry
	for _, v := range vectors(f) {
		if !hasEnvelope(v.geometry) {
			shapes = append(shapes, v.geometry)
		}
	}
	const everyKind = 1<<7 - 1
	for _, kinds := range []uint8{1, 2, 4, 8, 16, 32, 64, everyKind >> 1, everyKind} {
		f.Add(kinds, uint8(serde.GeoArrowSeparate), []byte{0, 4, 9})
		f.Add(kinds, uint8(serde.GeoArrowInterleaved), []byte{1, 7, 0x80, 2, 4, 1})
	}
	f.Fuzz(func(t *testing.T, kinds, encoding uint8, edits []byte) {
		field := types.Field{Name: "g", Type: types.GeometryType}
		values := slices.DeleteFunc(slices.Clone(shapes), func(g types.Geometry) bool {
			return kinds>>g.Kind()&1 == 0 || slices.ContainsFunc(g.Members(), func(m types.Geometry) bool { return m.Members() != nil })
		})
		for _, g := range values {
			field.Kinds = field.Kinds.With(g)
		}
		writer := serde.NewArrowWriter([]types.Field{field}, serde.GeometryEncoding(encoding)%(serde.PrestoBytes+1), nil)
		written, err := writer.WriteColumn(0, types.ColumnOf(values...), nil)
		require.NoError(t, err)
		defer written.Release()
		for buffers := buffersOf(written.Data()); len(edits) >= 3 && len(buffers) > 0; edits = edits[3:] {
			buffer := buffers[int(edits[0])%len(buffers)]
			buffer[int(edits[1])%len(buffer)] = edits[2]
		}
		reader := serde.NewArrowReader([]types.Field{field})
		read, err := reader.ReadColumn(0, writer.Schema().Field(0), written, nil)
		require.NotNil(t, read, "a bad offset is the fault of one row: %v", err)
		for row := range int32(read.Len()) {
			if g := types.At[types.Geometry](read, row); !read.IsNull(row) && !hasEnvelope(g) {
				checkRoundTrips(t, g)
			}
		}
	})
}
