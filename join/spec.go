// Package join joins two tables on a bound condition, through an index that it picks from the
// condition. The index only proposes pairs and the condition decides, so a join gives what the
// filtered cross join gives.
//
// [Plan.Run] joins two streams of Arrow batches in one call. An engine with threads of its own makes a
// [Plan], starts a [Join] from it, and gives each goroutine an [ArrowWorker], or a [Worker] if its
// batches are already decoded. A distributed engine shuffles rows by a [Partitioner].
package join

import (
	"sync/atomic"

	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// Kind says which rows a join gives.
type Kind uint8

// The kinds of join.
const (
	// Inner gives the pairs for which the condition is true.
	Inner Kind = iota
	// LeftOuter, RightOuter and FullOuter add the rows of those sides that are in no pair, beside NULLs.
	LeftOuter
	RightOuter
	FullOuter
	// Semi gives, once each, the left rows that are in a pair.
	Semi
	// Anti gives the left rows that are in no pair, as NOT EXISTS does.
	Anti
)

// String returns a word such as "left".
func (k Kind) String() string {
	return [...]string{"inner", "left", "right", "full", "semi", "anti"}[k]
}

func (k Kind) givesPairs() bool { return k != Semi && k != Anti }

// tracks reports whether the join has to know which rows of a side are in a pair.
func (k Kind) tracks(side Side) bool {
	if side == Right {
		return k == RightOuter || k == FullOuter
	}
	return k != Inner && k != RightOuter
}

// Side is one of a join's two tables.
type Side uint8

// The two sides. Right is the zero value, since that is the side that joins index by custom.
const (
	Right Side = iota
	Left
)

// Other returns the opposite side.
func (s Side) Other() Side { return 1 - s }

// String returns "left" or "right".
func (s Side) String() string { return [...]string{"right", "left"}[s] }

// MaxPartitions bounds [Spec.Partitions]. The sample that places the cuts has no more boxes.
const MaxPartitions = 1 << 16

// Spec describes a join. Condition and Output number the left fields first, and then the right ones.
type Spec struct {
	Left, Right []types.Field
	Kind        Kind
	// Condition is boolean, or nil for a cross join.
	Condition *registry.Expr
	// Output lists the columns to give. It may be empty. Semi and Anti give only left columns.
	Output []int
	// Build is the side to index, best the smaller. Every kind of join works with either.
	Build Side
	// Method, if not nil, replaces the index that would be picked from the condition.
	Method *Method

	// Partitions, if above 1, has a spatial join, or a method with [Method.Boxes], cut the plane into
	// about that many cells and join each by itself. The result is the same.
	Partitions int
	// Cell, if not nil, makes this the join of one partition of a shuffle; see [Partitioner].
	Cell *Cell

	// MemoryLimit, if above 0, is the bytes that the build side and its index may take. A larger build
	// side is spilled to temporary files, and so is the other side, to be joined a partition at a time.
	MemoryLimit int64
	// Threads is the number of workers that run at once, and so share MemoryLimit. 0 means 1.
	Threads int
	// SpilledBytes, if not nil, counts the bytes written to temporary files.
	SpilledBytes *atomic.Int64
	// Warn, if not nil, is told once when a join without an index turns out to be large.
	Warn func(message string)
}

// Place orders the batches of the build side when goroutines deliver them in any order: by Part,
// then by Row, and then by arrival.
type Place struct{ Part, Row int64 }
