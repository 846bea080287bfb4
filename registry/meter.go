package registry

import (
	"sync/atomic"

	"github.com/rhumb-geo/rhumb/types"
)

// meter follows the memory of a batch's results row by row, since a few rows can ask for gigabytes.
type meter struct {
	limit    int64 // 0 is no limit
	listed   int64 // the bytes of arrays' elements, which are not in the arena
	exceeded bool
}

// elementBytes is right for tiles and cells, which make the long arrays. Coordinates are in the arena.
const elementBytes = 8

var always = func() *atomic.Bool {
	set := new(atomic.Bool)
	set.Store(true)
	return set
}()

// beginResults spares the functions whose results have a fixed size.
func (e *Env) beginResults(t *types.Type) {
	stored := t.Physical()
	e.attention = e.canceled
	if t.Element() != nil || e.limit > 0 && (stored == types.GeometryType || stored == types.Varchar || stored == types.Varbinary) {
		e.attention = always
	}
}

func (e *Env) measure(out *types.Column, row int32) {
	if out.Type().Element() != nil {
		e.listed += int64(types.Values[types.Array](out)[row].Len()) * elementBytes
	}
	e.exceeded = e.limit > 0 && e.Size() > e.limit
}
