// Package proj is the binding to PROJ: transformations, the comparison of CRSs, and geodesics. It loads PROJ on first use.
//
// A CRS is any text that PROJ knows, or an EPSG number. x or longitude always comes first, and the network is never used.
package proj

// #include <stdlib.h>
// #include "binding.h"
import "C"

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unsafe"

	"github.com/rhumb-geo/rhumb/internal/native/library"
)

var load = sync.OnceValue(func() error {
	names, symbols := strings.Fields(C.GoString(C.rhumbnative_proj_names())), library.Symbols{}
	pointers := unsafe.Slice((**[0]byte)(unsafe.Pointer(&C.rhumbnative_proj)), len(names))
	for i, name := range names {
		symbols[name] = &pointers[i]
	}
	return library.PROJ.Resolve(symbols)
})

// mostTextBytes is many times the longest definition in PROJ's database.
const mostTextBytes = 64 << 10

// Context holds PROJ's state for one goroutine at a time. The zero value is ready; Close it.
type Context struct {
	c          *C.rhumbnative_proj_context
	operations map[[2]string]operation
}

func (c *Context) open() error {
	if c.c != nil {
		return nil
	}
	if err := load(); err != nil {
		return err
	}
	data := C.CString(library.PROJ.Data("proj"))
	defer C.free(unsafe.Pointer(data))
	if c.c = C.rhumbnative_proj_open(data); c.c == nil {
		return errors.New("PROJ is out of memory")
	}
	return nil
}

// Close frees all that the context holds.
func (c *Context) Close() error {
	c.dropOperations()
	if c.c != nil {
		C.rhumbnative_proj_close(c.c)
		c.c = nil
	}
	return nil
}

// complaint returns what PROJ said of its last failure, without the name of its function.
func (c *Context) complaint() string {
	message := strings.ToValidUTF8(C.GoString(&c.c.message[0]), "")
	if function, rest, ok := strings.Cut(message, ": "); ok && strings.Contains(function, "proj_") {
		return rest
	}
	return message
}

// parse returns a CRS, which the caller destroys.
func (c *Context) parse(text string) (unsafe.Pointer, error) {
	if err := c.open(); err != nil {
		return nil, err
	}
	refused.Lock()
	err := refused.texts[text]
	refused.Unlock()
	if err != nil {
		return nil, err
	}
	crs, err := c.parseAnew(text)
	if err != nil && len(text) <= mostTextBytes {
		refused.Lock()
		defer refused.Unlock()
		if refused.texts == nil || len(refused.texts) == mostKept {
			refused.texts = map[string]error{}
		}
		refused.texts[strings.Clone(text)] = err
	}
	return crs, err
}

// refused remembers what is no CRS, since PROJ searches its whole database for each such text.
var refused struct {
	sync.Mutex
	texts map[string]error
}

func (c *Context) parseAnew(text string) (unsafe.Pointer, error) {
	unknown := func(why string) error { return fmt.Errorf("%.60q is not a CRS that PROJ knows: %s", text, why) }
	spelled := spell(text)
	if spelled == "" {
		return nil, errors.New("0 and '' stand for an unknown CRS, and a known one is needed")
	}
	if len(spelled) > mostTextBytes || strings.ContainsRune(spelled, 0) {
		return nil, unknown("it is over 64 KiB, or not text")
	}
	terminated := C.CString(spelled)
	defer C.free(unsafe.Pointer(terminated))
	crs := C.rhumbnative_proj_parse(c.c, terminated)
	if crs == nil {
		return nil, unknown(c.complaint())
	}
	var err error
	// PROJ takes bare words for the one name that happens to contain them.
	if name := C.GoString(C.rhumbnative_proj_name(crs)); !strings.ContainsAny(spelled, ":[{=") && letters(name) != letters(spelled) {
		err = unknown(fmt.Sprintf("the nearest name is %q", name))
	} else if C.rhumbnative_proj_has_plane(crs) == 0 {
		err = fmt.Errorf("%.60q is not a CRS of two-dimensional positions", text)
	}
	if err != nil {
		C.rhumbnative_proj_destroy(crs)
		return nil, err
	}
	return crs, nil
}

// spell returns a CRS in the form that PROJ takes.
func spell(text string) string {
	text = strings.TrimSpace(text)
	code := strings.TrimPrefix(strings.ToUpper(text), "SRID:")
	terms := slices.DeleteFunc(strings.Fields(code), func(term string) bool { return term == "+NO_DEFS" || term == "+TYPE=CRS" })
	switch {
	case len(terms) == 1 && strings.HasPrefix(terms[0], "+INIT="): // as PROJ 4 had it, with x first
		return strings.TrimPrefix(terms[0], "+INIT=")
	case code != "" && strings.Trim(code, "0123456789") == "":
		return "EPSG:" + code
	case !strings.ContainsAny(text, "[{") && strings.Contains(text, "=") && !strings.Contains(text, "type=crs"):
		return text + " +type=crs" // or it would be an operation
	}
	return text
}

func letters(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// with calls use with the parsed CRSs.
func (c *Context) with(use func(parsed []unsafe.Pointer) error, texts ...string) error {
	parsed := make([]unsafe.Pointer, len(texts))
	for i, text := range texts {
		var err error
		if parsed[i], err = c.parse(text); err != nil {
			return err
		}
		defer C.rhumbnative_proj_destroy(parsed[i])
	}
	return use(parsed)
}

// PROJJSON returns a CRS's definition.
func (c *Context) PROJJSON(crs string) (definition string, err error) {
	err = c.with(func(parsed []unsafe.Pointer) error {
		if definition = C.GoString(C.rhumbnative_proj_json(c.c, parsed[0])); definition == "" {
			return fmt.Errorf("%.60q cannot be written as PROJJSON: %s", crs, c.complaint())
		}
		return nil
	}, crs)
	return definition, err
}

// Same reports whether a pair of coordinates means the same place in both CRSs, whatever their names and order of axes.
func (c *Context) Same(a, b string) (same bool, err error) {
	err = c.with(func(parsed []unsafe.Pointer) error {
		same = C.rhumbnative_proj_same(c.c, parsed[0], parsed[1]) != 0
		return nil
	}, a, b)
	return same, err
}

// Identify returns the "AUTHORITY:CODE" of a CRS in PROJ's database that is the same as this one, or "".
func (c *Context) Identify(crs string) (string, error) {
	var id [64]C.char
	err := c.with(func(parsed []unsafe.Pointer) error {
		C.rhumbnative_proj_identify(c.c, parsed[0], &id[0], C.size_t(len(id)))
		return nil
	}, crs)
	return C.GoString(&id[0]), err
}
