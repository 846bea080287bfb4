package overlay

import (
	"unsafe"

	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

const (
	// bufferedVertices is how much input a cascade holds beyond the size of its union so far: a megabyte
	// of coordinates, which is enough for neighbours to cancel their shared edges.
	bufferedVertices = 1 << 16
	// memberCost stands for the fixed size of a geometry, in vertices: 128 bytes for its view, box and ends.
	memberCost = 8
)

// Cascade unions any number of geometries. It dissolves those that wait whenever they outweigh both
// a fixed buffer and the union so far, so each vertex takes part in few unions, and memory follows
// the result. The zero value has seen no geometry.
type Cascade struct {
	arena *types.Arena
	// held has the first geometry alone for as long as all are empty.
	held []types.Geometry
	// dissolved is 1 if held starts with the union of earlier geometries, and otherwise 0.
	dissolved       int
	weight, settled int // of held, and of that union
	added           int
}

// Add takes a copy of g into the union.
func (c *Cascade) Add(env *registry.Env, g types.Geometry) error {
	c.added++
	if len(c.held) > 0 && g.IsEmpty() {
		return nil
	}
	if len(c.held) == 0 || c.held[0].IsEmpty() {
		c.restart()
	}
	c.hold(g)
	if len(c.held) < 2 || c.weight-c.settled < max(bufferedVertices, c.settled) {
		return nil
	}
	union, err := dissolve(env, c.held, c.dissolved)
	if err != nil {
		return err
	}
	c.restart()
	c.hold(union)
	c.dissolved, c.settled = 1, c.weight
	return nil
}

// restart takes a new arena, because what is held next may point into the old one.
func (c *Cascade) restart() { *c = Cascade{arena: new(types.Arena), added: c.added} }

func (c *Cascade) hold(g types.Geometry) {
	c.held = append(c.held, c.arena.Clone(g))
	c.weight += g.NumVertices() + memberCost
}

// Absorb moves other's geometries into c, without dissolving them first.
func (c *Cascade) Absorb(env *registry.Env, other *Cascade) error {
	if c.added == 0 {
		*c, *other = *other, Cascade{}
		return nil
	}
	for _, g := range other.held {
		if err := c.Add(env, g); err != nil {
			return err
		}
	}
	*other = Cascade{}
	return nil
}

// Result returns the union, which may point into c, or [registry.ErrNull] if nothing was added.
// As in Presto, a lone geometry comes back as it is, and so does the first if all are empty.
func (c *Cascade) Result(env *registry.Env) (types.Geometry, error) {
	switch {
	case c.added == 0:
		return types.Geometry{}, registry.ErrNull
	case len(c.held) == 1:
		return c.held[0], nil
	default:
		return dissolve(env, c.held, c.dissolved)
	}
}

// Size returns roughly the bytes held.
func (c *Cascade) Size() int64 {
	if c.arena == nil {
		return 0
	}
	return c.arena.Size() + int64(cap(c.held))*int64(unsafe.Sizeof(types.Geometry{}))
}
