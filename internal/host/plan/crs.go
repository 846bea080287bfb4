package plan

import (
	"context"
	"slices"
	"strings"

	"github.com/rhumb-geo/rhumb/internal/host/sql"
	"github.com/rhumb-geo/rhumb/internal/rows/crs"
	"github.com/rhumb-geo/rhumb/internal/rows/provenance"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// origin is the CRS of a value's coordinates, with a name for where they come from. Numbers, text and bytes
// can have one too, as ST_X's result has. The zero value is unknown.
type origin struct {
	name, crs string
	// anyDatum marks longitude and latitude that nothing ties to WGS 84, so that they also fit NAD83, say.
	anyDatum bool
	// epoch is GeoParquet's date of coordinates in a CRS that moves, as JSON.
	epoch string
}

func degreesOf(name string) origin { return origin{name: name, crs: types.CRS84, anyDatum: true} }

// meet returns the origin of values that come from both, and fails if their CRSs differ.
func (o origin) meet(other origin) (origin, error) {
	switch {
	case other.crs == "":
		return o, nil
	case o.crs == "", o.anyDatum && !other.anyDatum && crs.IsDegrees(other.crs):
		return other, nil
	case other.anyDatum && crs.IsDegrees(o.crs):
		return o, nil
	case o.epoch != other.epoch:
		o.epoch = ""
	}
	return o, crs.Check(types.Field{Name: o.name, CRS: o.crs}, types.Field{Name: other.name, CRS: other.crs})
}

// place records a column's origin.
func (b *binder) place(id int, o origin) {
	b.origins[id] = o
	if field := &b.plan.columns[id]; holdsGeometry(field.Type) {
		field.CRS = o.crs
		*field = provenance.WithEpoch(*field, o.epoch)
	}
}

// addPlaced adds columns, the first of which have these origins.
func (b *binder) addPlaced(fields []types.Field, origins []origin) []int {
	ids := b.addColumns(fields)
	for i, o := range origins {
		b.place(ids[i], o)
	}
	return ids
}

// placeDegrees finds a table's columns of longitude and latitude, by names that differ only in those words,
// such as lon and lat, or pickup_longitude and pickup_latitude.
func (b *binder) placeDegrees(ids []int) {
	byRest := func(words []string) map[string][]int {
		found := map[string][]int{}
		for _, id := range ids {
			field := b.plan.columns[id]
			parts := strings.FieldsFunc(strings.ToLower(field.Name), func(r rune) bool { return strings.ContainsRune("_-. ", r) })
			if at := slices.IndexFunc(parts, func(part string) bool { return slices.Contains(words, part) }); at >= 0 && !holdsGeometry(field.Type) {
				rest := strings.Join(slices.Delete(parts, at, at+1), " ")
				found[rest] = append(found[rest], id)
			}
		}
		return found
	}
	latitudes := byRest(crs.LatitudeNames)
	for rest, longitudes := range byRest(crs.LongitudeNames) {
		if latitudes[rest] == nil {
			continue
		}
		for _, id := range append(longitudes, latitudes[rest]...) {
			b.place(id, degreesOf(b.plan.columns[id].Name))
		}
	}
}

func (b *binder) columnOrigin(id int) origin {
	if o, ok := b.origins[id]; ok {
		return o
	}
	field := b.plan.columns[id]
	return origin{name: field.Name, crs: field.CRS, epoch: provenance.Epoch(field)}
}

// checked binds a whole expression, and fails if a part of it mixes CRSs.
func (b *binder) checked(e *sql.Expr, n *names) (*registry.Expr, error) {
	bound, err := b.expression(e, n)
	if err != nil {
		return nil, err
	}
	_, err = b.originOf(bound)
	return bound, e.Locate(err)
}

// originOf follows the CRS from e's columns to its result, as each function's declaration says.
func (b *binder) originOf(e *registry.Expr) (origin, error) {
	if e.Op == registry.OpColumn {
		o := b.columnOrigin(e.Column)
		if written, ok := b.written[e]; ok {
			o.name = written.name
		}
		return o, nil
	}
	for i := 0; e.Op == registry.OpCall && len(e.Args) == 0 && i < len(b.plan.Subqueries); i++ {
		if subquery := b.plan.Subqueries[i]; e.Function == subquery.Placeholder {
			o := b.columnOrigin(subquery.Output[0])
			o.name = subquery.Fields[0].Name
			return o, nil
		}
	}
	args, shared, err := b.originsOf(e.Args)
	if err != nil {
		return origin{}, err
	}
	if e.Op == registry.OpCall {
		if given, ok := b.givenCRS[e.Function]; ok {
			return origin{name: callName(e, args), crs: given}, nil
		}
		switch e.Function.Coordinates {
		case registry.CarriesCRS:
			carried := agreed(e.Args, args)
			if holdsGeometry(e.Type) || carried.name == "" {
				carried.name = callName(e, args)
			}
			return carried, nil
		case registry.GivesDegrees:
			if shared.crs == "" {
				return degreesOf(callName(e, args)), nil
			}
		case registry.TakesDegrees:
			for _, arg := range args {
				if err := crs.CheckDegrees(e.Function.Name, types.Field{Name: arg.name, CRS: arg.crs}); err != nil {
					return origin{}, err
				}
			}
		case registry.SharesCRS:
		}
	}
	if holdsGeometry(e.Type) {
		return shared, nil
	}
	return passedOn(e, args), nil
}

// originsOf returns the origin of each expression, and the one that the geometries among them share.
func (b *binder) originsOf(all []*registry.Expr) (each []origin, shared origin, err error) {
	each = make([]origin, len(all))
	for i, e := range all {
		if each[i], err = b.originOf(e); err == nil && holdsGeometry(e.Type) {
			shared, err = shared.meet(each[i])
		}
		if err != nil {
			return nil, origin{}, err
		}
	}
	return each, shared, nil
}

// sharedOrigin returns the origin of a column whose values come from all the expressions.
// Those of unknown CRS take the others'. Only geometries are refused if they differ.
func (b *binder) sharedOrigin(all []*registry.Expr) (origin, error) {
	each, shared, err := b.originsOf(all)
	for _, o := range each {
		var clash error
		if shared, clash = shared.meet(o); clash != nil {
			return origin{}, nil
		}
	}
	return shared, err
}

// passedOn returns the origin of a result that is no geometry. Coordinates stay what they are when they are
// chosen, converted, rounded, averaged, shifted or put in a text.
func passedOn(e *registry.Expr, args []origin) origin {
	switch e.Op {
	case registry.OpCoalesce, registry.OpTry:
		return agreed(e.Args, args)
	case registry.OpCase:
		var results []*registry.Expr
		var origins []origin
		for i, arg := range e.Args {
			if i%2 == 1 || i == len(e.Args)-1 {
				results, origins = append(results, arg), append(origins, args[i])
			}
		}
		return agreed(results, origins)
	case registry.OpCall:
		switch e.Function.Name {
		case "+", "-", "||", "concat", "row_constructor":
			return agreed(e.Args, args)
		case registry.CastName, "try_cast", "round", "floor", "ceil", "ceiling", "truncate", "avg", "approx_percentile",
			"trim", "replace", "to_hex", "from_hex":
			return args[0]
		}
		if e.Function.Passes && len(args) > 0 && !holdsGeometry(e.Args[0].Type) {
			return args[0]
		}
	default:
	}
	return origin{}
}

// agreed returns the origin that all the expressions have, leaving out constants that have none.
func agreed(all []*registry.Expr, origins []origin) (common origin) {
	for i, o := range origins {
		if o.crs == "" && isConstant(all[i]) {
			continue
		}
		var err error
		if common, err = common.meet(o); err != nil || o.crs == "" {
			return origin{}
		}
	}
	return common
}

// callName shows a call in a message, as far as its arguments have short names.
func callName(call *registry.Expr, args []origin) string {
	const mostBytes = 60
	names := make([]string, len(args))
	for i, arg := range args {
		names[i] = arg.name
		if arg.name == "" || len(arg.name) > mostBytes {
			names[i] = "…"
		}
	}
	return call.Function.Name + "(" + strings.Join(names, ", ") + ")"
}

// bindCRS gives a call of a function with a [registry.CRSBinder] the implementation for its arguments' CRS.
func (b *binder) bindCRS(call *registry.Expr) (*registry.Expr, error) {
	if call.Op != registry.OpCall || call.Function.BindCRS == nil {
		return call, nil
	}
	_, shared, err := b.originsOf(call.Args)
	if err != nil {
		return nil, err
	}
	function, args := *call.Function, slices.Clone(call.Args)
	constants := make([]*types.Column, len(args))
	for i, arg := range args {
		if constant := b.folded(arg); constant != nil {
			args[i], constants[i] = constant, constant.Value
		}
	}
	if function.Impl, b.givenCRS[&function], err = function.BindCRS(shared.crs, constants); err != nil {
		return nil, types.Errorf(types.CodeOf(err, types.InvalidFunctionArgument), "%s: %w", function.Name, err)
	}
	return &registry.Expr{Op: registry.OpCall, Type: call.Type, Function: &function, Args: args}, nil
}

// folded returns e as a literal, or nil if it is a geometry, fails, or is not known before the statement runs.
func (b *binder) folded(e *registry.Expr) *registry.Expr {
	isKnown := !holdsGeometry(e.Type)
	e = e.Replace(func(part *registry.Expr) *registry.Expr {
		if _, isBound := b.givenCRS[part.Function]; isBound && !holdsGeometry(part.Type) {
			anyShape := registry.Literal(types.ColumnOf(types.Geometry{}).As(part.Args[0].Type))
			return &registry.Expr{Op: registry.OpCall, Type: part.Type, Function: part.Function, Args: []*registry.Expr{anyShape}}
		}
		isKnown = isKnown && part.Op != registry.OpColumn &&
			!slices.ContainsFunc(b.plan.Subqueries, func(s Subquery) bool { return s.Placeholder == part.Function })
		return nil
	})
	if !isKnown {
		return nil
	}
	evaluator := registry.NewEvaluator(e)
	defer evaluator.Close()
	results, err := evaluator.Evaluate(context.Background(), types.Batch{Rows: 1}, types.AllRows(1))
	if err != nil {
		return nil
	}
	return registry.Literal(results[0])
}

func holdsGeometry(t *types.Type) bool {
	return t.Physical() == types.GeometryType || slices.ContainsFunc(t.Physical().Parts(), holdsGeometry)
}
