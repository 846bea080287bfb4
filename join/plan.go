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

	method *Method
	// boxes is the method's, and nil unless the join can be cut into cells.
	boxes boxFunc
	// basis says what a built-in method was chosen for, as " on ST_Contains".
	basis string
	cell  *kdb.Leaf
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
	// A megabyte is about a batch of rows with their index.
	p := &Plan{spec: spec, build: spec.Build, leastBlockBytes: 1 << 20}
	if err := p.check(); err != nil {
		return nil, err
	}
	var conjuncts []*registry.Expr
	if spec.Condition != nil {
		conjuncts = spec.Condition.Conjuncts()
	}
	conjuncts, err := p.chooseMethod(conjuncts)
	if err != nil {
		return nil, err
	}
	if err := p.checkMethod(); err != nil {
		return nil, err
	}
	if !p.method.NeedsAllRows {
		p.boxes = p.method.Boxes
	}
	p.carryKeys(Left)
	p.carryKeys(Right)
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

// checkMethod holds the built-in methods to the same rules as a user's.
func (p *Plan) checkMethod() error {
	m := p.method
	for _, side := range []Side{Right, Left} {
		for _, key := range *m.keysOf(side) {
			if err := checkColumns(key, slices.Concat(p.spec.Left, p.spec.Right)); err != nil {
				return err
			}
		}
		if p.reachOf(*m.keysOf(side)...).has(side.Other()) {
			return types.Errorf(types.SyntaxError, "a %s key of the %s index reads the other side", side, m.Name)
		}
	}
	if m.NewIndex == nil {
		return types.Errorf(types.SyntaxError, "the %s method has no NewIndex", m.Name)
	}
	if m.EqualKeys < 0 || m.EqualKeys > min(len(m.LeftKeys), len(m.RightKeys)) {
		return types.Errorf(types.SyntaxError, "the %s index has %d left and %d right keys, so %d cannot be equal",
			m.Name, len(m.LeftKeys), len(m.RightKeys), m.EqualKeys)
	}
	for i, left := range m.LeftKeys[:m.EqualKeys] {
		if right := m.RightKeys[i]; !canBeEqualKeys(left, right) {
			return types.Errorf(types.SyntaxError, "key number %d of the %s index cannot be hashed as equal: it is %s on the left and %s on the right",
				i, m.Name, left.Type, right.Type)
		}
	}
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
		case reads != bothSides && !p.method.NeedsAllRows:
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
		key := slices.Index(*p.method.keysOf(side), part)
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

func (p *Plan) carryKeys(side Side) {
	in := &p.inputs[side]
	for _, key := range *p.method.keysOf(side) {
		column := in.carry(p.local(key))
		in.keys, in.required = append(in.keys, column), append(in.required, column)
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

// isPartitioned reports whether a join that stays in memory is cut into cells.
func (p *Plan) isPartitioned() bool {
	return p.spec.Partitions > 1 && p.boxes != nil && p.method.EqualKeys == 0
}

// String says in one line which join runs.
func (p *Plan) String() string {
	if p.method == nestedLoop {
		return fmt.Sprintf("%s nested-loop join of all pairs, holding the %s side", p.spec.Kind, p.build)
	}
	partitions := ""
	if p.isPartitioned() {
		partitions = fmt.Sprintf(" in %d partitions", p.spec.Partitions)
	}
	return fmt.Sprintf("%s %s join%s%s, index on the %s side", p.spec.Kind, p.method.Name, p.basis, partitions, p.build)
}
