package extra

import (
	"fmt"

	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

const (
	geohashDigits    = "0123456789bcdefghjkmnpqrstuvwxyz"
	geohashDigitBits = 5
	// As in PostGIS. That is 50 bits for each axis, which nearly uses up a double's 53.
	pointGeohashLength = 20
	// This only keeps a mistaken length from taking much memory.
	mostGeohashLength = 100
)

func geohashFamily() []registry.Function {
	return registry.Family("formats", registry.Rhumb,
		registry.Function{
			Name: "ST_GeoHash", Parameters: "geometry",
			Coordinates: registry.TakesDegrees,
			Description: "The longest geohash whose cell holds the geometry, and 20 characters for a point. " +
				"Coordinates are degrees. NULL if it is empty.",
			Example: "ST_GeoHash(ST_LineFromText('LINESTRING (1 1, 1.001 1.001)'))", Result: "s00twy0",
			Impl: registry.Unary(func(env *registry.Env, g types.Geometry) (string, error) { return geohash(env, g, 0) }),
		},
		registry.Function{
			Name: "ST_GeoHash", Parameters: "geometry, length",
			Coordinates: registry.TakesDegrees,
			Description: "The geohash of that length, up to 100, of the centre of the bounding box. " +
				"A length below 1 is the same as none.",
			Example: "ST_GeoHash(ST_Point(2.35, 48.86), 5)", Result: "u09tv",
			Impl: registry.Binary(geohash),
		},
	)
}

var degreeRange = types.Box{XMin: -180, YMin: -90, XMax: 180, YMax: 90}

func geohash(env *registry.Env, g types.Geometry, length int64) (string, error) {
	box := g.Box()
	switch {
	case g.IsEmpty():
		return "", registry.ErrNull
	case box.IsEmpty() || !degreeRange.Contains(box):
		return "", fmt.Errorf("the geometry reaches from (%v %v) to (%v %v), but longitudes must be within ±180 and latitudes within ±90",
			box.XMin, box.YMin, box.XMax, box.YMax)
	case length > mostGeohashLength:
		return "", fmt.Errorf("the length is %d, more than the limit of %d", length, mostGeohashLength)
	case length < 1:
		length = enclosingGeohashLength(box)
	}
	centre := [2]float64{box.XMin + (box.XMax-box.XMin)/2, box.YMin + (box.YMax-box.YMin)/2}
	var buffer [mostGeohashLength]byte
	text, cell := buffer[:length], wholeWorldCell()
	for i := range text {
		digit := 0
		for range geohashDigitBits {
			digit <<= 1
			upper := centre[cell.axis] >= cell.middle()
			if upper {
				digit++
			}
			cell.halve(upper)
		}
		text[i] = geohashDigits[digit]
	}
	return env.Arena().Text(text), nil
}

// enclosingGeohashLength halves the world until a cut meets the box, even at its edge.
func enclosingGeohashLength(box types.Box) int64 {
	low, high := [2]float64{box.XMin, box.YMin}, [2]float64{box.XMax, box.YMax}
	if low == high {
		return pointGeohashLength
	}
	cell, bits := wholeWorldCell(), int64(0)
	for ; bits < mostGeohashLength*geohashDigitBits; bits++ {
		upper := low[cell.axis] > cell.middle()
		if !upper && high[cell.axis] >= cell.middle() {
			break
		}
		cell.halve(upper)
	}
	return bits / geohashDigitBits
}

// geohashCell is a box that is halved by longitude and latitude in turn.
type geohashCell struct {
	low, high [2]float64
	axis      int
}

func wholeWorldCell() geohashCell {
	return geohashCell{low: [2]float64{degreeRange.XMin, degreeRange.YMin}, high: [2]float64{degreeRange.XMax, degreeRange.YMax}}
}

func (c *geohashCell) middle() float64 { return (c.low[c.axis] + c.high[c.axis]) / 2 }

func (c *geohashCell) halve(keepUpper bool) {
	if keepUpper {
		c.low[c.axis] = c.middle()
	} else {
		c.high[c.axis] = c.middle()
	}
	c.axis = 1 - c.axis
}
