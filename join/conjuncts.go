package join

import (
	"slices"

	"github.com/rhumb-geo/rhumb/internal/rows/keys"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// proximity is a conjunct that can only be true where two shapes lie within a radius of each other.
type proximity struct {
	function *registry.Function
	// shapes holds each operand's geometry, or its latitude and longitude.
	shapes [2][]*registry.Expr
	// radius is nil when the shapes have to meet.
	radius *registry.Expr
	// unit is the distance that a radius of 1 stands for, as 1000 in `ST_Distance(a, b) / 1000 < r`.
	unit float64
}

// proximityOf recognises a conjunct by what its function promises, never by that function's name.
func proximityOf(conjunct *registry.Expr) (p proximity, ok bool) {
	call, radius := upperBound(conjunct)
	if radius != nil && conjunct.Function.Name == "=" && radius.Op == registry.OpLiteral && radius.Value.Value(0) == any(true) {
		return proximityOf(call) // query builders write `predicate = true`
	}
	unit := 1.0
	if radius == nil {
		call = conjunct
	} else {
		call, unit = unscaled(call)
	}
	if call.Op != registry.OpCall {
		return p, false
	}
	args, promise := call.Args, call.Function.Spatial
	switch {
	case radius != nil && promise == registry.GreatCircleKilometres && len(args) == 4:
		allDoubles := !slices.ContainsFunc(args, func(arg *registry.Expr) bool { return arg.Type != types.Double })
		return proximity{call.Function, [2][]*registry.Expr{args[:2], args[2:]}, radius, unit}, allDoubles && radius.Type == types.Double
	case radius != nil && promise == registry.Distance:
	case radius == nil && (promise == registry.Meets || promise == registry.MeetsOrBothEmpty):
	case radius == nil && promise == registry.WithinDistance && len(args) >= 3:
		radius = args[2]
	default:
		return p, false
	}
	if !startsWithShapes(args) || radius != nil && radius.Type != types.Double {
		return p, false
	}
	return proximity{call.Function, [2][]*registry.Expr{args[:1], args[1:2]}, radius, unit}, true
}

func startsWithShapes(args []*registry.Expr) bool {
	return len(args) >= 2 && args[0].Type == args[1].Type &&
		(args[0].Type == types.GeometryType || args[0].Type == types.SphericalGeographyType)
}

// upperBound reads a comparison as "value is at most bound". Both are nil for anything else.
func upperBound(e *registry.Expr) (value, bound *registry.Expr) {
	if e.Op != registry.OpCall || len(e.Args) < 2 {
		return nil, nil
	}
	switch e.Function.Name {
	case "<", "<=", "=", "between":
		return e.Args[0], e.Args[len(e.Args)-1]
	case ">", ">=":
		return e.Args[1], e.Args[0]
	default:
		return nil, nil
	}
}

// unscaled takes a change of units off a distance: e is distance / unit.
func unscaled(e *registry.Expr) (distance *registry.Expr, unit float64) {
	if e.Op != registry.OpCall || len(e.Args) != 2 {
		return e, 1
	}
	switch name, first, second := e.Function.Name, factorOf(e.Args[0]), factorOf(e.Args[1]); {
	case name == "/" && second > 0:
		return e.Args[0], second
	case name == "*" && second > 0:
		return e.Args[0], 1 / second
	case name == "*" && first > 0:
		return e.Args[1], 1 / first
	default:
		return e, 1
	}
}

// factorOf returns the value of a literal that can scale a distance without underflow or overflow, or else 0.
func factorOf(e *registry.Expr) (factor float64) {
	if e.Op == registry.OpCall && e.Function.Name == registry.CastName && e.Type == types.Double {
		e = e.Args[0]
	}
	if e.Op != registry.OpLiteral {
		return 0
	}
	switch value := e.Value.Value(0).(type) {
	case float64:
		factor = value
	case int32:
		factor = float64(value)
	case int64:
		factor = float64(value)
	}
	// These take in every unit of length in use, and keep what underflow costs below the 1e-150 of [padded].
	if 1e-9 <= factor && factor <= 1e9 {
		return factor
	}
	return 0
}

func (p proximity) space() *space {
	s := &space{hasRadius: p.radius != nil, unit: p.unit, emptiesMatch: p.function.Spatial == registry.MeetsOrBothEmpty}
	switch p.shapes[0][0].Type {
	case types.SphericalGeographyType:
		s.coordinates = spherical
	case types.Double:
		s.coordinates = latitudeLongitude
	}
	return s
}

func isEquality(e *registry.Expr) bool {
	return e.Op == registry.OpCall && e.Function.Name == "=" && len(e.Args) == 2 && canBeEqualKeys(e.Args[0], e.Args[1])
}

func canBeEqualKeys(a, b *registry.Expr) bool {
	return a.Type.Equal(b.Type) && keys.Check(a.Type, "JOIN") == nil
}

// IsNearest reports whether a conjunct asks for the k nearest rows, as ST_KNN does. It is no test of
// a pair, so a planner must leave it in its join, and must not move other filters beneath that join.
func IsNearest(conjunct *registry.Expr) bool {
	return conjunct.Op == registry.OpCall && conjunct.Function.Spatial == registry.Nearest
}

// reach is the set of sides whose columns some expressions read.
type reach uint8

const bothSides reach = 1<<Left | 1<<Right

// only returns the one side that is read. ok is false for neither and for both.
func (r reach) only() (side Side, ok bool) {
	if r == 1<<Left {
		return Left, true
	}
	return Right, r == 1<<Right
}

func (r reach) has(side Side) bool { return r&(1<<side) != 0 }

func (p *Plan) reachOf(expressions ...*registry.Expr) (r reach) {
	for _, e := range expressions {
		for _, column := range e.Columns() {
			side, _ := p.locate(column)
			r |= 1 << side
		}
	}
	return r
}

// locate turns the number of a joined column into its side and its number there.
func (p *Plan) locate(column int) (Side, int) {
	if column < len(p.spec.Left) {
		return Left, column
	}
	return Right, column - len(p.spec.Left)
}

// opposite returns the side of a, if a reads just one side and b just the other.
func (p *Plan) opposite(a, b []*registry.Expr) (Side, bool) {
	side, ok := p.reachOf(a...).only()
	return side, ok && p.reachOf(b...) == 1<<side.Other()
}
