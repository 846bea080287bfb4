package cli

import (
	"runtime"
	"runtime/debug"
	"sync"

	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

const (
	// ballastBytes is how much more garbage may gather between collections. Go starts them at 4 MB,
	// which a scan passes many times in its first milliseconds.
	ballastBytes = 32 << 20
	// hugePageBytes is how much of the heap asks for huge pages. A statement over files of a few
	// hundred megabytes otherwise spends up to a third of its time in page faults.
	hugePageBytes = 256 << 20
)

// ballast is never touched, so it counts as live but takes no memory.
var ballast []byte

// tuneHeap suits Go's heap to a process that runs one command. The library leaves this to its host.
func tuneHeap() {
	expectFiles = sync.OnceFunc(func() {
		defer debug.SetGCPercent(debug.SetGCPercent(-1))
		ballast = make([]byte, ballastBytes)
		adviseHugePages(make([]byte, hugePageBytes))
		runtime.GC() // frees the advised block, which the next allocations then come from
	})
}

// expectFiles does the tuning, which would be an eighth of the time of a command that opens none.
var expectFiles = func() {}

// limitHeap makes the collector keep the heap under a limit, until the returned function is called.
func limitHeap(bytes int64) (restore func()) {
	expectFiles() // which needs room
	if ballast != nil {
		ballast = nil // it would count against the limit
	}
	before := debug.SetMemoryLimit(bytes)
	return func() { debug.SetMemoryLimit(before) }
}

// spareHeap has the collector run sooner, until the returned function is called. It suits work that holds
// large buffers of plain bytes, which cost little to mark.
func spareHeap() (restore func()) {
	expectFiles()
	const garbagePercent = 20
	before := debug.SetGCPercent(garbagePercent)
	return func() { debug.SetGCPercent(before) }
}

// sparingSink calls [spareHeap] once it meets a batch of large rows. Other statements keep the collector's
// usual pace, which suits joins and aggregations.
type sparingSink struct {
	table.Sink
	sizes   []int64
	restore func() // nil until then
}

func (s *sparingSink) Write(batch types.Batch) error {
	const largeRowBytes, sampledRows = 1 << 10, 64
	if s.restore == nil {
		s.sizes = table.RowSizes(s.sizes, types.Batch{Columns: batch.Columns, Rows: min(batch.Rows, sampledRows)})
		var bytes int64
		for _, size := range s.sizes {
			bytes += size
		}
		if bytes > largeRowBytes*int64(len(s.sizes)) {
			s.restore = spareHeap()
		}
	}
	return s.Sink.Write(batch)
}

func (s *sparingSink) close() {
	if s.restore != nil {
		s.restore()
	}
}
