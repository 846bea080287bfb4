package exec

import (
	"context"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/base/reuse"
	"github.com/rhumb-geo/rhumb/internal/host/plan"
	"github.com/rhumb-geo/rhumb/internal/host/sql"
	"github.com/rhumb-geo/rhumb/types"
)

// stretch is the rows of a window that one thread is computing.
type stretch struct {
	span
	w *windowing
	// These are empty until they are asked for.
	knownPartitions, knownPeers []span
}

func (s *stretch) moveTo(rows span) {
	s.span, s.knownPartitions, s.knownPeers = rows, s.knownPartitions[:0], s.knownPeers[:0]
}

// partitions and peers return those of each row.
func (s *stretch) partitions() []span { return s.spans(s.w.partitions, &s.knownPartitions) }
func (s *stretch) peers() []span      { return s.spans(s.w.peers, &s.knownPeers) }

func (s *stretch) spans(m *marks, known *[]span) []span {
	if len(*known) == 0 {
		m.spans(s.start, reuse.Sized(known, s.len()))
	}
	return *known
}

func needsPeers(call plan.WindowCall) bool {
	return !call.Frame.Rows && (call.Frame.Start.Kind == sql.CurrentRow || call.Frame.End.Kind == sql.CurrentRow) ||
		slices.Contains([]plan.WindowFunction{plan.Rank, plan.DenseRank, plan.PercentRank, plan.CumeDist}, call.Function)
}

func isWholePartition(frame plan.Frame) bool {
	return frame.Start.Kind == sql.UnboundedPreceding && frame.End.Kind == sql.UnboundedFollowing
}

// framer finds the frames of one call, for one thread.
type framer struct {
	plan.Frame
	offsets []cursor // of the start and the end
	edges   [2][]int32
	frames  []span
}

// framers returns a function that makes them.
func (w *windowing) framers(ctx context.Context, frame plan.Frame) (func() *framer, error) {
	offsets, err := w.seriesOf(ctx, frame.Start.Offset, frame.End.Offset)
	return func() *framer { return &framer{Frame: frame, offsets: cursorsOn(offsets)} }, err
}

// find returns each row's frame, which is the zero span if it is empty. The result is valid until the next call.
func (f *framer) find(at *stretch) ([]span, error) {
	for side, bound := range []plan.Bound{f.Start, f.End} {
		if err := f.findEdges(at, int32(side), bound.Kind, reuse.Sized(&f.edges[side], at.len())); err != nil {
			return nil, err
		}
	}
	frames := reuse.Sized(&f.frames, at.len())
	for i := range frames {
		if frames[i] = (span{f.edges[0][i], f.edges[1][i]}); frames[i].len() <= 0 {
			frames[i] = span{}
		}
	}
	return frames, nil
}

// findEdges finds where frames start if side is 0, and end if it is 1. An end is the row after the bound's.
func (f *framer) findEdges(at *stretch, side int32, kind sql.BoundKind, edges []int32) error {
	switch {
	case kind == sql.UnboundedPreceding || kind == sql.UnboundedFollowing:
		copyEdges(edges, at.partitions(), side)
	case !f.Rows:
		copyEdges(edges, at.peers(), side)
	case kind == sql.CurrentRow:
		for i := range edges {
			edges[i] = at.start + int32(i) + side
		}
	default:
		column, err := f.offsets[side].within(at.span)
		if err != nil {
			return err
		}
		offsets, places := types.Values[int64](column), column.Positions()
		for i, partition := range at.partitions() {
			if column.IsNull(int32(i)) {
				return types.Errorf(types.InvalidWindowFrame, "the offset of a frame must not be NULL")
			}
			offset := min(offsets[places[i]], int64(partition.len()))
			if offset < 0 {
				return types.Errorf(types.InvalidWindowFrame, "the offset of a frame must not be negative, but is %d", offset)
			}
			if kind == sql.Preceding {
				offset = -offset
			}
			edges[i] = int32(min(max(int64(at.start)+int64(i)+int64(side)+offset, int64(partition.start)), int64(partition.end)))
		}
	}
	return nil
}

func copyEdges(edges []int32, spans []span, side int32) {
	for i, s := range spans {
		edges[i] = s.start + side*(s.end-s.start)
	}
}
