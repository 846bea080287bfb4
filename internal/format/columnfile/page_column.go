package columnfile

import (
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
	r.wkb.DroppedZM = false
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
	if r.wkb.DroppedZM {
		// The words are those of serde, so that a column that takes both gives one warning.
		r.scan.warn("column " + p.field.Name + ": Z and M are dropped, since geometry is two-dimensional")
	}
}
