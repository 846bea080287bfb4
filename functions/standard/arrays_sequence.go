package standard

import (
	"fmt"

	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func newSequenceKernel() registry.Kernel {
	elements := types.NewBuffer(types.Bigint)
	return func(env *env, args []*types.Column, rows []int32, out *types.Column) {
		elements.Reset(0)
		results := types.Values[types.Array](out)
		for _, row := range rows {
			start, stop, step := types.At[int64](args[0], row), types.At[int64](args[1], row), int64(1)
			if len(args) > 2 {
				step = types.At[int64](args[2], row)
			} else if stop < start {
				step = -1
			}
			length, err := sequenceLength(start, stop, step)
			if err != nil {
				env.Fail(out, row, err)
				continue
			}
			const bigintBytes = 8
			env.Reserve(bigintBytes * int64(length))
			first := elements.Len()
			elements.Reset(first + length)
			values := types.Values[int64](elements)[first:]
			for i := range values {
				values[i] = start + int64(i)*step
			}
			results[row] = types.NewArray(elements, int32(first), int32(first+length))
		}
	}
}

func sequenceLength(start, stop, step int64) (int, error) {
	if step == 0 || (start != stop && (step < 0) != (stop < start)) {
		return 0, fmt.Errorf("a step of %d does not lead from %d to %d", step, start, stop)
	}
	distance, stride := uint64(stop-start), uint64(step)
	if step < 0 {
		distance, stride = -distance, -stride
	}
	if distance/stride >= limit.Sequence {
		return 0, fmt.Errorf("from %d to %d by %d is more than the limit of %d elements", start, stop, step, limit.Sequence)
	}
	return int(distance/stride) + 1, nil
}
