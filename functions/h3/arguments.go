package h3

import (
	"cmp"
	"fmt"
	"math"

	"github.com/rhumb-geo/rhumb/internal/base/reuse"
	"github.com/rhumb-geo/rhumb/internal/native/h3"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// arguments are a function's parameter types, and the way from a row of them to a call.
type arguments struct {
	types []*types.Type
	// add adds one call, unless it returns an error.
	add func(env *registry.Env, batch *h3.Batch, args []*types.Column, row int32) error
}

func one[A any](add func(*registry.Env, *h3.Batch, A) error) arguments {
	return arguments{[]*types.Type{types.TypeOf[A]()}, func(env *registry.Env, batch *h3.Batch, args []*types.Column, row int32) error {
		return add(env, batch, types.At[A](args[0], row))
	}}
}

func two[A, B any](add func(*registry.Env, *h3.Batch, A, B) error) arguments {
	parameters := []*types.Type{types.TypeOf[A](), types.TypeOf[B]()}
	return arguments{parameters, func(env *registry.Env, batch *h3.Batch, args []*types.Column, row int32) error {
		return add(env, batch, types.At[A](args[0], row), types.At[B](args[1], row))
	}}
}

func withResolution[A any](add func(*registry.Env, *h3.Batch, A, int32) error) arguments {
	return two(func(env *registry.Env, batch *h3.Batch, a A, resolution int32) error {
		if err := checkResolution(resolution); err != nil {
			return err
		}
		return add(env, batch, a, resolution)
	})
}

var (
	place = arguments{
		[]*types.Type{types.Double, types.Double, types.Integer},
		func(_ *registry.Env, batch *h3.Batch, args []*types.Column, row int32) error {
			return addPlace(batch, types.At[float64](args[0], row), types.At[float64](args[1], row), types.At[int32](args[2], row))
		},
	}
	point = two(func(_ *registry.Env, batch *h3.Batch, g types.Geometry, resolution int32) error {
		if g.Kind() != types.Point {
			return fmt.Errorf("the geometry is a %s, not a Point", g.Kind())
		}
		x, y, ok := g.PointXY()
		if !ok {
			return registry.ErrNull
		}
		return addPlace(batch, y, x, resolution)
	})
	polygons = withResolution(addPolygons)

	cell = one(func(_ *registry.Env, batch *h3.Batch, cell int64) error {
		batch.Add(cell, 0)
		return nil
	})
	twoCells = two(func(_ *registry.Env, batch *h3.Batch, from, to int64) error {
		batch.Add(from, to)
		return nil
	})
	cellAndResolution = withResolution(func(_ *registry.Env, batch *h3.Batch, cell int64, resolution int32) error {
		batch.Add(cell, int64(resolution))
		return nil
	})
	cellAndSteps = two(func(_ *registry.Env, batch *h3.Batch, cell int64, steps int32) error {
		if steps < 0 {
			return fmt.Errorf("the number of steps is %d, which is negative", steps)
		}
		batch.Add(cell, int64(steps))
		return nil
	})
	cellAndUnit = two(addCellAndUnit)

	cells = one(func(env *registry.Env, batch *h3.Batch, list types.List[int64]) error {
		return addCells(env, batch, list, 0)
	})
	cellsAndResolution      = withResolution(addCells)
	cellAsListAndResolution = withResolution(func(_ *registry.Env, batch *h3.Batch, cell int64, resolution int32) error {
		batch.AddCells([]int64{cell}, resolution)
		return nil
	})
)

func checkResolution(resolution int32) error {
	if resolution < 0 || resolution > h3.MaxResolution {
		return fmt.Errorf("resolution %d is not between 0 and %d", resolution, h3.MaxResolution)
	}
	return nil
}

// checkPlace refuses what H3 would wrap around the globe, which is most often metres, or the two in the wrong order.
func checkPlace(latitude, longitude float64) error {
	// A pole that came through a projection can be a few steps of a double, 1.4e-14, beyond 90. This is 0.1 mm.
	const rounding = 1e-9
	switch {
	case !(math.Abs(latitude) <= 90+rounding):
		return fmt.Errorf("latitude %v is not between -90 and 90", latitude)
	case !(math.Abs(longitude) <= 360+rounding):
		return fmt.Errorf("longitude %v is not between -360 and 360", longitude)
	}
	return nil
}

func addPlace(batch *h3.Batch, latitude, longitude float64, resolution int32) error {
	if err := cmp.Or(checkPlace(latitude, longitude), checkResolution(resolution)); err != nil {
		return err
	}
	batch.AddPlace(latitude, longitude, resolution)
	return nil
}

func addPolygons(_ *registry.Env, batch *h3.Batch, g types.Geometry, resolution int32) error {
	if g.Dimension() < 2 && !g.IsEmpty() {
		return fmt.Errorf("the geometry is a %s, which has no polygon", g.Kind())
	}
	for leaf := range g.Leaves {
		for xy := leaf.XY(); len(xy) > 0; xy = xy[2:] {
			if err := checkPlace(xy[1], xy[0]); err != nil {
				return err
			}
		}
	}
	return batch.AddPolygons(g, resolution)
}

func addCellAndUnit(_ *registry.Env, batch *h3.Batch, cell int64, unit string) error {
	switch unit {
	case "km2":
		batch.Add(cell, h3.SquareKilometres)
	case "m2":
		batch.Add(cell, h3.SquareMetres)
	case "rads2":
		batch.Add(cell, h3.Steradians)
	default:
		return fmt.Errorf("the unit is %.40q, not 'km2', 'm2' or 'rads2'", unit)
	}
	return nil
}

func addCells(env *registry.Env, batch *h3.Batch, list types.List[int64], resolution int32) error {
	type scratch struct{ cells []int64 }
	cells := reuse.Sized(&registry.Local[scratch](env).cells, list.Len())
	for i := range cells {
		cell, ok := list.At(i)
		if !ok {
			return fmt.Errorf("element %d of the array is NULL", i+1)
		}
		cells[i] = cell
	}
	batch.AddCells(cells, resolution)
	return nil
}
