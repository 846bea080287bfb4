package serde_test

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

type vector struct {
	wkt      string
	geometry types.Geometry
	bytes    []byte
}

// vectors returns the geometries whose bytes were recorded from Presto.
func vectors(tb testing.TB) []vector {
	file, err := os.ReadFile("../conformance/vectors/serialized.jsonl")
	require.NoError(tb, err)
	var all []vector
	for line := range bytes.Lines(file) {
		var recorded struct{ WKT, Hex string }
		require.NoError(tb, json.Unmarshal(line, &recorded))
		v := vector{wkt: recorded.WKT, bytes: fromHex(tb, recorded.Hex)}
		var box types.Box
		if _, err := fmt.Sscanf(v.wkt, "ENVELOPE (%g %g, %g %g)", &box.XMin, &box.YMin, &box.XMax, &box.YMax); err == nil {
			v.geometry = new(types.Arena).Envelope(box)
		} else {
			v.geometry = fromWKT(tb, v.wkt)
		}
		all = append(all, v)
	}
	require.NotEmpty(tb, all)
	return all
}

func fromHex(t require.TestingT, text string) []byte {
	data, err := hex.DecodeString(text)
	require.NoError(t, err)
	return data
}

func fromWKT(t require.TestingT, text string) types.Geometry {
	g, err := serde.ReadWKT(new(types.Arena), text)
	require.NoError(t, err)
	return g
}

func exactText(g types.Geometry) string { return string(serde.AppendExactWKT(nil, g)) }

func TestPrestoBytesAreThoseRecorded(t *testing.T) {
	var arena types.Arena
	for _, v := range vectors(t) {
		require.Equal(t, v.bytes, serde.AppendPresto(nil, v.geometry), v.wkt)
		read, err := serde.ReadPresto(&arena, v.bytes)
		require.NoError(t, err, v.wkt)
		require.Equal(t, exactText(arena.Oriented(v.geometry)), exactText(read))
		require.Equal(t, v.bytes, serde.AppendPresto(nil, read), v.wkt)
	}
}

func TestDamagedPrestoBytesAreRefused(t *testing.T) {
	const (
		lines    = "MULTILINESTRING ((0 0, 1 1), (2 2, 3 3))"
		triangle = "POLYGON ((0 0, 0 1, 1 0, 0 0))"
		// Offsets in a shapefile record, after the tag, the shape type and the box.
		parts, vertices, starts = 37, 41, 45
	)
	for _, c := range []struct {
		wkt    string
		offset int
		value  byte
		want   string
	}{
		{lines, 0, 8, "tag 8"},
		{lines, 0, 2, "a LineString has 2 parts"},
		{lines, 1, 5, "shape type 5"},
		{lines, parts + 3, 0xff, "needs"},
		{lines, vertices + 3, 0x7f, "needs"},
		{lines, vertices, 3, "needs"},
		{lines, starts, 1, "belong to no line"},
		{lines, starts + 4, 9, "runs from vertex 0 to 9"},
		{lines, starts + 4, 1, "one vertex"},
		{triangle, starts + 4 + 7, 0x40, "does not end at its first vertex"},
		{"GEOMETRYCOLLECTION (POINT (1 2))", 1, 18, "bytes end"},
		{"GEOMETRYCOLLECTION (POINT (1 2))", 1, 0, "bytes end"},
		{"GEOMETRYCOLLECTION (POINT (1 2), POINT (1 2))", 26, 9, "offset 26: tag 9"},
	} {
		value := serde.AppendPresto(nil, fromWKT(t, c.wkt))
		value[c.offset] = c.value
		requireRefused(t, serde.ReadPresto, value, c.want)
	}
	for _, v := range vectors(t) {
		requireRefused(t, serde.ReadPresto, append(v.bytes, 0), "invalid serialized geometry")
		// A collection has no count, so it can be cut between members unnoticed.
		for n := 0; n < len(v.bytes) && v.geometry.Kind() != types.GeometryCollection; n++ {
			requireRefused(t, serde.ReadPresto, v.bytes[:n], "invalid serialized geometry")
		}
	}
}

// requireRefused checks that a binary reader fails, and takes no memory from the arena.
func requireRefused(t *testing.T, read func(*types.Arena, []byte) (types.Geometry, error), data []byte, want string) {
	t.Helper()
	var arena types.Arena
	_, err := read(&arena, data)
	require.ErrorIs(t, err, types.InvalidFunctionArgument, "%x", data)
	require.ErrorContains(t, err, want)
	require.Zero(t, arena.Size())
}

func TestPrestoLineWithZIsReadFlat(t *testing.T) {
	value := serde.AppendPresto(nil, fromWKT(t, "LINESTRING (1 2, 3 4)"))
	value[1] = 10
	g, err := serde.ReadPresto(new(types.Arena), append(value, make([]byte, 4*8)...))
	require.NoError(t, err)
	require.Equal(t, "LINESTRING (1 2, 3 4)", exactText(g))
}

func TestRingsWithoutAreaSurvivePrestoBytes(t *testing.T) {
	for _, wkt := range []string{
		"POLYGON ((0 0, 1 1, 2 2, 0 0))",
		"POLYGON ((10 20, 16 24, 10 24, 16 20, 10 20))",
		"MULTIPOLYGON (((0 0, 0 9, 9 9, 0 0), (1 2, 2 3, 3 4, 1 2)), ((11 1, 13 3, 12 2, 11 1)))",
	} {
		var arena types.Arena
		g := fromWKT(t, wkt)
		read, err := serde.ReadPresto(&arena, serde.AppendPresto(nil, g))
		require.NoError(t, err)
		require.Equal(t, exactText(arena.Oriented(g)), exactText(read))
	}
}
