package join

import (
	"context"

	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// Method is a way to find candidate pairs without trying all pairs.
type Method struct {
	// Name appears in [Plan.String].
	Name string
	// LeftKeys and RightKeys are what the index needs to know of each row. Each reads only the columns
	// of its side, numbered as in [Spec.Condition], and is computed once a row. Where the condition has
	// the very same *Expr, it uses that value too. A row with a NULL key is in no pair.
	LeftKeys, RightKeys []*registry.Expr
	// NewIndex indexes the given rows of the build side's keys. Both stay valid while the index is in
	// use. A join that has spilled calls it for each block, from several goroutines.
	NewIndex func(ctx context.Context, build Side, keys []*types.Column, rows []int32) (Index, error)
}

// Index is immutable, and shared by the goroutines that probe it.
type Index interface {
	// NewSearcher returns a searcher for one goroutine. If it is an io.Closer, it is closed after use.
	NewSearcher() Searcher
}

// Searcher proposes build rows for probe rows.
type Searcher interface {
	// Begin starts on some rows of the probe side's keys, which stay valid until the next Begin.
	Begin(ctx context.Context, keys []*types.Column, rows []int32) error
	// Search appends the build rows that may match rows[i]: all that do, and none twice.
	Search(found []int32, i int) ([]int32, error)
}

// bulkSearcher is a [Searcher] that can take many rows in one call.
type bulkSearcher interface {
	// searchesMany reports whether it can for the rows of the last Begin.
	searchesMany() bool
	// searchMany is Search for i from first on, until found reaches the limit or the rows end. It also
	// appends to owners the i of each that it finds, and returns the next i.
	searchMany(found, owners []int32, first, limit int) (_, _ []int32, next int)
}

// allPairs proposes each of its rows for every probe.
type allPairs []int32

func (a allPairs) NewSearcher() Searcher                               { return a }
func (allPairs) Begin(context.Context, []*types.Column, []int32) error { return nil }
func (a allPairs) Search(found []int32, _ int) ([]int32, error)        { return append(found, a...), nil }
