// Package checked holds a new geometry to its definition. A function lists the ways to compute its result, each with a
// check, and [First] returns the first result that passes. The checks of overlays and buffers are here too.
// docs/checks.md lists each function's ways.
package checked

import (
	"errors"
	"fmt"

	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// Fault says why a way has no result, or why its result is wrong.
type Fault string

func (f Fault) Error() string { return string(f) }

// Declined is the fault of a way that is not meant for the input.
const Declined Fault = "no method takes this input"

const errNoWay Fault = "no method gave a right result"

// FaultAt returns a fault that names a place.
func FaultAt(what string, p planar.Point) Fault {
	return Fault(fmt.Sprintf("%s near (%v %v)", what, p.X, p.Y))
}

// Way is one way to compute a result.
type Way struct {
	Make func() (types.Geometry, error)
	// Check is nil if Make is built of steps that are checked themselves.
	Check func(result types.Geometry) error
}

// First returns the first result that passes its check. A [Fault] or a failure in GEOS leads on to the next way,
// and any other error, such as a limit, ends the search.
func First(env *registry.Env, ways ...Way) (types.Geometry, error) {
	var fault error = Declined
	for _, way := range ways {
		result, err := way.Make()
		if err == nil && way.Check != nil {
			err = way.Check(result)
		}
		switch {
		case env.Context().Err() != nil: // a check that is cut short may say anything
			return types.Geometry{}, env.Context().Err()
		case err == nil:
			return result, nil
		case errors.Is(err, Declined):
		case errors.As(err, new(Fault)) || errors.As(err, new(geos.Error)):
			fault = err
		default:
			return types.Geometry{}, err
		}
	}
	if errors.Is(fault, errNoWay) { // from an inner search
		return types.Geometry{}, fault
	}
	return types.Geometry{}, fmt.Errorf("%w: %w", errNoWay, fault)
}

// Tolerance returns how far an outline within a box may lie from its true place: 2⁻⁴³ of the largest ordinate, or
// 1e-13. That is twice the most by which package arrangement moves an edge.
func Tolerance(box types.Box) float64 { return 0x1p-43 * planar.Scale(box) }

// Depth says how much of a result is checked.
type Depth bool

const (
	// Spot tries a few points. It is for rhumb's own methods, which decide by exact predicates.
	Spot Depth = false
	// Thorough tries each stretch of each edge. It is for GEOS, which can be wrong about any one face.
	Thorough Depth = true
)
