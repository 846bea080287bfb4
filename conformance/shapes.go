package conformance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// sameShape compares two different texts as geometries. It asks GEOS directly, so that a fault in
// rhumb's own functions cannot hide itself.
func sameShape(ctx context.Context, gotText, wantText string, match Match) error {
	var arena types.Arena
	got, gotErr := serde.ReadWKT(&arena, gotText)
	want, wantErr := serde.ReadWKT(&arena, wantText)
	switch {
	case gotErr != nil || wantErr != nil:
		return fmt.Errorf("got %.200q, want %.200q", gotText, wantText)
	case match == Shape && got.Kind() != want.Kind():
		return fmt.Errorf("got a %s, want a %s", got.Kind(), want.Kind())
	case got.IsEmpty() != want.IsEmpty():
		return errors.New("only one of the geometries is empty")
	case got.IsEmpty():
		return nil
	}
	engine, err := geos.NewContext()
	if err != nil {
		return err
	}
	defer engine.Close()
	engine.Watch(ctx)
	box := want.Box()
	tolerance := relativeTolerance * max(1, -box.XMin, -box.YMin, box.XMax, box.YMax)
	gotShape, gotErr := examine(engine, got, tolerance)
	wantShape, wantErr := examine(engine, want, tolerance)
	if err := cmp.Or(gotErr, wantErr); err != nil {
		return fmt.Errorf("the geometries cannot be compared: %w", err)
	}
	return gotShape.compare(wantShape)
}

type shape struct {
	points, surroundings geos.Geom
	valid, dissolved     bool
}

func examine(engine *geos.Context, g types.Geometry, tolerance float64) (s shape, err error) {
	if s.points, err = engine.Import(g); err != nil {
		return s, err
	}
	if s.valid, _, err = s.points.IsValid(); err == nil && !s.valid {
		s.points, err = s.points.Apply(geos.MakeValid, 0)
	}
	if err != nil {
		return s, err
	}
	if s.surroundings, err = s.points.Apply(geos.Buffer, tolerance); err != nil {
		return s, err
	}
	union, err := s.points.Apply(geos.UnaryUnion, 0)
	if err != nil {
		return s, err
	}
	dissolved, err := union.Export(new(types.Arena))
	before, after := tallyOf(g), tallyOf(dissolved)
	s.dissolved = before.points == after.points && before.polygons == after.polygons &&
		math.Abs(before.length-after.length) <= tolerance*float64(g.NumVertices())
	return s, err
}

func (s shape) compare(want shape) error {
	within, errWithin := want.surrounds(s)
	covers, errCovers := s.surrounds(want)
	switch err := cmp.Or(errWithin, errCovers); {
	case err != nil:
		return fmt.Errorf("the geometries cannot be compared: %w", err)
	case !within:
		return errors.New("the geometry has points that the wanted one lacks")
	case !covers:
		return errors.New("the geometry lacks points of the wanted one")
	case want.valid && !s.valid:
		return errors.New("the geometry is not valid")
	case want.dissolved && !s.dissolved:
		return errors.New("the geometry has parts that overlap or could be joined")
	}
	return nil
}

func (s shape) surrounds(other shape) (bool, error) {
	return s.surroundings.Holds(geos.Covers, other.points)
}

// tally is what dissolving lessens: it drops covered points and lines, and joins polygons.
type tally struct {
	points, polygons int
	length           float64
}

func tallyOf(g types.Geometry) (t tally) {
	for leaf := range g.Leaves {
		switch leaf.Dimension() {
		case 0:
			t.points += leaf.NumVertices()
		case 1:
			for i := range leaf.NumPaths() {
				for xy := leaf.Path(i); len(xy) >= 4; xy = xy[2:] {
					t.length += math.Hypot(xy[2]-xy[0], xy[3]-xy[1])
				}
			}
		default:
			for i := range leaf.NumPolygons() {
				if shell, end := leaf.Rings(i); shell < end {
					t.polygons++
				}
			}
		}
	}
	return t
}
