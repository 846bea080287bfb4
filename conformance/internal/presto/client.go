// Package presto runs statements on a Presto server, by its HTTP client protocol.
package presto

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"syscall"
	"time"

	"github.com/rhumb-geo/rhumb/internal/base/limit"
)

// MaxRows bounds a result, which is held in memory.
const MaxRows = 1_000_000

// A busy server is asked again after 50 ms, then after twice as long each time: 13 s in all.
const (
	attempts      = 9
	firstPause    = 50 * time.Millisecond
	cancelTimeout = 5 * time.Second
)

// Session is who asks, and what names mean to them.
type Session struct {
	User, Catalog, Schema string
	// Properties are session properties, each NAME=VALUE.
	Properties []string
}

// Client talks to one coordinator and to no other address. It is safe for concurrent use.
type Client struct {
	server *url.URL
	header http.Header
	http   http.Client
	pause  time.Duration
}

// Result is what a statement gave. Numbers are [json.Number].
type Result struct {
	Types []string
	Rows  [][]any
}

// Failure is the server's verdict on a statement, as opposed to a failure to get one.
type Failure struct {
	Code    string `json:"errorName"`
	Type    string `json:"errorType"`
	Message string `json:"message"`
}

func (f *Failure) Error() string { return f.Code + ": " + f.Message }

// New returns a client of the server at an http or https URL. A password in the URL is sent by
// basic authentication, and needs https. The session's time zone is UTC, as rhumb's is.
func New(address string, session Session) (*Client, error) {
	server, err := url.Parse(address)
	if err != nil || (server.Scheme != "http" && server.Scheme != "https") || server.Host == "" {
		// The address is not repeated, since it may hold a password.
		return nil, errors.New("the server must be a URL such as http://localhost:8080")
	}
	if _, hasPassword := server.User.Password(); hasPassword && server.Scheme != "https" {
		return nil, fmt.Errorf("%s would send its password in the clear: use https, or leave the password out", server.Redacted())
	}
	c := &Client{server: server, header: http.Header{}, pause: firstPause}
	// This is not sent. It lets net/http repeat a POST that met a connection which the server had closed as idle.
	c.header["Idempotency-Key"] = nil
	c.http.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	for name, value := range map[string]string{
		"User": session.User, "Catalog": session.Catalog, "Schema": session.Schema, "Source": "rhumb", "Time-Zone": "UTC",
	} {
		if value != "" {
			c.header.Set("X-Presto-"+name, value)
		}
	}
	for _, property := range session.Properties {
		name, value, ok := strings.Cut(property, "=")
		if !ok || name == "" {
			return nil, fmt.Errorf("session property %q is not NAME=VALUE", property)
		}
		c.header.Add("X-Presto-Session", url.QueryEscape(name)+"="+url.QueryEscape(value))
	}
	return c, nil
}

// String returns the server's URL without its password.
func (c *Client) String() string { return c.server.Redacted() }

type page struct {
	ID      string
	NextURI string
	Columns []struct{ Type string }
	Data    [][]any
	Error   *Failure
}

// Query runs a statement to its end. If it stops early, as when ctx is done, it cancels the
// statement on the server. The error is a [*Failure] if the statement itself failed.
func (c *Client) Query(ctx context.Context, sql string) (Result, error) {
	result := Result{Rows: [][]any{}}
	current, err := c.fetch(ctx, http.MethodPost, c.server.JoinPath("v1", "statement").String(), sql)
	for err == nil {
		if current.Error != nil {
			return Result{}, current.Error
		}
		next := current.NextURI
		if err = c.checkNext(next); err != nil {
			break
		}
		err = result.add(current)
		if next == "" {
			return result, err
		}
		if err == nil {
			current, err = c.fetch(ctx, http.MethodGet, next, "")
		}
		if err != nil {
			c.cancel(ctx, next)
		}
	}
	return Result{}, err
}

// checkNext keeps the statement's text and the password from going where the user did not send them.
func (c *Client) checkNext(next string) error {
	if next == "" {
		return nil
	}
	if u, err := url.Parse(next); err != nil || origin(u) != origin(c.server) {
		return fmt.Errorf("%s sent the client on to %.200q, which is another server; name the coordinator itself", c, next)
	}
	return nil
}

func origin(u *url.URL) string {
	usualPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), usualPort)
}

func (r *Result) add(p page) error {
	if r.Types == nil {
		for _, column := range p.Columns {
			r.Types = append(r.Types, column.Type)
		}
	}
	if len(r.Rows)+len(p.Data) > MaxRows {
		return fmt.Errorf("the result has over %d rows; aggregate it, or add a LIMIT", MaxRows)
	}
	for _, row := range p.Data {
		if len(row) != len(r.Types) {
			return fmt.Errorf("the server sent a row of %d values for %d columns", len(row), len(r.Types))
		}
		for i := range row {
			row[i] = unnest(row[i], r.Types[i])
		}
	}
	r.Rows = append(r.Rows, p.Data...)
	return nil
}

// fetch gets one page. It asks again if the connection drops, or while the server or a proxy before it is busy.
// Both requests can be repeated: a statement starts only once it is polled, and the last page is kept.
func (c *Client) fetch(ctx context.Context, method, address, body string) (page, error) {
	for attempt, pause := 1, c.pause; ; attempt, pause = attempt+1, 2*pause {
		status, reply, err := c.send(ctx, method, address, body)
		switch {
		case err != nil:
			if !isDropped(err) || attempt == attempts {
				return page{}, err
			}
		case status == http.StatusOK:
			var p page
			if err := decode(reply, &p); err != nil || p.ID == "" {
				return page{}, fmt.Errorf("%s does not answer as Presto does: %.100q", c, reply)
			}
			return p, nil
		case status < http.StatusBadGateway || status > http.StatusGatewayTimeout || attempt == attempts:
			return page{}, fmt.Errorf("%s answered %d %s: %.200q", c, status, http.StatusText(status), reply)
		}
		select {
		case <-ctx.Done():
			return page{}, ctx.Err()
		case <-time.After(pause):
		}
	}
}

// isDropped tells a connection that was made and then lost from one that cannot be made, as to a mistyped address.
func isDropped(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE)
}

func (c *Client) send(ctx context.Context, method, address, body string) (status int, reply []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	request.Header, request.URL.User = c.header.Clone(), c.server.User
	response, err := c.http.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	reply, err = io.ReadAll(io.LimitReader(response.Body, limit.ValueBytes))
	return response.StatusCode, reply, err
}

// cancel is a courtesy: the server drops a statement that nobody polls after some minutes anyway.
func (c *Client) cancel(ctx context.Context, next string) {
	ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), cancelTimeout)
	defer stop()
	_, _, _ = c.send(ctx, http.MethodDelete, next, "")
}

func decode(text []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode(into)
}
