package serde

import (
	"math"
	"strconv"

	"github.com/rhumb-geo/rhumb/internal/base/javatext"
	"github.com/rhumb-geo/rhumb/types"
)

// AppendWKT appends g as ST_AsText does: shells clockwise, and numbers without an exponent, rounded
// to at most 16 decimals.
func AppendWKT(dst []byte, g types.Geometry) []byte {
	return (&textWriter{textStyle: &prestoWKT}).wkt(dst, g)
}

// AppendExactWKT appends g with its own winding, its Z and M and every digit, so that [Decoder.ReadWKT] gives the
// same geometry back.
func AppendExactWKT(dst []byte, g types.Geometry) []byte {
	return (&textWriter{&exactWKT, zmOf(g)}).wkt(dst, g)
}

var (
	wktPunctuation = punctuation{open: '(', close: ')', comma: ", ", empty: "EMPTY", betweenXY: ' '}
	prestoWKT      = textStyle{wktPunctuation, shellsClockwise, javatext.AppendOrdinate}
	exactWKT       = textStyle{wktPunctuation, asGiven, appendExactNumber}
)

func (s *textWriter) wkt(dst []byte, g types.Geometry) []byte {
	dst = append(append(append(dst, wktNames[g.Kind()]...), s.dimensions.Suffix()...), ' ')
	if g.Kind() != types.GeometryCollection {
		return s.coordinates(dst, g)
	}
	return s.list(dst, len(g.Members()), func(dst []byte, i int) []byte { return s.wkt(dst, g.Members()[i]) })
}

// appendExactNumber appends the shortest text that reads back as f.
// From 0.5 up, 16 decimals are every digit, so Presto's faster writer serves. An exponent is used where
// JavaScript uses one.
func appendExactNumber(dst []byte, f float64) []byte {
	switch magnitude := math.Abs(f); {
	case magnitude >= 0.5 && magnitude < 0x1p53 || f == 0:
		return javatext.AppendOrdinate(dst, f) // the same digits, sooner
	case magnitude >= 1e-6 && magnitude < 1e21:
		return strconv.AppendFloat(dst, f, 'f', -1, 64)
	case math.IsInf(f, 0):
		return javatext.AppendDouble(dst, f) // the one spelling that Presto reads
	default:
		return strconv.AppendFloat(dst, f, 'e', -1, 64)
	}
}
