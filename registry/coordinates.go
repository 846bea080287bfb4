package registry

import "github.com/rhumb-geo/rhumb/types"

// Coordinates says how a function treats the CRS of its arguments. A CRS belongs to a column, so only a planner
// that knows the columns acts on this; evaluators ignore it.
type Coordinates uint8

const (
	// SharesCRS is the usual case: the geometries among the arguments must be in one CRS, and so are those of the result.
	SharesCRS Coordinates = iota
	// CarriesCRS marks a function between geometry and its ordinates, text or bytes, which stay in the same CRS.
	CarriesCRS
	// TakesDegrees marks a function whose geometries or ordinates must be longitude and latitude.
	TakesDegrees
	// GivesDegrees marks a function whose result is longitude and latitude.
	GivesDegrees
)

// CRSBinder lets a function depend on the CRS of its geometry, or give its result another. A planner calls it once for
// each call, with the arguments' CRS (see [types.Field.CRS]) and the value of each constant argument that is not a
// geometry; the other constants are nil. It returns an implementation of the same types, and the result's CRS.
//
// If the result is not a geometry, it must depend on the CRS alone: it then counts as a constant for another binder.
type CRSBinder func(crs string, constants []*types.Column) (impl Implementation, resultCRS string, err error)
