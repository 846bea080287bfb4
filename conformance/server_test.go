package conformance

import (
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/functions"
)

func valuePage(sqlType, value string) string {
	return fmt.Sprintf(`"columns": [{"type": %q}], "data": [[%s]]`, sqlType, value)
}

func errorPage(kind, code string) string {
	return fmt.Sprintf(`"error": {"errorType": %q, "errorName": %q, "message": "no"}`, kind, code)
}

// mockPresto answers each statement with its page, after an empty one. Its first reply is a 503.
// A statement that it does not know is a syntax error, as a command inside a subquery is to Presto.
func mockPresto(t *testing.T, pages map[string]string) Engine {
	t.Helper()
	var awake atomic.Bool
	pages["SELECT 1"] = valuePage("integer", "1")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		sql := r.URL.Query().Get("sql")
		if planned, ok := strings.CutSuffix(sql, "\n) LIMIT 0"); ok {
			sql = strings.TrimPrefix(planned, "SELECT * FROM (\n")
		}
		var reply string
		switch page, known := pages[sql]; {
		case !awake.Swap(true):
			w.WriteHeader(http.StatusServiceUnavailable)
		case r.Method == http.MethodPost:
			assert.True(t, strings.HasPrefix(string(body), "SELECT"), "the server was sent %q", body)
			reply = fmt.Sprintf(`"nextUri": "http://%s/next?sql=%s"`, r.Host, url.QueryEscape(string(body)))
		case known:
			reply = page
		default:
			reply = errorPage("USER_ERROR", "SYNTAX_ERROR")
		}
		_, _ = io.WriteString(w, `{"id": "q", `+reply+"}") //nolint:gosec // JSON for the test's own client
	}))
	t.Cleanup(server.Close)
	engine, err := Server{URL: server.URL, User: "ada"}.Connect(t.Context())
	require.NoError(t, err)
	return engine
}

func problemsOf(report Report) (problems []string) {
	for _, outcome := range report {
		problems = append(problems, fmt.Sprint(outcome.Problem))
	}
	return problems
}

func TestRhumbIsHeldToAServer(t *testing.T) {
	presto := mockPresto(t, map[string]string{
		"SELECT 2": valuePage("integer", "2"), "SELECT 3": valuePage("integer", "4"), "SELECT 5": valuePage("integer", "50"),
		"SELECT 6": errorPage("INTERNAL_ERROR", "GENERIC_INTERNAL_ERROR"), "SELECT 7": errorPage("INTERNAL_ERROR", "NO_NODES_AVAILABLE"),
		"SELECT ST_Point(1, 2)": valuePage("Geometry", `"unusable"`),
		"SELECT ST_AsText(c1) FROM (\nSELECT ST_Point(1, 2)\n) AS t(c1)": valuePage("varchar", `"POINT (1 2)"`),
	})
	report, err := RunAgainst(t.Context(), casesOf(t, `{"sql": "SELECT 2;"}
		{"sql": "SELECT 3", "rows": [[3]]}
		{"sql": "SELECT 5", "rows": [[5]], "java": {"rows": [[50]]}, "why": "the server is wrong"}
		{"sql": "SELECT 6"}
		{"sql": "SELECT 7"}
		{"sql": "SELECT ST_Point(1, 2)"}
		{"sql": "DROP TABLE zones"}`), Local(functions.Registry(), Options{}), presto)
	require.NoError(t, err)
	assert.Equal(t, []string{
		"<nil>", "got 3, want 4", "<nil>", "<nil>", "the reference gave no answer: NO_NODES_AVAILABLE: no", "<nil>", "<nil>",
	}, problemsOf(report))
}

func TestTwoServersAreCompared(t *testing.T) {
	java := mockPresto(t, map[string]string{"SELECT a": valuePage("varchar(1)", `"a"`), "SELECT b": valuePage("double", "1.5")})
	canary := mockPresto(t, map[string]string{"SELECT a": valuePage("varchar", `"a"`), "SELECT b": errorPage("USER_ERROR", "NOT_SUPPORTED")})
	report, err := RunAgainst(t.Context(), casesOf(t, `{"sql": "SELECT a"}`+"\n"+`{"sql": "SELECT b"}`), canary, java)
	require.NoError(t, err)
	assert.Equal(t, []string{"<nil>", "got the error NOT_SUPPORTED, want rows"}, problemsOf(report))
}

func TestAServerThatIsNotPrestoIsRefused(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	_, err := Server{URL: server.URL}.Connect(t.Context())
	require.ErrorContains(t, err, "404")
}

func TestAPasswordIsNotSentOverPlainHTTP(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the server was asked") }))
	defer server.Close()
	_, err := Server{URL: strings.Replace(server.URL, "//", "//ada:secret@", 1)}.Connect(t.Context())
	require.ErrorContains(t, err, "use https")
	assert.NotContains(t, err.Error(), "secret")
}

func TestRecordingAddsOnlyWhatIsMissing(t *testing.T) {
	folder := t.TempDir()
	const answered = `{"sql": "SELECT 2",   "rows": [[2]]}` + "\n"
	write := func(name, text string) {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	write("q.jsonl", answered+`{"sql": "SELECT 1 < 2", "owner": "maps"}`)
	write("q.sql", "SELECT 2;\nSELECT 3;\nSELECT nothing;\nSELECT 4 WHERE false")
	pages := map[string]string{
		"SELECT 2": valuePage("integer", "20"), "SELECT 1 < 2": valuePage("boolean", "true"),
		"SELECT 3": errorPage("INSUFFICIENT_RESOURCES", "QUERY_QUEUE_FULL"), "SELECT 4 WHERE false": `"columns": [{"type": "integer"}]`,
	}
	load := func() []Case {
		cases, err := Load(os.DirFS(folder), ".")
		require.NoError(t, err)
		require.Len(t, cases, 5)
		return cases
	}

	added, err := Record(t.Context(), load(), mockPresto(t, pages), folder)
	require.ErrorContains(t, err, "q:2 got no answer: QUERY_QUEUE_FULL")
	assert.Equal(t, 3, added)

	added, err = Record(t.Context(), load(), mockPresto(t, map[string]string{"SELECT 3": valuePage("integer", "3")}), folder)
	require.NoError(t, err)
	assert.Equal(t, 1, added)

	text, err := fs.ReadFile(os.DirFS(folder), "q.jsonl")
	require.NoError(t, err)
	assert.True(t, strings.HasPrefix(string(text), answered))
	assert.Contains(t, string(text), `"sql":"SELECT 1 < 2","match":"shape","types":["boolean"],"rows":[[true]],"owner":"maps"}`)
	report, err := Run(t.Context(), load(), Local(functions.Registry(), Options{}))
	require.NoError(t, err)
	assert.Zero(t, report.Failed(), report.Text(5))
}
