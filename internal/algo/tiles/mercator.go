package tiles

import (
	"math"
	"sync"

	"github.com/rhumb-geo/rhumb/types"
)

// At returns the tile that holds a point. A tile holds its western and northern edges, and those
// at the map's border hold the other two as well.
func At(latitude, longitude float64, zoom int32) Tile {
	return Tile{cell((longitude+180)/360, zoom), rowAt(latitude, zoom), zoom}
}

// Box returns the tile's extent, with longitudes as x.
func (t Tile) Box() types.Box {
	return types.Box{
		XMin: westEdge(t.X, t.Zoom), YMin: northEdge(t.Y+1, t.Zoom),
		XMax: westEdge(t.X+1, t.Zoom), YMax: northEdge(t.Y, t.Zoom),
	}
}

func side(zoom int32) float64 { return float64(int32(1) << (zoom & 31)) }

// cell returns the column or row at a fraction of the map's side.
func cell(fraction float64, zoom int32) int32 {
	return min(max(int32(fraction*side(zoom)), 0), last(zoom))
}

func westEdge(x, zoom int32) float64 { return 360 * (float64(x)/side(zoom) - 0.5) }

// northEdge and fractionSouth round at the same steps as Presto, since which row an edge's own
// latitude falls in depends on the last bit of both.
func northEdge(y, zoom int32) float64 {
	north := 0.5 - float64(y)/side(zoom)
	return 90 - 360*javaAtan(roundedExp(-north*2*math.Pi))/math.Pi
}

func fractionSouth(latitude float64) float64 {
	sine := roundedSin(latitude * math.Pi / 180)
	return 0.5 - roundedLog((1+sine)/(1-sine))/(4*math.Pi)
}

// rowAt estimates the row from a table, and computes it in full only for a point close to an edge.
func rowAt(latitude float64, zoom int32) int32 {
	estimate := estimateFractionSouth(latitude)
	if row := cell(estimate-estimateError, zoom); row == cell(estimate+estimateError, zoom) {
		return row
	}
	return cell(fractionSouth(latitude), zoom)
}

const (
	// The table reaches the first whole degree beyond [MaxLatitude]. At 40 bytes a step it takes 27 KB,
	// and so fits the nearest cache.
	stepsPerDegree = 8
	tableSteps     = 86 * stepsPerDegree
	// estimateError is ten times the table's worst error. That is at the map's edge, where half a
	// step is 1/79 of the way to the pole, and the first omitted term is 79^-5 / 5 / 2π, or 1e-11.
	estimateError = 1e-10
)

func estimateFractionSouth(latitude float64) float64 {
	steps := math.Abs(latitude) * stepsPerDegree
	nearest := int(steps + 0.5)
	c, d := &ordinateSeries()[nearest], steps-float64(nearest)
	return 0.5 - math.Copysign(c[0]+d*(c[1]+d*(c[2]+d*(c[3]+d*c[4]))), latitude)
}

// ordinateSeries holds, for each step of latitude, the Taylor series of the Mercator ordinate
// asinh(tan φ) / 2π in steps from there.
var ordinateSeries = sync.OnceValue(func() *[tableSteps][5]float64 {
	const h = math.Pi / 180 / stepsPerDegree
	var table [tableSteps][5]float64
	for i := range table {
		tan, sec := math.Tan(float64(i)*h), 1/math.Cos(float64(i)*h)
		derivatives := [...]float64{math.Asinh(tan), sec, sec * tan, sec * (2*tan*tan + 1), sec * tan * (6*tan*tan + 5)}
		scale := 1 / (2 * math.Pi)
		for order, derivative := range derivatives {
			table[i][order] = derivative * scale
			scale *= h / float64(order+1)
		}
	}
	return &table
})
