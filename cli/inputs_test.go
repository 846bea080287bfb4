package cli

import (
	"bytes"
	"compress/gzip"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	twoTowns        = "name,lon,lat\nOslo,10.75,59.91\nLima,-77.03,-12.05\n"
	twoTownsAsShown = "name,geometry\nOslo,POINT (10.75 59.91)\nLima,POINT (-77.03 -12.05)\n"
)

func gzipped(tb testing.TB, text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write([]byte(text))
	require.NoError(tb, err)
	require.NoError(tb, w.Close())
	return packed.String()
}

func zstdPacked(text string) string { return string(zstd.EncodeTo(nil, []byte(text))) }

// watchTemporaries fails the test if it leaves a temporary file.
func watchTemporaries(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	t.Cleanup(func() {
		left, err := os.ReadDir(folder)
		require.NoError(t, err)
		assert.Empty(t, left)
	})
}

func townsIn(tb testing.TB, path string) string {
	tb.Helper()
	return outputOf(tb, "query", "-f", "csv", "SELECT name, geometry FROM '"+path+"'")
}

func TestCompressedTextIsRead(t *testing.T) {
	workIn(t, "a.csv", twoTowns, "a.csv.gz", gzipped(t, twoTowns), "a.CSV.ZST", zstdPacked(twoTowns),
		"members.csv.gz", gzipped(t, twoTowns[:20])+gzipped(t, twoTowns[20:]),
		"frames.csv.zst", "\x50\x2a\x4d\x18\x00\x00\x00\x00"+zstdPacked(twoTowns[:20])+zstdPacked(twoTowns[20:]),
		"unpacked.csv.gz", twoTowns)
	outputOf(t, "convert", "a.csv", "a.geojson")
	require.NoError(t, os.WriteFile("a.geojson.gz", []byte(gzipped(t, contentOf(t, "a.geojson"))), 0o600))
	for _, name := range []string{"a.csv.gz", "a.CSV.ZST", "members.csv.gz", "frames.csv.zst", "unpacked.csv.gz", "a.geojson.gz"} {
		assert.Equal(t, twoTownsAsShown, townsIn(t, name), name)
	}
}

func TestCompressedTextThatIsCutShortIsAnError(t *testing.T) {
	workIn(t)
	text := twoTowns + strings.Repeat("Rome,12.48,41.89\n", 20000)
	for name, packed := range map[string]string{"a.csv.gz": gzipped(t, text), "a.csv.zst": zstdPacked(text)} {
		for _, length := range []int{5, len(packed) / 2, len(packed) - 1} {
			require.NoError(t, os.WriteFile(name, []byte(packed[:length]), 0o600))
			assert.Regexp(t, name+": its (gzip|zstd) is damaged or cut short", refusalOf(t, "query", "SELECT count(*) FROM '"+name+"'"))
		}
	}
}

func TestStandardInputIsReadInAnyFormat(t *testing.T) {
	workIn(t, "a.csv", twoTowns)
	watchTemporaries(t)
	inputs := []string{twoTowns, gzipped(t, twoTowns), strings.ReplaceAll(twoTowns, ",", "\t")}
	for _, name := range []string{"a.geojson", "a.geojsonl", "a.parquet", "a.arrow", "a.arrows"} {
		outputOf(t, "convert", "a.csv", name, "--no-sort")
		inputs = append(inputs, contentOf(t, name))
	}
	for _, in := range append(inputs, zstdPacked(contentOf(t, "a.geojson"))) {
		end := invoke(t, in, "query", "-f", "csv", "SELECT a.name, b.geometry FROM '-' a JOIN '/dev/stdin' b ON a.name = b.name ORDER BY 1 DESC")
		assert.Equal(t, ending{0, twoTownsAsShown, ""}, end)
	}
	assert.Contains(t, invoke(t, twoTowns, "info", "-").out, "CSV")
	assert.Zero(t, invoke(t, twoTowns, "convert", "-", "b.arrow").status)
	assert.Equal(t, twoTownsAsShown, townsIn(t, "b.arrow"))

	assert.Contains(t, refusalOf(t, "info", "-"), "standard input: it is empty")
	assert.Contains(t, invoke(t, "a,b\n1,2\n1,2,3\n", "info", "-").errOut, "standard input, line 3")
	assert.Contains(t, invoke(t, `{"sql": "SELECT * FROM '-'"}`, "query", "--batch").out, "--batch reads its statements there")
}

func TestANamedPipeIsRead(t *testing.T) {
	workIn(t)
	require.NoError(t, syscall.Mkfifo("pipe", 0o600))
	go func() { assert.NoError(t, os.WriteFile("pipe", []byte(twoTowns), 0o600)) }()
	assert.Equal(t, twoTownsAsShown, townsIn(t, "pipe"))
}
