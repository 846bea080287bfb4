package join

import (
	"fmt"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/algo/kdb"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// Plan is how a join will run. It is immutable, and can be started any number of times.
type Plan struct {
	spec   Spec
	build  Side
	inputs [2]input
	// residual is what remains to be tested of a pair, over the columns that residualColumns lists.
	residual        *registry.Expr
	residualColumns []source
	output          []source

	// The keys of each side are its equality keys, and then those of space or of nearest.
	equalities int
	space      *space
	nearest    bool
	on         string // the function that space or nearest comes from
	cell       *kdb.Leaf
	// leastBlockBytes keeps a tiny memory limit from cutting a spilled join into countless blocks.
	leastBlockBytes int64
}

// source is a carried column of one side.
type source struct {
	side   Side
	column int
}

// NewPlan checks a spec and picks its index: by equality keys, by a spatial conjunct, by both, or none.
func NewPlan(spec Spec) (*Plan, error) {
	p := &Plan{spec: spec, build: spec.Build, leastBlockBytes: 1 << 20}
	if err := p.check(); err != nil {
		return nil, err
	}
	var conjuncts []*registry.Expr
	if spec.Condition != nil {
		conjuncts = spec.Condition.Conjuncts()
	}
	conjuncts, err := p.chooseIndex(conjuncts)
	if err != nil {
		return nil, err
	}
	p.placeConjuncts(conjuncts)
	for _, column := range spec.Output {
		p.output = append(p.output, p.carryColumn(column))
	}
	return p, p.restrictToCell()
}

func (p *Plan) check() error {
	spec, fields := p.spec, slices.Concat(p.spec.Left, p.spec.Right)
	switch {
	case spec.Kind > Anti || spec.Build > Left:
		return types.Errorf(types.NotSupported, "there is no join of kind %d with build side %d", spec.Kind, spec.Build)
	case spec.Partitions > MaxPartitions:
		return types.Errorf(types.NotSupported, "a join has at most %d partitions, not %d", MaxPartitions, spec.Partitions)
	case spec.Condition != nil && spec.Condition.Type != types.Boolean:
		return types.Errorf(types.SyntaxError, "a join's condition must be boolean, not %s", spec.Condition.Type)
	case spec.Condition != nil:
		if err := checkColumns(spec.Condition, fields); err != nil {
			return err
		}
	}
	if !spec.Kind.givesPairs() {
		fields = spec.Left
	}
	for _, column := range spec.Output {
		if column < 0 || column >= len(fields) {
			return types.Errorf(types.SyntaxError, "this %s join has %d columns, so none is number %d", spec.Kind, len(fields), column)
		}
	}
	return nil
}

func checkColumns(e *registry.Expr, fields []types.Field) (err error) {
	e.Replace(func(part *registry.Expr) *registry.Expr {
		if i := part.Column; part.Op == registry.OpColumn && (i < 0 || i >= len(fields) || !fields[i].Type.Equal(part.Type)) {
			err = types.Errorf(types.SyntaxError, "the joined tables have no column number %d of type %s", i, part.Type)
		}
		return nil
	})
	return err
}

// chooseIndex sets the keys, and returns the conjuncts that still have to be tested.
func (p *Plan) chooseIndex(conjuncts []*registry.Expr) ([]*registry.Expr, error) {
	if p.spec.Method != nil {
		return conjuncts, p.useMethod(p.spec.Method)
	}
	if i := slices.IndexFunc(conjuncts, IsNearest); i >= 0 {
		return slices.Concat(conjuncts[:i], conjuncts[i+1:]), p.useNearest(conjuncts[i])
	}
	for _, conjunct := range conjuncts {
		if !isEquality(conjunct) {
			continue
		}
		if side, ok := p.opposite(conjunct.Args[:1], conjunct.Args[1:]); ok {
			p.addKeys(side, conjunct.Args[0])
			p.addKeys(side.Other(), conjunct.Args[1])
			p.equalities++
		}
	}
	// Shapes that have to meet leave fewer candidates than shapes within a radius.
	for _, withRadius := range []bool{false, true} {
		for _, conjunct := range conjuncts {
			if near, ok := proximityOf(conjunct); ok && withRadius == (near.radius != nil) && p.useProximity(near) {
				return conjuncts, nil
			}
		}
	}
	return conjuncts, nil
}

func (p *Plan) useMethod(method *Method) error {
	for side, keys := range [...][]*registry.Expr{Left: method.LeftKeys, Right: method.RightKeys} {
		for _, key := range keys {
			if err := checkColumns(key, slices.Concat(p.spec.Left, p.spec.Right)); err != nil {
				return err
			}
		}
		if p.reachOf(keys...).has(Side(side).Other()) {
			return types.Errorf(types.SyntaxError, "a %s key of the %s index reads the other side", Side(side), method.Name)
		}
		p.addKeys(Side(side), keys...)
	}
	return nil
}

func (p *Plan) useProximity(near proximity) bool {
	side, ok := p.opposite(near.shapes[0], near.shapes[1])
	if !ok || near.radius != nil && p.reachOf(near.radius) == bothSides {
		return false
	}
	p.space, p.on = near.space(), near.function.Name
	p.addKeys(side, near.shapes[0]...)
	p.addKeys(side.Other(), near.shapes[1]...)
	if near.radius != nil {
		// A constant widens the build side, which has fewer rows, and leaves probing points as points.
		p.space.radiusSide = p.build
		if p.reachOf(near.radius).has(p.build.Other()) {
			p.space.radiusSide = p.build.Other()
		}
		p.addKeys(p.space.radiusSide, near.radius)
	}
	return true
}

func (p *Plan) useNearest(call *registry.Expr) error {
	name, args := call.Function.Name, call.Args
	if len(args) != 3 || !startsWithShapes(args) || args[2].Type != types.Bigint {
		return types.Errorf(types.NotSupported, "%s must take two geometries and a bigint", name)
	}
	probe, ok := p.opposite(args[:1], args[1:2])
	switch {
	case !ok:
		return types.Errorf(types.NotSupported, "%s needs one geometry from each side of its join", name)
	case p.reachOf(args[2]).has(probe.Other()):
		return types.Errorf(types.NotSupported, "the k of %s must be a constant or come from the side of its first argument", name)
	case p.spec.Kind != Inner && (p.spec.Kind != LeftOuter || probe != Left):
		return types.Errorf(types.NotSupported,
			"%s needs an inner join, or a left join with its first argument from the left side", name)
	}
	p.nearest, p.on, p.build = true, name, probe.Other()
	p.addKeys(probe, args[0], args[2])
	p.addKeys(p.build, args[1])
	return nil
}

// placeConjuncts has each conjunct tested once a row if it reads one side, and otherwise once a pair.
func (p *Plan) placeConjuncts(conjuncts []*registry.Expr) {
	var filters [2][]*registry.Expr
	var residual []*registry.Expr
	for _, conjunct := range conjuncts {
		switch reads := p.reachOf(conjunct); {
		case !reads.has(p.build):
			filters[p.build.Other()] = append(filters[p.build.Other()], p.local(conjunct))
		case reads != bothSides && !p.nearest: // the nearest rows are chosen before any filter
			filters[p.build] = append(filters[p.build], p.local(conjunct))
		default:
			residual = append(residual, conjunct.Replace(p.residualColumn))
		}
	}
	for side, conjuncts := range filters {
		p.inputs[side].setFilter(conjuncts)
	}
	if len(residual) > 0 {
		p.residual = registry.And(residual...)
	}
}

// residualColumn replaces a column or a key, within a conjunct, by the column that carries it.
func (p *Plan) residualColumn(part *registry.Expr) *registry.Expr {
	var from source
	if part.Op == registry.OpColumn {
		from = p.carryColumn(part.Column)
	} else {
		side, oneSided := p.reachOf(part).only()
		key := slices.Index(p.inputs[side].keyExpressions, part)
		if !oneSided || key < 0 {
			return nil
		}
		from = source{side, p.inputs[side].keys[key]}
	}
	if !slices.Contains(p.residualColumns, from) {
		p.residualColumns = append(p.residualColumns, from)
	}
	return registry.Column(slices.Index(p.residualColumns, from), part.Type)
}

func (p *Plan) addKeys(side Side, keys ...*registry.Expr) {
	in := &p.inputs[side]
	for _, key := range keys {
		column := in.carry(p.local(key))
		in.keyExpressions, in.keys = append(in.keyExpressions, key), append(in.keys, column)
		in.required = append(in.required, column)
	}
}

func (p *Plan) carryColumn(column int) source {
	side, local := p.locate(column)
	return source{side, p.inputs[side].carry(registry.Column(local, p.fields(side)[local].Type))}
}

// local renumbers an expression of one side for that side's own batches.
func (p *Plan) local(e *registry.Expr) *registry.Expr {
	return e.Replace(func(part *registry.Expr) *registry.Expr {
		if part.Op != registry.OpColumn {
			return nil
		}
		_, column := p.locate(part.Column)
		return registry.Column(column, part.Type)
	})
}

func (p *Plan) fields(side Side) []types.Field {
	if side == Left {
		return p.spec.Left
	}
	return p.spec.Right
}

// BuildSide returns the side that is indexed. It is [Spec.Build], except under ST_KNN.
func (p *Plan) BuildSide() Side { return p.build }

// Fields describes the output.
func (p *Plan) Fields() []types.Field {
	fields := make([]types.Field, len(p.spec.Output))
	for i, column := range p.spec.Output {
		side, local := p.locate(column)
		fields[i] = p.fields(side)[local]
	}
	return fields
}

// String says in one line which join runs.
func (p *Plan) String() string {
	var method string
	keys := "1 equality key"
	if p.equalities > 1 {
		keys = fmt.Sprintf("%d equality keys", p.equalities)
	}
	switch {
	case p.spec.Method != nil:
		method = p.spec.Method.Name + " join"
	case p.nearest:
		method = "nearest-neighbour join on " + p.on
	case p.space != nil && p.equalities > 0:
		method = "spatial join on " + p.on + " within " + keys
	case p.space != nil && p.spec.Partitions > 1:
		method = fmt.Sprintf("spatial join on %s in %d partitions", p.on, p.spec.Partitions)
	case p.space != nil:
		method = "spatial join on " + p.on
	case p.equalities > 0:
		method = "hash join on " + keys
	default:
		return fmt.Sprintf("%s nested-loop join of all pairs, holding the %s side", p.spec.Kind, p.build)
	}
	return fmt.Sprintf("%s %s, index on the %s side", p.spec.Kind, method, p.build)
}
