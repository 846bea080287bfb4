// Package library loads PROJ, GDAL and H3 when they are first used, so that building and starting rhumb need none of them.
//
// A binding declares in C a pointer for each function that it calls, and a wrapper that calls through it:
//
//	int (*rhumbnative_h3_isValidCell)(uint64_t);
//	static int isValidCell(uint64_t cell) { return rhumbnative_h3_isValidCell(cell); }
//
// It fills the pointers once, before its first call:
//
//	var load = sync.OnceValue(func() error {
//		return library.H3.Resolve(library.Symbols{"isValidCell": &C.rhumbnative_h3_isValidCell})
//	})
package library

/*
#cgo linux LDFLAGS: -ldl
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

// dlerror belongs to a thread, so it is read in the call that failed.
static void *open_library(const char *path, char **failure) {
	void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
	if (handle == NULL) *failure = strdup(dlerror());
	return handle;
}

static const char *own_path(void) {
	Dl_info info;
	return dladdr((void *)own_path, &info) ? info.dli_fname : NULL;
}
*/
import "C"

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"unsafe"

	"github.com/rhumb-geo/rhumb/types"
)

// The names here are those that scripts/install-native.sh writes.
const (
	prefixVariable = "RHUMB_NATIVE_PREFIX"
	cacheFolder    = "rhumb/native-1"
	shippedFolder  = "rhumb-native"
)

// The libraries. None is ever unloaded.
var (
	PROJ = &Library{name: "PROJ", file: "librhumb-native-proj.so.25"}
	GDAL = &Library{name: "GDAL", file: "librhumb-native-gdal.so.39"}
	H3   = &Library{name: "H3", file: "librhumb-native-h3.so.1"}
)

// ErrUnavailable is in every error of this package, whose code is NOT_SUPPORTED so that try() does not hide it.
var ErrUnavailable = errors.New("run scripts/install-native.sh in rhumb's source, or set " + prefixVariable + " to the folder that it made")

// Library is a shared library that is found and opened once. It is safe for concurrent use.
type Library struct {
	name, file string

	once   sync.Once
	folder string
	handle unsafe.Pointer
	err    error
}

// Symbols maps the name of each C function to the address of the C pointer that is to hold it.
type Symbols map[string]**[0]byte

// Resolve opens the library if need be, and fills the pointers. If it is missing, the error says how to get it.
func (l *Library) Resolve(symbols Symbols) error {
	l.once.Do(l.open)
	if l.err != nil {
		return l.err
	}
	for name, pointer := range symbols {
		text := C.CString(name)
		*pointer = (*[0]byte)(C.dlsym(l.handle, text))
		C.free(unsafe.Pointer(text))
		if *pointer == nil {
			return l.unavailable("in %s has no function %s", l.folder, name)
		}
	}
	return nil
}

// Data returns the folder of data, "proj" or "gdal", that came with a library for which Resolve has succeeded.
// GDAL comes with both.
func (l *Library) Data(name string) string { return filepath.Join(l.folder, "share", name) }

func (l *Library) open() {
	searched := folders()
	for _, folder := range searched {
		path := filepath.Join(folder, "lib", l.file)
		if _, err := os.Stat(path); err != nil {
			continue
		}
		text := C.CString(path)
		defer C.free(unsafe.Pointer(text))
		var failure *C.char
		l.folder, l.handle = folder, C.open_library(text, &failure)
		if l.handle == nil {
			l.err = l.unavailable("cannot be loaded (%s)", C.GoString(failure))
			C.free(unsafe.Pointer(failure))
		}
		return
	}
	l.err = l.unavailable("is needed, and is not in %s", strings.Join(searched, " or "))
}

func (l *Library) unavailable(format string, args ...any) error {
	return types.Errorf(types.NotSupported, "the %s library %s: %w", l.name, fmt.Sprintf(format, args...), ErrUnavailable)
}

// folders returns where to look, in order: where the user says, or else beside this code and then in the user's cache.
func folders() []string {
	if prefix := os.Getenv(prefixVariable); prefix != "" {
		absolute, _ := filepath.Abs(prefix)
		return []string{absolute}
	}
	var all []string
	// For a program, the loader only knows the name that it was started by.
	if own := C.GoString(C.own_path()); filepath.IsAbs(own) && strings.Contains(filepath.Base(own), ".so") {
		all = append(all, filepath.Join(filepath.Dir(own), shippedFolder))
	} else if program, err := os.Executable(); err == nil && filepath.Base(filepath.Dir(program)) == "bin" {
		all = append(all, filepath.Join(filepath.Dir(program), "..", "lib", shippedFolder))
	}
	if cache, err := os.UserCacheDir(); err == nil {
		all = append(all, filepath.Join(cache, cacheFolder))
	}
	return all
}
