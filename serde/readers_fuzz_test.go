package serde_test

import (
	"testing"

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
