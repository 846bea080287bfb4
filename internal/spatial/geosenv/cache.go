package geosenv

import (
	"container/list"

	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/internal/base/derived"
)

// preparedBudget bounds the bytes that one env keeps prepared, unless a limit leaves less room. It holds all the
// world's provinces, which have 1.3 million vertices in the benchmark.
const preparedBudget = 256 << 20

// cache holds prepared geometries, and drops those that have gone unused the longest.
type cache struct {
	byMemo map[*derived.Memo]*list.Element
	byUse  list.List // of *entry, the latest first
	bytes  int64
}

type entry struct {
	memo  *derived.Memo
	geom  geos.Geom
	bytes int64
}

func (c *cache) get(memo *derived.Memo) (geos.Geom, bool) {
	element, ok := c.byMemo[memo]
	if !ok {
		return geos.Geom{}, false
	}
	c.byUse.MoveToFront(element)
	return element.Value.(*entry).geom, true
}

func (c *cache) put(memo *derived.Memo, geom geos.Geom, bytes int64) {
	if c.byMemo == nil {
		c.byMemo = map[*derived.Memo]*list.Element{}
	}
	c.byMemo[memo] = c.byUse.PushFront(&entry{memo, geom, bytes})
	c.bytes += bytes
}

// shrink drops geometries until they fit a budget or only so many are left, and returns their bytes.
func (c *cache) shrink(budget int64, least int) (freed int64) {
	for c.bytes-freed > budget && c.byUse.Len() > least {
		oldest := c.byUse.Remove(c.byUse.Back()).(*entry)
		oldest.geom.Free()
		delete(c.byMemo, oldest.memo)
		freed += oldest.bytes
	}
	c.bytes -= freed
	return freed
}
