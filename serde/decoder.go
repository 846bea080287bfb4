package serde

import (
	"github.com/rhumb-geo/rhumb/internal/base/wkbpoint"
	"github.com/rhumb-geo/rhumb/types"
)

// Decoder reads geometries from files, and reads back whole what the AppendExact functions write.
// Unlike the Read functions it keeps the empty members of a MultiLineString or MultiPolygon.
// The zero value is ready. It belongs to one goroutine.
type Decoder struct {
	// DroppedZM is set once any value has had Z or M ordinates.
	DroppedZM bool
}

// ReadWKB is like the function [ReadWKB].
func (d *Decoder) ReadWKB(arena *types.Arena, wkb []byte) (types.Geometry, error) {
	if wkbpoint.Is(wkb) {
		return arena.Point(wkbpoint.XY(wkb)), nil
	}
	r := wkbReader{arena: arena, data: wkb, keepEmpties: true}
	g, err := r.read()
	d.DroppedZM = d.DroppedZM || r.droppedZM
	return g, err
}

// ReadWKT is like the function [ReadWKT], but it also takes EWKT's `SRID=n;` prefix, four ordinates
// without a ZM tag and any spelling of infinity, and it refuses text after the geometry.
func (d *Decoder) ReadWKT(arena *types.Arena, text string) (types.Geometry, error) {
	g, droppedZM, err := readWKT(arena, text, true)
	d.DroppedZM = d.DroppedZM || droppedZM
	return g, err
}

// ReadGeoJSON is like the function [ReadGeoJSON], but it passes over any crs member, and it refuses a
// position of fewer than two numbers, which Presto fills with zeros.
func (d *Decoder) ReadGeoJSON(arena *types.Arena, text string) (types.Geometry, error) {
	g, droppedZM, err := readGeoJSON(arena, text, true)
	d.DroppedZM = d.DroppedZM || droppedZM
	return g, err
}
