package proj

// #include "binding.h"
import "C"

import (
	"cmp"
	"fmt"
	"runtime"
	"strings"
	"unsafe"
)

// mostKept bounds the operations that a context keeps, and the texts that are remembered. It leaves room for one to each UTM zone.
const mostKept = 256

// operation is a transformation, or why there is none: a column may ask for the same one in every batch.
type operation struct {
	handle unsafe.Pointer
	err    error
}

func (c *Context) operation(from, to string) operation {
	found, ok := c.operations[[2]string{from, to}]
	if ok {
		return found
	}
	found.err = c.with(func(parsed []unsafe.Pointer) error {
		if found.handle = C.rhumbnative_proj_operation(c.c, parsed[0], parsed[1]); found.handle == nil {
			return fmt.Errorf("PROJ finds no way from %q to %q: %s", C.GoString(C.rhumbnative_proj_name(parsed[0])),
				C.GoString(C.rhumbnative_proj_name(parsed[1])), cmp.Or(c.complaint(), "they are not tied to one body"))
		}
		return nil
	}, from, to)
	if c.operations == nil || len(c.operations) == mostKept {
		c.dropOperations()
		c.operations = map[[2]string]operation{}
	}
	c.operations[[2]string{strings.Clone(from), strings.Clone(to)}] = found
	return found
}

func (c *Context) dropOperations() {
	for _, kept := range c.operations {
		if kept.handle != nil {
			C.rhumbnative_proj_destroy(kept.handle)
		}
	}
	c.operations = nil
}

// idle holds contexts between leases, since finding an operation takes as long as transforming 100,000 points.
var idle = make(chan *Context, runtime.NumCPU())

// Lease is the use of a context by one goroutine. The zero value is ready; Close it.
type Lease struct{ context *Context }

// Close gives the context back, or frees it if enough are idle.
func (l *Lease) Close() error {
	if l.context == nil {
		return nil
	}
	context := l.context
	l.context = nil
	select {
	case idle <- context:
		return nil
	default:
		return context.Close()
	}
}

// Transform changes interleaved coordinates in place, in one call of C. A vertex that cannot be transformed
// is left infinite or NaN, and why is then PROJ's reason for one of them, if it gives any.
func (l *Lease) Transform(from, to string, xy []float64) (why string, _ error) {
	if l.context == nil {
		select {
		case l.context = <-idle:
		default:
			l.context = new(Context)
		}
	}
	c := l.context
	found := c.operation(from, to)
	if found.err != nil || len(xy) == 0 {
		return "", found.err
	}
	return C.GoString(C.rhumbnative_proj_transform(c.c, found.handle, (*C.double)(&xy[0]), C.size_t(len(xy)/2))), nil
}

// Measure is what [Geodesics] computes for each path.
type Measure int

const (
	// Length is in metres.
	Length Measure = iota
	// Area is that of a ring's smaller side in square metres, and negative if the ring is clockwise.
	Area
)

// Geodesics measures paths of longitudes and latitudes on the WGS 84 ellipsoid, in one call of C. ends has the number of
// vertices up to the end of each path, and results has room for as many. It is safe for concurrent use.
func Geodesics(measure Measure, xy []float64, ends []int64, results []float64) error {
	if err := load(); err != nil || len(ends) == 0 {
		return err
	}
	_, _ = xy[:2*ends[len(ends)-1]], results[len(ends)-1]
	C.rhumbnative_proj_measure((*C.double)(unsafe.SliceData(xy)), (*C.int64_t)(&ends[0]), C.size_t(len(ends)), C.int(measure), (*C.double)(&results[0]))
	return nil
}
