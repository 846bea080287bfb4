// Package h3 binds Uber's H3 library, which it loads on first use. Calls are gathered in a [Batch] and made
// together, since crossing to C costs more than most of them do.
package h3

// #include <stdlib.h>
// #include "calls.h"
import "C"

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/internal/base/unsafeslice"
	"github.com/rhumb-geo/rhumb/internal/native/library"
	"github.com/rhumb-geo/rhumb/types"
)

// Operation is what each call of a batch does.
type Operation C.rhumbnative_h3_operation

// The operations, each with the method of [Batch] that adds a call of it, and the method of [Result] that reads that.
const (
	PlaceToCell Operation = C.RHUMB_H3_PLACE_TO_CELL // AddPlace; Number
	Centre      Operation = C.RHUMB_H3_CENTRE        // Add; XY
	Boundary    Operation = C.RHUMB_H3_BOUNDARY      // Add; XY, a closed ring
	IsValid     Operation = C.RHUMB_H3_IS_VALID      // Add; Number, 0 for false
	IsPentagon  Operation = C.RHUMB_H3_IS_PENTAGON   // Add; Number, 0 for false
	Resolution  Operation = C.RHUMB_H3_RESOLUTION    // Add; Number
	Area        Operation = C.RHUMB_H3_AREA          // Add, with a unit; Measure
	Parent      Operation = C.RHUMB_H3_PARENT        // Add, with a resolution; Number
	CentreChild Operation = C.RHUMB_H3_CENTRE_CHILD  // Add, with a resolution; Number
	Children    Operation = C.RHUMB_H3_CHILDREN      // AddCells; Cells, those of each cell in turn
	Compact     Operation = C.RHUMB_H3_COMPACT       // AddCells; Cells, ascending
	Disk        Operation = C.RHUMB_H3_DISK          // Add, with a number of steps; Cells, the nearest first
	Distance    Operation = C.RHUMB_H3_DISTANCE      // Add, with another cell; Number
	Path        Operation = C.RHUMB_H3_PATH          // Add, with another cell; Cells
	Fill        Operation = C.RHUMB_H3_FILL          // AddPolygons; Cells, ascending
)

// The units of [Area].
const (
	SquareKilometres = C.RHUMB_H3_SQUARE_KILOMETRES
	SquareMetres     = C.RHUMB_H3_SQUARE_METRES
	Steradians       = C.RHUMB_H3_STERADIANS
)

// MaxResolution is the finest resolution. The coarsest is 0.
const MaxResolution = 15

var load = sync.OnceValue(func() error {
	var count C.int
	first, symbols := C.rhumbnative_h3_symbols(&count), library.Symbols{}
	for _, symbol := range unsafe.Slice(first, count) {
		symbols[C.GoString(symbol.name)] = (**[0]byte)(symbol.pointer)
	}
	return library.H3.Resolve(symbols)
})

const outputRoom = 2*limit.Tiles + C.RHUMB_H3_SLACK

// Batch gathers the arguments of calls. Resolutions must be in range, and degrees finite; cells are checked.
// It belongs to one goroutine. The zero value is ready; Close it.
type Batch struct {
	calls         []C.rhumbnative_h3_call
	cells         []int64
	vertices      []C.rhumbnative_h3_vertex
	rings, pieces []C.rhumbnative_h3_run
	// output is C's memory, so that only the pages in use cost anything.
	output *C.int64_t
}

// Add adds a call on a cell.
func (b *Batch) Add(cell, operand int64) {
	b.calls = append(b.calls, C.rhumbnative_h3_call{cell: C.int64_t(cell), operand: C.int64_t(operand)})
}

// AddPlace adds a call on a place, in degrees.
func (b *Batch) AddPlace(latitude, longitude float64, resolution int32) {
	b.addVertex(longitude, latitude)
	b.addOnRun(len(b.vertices)-1, len(b.vertices), resolution)
}

// AddCells adds a call on a copy of the cells.
func (b *Batch) AddCells(cells []int64, resolution int32) {
	b.cells = append(b.cells, cells...)
	b.addOnRun(len(b.cells)-len(cells), len(b.cells), resolution)
}

// AddPolygons adds a call on g's polygons, in degrees, unless H3 would take too long over them.
// An edge that spans more than 180 degrees of longitude, and less than 360, crosses the antimeridian.
func (b *Batch) AddPolygons(g types.Geometry, resolution int32) error {
	vertices, rings, pieces := len(b.vertices), len(b.rings), len(b.pieces)
	if err := cutIntoPieces(g, resolution, b.addPiece); err != nil {
		b.vertices, b.rings, b.pieces = b.vertices[:vertices], b.rings[:rings], b.pieces[:pieces]
		return err
	}
	b.addOnRun(pieces, len(b.pieces), resolution)
	return nil
}

func (b *Batch) addPiece(piece polygon, shift float64) {
	for _, ring := range piece {
		for _, v := range ring {
			b.addVertex(v[0]+shift, v[1])
		}
		b.rings = append(b.rings, lastOf(b.vertices, len(ring)))
	}
	b.pieces = append(b.pieces, lastOf(b.rings, len(piece)))
}

func lastOf[T any](all []T, count int) C.rhumbnative_h3_run {
	return C.rhumbnative_h3_run{start: C.int32_t(len(all) - count), end: C.int32_t(len(all))}
}

func (b *Batch) addVertex(x, y float64) {
	const radians = math.Pi / 180
	b.vertices = append(b.vertices, C.rhumbnative_h3_vertex{latitude: C.double(y * radians), longitude: C.double(x * radians)})
}

func (b *Batch) addOnRun(start, end int, resolution int32) {
	b.calls = append(b.calls, C.rhumbnative_h3_call{operand: C.int64_t(resolution), start: C.int32_t(start), end: C.int32_t(end)})
}

// IsFull reports whether the arguments have grown so large that the batch should be run before more are added.
func (b *Batch) IsFull() bool { return len(b.cells)+len(b.vertices) > limit.Tiles }

// Run makes the calls, gives each one's outcome to take in order, and empties the batch. It crosses to C once, and
// again after each million values of results. Its own error is that H3 cannot be loaded, or the context's.
func (b *Batch) Run(ctx context.Context, operation Operation, take func(call int, result Result, err error)) error {
	defer b.reset()
	if err := load(); err != nil {
		return err
	}
	if b.output == nil {
		b.output = (*C.int64_t)(C.malloc(outputRoom * C.sizeof_int64_t))
	}
	output := unsafe.Slice((*int64)(b.output), outputRoom)
	var stop int32
	defer context.AfterFunc(ctx, func() { atomic.StoreInt32(&stop, 1) })()

	for next := 0; next < len(b.calls); {
		calls := b.calls[next:]
		calls = calls[:C.rhumbnative_h3_make_calls(C.rhumbnative_h3_operation(operation), &calls[0], C.int32_t(len(calls)),
			(*C.int64_t)(unsafe.SliceData(b.cells)), unsafe.SliceData(b.vertices), unsafe.SliceData(b.rings),
			unsafe.SliceData(b.pieces), b.output, limit.Tiles, (*C.int32_t)(&stop))]
		if err := ctx.Err(); err != nil {
			return err
		}
		values := types.ColumnOf(slices.Clone(output[:calls[len(calls)-1].output_end])...)
		for i := range calls {
			take(next+i, Result{&calls[i], values}, explain(operation, &calls[i]))
		}
		next += len(calls)
	}
	return nil
}

func (b *Batch) reset() {
	if b.IsFull() {
		*b = Batch{output: b.output}
	}
	b.calls, b.cells, b.vertices, b.rings, b.pieces = b.calls[:0], b.cells[:0], b.vertices[:0], b.rings[:0], b.pieces[:0]
}

// Close frees the batch's memory in C.
func (b *Batch) Close() error {
	C.free(unsafe.Pointer(b.output))
	b.output = nil
	return nil
}

// Result is what a call gave. It is valid during take, but what its methods return lasts.
type Result struct {
	call   *C.rhumbnative_h3_call
	values *types.Column
}

// Number returns a cell, or another whole number.
func (r Result) Number() int64 { return int64(r.call.number) }

// Measure returns an area.
func (r Result) Measure() float64 { return float64(r.call.measure) }

// Cells returns at most [limit.Tiles] cells.
func (r Result) Cells() types.List[int64] {
	return types.List[int64](types.NewArray(r.values, int32(r.call.output_start), int32(r.call.output_end)))
}

// XY returns longitudes and latitudes in degrees, interleaved.
func (r Result) XY() []float64 {
	return unsafeslice.Cast[float64](unsafeslice.Bytes(types.Values[int64](r.values)[r.call.output_start:r.call.output_end]))
}

var errTooMany = fmt.Errorf("the result would have more than %d cells", limit.Tiles)

func explain(operation Operation, call *C.rhumbnative_h3_call) error {
	switch {
	case call.error == 0:
		return nil
	case call.error == C.RHUMB_H3_INVALID_CELL:
		return fmt.Errorf("%d is not an H3 cell", call.number)
	case call.error == C.RHUMB_H3_TOO_MANY:
		return errTooMany
	case call.error == C.RHUMB_H3_NO_MEMORY:
		return types.Errorf(types.ExceededLocalMemoryLimit, "H3 is out of memory")
	case operation == Parent:
		return fmt.Errorf("cell %d is coarser than resolution %d, so it has no parent there", call.cell, call.operand)
	case operation == CentreChild || operation == Children:
		return fmt.Errorf("cell %d is finer than resolution %d, so it has no children there", call.number, call.operand)
	case call.error == C.RHUMB_H3_RESOLUTION_MISMATCH && operation == Compact:
		return fmt.Errorf("cell %d has another resolution than the first", call.number)
	case call.error == C.RHUMB_H3_RESOLUTION_MISMATCH:
		return fmt.Errorf("cells %d and %d have different resolutions", call.cell, call.operand)
	case operation == Distance || operation == Path:
		return fmt.Errorf("H3 finds no way from cell %d to %d: they are too far apart, or a pentagon lies between them", call.cell, call.operand)
	default:
		return fmt.Errorf("H3 failed with its error %d", call.error)
	}
}
