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
