package serde

import (
	"github.com/rhumb-geo/rhumb/internal/base/wkbpoint"
	"github.com/rhumb-geo/rhumb/types"
)

// Decoder reads geometries from files, and reads back whole what the AppendExact functions write.
// Unlike the Read functions it keeps Z and M, and the empty members of a MultiLineString or MultiPolygon.
// The zero value is ready. It belongs to one goroutine.
type Decoder struct {
	zm zmDraft
}

// ReadWKB is like the function [ReadWKB].
func (d *Decoder) ReadWKB(arena *types.Arena, wkb []byte) (types.Geometry, error) {
	if wkbpoint.Is(wkb) {
		return arena.Point(wkbpoint.XY(wkb)), nil
	}
	r := wkbReader{arena: arena, data: wkb, keepEmpties: true}
	g, err := r.read()
	if err != nil || !r.hasZM {
		return g, err
	}
	r.at = 0
	r.takeZM(&d.zm)
	return d.zm.attach(arena, g), nil
}

// ReadWKT is like the function [ReadWKT], but it also takes EWKT's `SRID=n;` prefix, four ordinates
// without a ZM tag and any spelling of infinity, and it refuses text after the geometry.
func (*Decoder) ReadWKT(arena *types.Arena, text string) (types.Geometry, error) {
	return readWKT(arena, text, true)
}

// ReadGeoJSON is like the function [ReadGeoJSON], but it passes over any crs member, and it refuses a
// position of fewer than two numbers, which Presto fills with zeros. A position's fourth number is M.
func (*Decoder) ReadGeoJSON(arena *types.Arena, text string) (types.Geometry, error) {
	return readGeoJSON(arena, text, true)
}
