package geosenv

import (
	"container/list"

	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/internal/base/derived"
)

const (
	// preparedBudget bounds the vertices that one env keeps prepared. It holds all the world's provinces
	// (1.3 million vertices in the benchmark), for 48 MB of coordinates in GEOS and their indexes.
	preparedBudget = 2_000_000
	// entryCost stands for the fixed size of a prepared geometry, in vertices.
	entryCost = 32
)

// cache holds prepared geometries, and drops those that have gone unused the longest.
type cache struct {
	byMemo map[*derived.Memo]*list.Element
	byUse  list.List // of *entry, the latest first
	cost   int
}

type entry struct {
	memo *derived.Memo
	geom geos.Geom
	cost int
}

func (c *cache) get(memo *derived.Memo) (geos.Geom, bool) {
	element, ok := c.byMemo[memo]
	if !ok {
		return geos.Geom{}, false
	}
	c.byUse.MoveToFront(element)
	return element.Value.(*entry).geom, true
}

func (c *cache) put(memo *derived.Memo, geom geos.Geom, vertices int) {
	if c.byMemo == nil {
		c.byMemo = map[*derived.Memo]*list.Element{}
	}
	// The cap lets a geometry beyond the whole budget stay, since it gains most from being prepared.
	cost := min(vertices+entryCost, preparedBudget*3/4)
	c.byMemo[memo] = c.byUse.PushFront(&entry{memo, geom, cost})
	c.cost += cost
}

func (c *cache) shrink(budget int) {
	for c.cost > budget {
		oldest := c.byUse.Remove(c.byUse.Back()).(*entry)
		oldest.geom.Free()
		delete(c.byMemo, oldest.memo)
		c.cost -= oldest.cost
	}
}
