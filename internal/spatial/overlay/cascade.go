package overlay

import (
	"slices"
	"unsafe"

	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

const (
	// bufferedVertices is how much input a cascade holds however small its union is: a megabyte
	// of coordinates, which is enough for neighbours to cancel their shared edges.
	bufferedVertices = 1 << 16
	// patientVertices takes its place after a union that kept most of its input, as that of scattered shapes does.
	// Merging such unions with each other takes more memory than these 64 MB.
	patientVertices = 1 << 22
	// memberCost stands for the fixed size of a geometry, in vertices: 128 bytes for its view, box and ends.
	memberCost = 8
	// growth is how many times the union so far the input that waits may be. Each time, all of that union is traced
	// again, so this is what keeps it to a small share of the work.
	growth = 7
)

// Cascade unions any number of geometries. It dissolves those that wait whenever they outweigh both
// a fixed buffer and some times the union so far, so each vertex takes part in few unions, and memory
// follows the result. The zero value has seen no geometry.
type Cascade struct {
	arena *types.Arena
	// held has the first geometry alone for as long as all are empty.
	held []types.Geometry
	// dissolved counts the unions of earlier geometries that held starts with.
	dissolved       int
	weight, settled int   // of held, and of those unions
	buffer          int   // in vertices, if it is more than the usual
	absorbed        int64 // the bytes of other cascades' arenas that held points into
}

// Add takes a copy of g into the union.
func (c *Cascade) Add(env *registry.Env, g types.Geometry) error {
	if len(c.held) > 0 && g.IsEmpty() {
		return nil
	}
	if len(c.held) == 0 || c.held[0].IsEmpty() {
		c.restart()
	}
	c.hold(g)
	if len(c.held) < 2 || c.weight-c.settled < max(bufferedVertices, c.buffer, growth*c.settled) {
		return nil
	}
	union, err := dissolve(env, c.held, c.dissolved)
	if err != nil {
		return err
	}
	before := c.weight
	c.restart()
	c.hold(union)
	c.dissolved, c.settled = 1, c.weight
	if 2*c.weight > before {
		c.buffer = patientVertices
	}
	return nil
}

// restart takes a new arena, because what is held next may point into the old one.
func (c *Cascade) restart() { *c = Cascade{arena: new(types.Arena)} }

func (c *Cascade) hold(g types.Geometry) {
	c.held = append(c.held, c.arena.Clone(g))
	c.weight += g.NumVertices() + memberCost
}

// Absorb moves other's geometries into c, without copying or dissolving them.
func (c *Cascade) Absorb(other *Cascade) {
	switch {
	case len(other.held) == 0:
	case len(c.held) == 0 || c.held[0].IsEmpty() && !other.held[0].IsEmpty():
		*c = *other
	case !other.held[0].IsEmpty():
		c.held = slices.Concat(c.held[:c.dissolved], other.held[:other.dissolved], c.held[c.dissolved:], other.held[other.dissolved:])
		c.dissolved, c.weight, c.settled = c.dissolved+other.dissolved, c.weight+other.weight, c.settled+other.settled
		c.absorbed += other.arena.Size() + other.absorbed
	}
	*other = Cascade{}
}

// Result returns the union, which may point into c, or [registry.ErrNull] if nothing was added.
// As in Presto, a lone geometry comes back as it is, and so does the first if all are empty.
func (c *Cascade) Result(env *registry.Env) (types.Geometry, error) {
	switch {
	case len(c.held) == 0:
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
	return c.arena.Size() + c.absorbed + int64(cap(c.held))*int64(unsafe.Sizeof(types.Geometry{}))
}
