package cli

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/internal/rows/table"
)

const manyRows = "SELECT x * 1000 + y AS n, ST_Point(x, y) AS g FROM UNNEST(sequence(1, 200)) a (x) CROSS JOIN UNNEST(sequence(1, 200)) b (y)"

// process returns rhumb as a process of its own, which a shell starts after running before.
func process(t *testing.T, before string, args ...string) (*exec.Cmd, *strings.Builder) {
	self, err := os.Executable()
	require.NoError(t, err)
	command := exec.CommandContext(t.Context(), "sh", append([]string{"-c", before + "\n" + `exec "$0" "$@"`, self}, args...)...)
	errOut := &strings.Builder{}
	command.Env, command.Stderr = append(os.Environ(), asCommand+"=1"), errOut
	return command, errOut
}

func temporaryFiles() []string {
	names, _ := filepath.Glob(".rhumb-*") // the pattern is sound
	return names
}

func TestAFailureLeavesTheOldFileOrNone(t *testing.T) {
	workIn(t, "old.csv", "old", "old.parquet", "old", "old.svg", "old")
	const failsLate = "SELECT 1 / (200200 - n), g FROM (" + manyRows + ")"
	for _, extension := range []string{".csv", ".parquet", ".svg"} {
		for _, name := range []string{"old", "new"} {
			assert.Contains(t, refusalOf(t, "query", "-o", name+extension, failsLate), "zero")
		}
		assert.Equal(t, "old", contentOf(t, "old"+extension))
		assert.NoFileExists(t, "new"+extension)
	}
	assert.Empty(t, temporaryFiles())
}

func TestAnOutputKeepsItsLinkAndPermissions(t *testing.T) {
	workIn(t, "private.csv", "old")
	require.NoError(t, os.Symlink("private.csv", "link.csv"))
	outputOf(t, "query", "-o", "link.csv", "SELECT 1 AS n")
	assert.Equal(t, "n\n1\n", contentOf(t, "private.csv"))
	info, err := os.Stat("private.csv")
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())
}

func TestNoInputIsReplacedOrDoubledByAccident(t *testing.T) {
	const content = "n\n1\n"
	workIn(t, "a.csv", content, "b.csv", content, "in/c.csv", content, "in/deep/d.csv", content, "in/_work/e.csv", content, "links/f.csv", content)
	require.NoError(t, os.Symlink("in", "alias"))
	require.NoError(t, os.Symlink("../b.csv", "links/b.csv"))
	assert.Contains(t, refusalOf(t, "convert", "a.csv", "b.csv"), "b.csv exists; give --overwrite")
	for _, c := range [][2]string{
		{"a.csv", "./a.csv"}, {"in/c.csv", "alias/c.csv"}, {"in", "in/all.csv"}, {"alias", "in/deep/all.parquet"},
		{"in/", "alias/all.csv"}, {"*.csv", "all.csv"}, {"in/**/*.csv", "in/deep/all.csv"}, {"in/d*", "in/deep/all.csv"}, {"in/_*/*", "in/_work/all.csv"},
	} {
		input, output := c[0], c[1]
		assert.Contains(t, refusalOf(t, "convert", input, output), "--overwrite")
		assert.Contains(t, refusalOf(t, "query", "-o", output, "SELECT n + 1 FROM '"+input+"'"), "--overwrite")
		assert.Contains(t, refusalOf(t, "query", "-o", output, "-t", "t="+input, "SELECT 2"), "--overwrite")
	}
	assert.Contains(t, refusalOf(t, "query", "-o", "b.csv", "SELECT 2 FROM 'links'"), "is the input links/b.csv")
	assert.Equal(t, 1, invoke(t, `{"sql": "SELECT * FROM 'in'"}`, "query", "--batch", "-o", "in/answers.jsonl").status)
	assert.NoFileExists(t, "in/answers.jsonl")
	assert.Equal(t, content+content, contentOf(t, "a.csv")+contentOf(t, "b.csv"))

	for _, c := range [][2]string{{"in/*.csv", "in/deep/all.csv"}, {"in", "in/_work/all.csv"}, {"*.csv", "all.tsv"}, {"in", "in/map.json"}, {"a.csv", "b.csv"}} {
		outputOf(t, "query", "-o", c[1], "SELECT n FROM '"+c[0]+"'")
	}
	outputOf(t, "query", "--overwrite", "-o", "a.csv", "SELECT n + 1 AS n FROM 'a.csv'")
	outputOf(t, "convert", "--overwrite", "a.csv", "b.csv")
	assert.Equal(t, "n\n2\n", contentOf(t, "b.csv"))
}

// A limit on the size of files fails a write as a full disk does.
func TestAFullDiskIsAnErrorAndLeavesNothing(t *testing.T) {
	workIn(t)
	for _, name := range []string{"a.csv", "a.parquet", "a.arrow", "a.geojson", "a.svg"} {
		command, errOut := process(t, "ulimit -f 1", "query", "-o", name, manyRows)
		require.EqualError(t, command.Run(), "exit status 1")
		assert.Equal(t, "rhumb: cannot write "+name+": file too large\n", errOut.String())
		assert.NoFileExists(t, name)
	}
	assert.Empty(t, temporaryFiles())
}

func TestAClosedPipeEndsTheQuery(t *testing.T) {
	command, errOut := process(t, "", "query", "-f", "csv", manyRows)
	out, err := command.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, command.Start())
	header, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	require.NoError(t, out.Close())
	assert.EqualError(t, command.Wait(), "exit status 1")
	assert.Equal(t, "n,g\n", header)
	assert.Equal(t, "rhumb: cannot write to standard output: broken pipe\n", errOut.String())
}

func TestAnInterruptLeavesNothing(t *testing.T) {
	workIn(t)
	command, _ := process(t, "", "query", "--batch", "-o", "answers.jsonl")
	_, err := command.StdinPipe() // held open, so the command waits
	require.NoError(t, err)
	require.NoError(t, command.Start())
	require.Eventually(t, func() bool { return len(temporaryFiles()) > 0 }, time.Minute, 10*time.Millisecond)
	require.NoError(t, command.Process.Signal(os.Interrupt))
	assert.EqualError(t, command.Wait(), "exit status 130")
	assert.NoFileExists(t, "answers.jsonl")
	assert.Empty(t, temporaryFiles())
}

func TestATruncatedParquetFileIsNamed(t *testing.T) {
	workIn(t)
	outputOf(t, "convert", "examples/cities_small.csv", "cut.parquet")
	require.NoError(t, os.Truncate("cut.parquet", 10_000))
	for _, args := range [][]string{{"info", "cut.parquet"}, {"query", "SELECT * FROM 'cut.parquet'"}, {"convert", "cut.parquet", "a.csv"}} {
		assert.Contains(t, refusalOf(t, args...), "cut.parquet: the file is damaged or cut short")
	}
}

func TestTheProgressBarShowsRowsAndIsErased(t *testing.T) {
	screen, out := io.Pipe()
	stats := &table.Stats{}
	stats.RowsRead.Store(25)
	stats.RowsExpected.Store(100)
	stop := newConsole(out).drawProgress(stats, 0)
	frames := bufio.NewReader(screen)
	for frame := ""; !strings.Contains(frame, "25 of 100 rows read"); {
		frame, _ = frames.ReadString('\r') // the pipe stays open until stop
	}
	go func() {
		stop()
		out.Close()
	}()
	rest, err := io.ReadAll(frames)
	require.NoError(t, err)
	assert.Regexp(t, `(^|\r) {40,}\r$`, string(rest))
}

func TestStandardInputIsNotReplacedByAccident(t *testing.T) {
	workIn(t, "a.csv", "n\n1\n")
	redirected, err := os.Open("a.csv")
	require.NoError(t, err)
	defer redirected.Close()
	var messages strings.Builder
	assert.Equal(t, 1, run(t.Context(), prestoFunctions(), []string{"query", "-o", "a.csv", "SELECT 2 FROM '-'"}, redirected, &messages, &messages))
	assert.Contains(t, messages.String(), "--overwrite")
}

// Such a NULL has no slot among its column's values.
func TestAGeometryThatAWindowLeavesNullIsWrittenInEveryFormat(t *testing.T) {
	workIn(t)
	const sql = "SELECT i, lag(ST_Point(i, 2)) OVER (ORDER BY i) AS geometry FROM UNNEST(ARRAY[1, 2]) u(i)"
	for _, path := range []string{"a.parquet", "a.arrow", "a.csv", "a.geojson"} {
		outputOf(t, "query", "-o", path, sql)
		assert.Equal(t, [][]any{{nil}, {"POINT (1 2)"}}, replyTo(t, "SELECT geometry FROM '"+path+"' ORDER BY i").Rows, path)
	}
}
