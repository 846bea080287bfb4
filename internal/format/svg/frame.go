package svg

import (
	"math"

	"github.com/rhumb-geo/rhumb/internal/rows/crs"
	"github.com/rhumb-geo/rhumb/types"
)

// Sizes in pixels.
const (
	pageWidth    = 960
	maxMapHeight = 720
	margin       = 16
)

// unitsPerPixel makes coordinates whole numbers, which are short, yet smooth on a dense screen.
const unitsPerPixel = 2

// spot is a place on the page, in units.
type spot struct{ x, y int32 }

// frame centres an extent on the page. Longitudes shrink by the cosine of the middle latitude, so
// that shapes there keep their proportions.
type frame struct {
	centreX, centreY float64
	// reach is the distance in y that takes one unit, and shrink the length of a step in x beside one in y.
	reach, shrink float64
	height        int // in pixels, with the margins
}

func newFrame(extent types.Box, field types.Field) frame {
	if extent.IsEmpty() {
		extent = types.Box{}
	}
	// Halves cannot overflow.
	f := frame{centreX: extent.XMin/2 + extent.XMax/2, centreY: extent.YMin/2 + extent.YMax/2, shrink: 1}
	if isLonLat(extent, field) {
		// The floor, reached at 84°, keeps a map of a pole from shrinking to a line.
		f.shrink = max(math.Cos(f.centreY*math.Pi/180), 0.1)
	}
	halfWidth, halfHeight := (extent.XMax/2-extent.XMin/2)*f.shrink, extent.YMax/2-extent.YMin/2
	f.reach = max(halfWidth/((pageWidth/2-margin)*unitsPerPixel), halfHeight/(maxMapHeight/2*unitsPerPixel))
	if f.reach < 1e-300 {
		f.reach = 1 // a single point
	}
	f.height = int(math.Round(halfHeight/f.reach*2/unitsPerPixel)) + 2*margin
	return f
}

// isLonLat takes coordinates of an unknown CRS for degrees if they could be. Buffers of shapes at the
// edge of the world reach a little beyond it.
func isLonLat(extent types.Box, field types.Field) bool {
	fits := types.Box{XMin: -190, YMin: -100, XMax: 370, YMax: 100}.Contains(extent)
	return fits && (field.CRS == "" || crs.Same(field.CRS, types.CRS84) || field.Type != types.GeometryType)
}

func (f frame) place(x, y float64) spot {
	return spot{
		int32(math.Round(pageWidth*unitsPerPixel/2 + (x-f.centreX)*f.shrink/f.reach)),
		int32(math.Round(float64(f.height)*unitsPerPixel/2 - (y-f.centreY)/f.reach)),
	}
}
