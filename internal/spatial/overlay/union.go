package overlay

import (
	"cmp"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/algo/tracer"
	"github.com/rhumb-geo/rhumb/internal/spatial/checked"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// Up to this many areas are cut by each other all at once. More could cross in very many places inside their union.
const fewAreas = 256

// dissolveAreas returns the union of valid, oriented areas.
func dissolveAreas(env *registry.Env, areas []types.Geometry) (types.Geometry, error) {
	if len(areas) == 0 {
		return types.Empty(types.MultiPolygon), nil
	}
	inSteps := func() (types.Geometry, error) { return unionInSteps(env, areas) }
	if len(areas) > fewAreas {
		return inSteps()
	}
	return unionOf(env, env.Arena(), areas).traceOr(inSteps)
}

// traceOr is for a union of areas alone.
func (t task) traceOr(otherwise func() (types.Geometry, error)) (types.Geometry, error) {
	return checked.First(t.env, checked.Way{Make: t.traceUnion, Check: t.spotCheck}, checked.Way{Make: otherwise})
}

func (t task) traceUnion() (types.Geometry, error) {
	plain := make([]tracer.Area, len(t.a.Members()))
	for i, g := range t.a.Members() {
		plain[i] = areaOf(g)
	}
	area, isCandidate, ok := tracerOf(t.env).Dissolve(plain)
	if !ok {
		return types.Geometry{}, checked.Declined
	}
	union := geometryOf(t.arena, area)
	if isCandidate {
		return union, CheckValidity(t.env, union)
	}
	return union, nil
}

// unionInSteps merges neighbours, then neighbouring unions, and so on. So edges that end up inside the union
// vanish early, and those that stay are traced again only if their ring reaches a seam.
func unionInSteps(env *registry.Env, areas []types.Geometry) (types.Geometry, error) {
	pieces := make([]piece, 0, len(areas))
	for _, area := range areas {
		pieces = appendPieces(pieces, area)
	}
	union, err := unionOfBlock(env, pieces)
	return untouched(env.Arena(), areaOfPieces(env.Arena(), union, anyHole)), err
}

// unionOfBlock cuts a block of pieces into columns, and those into cells, and merges the cells' unions.
func unionOfBlock(env *registry.Env, pieces []piece) ([]piece, error) {
	if len(pieces) <= 1 {
		return pieces, nil
	}
	var patches [][]piece
	for _, column := range thirds(pieces, func(b types.Box) float64 { return b.XMin + b.XMax }) {
		for _, cell := range thirds(column, func(b types.Box) float64 { return b.YMin + b.YMax }) {
			union, err := unionOfBlock(env, cell)
			if err != nil {
				return nil, err
			}
			patches = append(patches, union)
		}
	}
	return merge(env, patches)
}

// thirds sorts pieces and cuts them into runs of about a third of the vertices. Halves would take each outline
// through more steps, and quarters would find more crossings inside the union. A large piece is a run by itself,
// and so waits until the others have become one.
func thirds(pieces []piece, place func(types.Box) float64) (runs [][]piece) {
	slices.SortFunc(pieces, func(a, b piece) int { return cmp.Compare(place(a.shell.Box()), place(b.shell.Box())) })
	sizeOf := func(p piece) int { return len(p.shell.XY()) }
	total := 0
	for _, p := range pieces {
		total += sizeOf(p)
	}
	for len(pieces) > 0 {
		n, size := 1, sizeOf(pieces[0])
		for n < len(pieces) && 3*size < total && 3*sizeOf(pieces[n]) < total {
			n, size = n+1, size+sizeOf(pieces[n])
		}
		runs, pieces = append(runs, pieces[:n]), pieces[n:]
	}
	return runs
}
