package functions

import (
	"fmt"
	"math"
	"strings"

	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/internal/base/javatext"
	"github.com/rhumb-geo/rhumb/internal/spatial/geosenv"
	"github.com/rhumb-geo/rhumb/internal/spatial/overlay"
	"github.com/rhumb-geo/rhumb/internal/spatial/prepared"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

const tooFewPoints = "Too few distinct points in geometry component"

func isValidGeometry(env *registry.Env, g types.Geometry) (bool, error) {
	if overlay.IsPlainlyValid(env, g) {
		return true, nil
	}
	valid, _, err := inspect(env, g, geos.Geom.IsValid)
	return valid, err
}

func isSimpleGeometry(env *registry.Env, g types.Geometry) (bool, error) {
	simple, _, err := inspect(env, g, geos.Geom.IsSimple)
	return simple, err
}

func isRingGeometry(env *registry.Env, g types.Geometry) (bool, error) {
	if g.Kind() != types.LineString {
		return false, fmt.Errorf("the geometry is a %s, but must be a LineString", g.Kind())
	}
	xy := g.XY()
	if len(xy) == 0 || !endsWhereItStarts(xy) {
		return false, nil
	}
	// Presto's test, unlike ST_IsSimple, takes an edge of no length for a flaw.
	for i := 4; i <= len(xy); i += 2 {
		if endsWhereItStarts(xy[i-4 : i]) {
			return false, nil
		}
	}
	return isSimpleGeometry(env, g)
}

func endsWhereItStarts(xy []float64) bool { return xy[0] == xy[len(xy)-2] && xy[1] == xy[len(xy)-1] }

func invalidReason(env *registry.Env, g types.Geometry) (string, error) {
	if overlay.IsPlainlyValid(env, g) {
		return "", registry.ErrNull
	}
	valid, flaw, err := inspect(env, g, geos.Geom.IsValid)
	if !valid {
		if strings.HasPrefix(flaw.Reason, "Too few points") {
			return tooFewPoints, err
		}
		return flaw.Reason, err
	}
	simple, flaw, err := inspect(env, g, geos.Geom.IsSimple)
	if simple {
		return "", registry.ErrNull
	}
	what := "Self-intersection at or near"
	if g.Kind() == types.MultiPoint {
		what = "Repeated point"
	} else if g.Kind() == types.GeometryCollection {
		what = "Topology exception at or near"
	}
	return fmt.Sprintf("[%s] %s: (%s %s)", g.Kind(), what,
		javatext.AppendDouble(nil, flaw.X), javatext.AppendDouble(nil, flaw.Y)), err
}

// inspect runs one of GEOS's tests. What is too malformed to reach GEOS fails it.
func inspect(
	env *registry.Env, g types.Geometry, test func(geos.Geom) (bool, geos.Flaw, error),
) (bool, geos.Flaw, error) {
	if reason := malformation(g); reason != "" {
		return false, geos.Flaw{Reason: reason}, nil
	}
	return geosenv.Inspect(env, prepared.Oriented(env.Arena(), g), test)
}

// malformation returns Presto's reason why GEOS cannot hold g, or "" if there is none.
func malformation(g types.Geometry) string {
	for leaf := range g.Leaves {
		for _, ordinate := range leaf.XY() {
			if math.IsNaN(ordinate) || math.IsInf(ordinate, 0) {
				return "Invalid Coordinate"
			}
		}
		for i := range leaf.NumPaths() {
			switch path := leaf.Path(i); {
			case len(path) == 0:
			case leaf.Dimension() == 2 && !endsWhereItStarts(path):
				return "Ring is not closed"
			case len(path)/2 <= leaf.Dimension():
				return tooFewPoints
			}
		}
	}
	return ""
}
