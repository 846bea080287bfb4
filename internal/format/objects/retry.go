package objects

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/rhumb-geo/rhumb/internal/format/storage"
)

// The clients' own retries end with the headers, and a connection breaks as often within the body. So one loop serves both.
const (
	mostAttempts = 6
	firstPause   = 100 * time.Millisecond
	longestPause = 10 * time.Second
	// No attempt begins later than this after the first that brought nothing.
	patience = 40 * time.Second
)

// longestSilence is how long a server may send nothing. Tests shorten it.
var longestSilence = 30 * time.Second

var errSilent = errors.New("the server has stopped answering")

// passing is a fault that another attempt may not meet.
type passing struct {
	error
	// pause is what the server asks for, or 0.
	pause time.Duration
}

// statusError is a server's refusal. Its own words are left out, since they may repeat a key or a signature.
type statusError struct {
	status int
	// detail is empty, or begins with its punctuation.
	detail string
}

func (e *statusError) Error() string {
	return fmt.Sprintf("the server answers %d %s%s", e.status, http.StatusText(e.status), e.detail)
}

func (e *statusError) Is(target error) bool {
	return target == fs.ErrNotExist && (e.status == http.StatusNotFound || e.status == http.StatusGone)
}

func hasStatus(err error, status int) bool {
	refusal, ok := errors.AsType[*statusError](err)
	return ok && refusal.status == status
}

func refusal(answer *http.Response, detail string) error {
	err := &statusError{answer.StatusCode, detail}
	switch answer.StatusCode {
	case http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError, http.StatusBadGateway,
		http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		seconds, _ := strconv.ParseUint(answer.Header.Get("Retry-After"), 10, 16)
		return &passing{err, time.Duration(seconds) * time.Second}
	}
	return err
}

// connectionError words the failure to get an answer, or all of one.
func connectionError(err error) error {
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	lookup, isLookup := errors.AsType[*net.DNSError](err)
	_, isCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case isLookup && lookup.IsNotFound || isCertificate || errors.Is(err, errRedirect) || errors.Is(err, http.ErrSchemeMismatch):
		return withoutSecrets(err)
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return &passing{error: errors.New("the connection ended too soon")}
	}
	return &passing{error: withoutSecrets(err)}
}

// retrier paces the attempts at one thing. Its zero value is ready.
type retrier struct {
	failures int
	since    time.Time
}

// after returns nil when it is time for another attempt, and otherwise the error to report.
func (r *retrier) after(ctx context.Context, err error) error {
	if r.failures++; r.failures == 1 {
		r.since = time.Now()
	}
	fault, isPassing := errors.AsType[*passing](err)
	switch {
	case ctx.Err() != nil:
		return &storage.Failure{Err: ctx.Err()}
	case !isPassing:
		return &storage.Failure{Err: err}
	case r.failures == mostAttempts || time.Since(r.since) > patience:
		return &storage.Failure{Err: fmt.Errorf("%w, after %d attempts", fault.error, r.failures)}
	}
	pause := firstPause << (r.failures - 1)
	select {
	case <-time.After(min(max(pause/2+rand.N(pause/2), fault.pause), longestPause)):
		return nil
	case <-ctx.Done():
		return &storage.Failure{Err: ctx.Err()}
	}
}

func retry(ctx context.Context, attempt func() error) error {
	for r := (retrier{}); ; {
		err := attempt()
		if err == nil {
			return nil
		}
		if err := r.after(ctx, err); err != nil {
			return err
		}
	}
}

// watch ends a request whose server falls silent.
type watch struct {
	ctx   context.Context
	stop  context.CancelCauseFunc
	timer *time.Timer
}

func newWatch(ctx context.Context) *watch {
	w := &watch{}
	w.ctx, w.stop = context.WithCancelCause(ctx)
	w.timer = time.AfterFunc(longestSilence, func() { w.stop(errSilent) })
	return w
}

func (w *watch) end() {
	w.timer.Stop()
	w.stop(nil)
}

func (w *watch) explain(err error) error {
	if err != nil && errors.Is(context.Cause(w.ctx), errSilent) {
		return &passing{error: errSilent}
	}
	return err
}

// request is [object.get] under a watch, which lasts until the body is closed.
func request(ctx context.Context, place object, ranges string) (*response, error) {
	w := newWatch(ctx)
	answer, err := place.get(w.ctx, ranges)
	if err != nil {
		defer w.end()
		return nil, w.explain(err)
	}
	answer.body = &watchedBody{w, answer.body}
	return answer, nil
}

type watchedBody struct {
	*watch
	body io.ReadCloser
}

func (b *watchedBody) Read(p []byte) (int, error) {
	b.timer.Reset(longestSilence)
	n, err := b.body.Read(p)
	b.timer.Stop()
	if err != nil && err != io.EOF { //nolint:errorlint // only the bare EOF marks the end
		err = b.explain(connectionError(err))
	}
	return n, err
}

func (b *watchedBody) Close() error {
	defer b.end()
	return b.body.Close()
}
