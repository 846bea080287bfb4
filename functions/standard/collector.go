package standard

import (
	"github.com/rhumb-geo/rhumb/internal/rows/tuning"
	"github.com/rhumb-geo/rhumb/types"
)

// collector copies rows of many columns into one. The arrays or rows of a batch mostly share the
// columns that they point into, so it holds rows back until the column changes.
type collector struct {
	builder *types.Builder
	source  *types.Column
	pending []int32
	env     *env
}

func newCollector(t *types.Type) *collector { return &collector{builder: types.NewBuilder(t)} }

func (c *collector) add(source *types.Column, rows []int32) {
	const mostPending = 1 << 16 // 256 KB of row numbers, beside which the cost of one more Append vanishes
	if source != c.source || len(c.pending) > mostPending {
		c.flush()
		c.source = source
	}
	c.pending = append(c.pending, rows...)
}

func (c *collector) flush() {
	c.builder.Append(c.source, c.pending)
	c.source, c.pending = nil, c.pending[:0]
}

func (c *collector) len() int32 { return int32(c.builder.Len() + len(c.pending)) }

// column returns what has been added, which is valid until reset.
func (c *collector) column() *types.Column {
	c.flush()
	return c.builder.Column()
}

// reset starts a batch, towards whose limit on memory the values count.
func (c *collector) reset(env *env) {
	if c.env != env {
		c.env = env
		tuning.WatchBuilder(c.builder, env.Reserve)
	}
	c.source, c.pending = nil, c.pending[:0]
	c.builder.Reset()
}

// scatter gives out's rows, in turn, the values that have been added, and passes over its NULL rows.
func (c *collector) scatter(env *env, rows []int32, out *types.Column) {
	sources := env.Arena().Ints(out.Len())
	clear(sources)
	filled := env.Arena().Ints(len(rows))[:0]
	for _, row := range rows {
		if !out.IsNull(row) {
			sources[row] = int32(len(filled))
			filled = append(filled, row)
		}
	}
	if len(filled) > 0 {
		out.Assign(c.column().Take(sources, env.Arena()), filled)
	}
}
