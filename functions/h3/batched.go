package h3

import (
	"github.com/rhumb-geo/rhumb/internal/native/h3"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// batched implements a function by one of H3's operations, which gets all the rows of a batch at once.
func batched[R any](operation h3.Operation, from arguments, convert func(*registry.Env, h3.Result) R) registry.Implementation {
	return registry.Columnar(from.types, types.TypeOf[R](), func() registry.Kernel {
		var added []int32
		return func(env *registry.Env, args []*types.Column, rows []int32, out *types.Column) {
			batch, results := registry.Local[h3.Batch](env), types.Values[R](out)
			for len(rows) > 0 && env.Context().Err() == nil {
				for added = added[:0]; len(rows) > 0 && !batch.IsFull(); rows = rows[1:] {
					if err := from.add(env, batch, args, rows[0]); err != nil {
						env.Fail(out, rows[0], err)
					} else {
						added = append(added, rows[0])
					}
				}
				err := batch.Run(env.Context(), operation, func(call int, result h3.Result, err error) {
					if err != nil {
						env.Fail(out, added[call], err)
					} else {
						results[added[call]] = convert(env, result)
					}
				})
				if err != nil {
					for _, row := range added {
						env.Fail(out, row, err)
					}
				}
			}
		}
	})
}

func number(_ *registry.Env, r h3.Result) int64 { return r.Number() }

func truth(_ *registry.Env, r h3.Result) bool { return r.Number() != 0 }

func cellList(env *registry.Env, r h3.Result) types.List[int64] {
	const cellBytes = 8
	env.Reserve(cellBytes * int64(r.Cells().Len()))
	return r.Cells()
}

func polygon(env *registry.Env, r h3.Result) types.Geometry {
	xy, ends := env.Arena().Floats(len(r.XY())), env.Arena().Ints(1)
	ends[0] = int32(copy(xy, r.XY()) / 2)
	return env.Arena().Polygon(xy, ends)
}
