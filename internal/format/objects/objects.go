// Package objects reads files over HTTP and from S3, by ranges.
package objects

import (
	"context"
	"errors"
	"io"
	"strings"

	"golang.org/x/sync/semaphore"

	"github.com/rhumb-geo/rhumb/internal/base/secrets"
	"github.com/rhumb-geo/rhumb/internal/format/storage"
)

// mostRequests is how many ranges a statement fetches ahead at once. S3 gives a connection under 100 MB/s.
const mostRequests = 16

// session implements [storage.Remote].
type session struct {
	copies   *storage.Copies
	requests *semaphore.Weighted
	web      *webClient
	s3       s3Client
}

// Connect returns a statement's way to servers. It reads no setting and opens no connection until it is used.
func Connect(copies *storage.Copies) storage.Remote {
	return &session{copies: copies, requests: semaphore.NewWeighted(mostRequests), web: newWebClient()}
}

func (s *session) Close() {
	s.web.CloseIdleConnections()
	s.s3.close()
}

// object is the place of a file.
type object interface {
	// name holds no secret.
	name() string
	// get makes one request, with an HTTP Range header unless ranges is empty.
	get(ctx context.Context, ranges string) (*response, error)
	withExtension(extension string) object
}

// response is a successful answer, whose body must be closed.
type response struct {
	body io.ReadCloser
	// contentRange is empty if the body is the whole file.
	contentRange string
	// version is the ETag, or else the time of the last change, or else empty.
	version string
}

func versionOf(etag string) string { return strings.Trim(strings.TrimPrefix(etag, "W/"), `"`) }

func (s *session) Find(ctx context.Context, url string) (_ storage.File, err error) {
	var place object
	switch scheme, _, _ := strings.Cut(strings.ToLower(url), "://"); scheme {
	case "http", "https":
		place, err = s.web.object(url)
	case "s3":
		place, err = s.s3.object(url)
	default:
		err = errors.New("rhumb reads URLs that begin with https://, http:// or s3://")
	}
	if err != nil {
		return nil, err
	}
	return s.find(ctx, place)
}

// withoutSecrets is for a library's message, which may quote a URL, even one that a server has redirected to.
func withoutSecrets(err error) error { return errors.New(secrets.Text(err.Error())) }
