package csv

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/internal/dev/geomtest"
	"github.com/rhumb-geo/rhumb/internal/dev/texttest"
	"github.com/rhumb-geo/rhumb/internal/format/columnfile"
	"github.com/rhumb-geo/rhumb/internal/format/textfile"
	"github.com/rhumb-geo/rhumb/types"
)

// BenchmarkSplitters finds the value of every cell, in a file of short cells and in one of quoted WKT.
func BenchmarkSplitters(b *testing.B) {
	cities, err := os.ReadFile(geomtest.DataPath(b, "data/cities.csv"))
	require.NoError(b, err)
	for name, text := range map[string][]byte{"cities": cities, "roads": asCSV(b, "data/roads.parquet")} {
		for splitter, split := range map[string]func(*testing.B, []byte) int{"rhumb": splitOurs, "encoding_csv": splitStandard} {
			b.Run(name+"/"+splitter, func(b *testing.B) {
				require.Equal(b, splitStandard(b, text), split(b, text))
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					split(b, text)
				}
			})
		}
	}
}

func asCSV(b *testing.B, name string) []byte {
	source, err := columnfile.Open(geomtest.DataPath(b, name), nil)
	require.NoError(b, err)
	var text bytes.Buffer
	sink := NewWriter(&text, source.Fields(), ',', true, nil)
	require.NoError(b, texttest.Scan(b, source, []int{0, 1, 2}, func(batch types.Batch) { require.NoError(b, sink.Write(batch)) }))
	require.NoError(b, sink.Finish())
	return text.Bytes()
}

func splitOurs(b *testing.B, text []byte) (valueBytes int) {
	chunks := chunker{text: bytes.NewReader(text), blockBytes: textfile.DefaultBlockBytes, dialect: dialect{separator: ','}}
	var next block
	r := records{dialect: chunks.dialect}
	var arena types.Arena
	for chunks.Next(&next) == nil {
		require.NoError(b, r.split(&next))
		arena.Reset()
		for cell := range r.firsts[r.count()] {
			value := r.raw(cell)
			if !isBare(value) {
				value, _ = r.unwrap(value, &arena)
			}
			valueBytes += len(value)
		}
	}
	return valueBytes
}

func splitStandard(b *testing.B, text []byte) (valueBytes int) {
	reader := csv.NewReader(bytes.NewReader(text))
	reader.ReuseRecord = true
	for {
		record, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return valueBytes
		} else if err != nil {
			b.Fatal(err)
		}
		for _, value := range record {
			valueBytes += len(value)
		}
	}
}
