package objects

import (
	"context"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/internal/dev/servertest"
	"github.com/rhumb-geo/rhumb/internal/format/storage"
)

func connect(t *testing.T) storage.Remote {
	copies := &storage.Copies{}
	t.Cleanup(copies.Close)
	remote := Connect(copies)
	t.Cleanup(remote.Close)
	return remote
}

func TestASilentServerIsAskedAgain(t *testing.T) {
	defer func(usual time.Duration) { longestSilence = usual }(longestSilence)
	longestSilence = 300 * time.Millisecond
	var count atomic.Int32
	server := servertest.Start(t, func(w http.ResponseWriter, r *http.Request) {
		switch count.Add(1) {
		case 1:
			<-r.Context().Done()
		case 2:
			assert.NoError(t, http.NewResponseController(w).Flush())
			<-r.Context().Done()
		default:
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader("text"))
		}
	})
	file, err := connect(t).Find(t.Context(), server.URL)
	require.NoError(t, err)
	head, err := storage.Head(t.Context(), file, 10)
	require.NoError(t, err)
	assert.Equal(t, "text", string(head))
}

func TestOnlyPassingFaultsAreRetriedAndNotForEver(t *testing.T) {
	for status, attempts := range map[int]int{http.StatusForbidden: 1, http.StatusTooManyRequests: mostAttempts} {
		server := servertest.Start(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) })
		_, err := connect(t).Find(t.Context(), server.URL)
		require.ErrorContains(t, err, http.StatusText(status))
		assert.Len(t, server.TakeRequests(), attempts)
	}
}

func TestCancellingEndsARequest(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	server := servertest.Start(t, func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	})
	_, err := connect(t).Find(ctx, server.URL)
	assert.ErrorIs(t, err, context.Canceled)
}
