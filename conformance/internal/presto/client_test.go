package presto

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// mock plays back its replies in turn: a status code, "hang", "drop", "cut", or a page in which SELF is its own URL.
type mock struct {
	*httptest.Server
	mutex    sync.Mutex
	requests []*http.Request
	calls    []string
	hanging  chan struct{}
}

func serve(t *testing.T, replies ...string) (*mock, *Client) {
	m := &mock{hanging: make(chan struct{})}
	m.Server = httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		m.mutex.Lock()
		reply := replies[min(len(m.calls), len(replies)-1)]
		m.requests, m.calls = append(m.requests, r), append(m.calls, strings.TrimSpace(r.Method+" "+r.URL.Path+" "+string(body)))
		m.mutex.Unlock()
		switch status, err := strconv.Atoi(reply); {
		case err == nil:
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(status)
		case reply == "hang":
			close(m.hanging)
			<-r.Context().Done()
		case reply == "drop":
			panic(http.ErrAbortHandler)
		case reply == "cut":
			w.Header().Set("Content-Length", "100")
			_, _ = io.WriteString(w, `{"id": `)
		default:
			_, _ = io.WriteString(w, strings.ReplaceAll(reply, "SELF", "https://"+r.Host))
		}
	}))
	t.Cleanup(m.Close)
	client, err := New(strings.Replace(m.URL, "//", "//ada:secret@", 1),
		Session{User: "ada", Catalog: "hive", Schema: "geo", Properties: []string{"a=b,c"}})
	require.NoError(t, err)
	client.pause, client.http.Transport = time.Microsecond, m.Client().Transport
	return m, client
}

func TestPagesAreFollowedThroughEmptyOnesAndRetries(t *testing.T) {
	m, client := serve(t, "503", `{"id": "q", "nextUri": "SELF/1"}`, "502", "504",
		`{"id": "q", "nextUri": "SELF/2", "columns": [{"type": "bigint"}], "data": [[9007199254740993]]}`,
		`{"id": "q", "nextUri": "SELF/3", "columns": [{"type": "bigint"}]}`,
		`{"id": "q", "columns": [{"type": "bigint"}], "data": [[null]]}`)
	result, err := client.Query(t.Context(), "SELECT x")
	require.NoError(t, err)
	assert.Equal(t, Result{[]string{"bigint"}, [][]any{{json.Number("9007199254740993")}, {nil}}}, result)
	assert.Equal(t, []string{
		"POST /v1/statement SELECT x", "POST /v1/statement SELECT x", "GET /1", "GET /1", "GET /1", "GET /2", "GET /3",
	}, m.calls)
	for _, request := range m.requests {
		_, password, _ := request.BasicAuth()
		assert.Equal(t, "secret", password)
		for name, want := range map[string]string{"User": "ada", "Catalog": "hive", "Schema": "geo", "Session": "a=b%2Cc"} {
			assert.Equal(t, want, request.Header.Get("X-Presto-"+name))
		}
	}
}

func TestADroppedConnectionIsRetried(t *testing.T) {
	m, client := serve(t, "drop", `{"id": "q", "nextUri": "SELF/1"}`, "cut", "drop", `{"id": "q", "columns": [{"type": "bigint"}], "data": [[1]]}`)
	result, err := client.Query(t.Context(), "SELECT x")
	require.NoError(t, err)
	assert.Equal(t, [][]any{{json.Number("1")}}, result.Rows)
	assert.Equal(t, []string{"POST /v1/statement SELECT x", "POST /v1/statement SELECT x", "GET /1", "GET /1", "GET /1"}, m.calls)
}

func TestAServerThatCannotBeReachedIsNotWaitedFor(t *testing.T) {
	m, client := serve(t, "503")
	client.pause, client.http.Transport = time.Hour, nil // which does not trust the mock's certificate
	_, err := client.Query(t.Context(), "SELECT 1")
	require.ErrorContains(t, err, "certificate")
	assert.Empty(t, m.calls)
}

func TestAFailureAfterSomeRowsIsTheAnswer(t *testing.T) {
	_, client := serve(t, `{"id": "q", "nextUri": "SELF/1", "columns": [{"type": "bigint"}], "data": [[1]]}`,
		`{"id": "q", "error": {"errorName": "DIVISION_BY_ZERO", "errorType": "USER_ERROR", "message": "/ by zero"}}`)
	_, err := client.Query(t.Context(), "SELECT x")
	assert.Equal(t, &Failure{"DIVISION_BY_ZERO", "USER_ERROR", "/ by zero"}, err)
}

func TestBadRepliesAreErrors(t *testing.T) {
	for _, test := range []struct {
		reply, message string
		calls          int
	}{
		{"503", "answered 503", attempts},
		{"drop", "EOF", attempts},
		{"500", "answered 500", 1},
		{"401", "answered 401", 1},
		{"307", "answered 307", 1},
		{"<html>", "does not answer as Presto does", 1},
		{"{}", "does not answer as Presto does", 1},
		{`{"id": "q", "data": [[1]]}`, "a row of 1 values for 0 columns", 1},
	} {
		m, client := serve(t, test.reply)
		_, err := client.Query(t.Context(), "SELECT 1")
		require.ErrorContains(t, err, test.message)
		assert.NotContains(t, err.Error(), "secret")
		assert.Len(t, m.calls, test.calls, test.reply)
	}
}

func TestNoOtherServerIsVisited(t *testing.T) {
	other, _ := serve(t, `{"id": "q"}`)
	_, client := serve(t, `{"id": "q", "nextUri": "`+other.URL+`/1"}`)
	_, err := client.Query(t.Context(), "SELECT 1")
	require.ErrorContains(t, err, "another server")
	assert.Empty(t, other.calls)
}

func TestCancellingEndsTheStatementOnTheServer(t *testing.T) {
	m, client := serve(t, `{"id": "q", "nextUri": "SELF/1"}`, "hang", "204")
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		<-m.hanging
		cancel()
	}()
	_, err := client.Query(ctx, "SELECT 1")
	require.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, []string{"POST /v1/statement SELECT 1", "GET /1", "DELETE /1"}, m.calls)
}

func TestNestedValuesAreDecodedByTheirType(t *testing.T) {
	for _, test := range [][3]string{
		{"varchar(3)", "[1]", `"[1]"`},
		{"array(varchar(3))", `["[1]", null]`, `["[1]",null]`},
		{"array(array(integer))", `["[ 1 ]"]`, `[[1]]`},
		{"row(a decimal(2,1),b array(integer),array varchar)", `["1.5", "[2]", "[3]"]`, `["1.5",[2],"[3]"]`},
		{"map(integer,row(x integer))", `{"1": "[2]"}`, `{"1":[2]}`},
	} {
		encoded, err := json.Marshal(unnest(test[1], test[0]))
		require.NoError(t, err)
		assert.Equal(t, test[2], string(encoded))
	}
}

func FuzzUnnest(f *testing.F) {
	f.Add("array(row(a integer,b array(double)))", `["[1, \"[2.5]\"]"]`)
	f.Add("map(", `{"a": 1}`)
	f.Fuzz(func(t *testing.T, sqlType, value string) {
		_, err := json.Marshal(unnest(value, sqlType))
		require.NoError(t, err)
	})
}
