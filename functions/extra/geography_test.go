package extra_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/conformance"
	"github.com/rhumb-geo/rhumb/functions"
	"github.com/rhumb-geo/rhumb/internal/algo/sphere"
	"github.com/rhumb-geo/rhumb/registry"
)

func geographyOf(wkt string) string {
	return "to_spherical_geography(ST_GeometryFromText('" + wkt + "'))"
}

// outcomeOf returns a statement's rows as JSON, or its error's code and message.
func outcomeOf(t *testing.T, catalogue *registry.Registry, options conformance.Options, sql string) string {
	t.Helper()
	answer, err := conformance.Local(catalogue, options)(t.Context(), sql)
	require.NoError(t, err)
	if answer.Error != nil {
		return answer.Error.Code + ": " + answer.Error.Message
	}
	rows, err := json.Marshal(answer.Rows)
	require.NoError(t, err)
	return string(rows)
}

func TestGeographyKeepsPrestosAnswersToTheBit(t *testing.T) {
	cases, err := conformance.Recorded()
	require.NoError(t, err)
	cases = slices.DeleteFunc(cases, func(c conformance.Case) bool {
		return c.Match == conformance.Open || !strings.Contains(c.SQL, "to_spherical_geography")
	})
	require.Greater(t, len(cases), 250)
	presto := functions.Registry()
	for _, c := range cases {
		want, got := outcomeOf(t, presto, conformance.Options{}, c.SQL), outcomeOf(t, withAdditions, conformance.Options{}, c.SQL)
		if c.Error != nil {
			assert.True(t, strings.HasPrefix(got, c.Error.Code), "%s gives %s", c.ID, got)
		} else {
			assert.Equal(t, want, got, c.ID)
		}
	}
}

func TestPrestoAloneStillRefusesLines(t *testing.T) {
	line := geographyOf("LINESTRING (0 0, 1 1)")
	for call, want := range map[string]string{
		"ST_Distance(g, g)":   "INVALID_FUNCTION_ARGUMENT",
		"ST_Centroid(g)":      "INVALID_FUNCTION_ARGUMENT",
		"ST_Intersects(g, g)": "SYNTAX_ERROR",
	} {
		sql := "SELECT " + call + " FROM (SELECT " + line + " AS g)"
		assert.Contains(t, outcomeOf(t, functions.Registry(), conformance.Options{}, sql), want)
		assert.True(t, strings.HasPrefix(outcomeOf(t, withAdditions, conformance.Options{}, sql), "[["), call)
	}
}

func TestGeographyEdgeCases(t *testing.T) {
	from := " FROM (SELECT " + geographyOf("POINT (180 0)") + " AS point, " + geographyOf("LINESTRING (0 0, 1 1)") + " AS line, " +
		geographyOf("POLYGON EMPTY") + " AS nothing, " + geographyOf("LINESTRING (0 0, 180 0)") + " AS antipodes)"
	for calls, want := range map[string]string{
		"ST_Distance(nothing, line), ST_Centroid(nothing), ST_Buffer(nothing, 1)":              "[[null,null,null]]",
		"ST_Azimuth(nothing, point), ST_Azimuth(point, point), ST_Project(nothing, 1, 1)":      "[[null,null,null]]",
		"ST_Intersects(nothing, line), ST_Disjoint(nothing, line), ST_Within(nothing, line)":   "[[false,true,false]]",
		"ST_DWithin(nothing, line, infinity()), ST_DWithin(point, line, infinity())":           "[[false,true]]",
		"ST_DWithin(line, line, -1), ST_DWithin(line, line, nan()), ST_DWithin(line, line, 0)": "[[false,false,true]]",
		"ST_Buffer(line, 0), ST_Project(point, 0, 1)":                                          `[["LINESTRING (0 0, 1 1)","POINT (180 0)"]]`,
		"try(ST_Intersects(antipodes, point))":                                                 "[[null]]",
		"ST_Distance(point, antipodes)":                                                        "ST_Distance: the edge from (0 0) to (180 0) joins antipodes",
		"ST_Buffer(line, -1)":                                                                  "must be 0 or more, not -1",
		"ST_Buffer(line, nan())":                                                               "must be 0 or more, not NaN",
		"ST_Azimuth(point, line)":                                                              "must be a Point here, not a LineString",
		"ST_Project(line, 1, 1)":                                                               "must be a Point here, not a LineString",
		"ST_Project(point, infinity(), 1)":                                                     "the distance must be finite",
		"ST_Project(point, 1, nan())":                                                          "the azimuth must be finite",
	} {
		assert.Contains(t, outcomeOf(t, withAdditions, conformance.Options{}, "SELECT "+calls+from), want, calls)
	}
}

// geographyTable returns rows of an id, a radius and a geography of each kind in turn. They crowd
// about the poles and the antimeridian, and some span much of the globe.
func geographyTable(random *rand.Rand, rows int) string {
	centres := [][2]float64{{90, 0}, {-90, 0}, {0, 180}, {70, -180}, {85, 40}, {-20, 10}}
	values := make([]string, rows)
	for id := range values {
		centre := centres[random.IntN(len(centres))]
		latitude, longitude := sphere.Project(centre[0], centre[1], []float64{0, 3e5, 1e6}[random.IntN(3)], 7*random.Float64())
		size := []float64{1e4, 5e5, 2e6, 9e6}[random.IntN(4)]
		turn, start := math.Copysign(2*math.Pi/5, random.NormFloat64()), 7*random.Float64()
		var v [5]string
		for i := range v {
			y, x := sphere.Project(latitude, longitude, size*(0.4+random.Float64()), start+turn*float64(i))
			v[i] = fmt.Sprint(x, y)
		}
		point, ring := fmt.Sprint(longitude, latitude), "(("+strings.Join(v[:], ", ")+", "+v[0]+"))"
		kinds := []string{
			"POINT (" + point + ")",
			"LINESTRING (" + v[0] + ", " + v[2] + ")",
			"POLYGON " + ring,
			"MULTIPOINT (" + point + ", " + v[1] + ")",
			"MULTILINESTRING ((" + point + ", " + v[1] + "), (" + v[2] + ", " + v[3] + "))",
			"MULTIPOLYGON (" + ring + ", ((178 0, -178 0, 180 3, 178 0)))",
			"GEOMETRYCOLLECTION (POINT (-180 0), POLYGON " + ring + ")",
		}
		wkt := kinds[id%len(kinds)]
		if id%40 == 39 {
			wkt = "POLYGON EMPTY"
		}
		values[id] = fmt.Sprintf("(%d, %e, '%s')", id, size*(random.Float64()-0.1), wkt)
	}
	return "(SELECT id, r, to_spherical_geography(ST_GeometryFromText(wkt)) AS g FROM (VALUES " +
		strings.Join(values, ", ") + ") AS t(id, r, wkt))"
}

func TestGeographyJoinsEqualTheFilteredCrossJoin(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 1))
	tables := " FROM " + geographyTable(random, 150) + " AS a, " + geographyTable(random, 120) + " AS b WHERE "
	for _, condition := range []string{
		"ST_Intersects(a.g, b.g)", "ST_Contains(a.g, b.g)", "ST_Within(a.g, b.g)", "ST_DWithin(a.g, b.g, 0)",
		"ST_DWithin(a.g, b.g, 400000)", "ST_DWithin(a.g, b.g, a.r)", "ST_Distance(a.g, b.g) <= b.r", "ST_Distance(a.g, b.g) < 15e6",
	} {
		indexed := "SELECT a.id, b.id" + tables + condition + " ORDER BY 1, 2"
		crossed := "SELECT a.id, b.id" + tables + "coalesce(" + condition + ", false) ORDER BY 1, 2"
		require.Contains(t, outcomeOf(t, withAdditions, conformance.Options{}, "EXPLAIN "+indexed), "spatial join", condition)
		require.Contains(t, outcomeOf(t, withAdditions, conformance.Options{}, "EXPLAIN "+crossed), "nested-loop", condition)
		want := outcomeOf(t, withAdditions, conformance.Options{}, crossed)
		require.Greater(t, strings.Count(want, "],["), 500, condition)
		for _, partitions := range []int{1, 7} {
			assert.True(t, want == outcomeOf(t, withAdditions, conformance.Options{Partitions: partitions}, indexed),
				"%s in %d partitions", condition, partitions)
		}
	}
}
