// Package adapt makes SQL functions of plain Go functions on go-geos or go-geom geometries:
//
//	functions.Registry().With(registry.Function{
//		Name: "ST_Node", Impl: adapt.Func((*geos.Geom).Node),
//	})
//
// Here geos is github.com/twpayne/go-geos. A program links it only by importing this package.
package adapt

import (
	"fmt"
	"reflect"

	"github.com/twpayne/go-geos"

	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// Func implements a scalar function by f, whose signature gives the SQL types:
//
//	*geos.Geom, geom.T               Geometry
//	*geom.Point, *geom.Polygon, ...  Geometry; an argument of another kind is the row's error
//	[]*geos.Geom, []geom.T           array(Geometry); an argument's NULL elements are left out
//	bool, string, []byte             boolean, varchar, varbinary
//	int8, int16, int32, int64, int   tinyint, smallint, integer, bigint, bigint
//	float32, float64                 real, double
//
// A first parameter of type *geos.Context is no SQL parameter: it gets the arguments' context, in which
// GEOS stops when the query is canceled. f returns one value, or a value and an error. Func panics for
// any other signature, which is a mistake in the program.
//
// A NULL argument gives NULL without a call, and so does the error [registry.ErrNull]. Any other error,
// a panic and a nil geometry are the row's error, which try() turns into NULL.
//
// f gets copies that it may change, with shells clockwise and without empty members, so that its
// answer does not depend on how a geometry was stored. go-geos arguments and results are destroyed
// after the call: f must keep none, and must return a Clone of a geometry that it keeps. What else it
// makes, it destroys itself, and returning what it has destroyed crashes the process. f must be
// deterministic, and several goroutines call it at once.
//
// Each call is made by reflection. Where that matters, use [registry.Unary] and its siblings.
func Func(f any) registry.Implementation {
	adapted := newFunction(f)
	parameters := make([]*types.Type, len(adapted.parameters))
	for i, parameter := range adapted.parameters {
		parameters[i] = parameter.sqlType
	}
	return registry.Columnar(parameters, adapted.result.sqlType, func() registry.Kernel { return adapted.run })
}

type function struct {
	code         reflect.Value
	takesContext bool
	parameters   []codec
	result       codec
}

func newFunction(f any) *function {
	code := reflect.ValueOf(f)
	if code.Kind() != reflect.Func || code.IsNil() || code.Type().IsVariadic() {
		panic(fmt.Sprintf("adapt.Func: %T is not a function with a fixed number of parameters", f))
	}
	signature := code.Type()
	if n := signature.NumOut(); n != 1 && (n != 2 || signature.Out(1) != reflect.TypeFor[error]()) {
		panic(fmt.Sprintf("adapt.Func: %T must return one value, or a value and an error", f))
	}
	codecOf := func(goType reflect.Type) codec {
		c, ok := codecs[goType]
		if !ok {
			panic(fmt.Sprintf("adapt.Func: %s, in %T, has no SQL type", goType, f))
		}
		return c
	}
	adapted := &function{code: code, result: codecOf(signature.Out(0))}
	for i := range signature.NumIn() {
		if i == 0 && signature.In(i) == reflect.TypeFor[*geos.Context]() {
			adapted.takesContext = true
		} else {
			adapted.parameters = append(adapted.parameters, codecOf(signature.In(i)))
		}
	}
	return adapted
}

func (f *function) run(env *registry.Env, args []*types.Column, rows []int32, out *types.Column) {
	s := registry.Local[session](env)
	s.env = env
	for _, row := range rows {
		err := f.call(s, args, row, out)
		if env.Context().Err() != nil {
			return // the evaluator reports it, in place of what an interrupted GEOS says
		}
		if err != nil {
			env.Fail(out, row, err)
		}
	}
}

func (f *function) call(s *session, args []*types.Column, row int32, out *types.Column) (err error) {
	defer func() {
		cause := recover()
		s.endCall()
		if cause != nil {
			s.env.Reserve(0) // which unwinds again if the panic was its own
			// go-geos reports most of GEOS's errors this way.
			err = fmt.Errorf("%v", cause)
		}
	}()
	if f.takesContext {
		s.arguments = append(s.arguments, reflect.ValueOf(s.geosContext()))
	}
	for i, parameter := range f.parameters {
		argument, err := parameter.read(s, args[i], row)
		if err != nil {
			return fmt.Errorf("argument %d: %w", i+1, err)
		}
		s.arguments = append(s.arguments, argument)
	}
	results := f.code.Call(s.arguments)
	s.adopt(results[0])
	if len(results) == 2 && !results[1].IsNil() {
		return results[1].Interface().(error)
	}
	return f.result.write(s, results[0], out, row)
}
