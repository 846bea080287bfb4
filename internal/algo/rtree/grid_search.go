package rtree

import (
	"math/bits"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/base/reuse"
	"github.com/rhumb-geo/rhumb/types"
)

const (
	// crowded is the most quads of a cell that are scanned. Beyond those 96 boxes the tree is faster,
	// since a descent tests 16 at a time on each of a few levels.
	crowded = 24
	// inTree stands in a step for the quad of a probe that is crowded, or not within one cell.
	inTree = 1<<32 - 1
)

// GridSearch searches a grid for many boxes, its probes. It belongs to one goroutine, and its zero value is ready.
//
// A loop over each probe's own quads would end at a branch that is seldom predicted, and so wait for
// each cache miss in turn. Instead, Begin lists the quads of all probes as steps, which Find runs through.
type GridSearch struct {
	grid       *Grid
	boxes      []types.Box
	probes     []gridProbe
	steps      []step
	firstSteps []int32 // of each probe, and then their count
}

type gridProbe struct {
	ticks      uint64 // left, bottom, right and top within the cell, 16 bits each
	start, end uint32 // of its quads
}

type step struct {
	quad  uint32
	probe int32
}

// Begin starts on the boxes, which must stay valid until the next Begin.
func (s *GridSearch) Begin(g *Grid, boxes []types.Box) {
	s.grid, s.boxes = g, boxes
	s.findCells()
	s.listSteps()
}

func (s *GridSearch) findCells() {
	g, probes := s.grid, reuse.Sized(&s.probes, len(s.boxes))
	for i := range s.boxes {
		b, p := g.tree.round(s.boxes[i]), &probes[i]
		left, bottom := g.x.tick(b.xMin), g.y.tick(b.yMin)
		right, top := left, bottom
		if b.xMin != b.xMax || b.yMin != b.yMax {
			right, top = g.x.tick(b.xMax), g.y.tick(b.yMax)
			if (left^right)|(bottom^top) > lastTick || left > right || bottom > top {
				p.start, p.end = 0, crowded+1
				continue
			}
		}
		cell := g.cellAt(left, bottom)
		p.ticks = uint64(left&lastTick | bottom&lastTick<<16 | right&lastTick<<32 | top&lastTick<<48)
		p.start, p.end = g.starts[cell], g.starts[cell+1]
	}
}

func (s *GridSearch) listSteps() {
	steps, firstSteps, n := s.steps[:cap(s.steps)], reuse.Sized(&s.firstSteps, len(s.probes)+1), 0
	for i := range s.probes {
		if len(steps)-n < crowded {
			steps = slices.Grow(steps, crowded)
			steps = steps[:cap(steps)]
		}
		firstSteps[i] = int32(n)
		own, start, count := (*[crowded]step)(steps[n:n+crowded]), s.probes[i].start, s.probes[i].end-s.probes[i].start
		// Most cells have no more than these, and the next probe overwrites those in excess.
		own[0], own[1], own[2], own[3] = step{start, int32(i)}, step{start + 1, int32(i)}, step{start + 2, int32(i)}, step{start + 3, int32(i)}
		if count > crowded {
			own[0].quad, count = inTree, 1
		}
		for k := uint32(4); k < count; k++ {
			own[k] = step{start + k, int32(i)}
		}
		n += int(count)
	}
	s.steps, firstSteps[len(s.probes)] = steps[:n], int32(n)
}

// Find appends to found what [Tree.Search] would for the probes from first up to end, in the same order,
// and to owners, which is as long as found, the number of the probe for each. It returns the next probe,
// which is short of end only if found has reached the limit.
func (s *GridSearch) Find(found, owners []int32, first, end, limit int) (_, _ []int32, next int) {
	for steps := s.steps[s.firstSteps[first]:s.firstSteps[end]]; ; steps = steps[1:] {
		n := len(found)
		room := n + 4*len(steps)
		found, owners = slices.Grow(found, room-n)[:room], slices.Grow(owners, room-n)[:room]
		start := n
		n, steps = s.scan(found, owners, n, steps)
		for i, ids := start, s.grid.tree.ids; i < n; i++ {
			found[i] = ids[found[i]]
		}
		found, owners = found[:n], owners[:n]
		if len(steps) == 0 {
			return found, owners, end
		}
		probe := steps[0].probe
		for found = s.grid.tree.Search(found, s.boxes[probe]); len(owners) < len(found); {
			owners = append(owners, probe)
		}
		if len(found) >= limit {
			return found, owners, int(probe) + 1
		}
	}
}

// scan takes steps up to one that needs the tree, and writes the leaves that they find from place n on.
func (s *GridSearch) scan(found, owners []int32, n int, steps []step) (end int, rest []step) {
	quads, probes := s.grid.quads, s.probes
	for i, step := range steps {
		if step.quad == inTree {
			return n, steps[i:]
		}
		q, t := &quads[step.quad], probes[step.probe].ticks
		left, bottom, right, top := t&lastTick*eachLane, t>>16&lastTick*eachLane, t>>32&lastTick*eachLane, t>>48*eachLane
		east, north, west, south := q.xMax-left, q.yMax-bottom, right|guards-q.xMin, top|guards-q.yMin
		meets := east & north & west & south & q.xMax & guards
		if onEdge := meets &^ ((east - eachLane) & (north - eachLane) & (west - eachLane) & (south - eachLane)); onEdge != 0 {
			meets &^= s.misses(step, onEdge)
		}
		own := (*[4]int32)(owners[n : n+4])
		own[0], own[1], own[2], own[3] = step.probe, step.probe, step.probe, step.probe
		leaves, k := (*[4]int32)(found[n:n+4]), meets>>15&1
		leaves[0], leaves[k] = q.leaves[0], q.leaves[1]
		k += meets >> 31 & 1
		leaves[k&3] = q.leaves[2]
		k += meets >> 47 & 1
		leaves[k&3] = q.leaves[3]
		n += int(k + meets>>63)
	}
	return n, nil
}

// misses returns those of some guard bits whose boxes miss a step's probe, though they reach its tick.
func (s *GridSearch) misses(step step, lanes uint64) (missed uint64) {
	probe := s.grid.tree.round(s.boxes[step.probe])
	for ; lanes != 0; lanes &= lanes - 1 {
		bit := bits.TrailingZeros64(lanes)
		leaf := s.grid.quads[step.quad].leaves[bit/16]
		if meets(&s.grid.tree.levels[0][leaf/fanOut], &probe)>>(leaf%fanOut)&1 == 0 {
			missed |= 1 << bit
		}
	}
	return missed
}
