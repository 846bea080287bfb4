package join

import (
	"context"
	"fmt"
	"slices"

	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// chooseMethod sets the method, and returns the conjuncts that still have to be tested.
func (p *Plan) chooseMethod(conjuncts []*registry.Expr) ([]*registry.Expr, error) {
	if p.spec.Method != nil {
		p.method = new(*p.spec.Method) // a plan is immutable
		return conjuncts, nil
	}
	p.method = new(Method)
	if i := slices.IndexFunc(conjuncts, IsNearest); i >= 0 {
		return slices.Concat(conjuncts[:i], conjuncts[i+1:]), p.useNearest(conjuncts[i])
	}
	for _, conjunct := range conjuncts {
		p.addEquality(conjunct)
	}
	switch s, equalKeys := p.addProximity(conjuncts), p.method.EqualKeys; {
	case equalKeys > 0 && s != nil:
		p.method.Name, p.method.NewIndex = "spatial", keyIndexer(equalKeys, s.boxes)
		p.basis += " within " + describeEqualKeys(equalKeys)
	case equalKeys > 0:
		p.method.Name, p.method.NewIndex = "hash", keyIndexer(equalKeys, nil)
		p.basis = " on " + describeEqualKeys(equalKeys)
	case s != nil:
		p.method.Name, p.method.NewIndex = "spatial", boxIndexer(s.boxes)
	default:
		p.method = nestedLoop
	}
	return conjuncts, nil
}

func describeEqualKeys(count int) string {
	if count == 1 {
		return "1 equality key"
	}
	return fmt.Sprintf("%d equality keys", count)
}

func (m *Method) keysOf(side Side) *[]*registry.Expr {
	if side == Left {
		return &m.LeftKeys
	}
	return &m.RightKeys
}

func (m *Method) addKeys(side Side, keys ...*registry.Expr) {
	*m.keysOf(side) = append(*m.keysOf(side), keys...)
}

func (p *Plan) addEquality(conjunct *registry.Expr) {
	if !isEquality(conjunct) {
		return
	}
	if side, ok := p.opposite(conjunct.Args[:1], conjunct.Args[1:]); ok {
		p.method.addKeys(side, conjunct.Args[0])
		p.method.addKeys(side.Other(), conjunct.Args[1])
		p.method.EqualKeys++
	}
}

// addProximity adds the keys and boxes of the best spatial conjunct, and returns nil if there is none.
func (p *Plan) addProximity(conjuncts []*registry.Expr) *space {
	// Shapes that have to meet leave fewer candidates than shapes within a radius.
	for _, withRadius := range []bool{false, true} {
		for _, conjunct := range conjuncts {
			near, ok := proximityOf(conjunct)
			if !ok || withRadius != (near.radius != nil) || withRadius && p.reachOf(near.radius) == bothSides {
				continue
			}
			if side, ok := p.opposite(near.shapes[0], near.shapes[1]); ok {
				return p.useProximity(near, side)
			}
		}
	}
	return nil
}

// useProximity takes a conjunct whose first shape is from the given side.
func (p *Plan) useProximity(near proximity, side Side) *space {
	m, s := p.method, near.space()
	s.firstKey, m.Boxes, m.BoxFilter, p.basis = m.EqualKeys, s.boxes, s.boxFilter, " on "+near.function.Name
	m.addKeys(side, near.shapes[0]...)
	m.addKeys(side.Other(), near.shapes[1]...)
	if near.radius != nil {
		// A constant widens the build side, which has fewer rows, and leaves probing points as points.
		s.radiusSide = p.build
		if p.reachOf(near.radius).has(p.build.Other()) {
			s.radiusSide = p.build.Other()
		}
		m.addKeys(s.radiusSide, near.radius)
	}
	return s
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
	p.method = &Method{Name: "nearest-neighbour", NewIndex: nearestIndexer(name), NeedsAllRows: true}
	p.basis, p.build = " on "+name, probe.Other()
	p.method.addKeys(probe, args[0], args[2])
	p.method.addKeys(p.build, args[1])
	return nil
}

// nestedLoop is the method of a join that has no index.
var nestedLoop = &Method{
	NewIndex: func(_ context.Context, _ Side, _ []*types.Column, rows []int32) (Index, error) {
		return allPairs(rows), nil
	},
}

// allPairs proposes each of its rows for every probe.
type allPairs []int32

func (a allPairs) NewSearcher() Searcher                               { return a }
func (allPairs) Begin(context.Context, []*types.Column, []int32) error { return nil }
func (a allPairs) Search(found []int32, _ int) ([]int32, error)        { return append(found, a...), nil }
