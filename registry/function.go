// Package registry declares SQL functions, resolves calls to them and evaluates expressions over
// batches. It knows no particular function.
//
// A [Registry] and the [Expr] trees bound through it are immutable and shared. Each goroutine makes
// its own [Evaluator].
package registry

import (
	"github.com/rhumb-geo/rhumb/internal/base/private"
	"github.com/rhumb-geo/rhumb/types"
)

// Function declares one overload.
type Function struct {
	// Name is matched without regard to letter case. An operator is named by its symbol, such as
	// "+" or "<=", and a cast by [CastName].
	Name string
	// KnownAs lists other engines' names for the function. They are not callable, but lead to a hint.
	KnownAs []string
	// Parameters names the parameters, separated by commas.
	Parameters  string
	Description string
	// Example is a SQL expression, or for an aggregate a whole statement, that calls this overload.
	Example string
	// Result is the example's value, as the CSV and table formats print it.
	Result string
	// Family groups functions in the listing, and Origin says whose function it is.
	// [Family] sets both for a list of declarations.
	Family string
	Origin Origin
	// Spatial is what a join or a scan may assume about the function.
	Spatial Spatial
	// Coordinates is what a planner may assume about CRSs. BindCRS, if set, decides them instead.
	Coordinates Coordinates
	BindCRS     CRSBinder
	Impl        Implementation
	// Passes promises that a [Generic] only hands on values of its arguments, in the places that the type variables
	// of its signature show, as "array(T), bigint -> T" does. They then keep the Arrow types that they came in.
	// Any function with Passes keeps Z and M.
	Passes bool
	// OfStored is for a function that parses a geometry from its one argument. A file's geometry column has been
	// parsed when it is read, so for a call on such a column a planner takes what OfStored returns.
	OfStored func(r *Registry, column *Expr) (*Expr, error)
	// Replaces lets the function take the place of an earlier one with the same name and argument
	// types, as one that accepts more values does. Without it, that is a function declared twice.
	Replaces bool
}

// CastName is the Name of every cast. Casts are told apart by their result type as well.
const CastName = "cast"

// Origin says which engine defines a function.
type Origin string

// The origins of the functions that come with rhumb.
const (
	// Presto marks Presto Java's geospatial functions.
	Presto Origin = "Presto"
	// Velox marks functions that only Presto's native workers have.
	Velox Origin = "Velox"
	// Rhumb marks additions to both.
	Rhumb Origin = "rhumb"
	// Standard marks Presto's operators and general functions, which a worker already has.
	Standard Origin = "standard"
)

// Spatial describes a function of two geometries, so that an index can stand in for most calls to
// it. Distances are planar for Geometry and in metres for SphericalGeography.
type Spatial uint8

const (
	// NotSpatial promises nothing.
	NotSpatial Spatial = iota
	// Meets marks a predicate that is true only if the two geometries share a point.
	Meets
	// MeetsOrBothEmpty is Meets, except that the predicate may also hold for two empty geometries.
	MeetsOrBothEmpty
	// Distance marks the least distance between the two geometries.
	Distance
	// WithinDistance marks a predicate that is true only if the distance is at most its third argument.
	WithinDistance
	// GreatCircleKilometres marks a distance over (latitude, longitude, latitude, longitude).
	GreatCircleKilometres
	// Nearest marks a join condition over (probe, build, k) that keeps each probe's k nearest.
	Nearest
)

// Family returns the functions with their Family set, and their Origin unless they have one.
func Family(name string, origin Origin, functions ...Function) []Function {
	for i := range functions {
		functions[i].Family = name
		if functions[i].Origin == "" {
			functions[i].Origin = origin
		}
	}
	return functions
}

// Implementation is a function's types and code. Make one with [Unary] and its siblings, [Fold],
// or for special needs [Columnar], [Aggregate] and [Generic].
type Implementation struct {
	signature      Signature
	parameters     []*types.Type
	result, state  *types.Type
	seesNulls      bool
	newKernel      func() Kernel
	newAccumulator func() Accumulator
	specialize     Specializer
	generic        *Signature // of the [Generic] that this was specialized from, or nil
}

// Packages functions/extra, internal/spatial/shortcut and internal/host/plan borrow these.
func init() {
	private.Lend("registry.newKernel", func(i Implementation) Kernel { return i.newKernel() })
	private.Lend("registry.genericSignature", func(i Implementation) *Signature { return i.generic })
}

// Signature is an implementation's types as the listing shows them.
type Signature struct {
	Arguments []string
	Returns   string
	// Intermediate is the type of an aggregate's partial state, and empty for a scalar function.
	Intermediate string
}

// Signature returns the types by name.
func (i Implementation) Signature() Signature { return i.signature }

// IsAggregate reports whether the function is an aggregate.
func (i Implementation) IsAggregate() bool { return i.signature.Intermediate != "" }

// Parameters returns the parameter types, and nil for a [Generic] that is not yet bound.
func (i Implementation) Parameters() []*types.Type { return i.parameters }

// Returns gives the result type, and nil for a [Generic] that is not yet bound.
func (i Implementation) Returns() *types.Type { return i.result }

// Intermediate returns the type of an aggregate's partial state.
func (i Implementation) Intermediate() *types.Type { return i.state }

// CalledOnNull returns the implementation changed to get rows with NULL arguments as well.
// It is for [Columnar] and [Aggregate], which can tell them.
func (i Implementation) CalledOnNull() Implementation {
	i.seesNulls = true
	return i
}

// IsCalledOnNull reports whether the implementation is from [Implementation.CalledOnNull].
func (i Implementation) IsCalledOnNull() bool { return i.seesNulls }

// Kernel computes a function for the given rows, which ascend. It writes each row's result to
// types.Values(out)[row], or calls out.SetNull or env.Fail. No argument is NULL in those rows.
type Kernel func(env *Env, args []*types.Column, rows []int32, out *types.Column)

// Columnar implements a scalar function a column at a time. newKernel is called once for each call
// site in each evaluator, so a kernel may keep buffers between batches.
func Columnar(parameters []*types.Type, result *types.Type, newKernel func() Kernel) Implementation {
	names := make([]string, len(parameters))
	for i, parameter := range parameters {
		names[i] = parameter.String()
	}
	return Implementation{
		signature:  Signature{Arguments: names, Returns: result.String()},
		parameters: parameters, result: result, newKernel: newKernel,
	}
}

// Specializer returns the implementation for a call's argument types, to whose parameters the
// arguments are then coerced. target is a cast's result type, and otherwise nil. It returns
// [ErrNoMatch] when the types do not fit; any other error ends the binding.
type Specializer func(r *Registry, args []*types.Type, target *types.Type) (Implementation, error)

// Generic implements a function over many types, such as min(T). It is tried when no overload with
// fixed types fits. listed is only for display, and for telling an aggregate.
func Generic(listed Signature, specialize Specializer) Implementation {
	return Implementation{signature: listed, specialize: specialize}
}
