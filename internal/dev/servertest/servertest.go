// Package servertest starts servers on the loopback address, and keeps AWS's SDK from any other.
package servertest

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
	"github.com/stretchr/testify/require"
)

// Server counts what it is asked and what it sends.
type Server struct {
	URL  string
	Sent atomic.Int64

	mutex    sync.Mutex
	requests []*http.Request
}

// Start serves until the test ends.
func Start(tb testing.TB, handler http.HandlerFunc) *Server {
	s := &Server{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mutex.Lock()
		s.requests = append(s.requests, r.Clone(r.Context()))
		s.mutex.Unlock()
		handler(countingWriter{w, &s.Sent}, r)
	}))
	tb.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// TakeRequests returns the requests since the last call.
func (s *Server) TakeRequests() []*http.Request {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	taken := slices.Clone(s.requests)
	s.requests = nil
	return taken
}

type countingWriter struct {
	http.ResponseWriter
	sent *atomic.Int64
}

func (w countingWriter) Write(p []byte) (int, error) {
	w.sent.Add(int64(len(p)))
	return w.ResponseWriter.Write(p)
}

func (w countingWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// The credentials that [UseForS3] sets.
const (
	AccessKey = "AKIDHUSH"
	SecretKey = "very/HUSH"
)

// UseForS3 makes the server the endpoint for the rest of the test, and hides the machine's own settings.
func (s *Server) UseForS3(t *testing.T) {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
			require.NoError(t, os.Unsetenv(name))
		}
	}
	folder := t.TempDir()
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL": s.URL, "AWS_EC2_METADATA_DISABLED": "true", "AWS_ACCESS_KEY_ID": AccessKey, "AWS_SECRET_ACCESS_KEY": SecretKey,
		"AWS_CONFIG_FILE": filepath.Join(folder, "config"), "AWS_SHARED_CREDENTIALS_FILE": filepath.Join(folder, "credentials"),
	} {
		t.Setenv(name, value)
	}
}

// Bucket returns an S3 with one bucket, named "bucket", that has objects given as key and content.
func Bucket(tb testing.TB, objects ...string) http.HandlerFunc {
	backend := s3mem.New()
	require.NoError(tb, backend.CreateBucket("bucket"))
	for ; len(objects) > 0; objects = objects[2:] {
		_, err := backend.PutObject("bucket", objects[0], map[string]string{}, bytes.NewReader([]byte(objects[1])), int64(len(objects[1])), nil)
		require.NoError(tb, err)
	}
	return gofakes3.New(backend).Server().ServeHTTP
}
