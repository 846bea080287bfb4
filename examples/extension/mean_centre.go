package acme

import (
	"errors"
	"slices"

	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// sums is one group's state. Between threads and workers it travels as an array(double).
type sums struct{ x, y, vertices float64 }

func meanCentre() registry.Implementation {
	return registry.Fold(registry.Steps[sums, types.Geometry, types.List[float64], types.Geometry]{
		Add: func(_ *registry.Env, s *sums, g types.Geometry) error {
			for leaf := range g.Leaves {
				for vertex := range slices.Chunk(leaf.XY(), 2) {
					*s = sums{s.x + vertex[0], s.y + vertex[1], s.vertices + 1}
				}
			}
			return nil
		},
		Partial: func(_ *registry.Env, s *sums) (types.List[float64], error) {
			return types.ListOf([]float64{s.x, s.y, s.vertices}), nil
		},
		Merge: func(_ *registry.Env, s *sums, partial types.List[float64]) error {
			if partial.Len() != 3 {
				return errors.New("a partial state has three numbers")
			}
			for i, sum := range []*float64{&s.x, &s.y, &s.vertices} {
				more, _ := partial.At(i)
				*sum += more
			}
			return nil
		},
		Final: func(env *registry.Env, s *sums) (types.Geometry, error) {
			if s.vertices == 0 {
				return types.Geometry{}, registry.ErrNull
			}
			return env.Arena().Point(s.x/s.vertices, s.y/s.vertices), nil
		},
	})
}
