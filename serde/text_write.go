package serde

import (
	"math"

	"github.com/rhumb-geo/rhumb/types"
)

// textStyle writes nested lists of coordinates, which WKT and GeoJSON nest alike.
type textStyle struct {
	punctuation
	winding winding
	number  func(dst []byte, f float64) []byte
}

// textWriter writes one geometry.
type textWriter struct {
	*textStyle
	zmCursor
}

type punctuation struct {
	open, close, betweenXY byte
	comma, empty           string
	// bracketVertices sets each vertex of a line or ring in brackets, as a point is.
	bracketVertices bool
	// onlyZ leaves out M, and a Z that is NaN.
	onlyZ bool
}

// coordinates appends the coordinates of a geometry that is no collection.
func (s *textWriter) coordinates(dst []byte, g types.Geometry) []byte {
	switch g.Kind() {
	case types.Point:
		if g.IsEmpty() {
			return append(dst, s.empty...)
		}
		return s.vertex(dst, g.XY()[0], g.XY()[1], s.take(1), true)
	case types.MultiPoint:
		return s.vertices(dst, g.XY(), false, true)
	case types.LineString:
		return s.vertices(dst, g.XY(), false, s.bracketVertices)
	case types.MultiLineString:
		return s.list(dst, g.NumPaths(), func(dst []byte, i int) []byte {
			return s.vertices(dst, g.Path(i), false, s.bracketVertices)
		})
	case types.Polygon:
		return s.rings(dst, g, 0, g.NumPaths())
	default:
		return s.list(dst, g.NumPolygons(), func(dst []byte, i int) []byte {
			shell, end := g.Rings(i)
			return s.rings(dst, g, shell, end)
		})
	}
}

func (s *textWriter) list(dst []byte, n int, item func(dst []byte, i int) []byte) []byte {
	if n == 0 {
		return append(dst, s.empty...)
	}
	dst = item(append(dst, s.open), 0)
	for i := 1; i < n; i++ {
		dst = item(append(dst, s.comma...), i)
	}
	return append(dst, s.close)
}

func (s *textWriter) rings(dst []byte, g types.Geometry, shell, end int) []byte {
	return s.list(dst, end-shell, func(dst []byte, i int) []byte {
		ring := g.Path(shell + i)
		return s.vertices(dst, ring, s.winding.reverses(g, ring, i == 0), s.bracketVertices)
	})
}

func (s *textWriter) vertices(dst []byte, xy []float64, reversed, bracketed bool) []byte {
	zm, extra := s.take(len(xy)/2), s.dimensions.Extra()
	return s.list(dst, len(xy)/2, func(dst []byte, i int) []byte {
		if reversed {
			i = len(xy)/2 - 1 - i
		}
		return s.vertex(dst, xy[2*i], xy[2*i+1], zm[extra*i:][:extra], bracketed)
	})
}

func (s *textWriter) vertex(dst []byte, x, y float64, zm []float64, bracketed bool) []byte {
	if bracketed {
		dst = append(dst, s.open)
	}
	dst = s.number(append(s.number(dst, x), s.betweenXY), y)
	for i, ordinate := range zm {
		if !s.onlyZ || i == 0 && s.dimensions != types.XYM && !math.IsNaN(ordinate) {
			dst = s.number(append(dst, s.betweenXY), ordinate)
		}
	}
	if bracketed {
		dst = append(dst, s.close)
	}
	return dst
}
