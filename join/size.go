package join

import (
	"unsafe"

	"github.com/rhumb-geo/rhumb/types"
)

// Size returns roughly the bytes of Go memory that the worker keeps between calls. The build side is
// the join's; see [Join.Size].
func (w *ArrowWorker) Size() int64 {
	return w.build.reader.Size() + w.probe.reader.Size() +
		w.worker.carriers[Left].size() + w.worker.carriers[Right].size() + w.worker.matcher.size()
}

// Size returns roughly the bytes of Go memory that the partitioner keeps between calls.
func (p *Partitioner) Size() int64 {
	size := bytesOf(p.sample.Boxes) + bytesOf(p.router.boxes) + bytesOf(p.router.rows) + bytesOf(p.router.partitions)
	for side, carrier := range p.carriers {
		size += carrier.size() + p.readers[side].reader.Size()
	}
	return size
}

func (c *carrier) size() int64 {
	size := c.arena.Size() + c.values.Size()
	if c.filter != nil {
		size += c.filter.Size()
	}
	return size
}

func (m *matcher) size() int64 {
	size := m.arena.Size() + bytesOf(m.candidates[Left]) + bytesOf(m.candidates[Right])
	if m.residual != nil {
		size += m.residual.Size()
	}
	return size
}

func bytesOf[T int32 | types.Box](values []T) int64 {
	return int64(cap(values)) * int64(unsafe.Sizeof(*new(T)))
}
