package columnfile

import (
	"encoding/binary"
	"fmt"
	"unsafe"

	"github.com/rhumb-geo/rhumb/internal/base/unsafeslice"
	"github.com/rhumb-geo/rhumb/internal/base/unsafetext"
	"github.com/rhumb-geo/rhumb/internal/base/wkbpoint"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

func (p *page) column(r *reader, i, start, end int) (*types.Column, error) {
	values, slots, out := p.values(), p.slots[start:end:end], r.buffers[i]
	if values.texts != nil {
		return values.texts.Take(slots, &r.arena), nil
	}
	out.Reset(len(slots))
	if p.nulls != nil {
		for row, null := range p.nulls[start:end] {
			if null {
				out.SetNull(int32(row))
			}
		}
	}
	if p.field.Type.IsDecimal() && (p.bigEndian || p.width < 8) {
		values.decimals(types.Values[int64](out), slots)
		return out, nil
	}
	switch p.field.Type.Physical() {
	case types.GeometryType:
		values.geometries(r, out, slots)
	case types.Varchar:
		values.strings(types.Values[string](out), slots)
	case types.Varbinary:
		values.binaries(types.Values[[]byte](out), slots)
	case types.Integer:
		gather[int32](out, values.data, slots)
	case types.Real:
		gather[float32](out, values.data, slots)
	case types.Double:
		gather[float64](out, values.data, slots)
	default:
		gather[int64](out, values.data, slots)
	}
	return out, nil
}

func (p *page) strings(to []string, slots []int32) {
	for row, slot := range slots {
		if slot >= 0 {
			to[row] = unsafetext.String(p.bytesAt(slot))
		}
	}
}

func (p *page) binaries(to [][]byte, slots []int32) {
	for row, slot := range slots {
		if slot >= 0 {
			to[row] = p.bytesAt(slot)
		}
	}
}

// decimals reads short ones that are stored as INT32, or as up to eight bytes with the highest first.
func (p *page) decimals(to []int64, slots []int32) {
	if !p.bigEndian {
		from := unsafeslice.Cast[int32](p.data)
		for row, slot := range slots {
			if slot >= 0 {
				to[row] = int64(from[slot])
			}
		}
		return
	}
	data, width, spare := p.data, p.width, uint(64-8*p.width)
	for row, slot := range slots {
		switch at := int(slot) * width; {
		case slot < 0:
		case at+8 <= len(data):
			to[row] = int64(binary.BigEndian.Uint64(data[at:])) >> (spare & 63)
		default:
			var last [8]byte
			copy(last[:], data[at:])
			to[row] = int64(binary.BigEndian.Uint64(last[:])) >> spare
		}
	}
}

func gather[T any](out *types.Column, data []byte, slots []int32) {
	to, from := types.Values[T](out), unsafeslice.Cast[T](data)
	for row, slot := range slots {
		if slot >= 0 {
			to[row] = from[slot]
		}
	}
}

// points decodes values that all have a point's size into xy, and reports false at one that is no plain point.
func (p *page) points(to []types.Geometry, xy []float64, slots []int32) bool {
	const stride = 4 + wkbpoint.Size
	values, pairs := unsafeslice.Cast[[stride]byte](p.data), unsafe.Slice((*[2]float64)(xy), len(xy)/2)[:len(slots)]
	to = to[:len(slots)]
	for row, slot := range slots {
		if slot < 0 {
			continue
		}
		wkb, own := values[slot][4:], &pairs[row]
		if !wkbpoint.Is(wkb) {
			return false
		}
		own[0], own[1] = wkbpoint.XY(wkb)
		to[row] = types.PointAt(own[:])
	}
	return true
}

func (p *page) geometries(r *reader, out *types.Column, slots []int32) {
	to, previous := types.Values[types.Geometry](out), int32(-1)
	if p.starts == nil && p.longest == wkbpoint.Size && p.points(to, r.arena.Floats(2*len(slots)), slots) {
		return
	}
	for row, slot := range slots {
		var err error
		switch {
		case slot < 0:
		case slot == previous:
			to[row] = to[row-1] // so that a run of one polygon is decoded, and indexed, once
		default:
			to[row], err = r.wkb.ReadWKB(&r.arena, p.bytesAt(slot))
		}
		previous = slot
		if err != nil {
			r.failures = append(r.failures, serde.ArrowRowError{Row: int32(row), Err: fmt.Errorf("column %s: %w", p.field.Name, err)})
			previous = -1
		}
	}
}
