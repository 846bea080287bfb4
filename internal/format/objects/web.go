package objects

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/rhumb-geo/rhumb/internal/base/secrets"
)

type webClient struct{ http.Client }

func newWebClient() *webClient {
	// Ranges count stored bytes, so nothing may be compressed on the way.
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DisableCompression: true, MaxIdleConnsPerHost: 2 * mostRequests}
	return &webClient{http.Client{Transport: transport, CheckRedirect: checkRedirect}}
}

var errRedirect = errors.New("the server redirects")

func checkRedirect(next *http.Request, earlier []*http.Request) error {
	const most = 10
	next.Header.Del("Referer") // which would tell another server the query
	switch {
	case len(earlier) > most:
		return fmt.Errorf("%w more than %d times", errRedirect, most)
	case next.URL.Scheme != "https" && earlier[len(earlier)-1].URL.Scheme == "https":
		return fmt.Errorf("%w from https to a connection that is not secure", errRedirect)
	}
	return nil
}

// webObject is a file at an http:// or https:// URL, whose user and password become basic authentication.
type webObject struct {
	client *webClient
	url    url.URL
	shown  string
}

func (c *webClient) object(address string) (object, error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" { // the parser's message quotes the part that is wrong
		return nil, errors.New("it is not a well-formed URL; write characters such as / and # in a password as %2F and %23")
	}
	shown, _, _ := strings.Cut(secrets.Path(address), "#")
	return &webObject{c, *parsed, shown}, nil
}

func (o *webObject) name() string { return o.shown }

func (o *webObject) withExtension(extension string) object {
	other := *o
	for _, name := range []*string{&other.url.Path, &other.url.RawPath, &other.shown} {
		*name = strings.TrimSuffix(*name, path.Ext(*name)) + extension
	}
	return &other
}

func (o *webObject) get(ctx context.Context, ranges string) (*response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, o.url.String(), nil)
	if err != nil {
		return nil, withoutSecrets(err)
	}
	if ranges != "" {
		request.Header.Set("Range", ranges)
	}
	request.Header.Set("Accept-Encoding", "identity")
	request.Header.Set("User-Agent", "rhumb")
	answer, err := o.client.Do(request)
	if err != nil && strings.Contains(err.Error(), "Location header") { // which the message quotes
		return nil, fmt.Errorf("%w to no well-formed URL", errRedirect)
	}
	if err != nil {
		return nil, connectionError(err)
	}
	got := &response{body: answer.Body, version: cmp.Or(versionOf(answer.Header.Get("ETag")), answer.Header.Get("Last-Modified"))}
	switch answer.StatusCode {
	case http.StatusOK:
		return got, nil
	case http.StatusPartialContent:
		got.contentRange = cmp.Or(answer.Header.Get("Content-Range"), "none")
		return got, nil
	}
	_ = answer.Body.Close()
	return nil, refusal(answer, "")
}
