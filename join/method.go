package join

import (
	"context"
	"io"

	"github.com/rhumb-geo/rhumb/internal/base/reuse"
	"github.com/rhumb-geo/rhumb/internal/base/share"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// Method is a way to find candidate pairs without trying all pairs. The built-in indexes are methods too,
// and the operator knows nothing more of them than is here. Its functions are called from several goroutines.
//
// The fields after NewIndex are optional. Each is a promise, and a join loses rows if it is not kept.
type Method struct {
	// Name appears in [Plan.String].
	Name string
	// LeftKeys and RightKeys are what the index needs to know of each row. Each reads only the columns
	// of its side, numbered as in [Spec.Condition], and is computed once a row. Where the condition has
	// the very same *Expr, it uses that value too. A row with a NULL key is in no pair.
	LeftKeys, RightKeys []*registry.Expr
	// NewIndex indexes the given rows of the build side's keys, of which there is at least one. Both stay
	// valid while the index is in use. A join that is partitioned or has spilled calls it for each part.
	// Once ctx is done it may return an unfinished index, which is never searched.
	NewIndex func(ctx context.Context, build Side, keys []*types.Column, rows []int32) (Index, error)

	// Boxes places rows on a plane, such that two rows can only match if their boxes meet. It sets boxes[i]
	// to the finite box of rows[i], or to an empty one if that row cannot match. The join can then be cut
	// into cells: by [Spec.Partitions], by a [Partitioner], and when it spills.
	Boxes func(boxes []types.Box, side Side, keys []*types.Column, rows []int32)
	// EqualKeys says that two rows can only match if the first so many of their keys are equal. A join
	// that spills and has no Boxes is divided by their hash. One in memory is not cut into cells, since
	// the index divides its rows by these keys.
	EqualKeys int
	// BoxFilter says, from all the rows of the build side, where a probe row must lie to match any. The
	// filter's Field is the number of a Geometry among the probe side's keys. See [Join.BoxFilters].
	BoxFilter func(build Side, keys []*types.Column, rows []int32) (filter types.BoxFilter, ok bool)
	// NeedsAllRows says that whether a build row is proposed depends on the others, as it does for the k
	// nearest. The index then gets all of them at once: the join fails rather than spill, is never cut
	// into cells, and tests conditions on the build side alone after the search.
	NeedsAllRows bool
}

// Index is immutable, and shared by the goroutines that probe it.
type Index interface {
	// NewSearcher returns a searcher for one goroutine. If it is an io.Closer, it is closed after use.
	NewSearcher() Searcher
}

// BoxIndex is an [Index] that needs nothing of a probe row but its box from [Method.Boxes]. A join with
// [Spec.Partitions] has that at hand. Any other index it has to ask by a Begin and a Search for each row.
type BoxIndex interface {
	Index
	// SearchBox is [Searcher.Search] for a row with that box. Several goroutines call it at once.
	SearchBox(found []int32, box types.Box) []int32
}

// Searcher proposes build rows for probe rows.
type Searcher interface {
	// Begin starts on some rows of the probe side's keys, which stay valid until the next Begin.
	Begin(ctx context.Context, keys []*types.Column, rows []int32) error
	// Search appends the build rows that may match rows[i]: all that do, and none twice.
	Search(found []int32, i int) ([]int32, error)
}

// BatchSearcher is a [Searcher] that gains from taking many rows in one call, as by letting their cache
// misses overlap. A join that is cut into cells still calls Search.
type BatchSearcher interface {
	Searcher
	// SearchBatch is Search for each i from first on, until found has about limit rows or the probes end.
	// For each row that it appends to found, it appends that i to owners. next is the first i that it has
	// not searched, and is above first.
	SearchBatch(found, owners []int32, first, limit int) (_, _ []int32, next int, err error)
}

// searchEach is [BatchSearcher.SearchBatch] for any searcher that has begun on count rows.
func searchEach(s Searcher, count int, found, owners []int32, first, limit int) (_, _ []int32, next int, err error) {
	for next = first; next < count && len(found) < limit; next++ {
		if found, err = s.Search(found, next); err != nil {
			return nil, nil, next, err
		}
		for len(owners) < len(found) {
			owners = append(owners, int32(next))
		}
	}
	return found, owners, next, nil
}

// closeSearcher also takes nil.
func closeSearcher(s Searcher) error {
	if closer, ok := s.(io.Closer); ok {
		return closer.Close()
	}
	return nil
}

// indexer is a [Method.NewIndex].
type indexer = func(ctx context.Context, build Side, keys []*types.Column, rows []int32) (Index, error)

// boxFunc is a [Method.Boxes].
type boxFunc func(boxes []types.Box, side Side, keys []*types.Column, rows []int32)

// ofBatch returns the box of each of rows. It overwrites buffer.
func (f boxFunc) ofBatch(buffer []types.Box, side Side, keys []*types.Column, rows []int32) []types.Box {
	boxes := reuse.Sized(&buffer, len(rows))
	f(boxes, side, keys, rows)
	return boxes
}

// ofAll is ofBatch for any number of rows. Once ctx is done, the rest of the boxes are arbitrary.
func (f boxFunc) ofAll(ctx context.Context, buffer []types.Box, side Side, keys []*types.Column, rows []int32) []types.Box {
	boxes := reuse.Sized(&buffer, len(rows))
	share.Each(ctx, (len(rows)+table.BatchRows-1)/table.BatchRows, func(batch int) {
		start, end := batch*table.BatchRows, min((batch+1)*table.BatchRows, len(rows))
		f(boxes[start:end], side, keys, rows[start:end])
	})
	return boxes
}
