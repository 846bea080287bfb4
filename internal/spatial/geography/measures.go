package geography

import (
	"cmp"
	"fmt"
	"math"

	"github.com/rhumb-geo/rhumb/internal/algo/sphere"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// Perimeter returns the length in metres of all the rings in g.
func Perimeter(g types.Geometry) (metres float64, err error) {
	for leaf := range g.Leaves {
		if err := sphere.CheckAll(leaf.XY()); err != nil {
			return 0, err
		}
		for i := 0; leaf.Dimension() == 2 && i < leaf.NumPaths(); i++ {
			metres += sphere.Length(leaf.Path(i))
		}
	}
	return metres, nil
}

// Azimuth is [sphere.Azimuth] for two points. It gives [registry.ErrNull] if either is empty or they touch.
func Azimuth(from, to types.Geometry) (float64, error) {
	if from.IsEmpty() || to.IsEmpty() {
		return 0, registry.ErrNull
	}
	if err := cmp.Or(checkPoint(from), checkPoint(to)); err != nil {
		return 0, err
	}
	a, b := from.XY(), to.XY()
	if touches(pointAt(a[0], a[1]), pointAt(b[0], b[1])) {
		return 0, registry.ErrNull
	}
	return sphere.Azimuth(a[1], a[0], b[1], b[0]), nil
}

// Project is [sphere.Project] for a point. It gives [registry.ErrNull] for an empty geography.
func Project(env *registry.Env, from types.Geometry, metres, azimuth float64) (types.Geometry, error) {
	if from.IsEmpty() {
		return from, registry.ErrNull
	}
	if err := cmp.Or(checkPoint(from), checkFinite("distance", metres), checkFinite("azimuth", azimuth)); err != nil {
		return from, err
	}
	latitude, longitude := sphere.Project(from.XY()[1], from.XY()[0], metres, azimuth)
	return env.Arena().Point(longitude, latitude), nil
}

func checkPoint(g types.Geometry) error {
	if g.Kind() != types.Point {
		return fmt.Errorf("a geography must be a Point here, not a %s", g.Kind())
	}
	return sphere.CheckAll(g.XY())
}

func checkFinite(name string, value float64) error {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return fmt.Errorf("the %s must be finite, not %v", name, value)
	}
	return nil
}
