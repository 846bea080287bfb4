// Package capi is rhumb's C interface, which rhumb.h declares and documents. It serves whichever
// registry it is given, so a library with functions of your own is a main package like cmd/librhumb:
//
//	func init() { capi.Serve(functions.Registry().With(mine...)) }
//	func main() {}
package capi

// #include "binding.h"
import "C"

import (
	"math"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// settings is what rhumb_start chose. It is immutable.
type settings struct {
	functions   *registry.Registry
	threads     int
	memoryLimit int64 // 0 is no limit
}

var (
	served   atomic.Pointer[registry.Registry]
	current  atomic.Pointer[settings]
	starting sync.Mutex
)

// Serve sets the functions that the library offers. Call it from an init function, since a C library
// never runs main.
func Serve(functions *registry.Registry) { served.Store(functions) }

//export rhumb_version
func rhumb_version() C.int32_t { return C.RHUMB_VERSION }

//export rhumb_start
func rhumb_start(options *C.const_options) *C.rhumb_error {
	return call(func() error {
		if options == nil {
			return missing("options")
		}
		if version := options.version; version/1000 != C.RHUMB_VERSION_MAJOR || version > C.RHUMB_VERSION {
			return types.Errorf(types.NotSupported,
				"options.version is %d, and this library has version %d: set it to RHUMB_VERSION from the library's own rhumb.h",
				version, C.RHUMB_VERSION)
		}
		if options.threads < 0 || options.memory_bytes < 0 {
			return misuse("options.threads (%d) and options.memory_bytes (%d) cannot be negative", options.threads, options.memory_bytes)
		}
		functions, err := chooseFunctions(options.functions)
		if err != nil {
			return err
		}
		// A wrong GEOS is better found now than by some query's first overlay.
		probe, err := geos.NewContext()
		if err != nil {
			return err
		}
		probe.Close()
		apply(settings{functions: functions, threads: int(options.threads), memoryLimit: int64(options.memory_bytes)})
		return nil
	})
}

func chooseFunctions(choice C.int32_t) (*registry.Registry, error) {
	all := served.Load()
	switch {
	case all == nil:
		return nil, types.Errorf(types.GenericInternalError, "the library has no functions: its main package must call capi.Serve from init")
	case choice == C.RHUMB_ALL_FUNCTIONS:
		return all, nil
	case choice == C.RHUMB_PRESTO_FUNCTIONS:
		return registry.New(slices.DeleteFunc(slices.Clone(all.Functions()), func(f registry.Function) bool {
			return f.Origin != registry.Presto && f.Origin != registry.Velox && f.Origin != registry.Standard
		})), nil
	default:
		return nil, misuse("options.functions is %d: use RHUMB_ALL_FUNCTIONS or RHUMB_PRESTO_FUNCTIONS", choice)
	}
}

func apply(s settings) {
	starting.Lock()
	defer starting.Unlock()
	if s.threads > 0 {
		runtime.GOMAXPROCS(s.threads)
	} else {
		runtime.SetDefaultGOMAXPROCS()
		s.threads = runtime.GOMAXPROCS(0)
	}
	if s.memoryLimit > 0 {
		debug.SetMemoryLimit(s.memoryLimit)
	} else {
		debug.SetMemoryLimit(math.MaxInt64)
	}
	current.Store(&s)
}

// withSettings is call for a function that needs the library to be started.
func withSettings(body func(*settings) error) *C.rhumb_error {
	return call(func() error {
		s := current.Load()
		if s == nil {
			return misuse("call rhumb_start first")
		}
		return body(s)
	})
}
