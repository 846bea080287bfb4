package main

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	gogeos "github.com/twpayne/go-geos"

	"github.com/rhumb-geo/rhumb/conformance"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// Presto's answer stands unless this file gives a reason. docs/differences.md has an example of each.

var (
	// lostEmpty finds an empty line or polygon in a collection, which Presto cannot read back.
	lostEmpty = regexp.MustCompile(`COLLECTION \(.*(LINESTRING|POLYGON|MULTIPOINT) EMPTY`)
	// earlyNesting finds a collection that is followed by a sibling, which Presto reads as its member.
	earlyNesting  = regexp.MustCompile(`\(GEOMETRYCOLLECTION`)
	innermostList = regexp.MustCompile(`\([^()]+\)`)
)

// breaksPresto foresees internal errors, each of which would cost a dozen requests to single out.
func (s statement) breaksPresto() bool {
	switch s.name() {
	case "ST_Touches", "ST_Crosses", "ST_Overlaps", "ST_Relate", "ST_SymDifference", "ST_Boundary":
		return s.has("COLLECTION")
	case "geometry_nearest_points":
		return s.has("(POINT EMPTY")
	}
	return slices.ContainsFunc(s.literals, lostEmpty.MatchString) || slices.ContainsFunc(s.literals, earlyNesting.MatchString)
}

// judge returns the case for a statement that Presto has answered.
func judge(ctx context.Context, s statement, java conformance.Answer) conformance.Case {
	c := conformance.Case{SQL: s.sql(), Match: s.match, Answer: java}
	overrule := func(match conformance.Match, why string, rows [][]any) conformance.Case {
		return conformance.Case{SQL: c.SQL, Match: match, Answer: conformance.Answer{Rows: rows}, Java: &java, Why: why}
	}
	onSphere := strings.Contains(s.text, "to_spherical_geography")
	failed := java.Error != nil && java.Error.Code == string(types.GenericInternalError)
	if value, ok := byDefinition(s); ok {
		defined := conformance.Answer{Rows: [][]any{{value}}}
		switch {
		case failed:
			return overrule(conformance.Points, "Presto fails internally; the answer is GEOS's", defined.Rows)
		case !contradicts(ctx, java, defined):
		case overlays[s.name()] != nil && s.name() != "ST_SymDifference":
			c.Match, c.Also, c.Why = conformance.Points, defined.Rows, "Presto and GEOS have different points; either will do"
			return c
		default:
			return overrule(conformance.Points, "Presto contradicts the OGC definition; the answer is GEOS's", defined.Rows)
		}
	}
	var text string
	if java.Error == nil {
		text, _ = java.Rows[0][0].(string)
	}
	switch {
	case failed:
		return overrule(conformance.Open, "Presto fails internally", nil)
	case s.name() == "simplify_geometry" && text != "" && contradicts(ctx, java, simplified(s)):
		return overrule(conformance.Open, "the simplifier changed with JTS 1.20", nil)
	case strings.Contains(text, "at or near"):
		return overrule(conformance.Open, "Presto names any one self-intersection, with its own last digits", nil)
	case (s.name() == "ST_IsSimple" || s.name() == "geometry_invalid_reason") && repeatsAVertex(s.literals[0]):
		return overrule(conformance.Open, "Presto may take a repeated vertex for a self-intersection", nil)
	case s.has("COLLECTION") && s.name() == "ST_Intersection" && isLoneMember(text):
		c.Match, c.Why = conformance.Points, "Presto wraps a result of one dimension in a collection"
	case onSphere && java.Error != nil && (s.name() == "ST_Distance" || s.name() == "ST_Centroid"):
		return overrule(conformance.Open, "rhumb takes more kinds on the sphere", nil)
	case !onSphere && s.name() == "ST_Centroid" && text == "POINT EMPTY":
		return overrule(conformance.Exact, "the centroid of an empty geometry is NULL since Presto 0.300", [][]any{{nil}})
	case onSphere && s.name() == "ST_Area":
		c.Tolerance = 1e-6 // the excess of a small polygon is the difference of far larger angles
	}
	return c
}

// contradicts looks at point sets alone. Compare also wants validity and dissolved parts if the case
// has them, so it is asked both ways.
func contradicts(ctx context.Context, a, b conformance.Answer) bool {
	a.Types, b.Types = nil, nil
	return conformance.Case{Match: conformance.Points, Answer: a}.Compare(ctx, b) != nil &&
		conformance.Case{Match: conformance.Points, Answer: b}.Compare(ctx, a) != nil
}

func isLoneMember(wkt string) bool {
	return strings.HasPrefix(wkt, "GEOMETRYCOLLECTION (") && mustRead(wkt).NumGeometries() == 1
}

func repeatsAVertex(wkt string) bool {
	for _, path := range innermostList.FindAllString(wkt, -1) {
		vertices := strings.Split(strings.Trim(path, "()"), ", ")
		if count := len(vertices); len(slices.Compact(vertices)) < count {
			return true
		}
	}
	return false
}

// simplified is the answer of GEOS, whose simplifier is that of JTS 1.20, for rings wound as Presto stores them.
func simplified(s statement) conformance.Answer {
	var arena types.Arena
	g, _ := serde.ReadWKT(&arena, unquote(s.literals[0]))
	tolerance, _ := strconv.ParseFloat(s.literals[1], 64)
	wkt := mustRead(string(serde.AppendExactWKT(nil, arena.Oriented(g)))).TopologyPreserveSimplify(tolerance).ToWKT()
	return conformance.Answer{Rows: [][]any{{wkt}}}
}

var (
	predicates = map[string]func(a, b *gogeos.Geom) bool{
		"ST_Contains": (*gogeos.Geom).Contains, "ST_Within": (*gogeos.Geom).Within, "ST_Equals": (*gogeos.Geom).Equals,
		"ST_Intersects": (*gogeos.Geom).Intersects, "ST_Disjoint": (*gogeos.Geom).Disjoint,
		"ST_Touches": (*gogeos.Geom).Touches, "ST_Crosses": (*gogeos.Geom).Crosses, "ST_Overlaps": (*gogeos.Geom).Overlaps,
	}
	overlays = map[string]func(a, b *gogeos.Geom) *gogeos.Geom{
		"ST_Intersection": (*gogeos.Geom).Intersection, "ST_Union": (*gogeos.Geom).Union,
		"ST_Difference": (*gogeos.Geom).Difference, "ST_SymDifference": (*gogeos.Geom).SymDifference,
	}
)

// byDefinition asks plain GEOS, with none of rhumb's code, for a predicate, distance or overlay of two literals.
func byDefinition(s statement) (value any, ok bool) {
	if !strings.HasPrefix(s.text, s.name()+shorthand.Replace("($G, $G")) {
		return nil, false
	}
	defer func() { ok = recover() == nil && value != nil }() // go-geos panics when GEOS fails
	a, errA := gogeos.NewGeomFromWKT(unquote(s.literals[0]))
	b, errB := gogeos.NewGeomFromWKT(unquote(s.literals[1]))
	switch name := s.name(); {
	case errA != nil || errB != nil:
	case name == "ST_Relate":
		value = a.RelatePattern(b, unquote(s.literals[2]))
	case predicates[name] != nil:
		value = predicates[name](a, b)
	case name == "ST_Distance" && !a.IsEmpty() && !b.IsEmpty():
		value = json.Number(double(a.Distance(b)))
	case overlays[name] != nil:
		value = overlays[name](dissolved(a), dissolved(b)).ToWKT()
	}
	return value, ok
}

func dissolved(g *gogeos.Geom) *gogeos.Geom {
	if g.TypeID() == gogeos.TypeIDGeometryCollection {
		return g.UnaryUnion()
	}
	return g
}
