package serde_test

import (
	"encoding/binary"
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twpayne/go-geom"
	"github.com/twpayne/go-geom/encoding/ewkb"
	"github.com/twpayne/go-geom/encoding/wkb"
	"github.com/twpayne/go-geom/encoding/wkt"

	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// wkbOf lays out little-endian WKB: a header for each code, a count for each int and then ordinates.
func wkbOf(items ...any) (data []byte) {
	for _, item := range items {
		switch item := item.(type) {
		case code:
			data = binary.LittleEndian.AppendUint32(append(data, 1), uint32(item))
		case int:
			data = binary.LittleEndian.AppendUint32(data, uint32(item))
		case xy:
			data, _ = binary.Append(data, binary.LittleEndian, []float64(item))
		}
	}
	return data
}

type (
	code uint32
	xy   []float64
)

func TestWKBIsMendedAsInPresto(t *testing.T) {
	triangle := xy{0, 0, 0, 9, 9, 9, 0, 0}
	for want, inputs := range map[string][][]byte{
		"LINESTRING (1 2, 1 2)": {wkbOf(code(2), 1, xy{1, 2})},
		"POLYGON EMPTY":         {wkbOf(code(3), 1, 0)},
		"POINT EMPTY":           {wkbOf(code(1), xy{1, math.NaN()})},
		"POLYGON ((0 0, 0 9, 9 9, 0 0))": {
			wkbOf(code(3), 1, 3, triangle[:6]),
			wkbOf(code(3), 2, 4, triangle, 0),
		},
		"MULTIPOLYGON (((0 0, 0 9, 9 9, 0 0)))": {wkbOf(code(6), 2, code(3), 0, code(3), 1, 4, triangle)},
		"MULTILINESTRING ((1 2, 1 2))":          {wkbOf(code(5), 2, code(2), 0, code(2), 1, xy{1, 2})},
		"MULTIPOINT ((1 2))":                    {wkbOf(code(4), 2, code(1), xy{math.NaN(), 0}, code(1), xy{1, 2})},
	} {
		for _, data := range inputs {
			g, err := serde.ReadWKB(new(types.Arena), data)
			require.NoError(t, err)
			require.Equal(t, want, exactText(g))
		}
	}
}

func TestDamagedWKBIsRefused(t *testing.T) {
	for want, data := range map[string][]byte{
		"byte order is 2":                 {2, 1, 0, 0, 0},
		"type code 0 ":                    wkbOf(code(0)),
		"type code 8 ":                    wkbOf(code(8), 0),
		"type code 4001":                  wkbOf(code(4001), xy{1, 2}),
		"4 bytes follow":                  wkbOf(code(1), xy{1, 2}, 0),
		"2147483647 vertices do not fit":  wkbOf(code(2), math.MaxInt32, xy{1, 2}),
		"4294967295 rings do not fit":     wkbOf(code(3), -1),
		"1000 members do not fit":         wkbOf(code(7), 1000, code(7), 0),
		"a MultiPoint holds a LineString": wkbOf(code(4), 1, code(2), 0),
		"fewer than 3 vertices":           wkbOf(code(3), 1, 1, xy{1, 2}),
		"holes but an empty shell":        wkbOf(code(3), 2, 0, 3, xy{0, 0, 0, 1, 1, 0}),
		"does not end at its first":       wkbOf(code(3), 1, 3, xy{math.NaN(), 0, 0, 1, 1, 0}),
	} {
		requireRefused(t, serde.ReadWKB, data, want)
	}
	for _, v := range vectors(t) {
		data := serde.AppendExactWKB(nil, v.geometry)
		for n := range data {
			requireRefused(t, serde.ReadWKB, data[:n], "invalid WKB")
		}
	}
}

func TestEveryDialectOfWKBIsRead(t *testing.T) {
	for text, want := range map[string]string{
		"POINT (1 2)":                                     "POINT (1 2)",
		"POINT Z (1 2 3)":                                 "POINT (1 2)",
		"LINESTRING M (1 2 3, 4 5 6)":                     "LINESTRING (1 2, 4 5)",
		"MULTIPOINT ZM ((1 2 3 4), (5 6 7 8))":            "MULTIPOINT ((1 2), (5 6))",
		"MULTIPOLYGON Z (((0 0 1, 1 0 1, 0 1 1, 0 0 1)))": "MULTIPOLYGON (((0 0, 1 0, 0 1, 0 0)))",
		"GEOMETRYCOLLECTION Z (POINT Z (1 2 3))":          "GEOMETRYCOLLECTION (POINT (1 2))",
	} {
		value, err := wkt.Unmarshal(text)
		require.NoError(t, err)
		_, err = geom.SetSRID(value, 3857)
		require.NoError(t, err)
		for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
			iso, err := wkb.Marshal(value, order)
			require.NoError(t, err)
			extended, err := ewkb.Marshal(value, order)
			require.NoError(t, err)
			for _, data := range [][]byte{iso, extended} {
				var decoder serde.Decoder
				g, err := decoder.ReadWKB(new(types.Arena), data)
				require.NoError(t, err)
				require.Equal(t, want, exactText(g.Flat()))
				require.Equal(t, text, exactText(g))
				ours, err := wkb.Marshal(value, binary.LittleEndian)
				require.NoError(t, err)
				require.Equal(t, ours, serde.AppendExactWKB(nil, g))
			}
		}
	}
}

func TestMendedWKBKeepsZWithItsVertices(t *testing.T) {
	for want, data := range map[string][]byte{
		"POLYGON Z ((0 0 1, 6 0 2, 0 6 3, 0 0 1))": wkbOf(code(1003), 2, 3, xy{0, 0, 1, 6, 0, 2, 0, 6, 3}, 0),
		"LINESTRING M (1 2 3, 1 2 3)":              wkbOf(code(2002), 1, xy{1, 2, 3}),
		"MULTIPOINT Z ((1 2 NaN), (3 4 5))": wkbOf(code(1004), 3,
			code(1), xy{1, 2}, code(1001), xy{math.NaN(), math.NaN(), 9}, code(1001), xy{3, 4, 5}),
	} {
		g, err := new(serde.Decoder).ReadWKB(new(types.Arena), data)
		require.NoError(t, err)
		require.Equal(t, want, exactText(g))
	}
}

func TestWKBIsWrittenAsInPresto(t *testing.T) {
	require.Equal(t, wkbOf(code(3), 1, 4, xy{0, 0, 6, 0, 0, 6, 0, 0}),
		serde.AppendWKB(nil, fromWKT(t, "POLYGON ((0 0, 0 6, 6 0, 0 0))")))
	require.Equal(t, wkbOf(code(5), 1, code(2), 2, xy{1, 2, 3, 4}),
		serde.AppendWKB(nil, fromWKT(t, "MULTILINESTRING (EMPTY, (1 2, 3 4))")))
	require.Equal(t, fromHex(t, "0101000000000000000000F87F000000000000F87F"),
		serde.AppendWKB(nil, types.Empty(types.Point)))
}
