package capi

// #include "binding.h"
// extern char **environ;
import "C"

import (
	"os"
	"strings"
	"sync/atomic"
	"unsafe"

	"github.com/rhumb-geo/rhumb"
	"github.com/rhumb-geo/rhumb/types"
)

var servedNetwork atomic.Pointer[rhumb.Network]

// ServeURLs gives the library what rhumb_query_allow_urls turns on, which is remote.Network(). Call it as [Serve].
func ServeURLs(network rhumb.Network) { servedNetwork.Store(&network) }

//export rhumb_query_allow_urls
func rhumb_query_allow_urls(query C.rhumb_handle) *C.rhumb_error {
	return use(query, func(_ *handle, q *sqlQuery) error {
		network := servedNetwork.Load()
		switch {
		case q.streams == nil:
			return errQueryRan
		case network == nil:
			return types.Errorf(types.NotSupported, "the library was built without URLs: its main package must call capi.ServeURLs from init")
		}
		q.network = *network
		if strings.Contains(q.sql, "://") {
			followAWSVariables()
		}
		return nil
	})
}

// followAWSVariables brings Go's copy of AWS's variables, which is from when the library was loaded, up to date with C's.
func followAWSVariables() {
	now := map[string]string{}
	for entry := C.environ; entry != nil && *entry != nil; entry = (**C.char)(unsafe.Add(unsafe.Pointer(entry), unsafe.Sizeof(*entry))) {
		if name, value, _ := strings.Cut(C.GoString(*entry), "="); strings.HasPrefix(name, "AWS_") {
			now[name] = value
		}
	}
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if _, isSet := now[name]; !isSet && strings.HasPrefix(name, "AWS_") {
			_ = os.Unsetenv(name) // fails only for a bad name
		}
	}
	for name, value := range now {
		if os.Getenv(name) != value {
			_ = os.Setenv(name, value)
		}
	}
}
