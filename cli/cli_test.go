package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/functions"
	"github.com/rhumb-geo/rhumb/geos"
)

var prestoFunctions = sync.OnceValue(functions.Registry)

// asCommand makes the test binary the rhumb command, for the tests that need a process.
const asCommand = "RHUMB_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		Main(prestoFunctions())
	}
	os.Exit(m.Run())
}

// ending is what a command leaves.
type ending struct {
	status      int
	out, errOut string
}

func invoke(tb testing.TB, in string, args ...string) ending {
	var out, errOut strings.Builder
	status := run(tb.Context(), prestoFunctions(), args, strings.NewReader(in), &out, &errOut)
	return ending{status, out.String(), errOut.String()}
}

// outputOf returns what a command that must succeed prints.
func outputOf(tb testing.TB, args ...string) string {
	tb.Helper()
	end := invoke(tb, "", args...)
	require.Zero(tb, end.status, "%q: %s", args, end.errOut)
	return end.out
}

// refusalOf returns the message of a command that must fail.
func refusalOf(tb testing.TB, args ...string) string {
	tb.Helper()
	end := invoke(tb, "", args...)
	require.Equal(tb, 1, end.status, "%q: %s", args, end.out)
	return end.errOut
}

// reply is a result in JSON.
type reply struct {
	Rows  [][]any
	Stats map[string]int
}

func replyTo(tb testing.TB, sql string, flags ...string) (r reply) {
	tb.Helper()
	require.NoError(tb, json.Unmarshal([]byte(outputOf(tb, append([]string{"query", "--format=json", "--stats", sql}, flags...)...)), &r))
	return r
}

// workIn moves a test to a new folder that holds a link to the examples, and files given as name and content.
func workIn(t *testing.T, files ...string) {
	examples, err := filepath.Abs("../examples")
	require.NoError(t, err)
	t.Chdir(t.TempDir())
	require.NoError(t, os.Symlink(examples, "examples"))
	for ; len(files) > 0; files = files[2:] {
		require.NoError(t, os.MkdirAll(filepath.Dir(files[0]), 0o700))
		require.NoError(t, os.WriteFile(files[0], []byte(files[1]), 0o600))
	}
}

func contentOf(t *testing.T, path string) string {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

func TestVersionNamesGEOSAndIsThatOfTheWheel(t *testing.T) {
	assert.Equal(t, "rhumb version "+release+", GEOS "+geos.Version()+"\n", outputOf(t, "--version"))
	project, err := os.ReadFile("../python/pyproject.toml")
	require.NoError(t, err)
	assert.Contains(t, string(project), "\nversion = \""+release+"\"\n")
}

func TestEveryCommandsHelpHasAnExample(t *testing.T) {
	_, list, _ := strings.Cut(outputOf(t, "--help"), "Available Commands:\n")
	list, _, _ = strings.Cut(list, "\n\n")
	require.Contains(t, list, "convert")
	for line := range strings.Lines(list) {
		if name := strings.Fields(line)[0]; name != "help" {
			assert.Regexp(t, `(?s)Examples:\n.*rhumb `+name+" ", outputOf(t, name, "--help"))
		}
	}
}

func TestMistakesInArgumentsAreNamed(t *testing.T) {
	workIn(t, "a.csv", "x\n1\n", "a.kml", "")
	for args, message := range map[string]string{
		"query":                                  "give a statement",
		"query|SELECT|1":                         "arrived as 2 arguments",
		"query|--batch|SELECT 1":                 "takes no statement here",
		"query|--threads=-1|SELECT 1":            "--threads is -1",
		"query|--memory-limit=512|SELECT 1":      "write a size with its unit",
		"query|--format=xml|SELECT 1":            `"xml" is no format`,
		"query|-t|a|SELECT 1":                    "write NAME=PATH",
		"query|-o|a.tsv|-f|json|SELECT 1":        "the extension says tsv",
		"query|-o|m.svg|SELECT 1":                "a map needs a geometry column",
		"query|-o|no/b.csv|SELECT 1":             "cannot write no/b.csv: no such file",
		"query|SELECT * FROM a":                  "name it with --table a=PATH",
		"query|SELECT * FROM 'b.csv'":            "did you mean a.csv?",
		"query|SELECT * FROM '*.arrow'":          "the pattern matches no file",
		"convert|a.csv":                          "give one input and one output",
		"convert|a.csv|b.xlsx":                   "the extension names no format",
		"convert|a.csv|b.csv|--encoding=native":  "--encoding is for Parquet and Arrow",
		"convert|a.csv|b.parquet|--encoding=wkt": "it must be wkb or native",
		"convert|a.csv|b.parquet|--geoparquet=3": "must be 1.0, 1.1 or 2.0",
		"info":                                   "give one file",
		"info|a.kml":                             "ogr2ogr converts it",
	} {
		assert.Contains(t, refusalOf(t, strings.Split(args, "|")...), message)
	}
}
