package tests

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	rhumbsProbe = "RhumbJoinProbe"
	veloxsProbe = "NestedLoopJoinProbe"
)

// startWithPlaces gives a host the tables cities (n, p, radius, wkt) and zones (m, b, reach, name), with some NULL and
// empty geometries. The zones are simplified countries, since Velox's nested loop decodes one for each pair.
func startWithPlaces(t *testing.T, environment ...string) *velox {
	t.Helper()
	v := startVelox(t, environment...)
	v.load("cities", batchesOf(t, 32, `SELECT id AS n,
		CASE WHEN id % 41 = 0 THEN ST_GeometryFromText('POINT EMPTY') WHEN id % 37 > 0 THEN geometry END AS p,
		CAST(id % 4 AS double) AS radius, CASE WHEN id % 3 = 0 THEN name ELSE ST_AsText(geometry) END AS wkt
		FROM '../../examples/cities_small.csv' WHERE id % 2 = 0`))
	v.load("zones", batchesOf(t, 16, `SELECT m, CASE WHEN m % 29 > 0 THEN simplify_geometry(g, 1) END AS b,
		CASE WHEN m % 7 > 0 THEN m % 3 - 0.5e0 END AS reach, name
		FROM (SELECT CAST(ST_Length(ST_Boundary(geometry)) * 1e6 AS bigint) AS m, geometry AS g, name
			FROM '../../examples/countries_small.geojson' WHERE ST_IsValid(geometry))`))
	return v
}

func sorted(rows [][]any) []string {
	lines := make([]string, len(rows))
	for i, row := range rows {
		lines[i] = fmt.Sprint(row)
	}
	slices.Sort(lines)
	return lines
}

func TestJoinsGiveTheRowsOfVeloxsNestedLoop(t *testing.T) {
	t.Parallel()
	v, reference := startWithPlaces(t), startWithPlaces(t, "RHUMB_VELOX_JOINS=false")
	cities, zones := table("cities").spread(), table("zones").spread()
	const onSphere = "st_distance(to_spherical_geography(p), to_spherical_geography(st_centroid(b)))"
	for _, test := range []struct {
		probe, build plan
		condition    string
	}{
		{cities, zones, "st_contains(b, p)"},
		{zones, cities, "st_contains(b, p) = true"},
		{cities.filter("n % 3 > 0"), zones.filter("m % 2 = 0"), "st_within(p, b)"},
		{cities, zones, "st_intersects(expand_envelope(p, radius + 1), b)"},
		{cities, zones, "st_distance(p, b) <= 2"},
		{cities, zones, "st_distance(p, b) < reach"},
		{cities, zones, "radius * 2 >= st_distance(b, p) / 2"},
		{cities, zones, "st_distance(p, b) between 1e0 and 3e0"},
		{cities, zones, onSphere + " < 800000"},
		{cities, zones, "great_circle_distance(st_y(p), st_x(p), st_ymin(b), st_xmin(b)) < 900"},
		{cities, zones, "st_distance(p, b) < 9 and (n + m) % 3 = 0 and length(name) > 5 and radius > 0"},
		{cities, zones, "st_contains(b, p) and any_match(array[n, m], x -> x % 5 = 0)"},
		{cities.project("n, p, n % 3 as i"), zones.project("m, b, name, m % 3 as j"), "i = j and st_distance(p, b) < 9"},
		// The guard must keep text that is no geometry from being parsed.
		{cities, zones, "n % 3 > 0 and st_contains(b, st_geometryfromtext(wkt))"},
		// The division must not be tried for the cities that match nothing.
		{cities, zones.filter("m % 29 > 0"), "st_contains(b, p) and 1 / (n % 41) >= 0"},
	} {
		for _, kind := range []string{"INNER", "LEFT"} {
			joined := query{Plan: test.probe.join(kind, test.build, test.condition, "m, n, name"), Drivers: 4}
			want, got := reference.run(joined), v.run(joined)
			require.Contains(t, want.Operators, veloxsProbe)
			require.Greater(t, len(want.Rows), 30, test.condition)
			require.EqualValues(t, 4, got.Operators[rhumbsProbe].Drivers, test.condition)
			require.EqualValues(t, 4, got.Operators["RhumbJoinBuild"].Drivers)
			require.Equal(t, sorted(want.Rows), sorted(got.Rows), "%s JOIN ON %s", kind, test.condition)
		}
	}

	second := zones.project("b as c, name as neighbour")
	for name, p := range map[string]plan{
		"two joins in a pipeline": cities.join("INNER", zones, "st_contains(b, p)", "n, b").join("LEFT", second, "st_touches(b, c)", "n, neighbour"),
		"geometry in the output":  cities.join("LEFT", zones, "st_distance(p, b) < 3", "n, p, b").project("n, st_distance(p, b), st_area(b)"),
		"lazy vectors":            lazyTable("cities").join("LEFT", lazyTable("zones"), "radius > 0 and st_distance(p, b) < 20 and n % 7 <> m % 7", "n, wkt, name"),
		"no build rows":           cities.join("LEFT", zones.filter("m < 0"), "st_contains(b, p)", "n, name"),
		"no columns":              cities.join("INNER", zones, "st_contains(b, p)", ""),
	} {
		got := v.run(query{Plan: p, Drivers: 4})
		require.NotContains(t, got.Operators, veloxsProbe)
		require.NotEmpty(t, got.Rows, name)
		require.Equal(t, sorted(reference.rows(p)), sorted(got.Rows), name)
	}
}

func TestOtherJoinsStayVeloxs(t *testing.T) {
	t.Parallel()
	v := startWithPlaces(t)
	for _, test := range [][2]string{
		{"FULL", "st_contains(b, p)"},
		{"INNER", "n < m"},
		{"INNER", "st_contains(b, p) or n = m"},
		{"INNER", "st_distance(p, b) < radius + reach"},
		{"INNER", "st_contains(b, p) and rand() < 0.5"},
	} {
		joined := table("cities").filter("n % 10 = 0").join(test[0], table("zones"), test[1], "n, m")
		assert.Contains(t, v.run(query{Plan: joined}).Operators, veloxsProbe, test)
	}
}

// The build side is too large for a dictionary, and one probe row has more matches than a batch has rows.
func TestALargeJoinKeepsTheOrderOfProbeRows(t *testing.T) {
	t.Parallel()
	v := startVelox(t)
	v.load("grid", batchesOf(t, 10_000, `SELECT x * 300 + y AS m, ST_Point(x, y) AS b
		FROM UNNEST(sequence(0, 299)) AS s(x), UNNEST(sequence(0, 299)) AS t(y)`))
	v.appendRows("strips", []string{"n INTEGER", "width DOUBLE"}, [][]any{{0, nil}, {1, 9.5}, {2, -1}, {3, 0.5}, {4, nil}})
	strips := table("strips").project("n, st_envelope(st_linestring(array[st_point(-2, -1), st_point(coalesce(width, -3e0), 300)])) as p")
	rows := v.run(query{Plan: strips.join("LEFT", table("grid"), "st_contains(p, b)", "n, m")}).Rows

	want := [][]any{{0, nil}, {2, nil}, {4, nil}}
	for m := range 3000 {
		want = append(want, []any{1, m})
		if m < 300 {
			want = append(want, []any{3, m})
		}
	}
	assert.Equal(t, sorted(want), sorted(rows))
	assert.True(t, slices.IsSortedFunc(rows, func(a, b []any) int { return strings.Compare(fmt.Sprint(a[0]), fmt.Sprint(b[0])) }))
}

func TestAJoinsErrorKeepsItsCode(t *testing.T) {
	t.Parallel()
	v := startWithPlaces(t)
	cities, zones := table("cities").spread(), table("zones").spread()
	const condition = "st_contains(b, st_geometryfromtext(wkt))"
	for _, p := range []plan{cities.join("INNER", zones, condition, "n"), zones.join("INNER", cities, condition, "n")} {
		assert.Regexp(t, "^INVALID_FUNCTION_ARGUMENT: ST_GeometryFromText", v.attempt(query{Plan: p, Drivers: 4}).Error.Message)
	}
}

func TestNearestNeighboursAreAnAddition(t *testing.T) {
	t.Parallel()
	v := startVelox(t, "RHUMB_VELOX_ADDITIONS=true")
	v.appendRows("t", []string{"x INTEGER"}, [][]any{{1}, {2}, {4}, {8}})
	nearest := table("t").project("x, st_point(x, 0) as p").
		join("INNER", table("t").project("x as y, st_point(x, 0) as b"), "st_knn(p, b, 2) and y > 1", "x, y")
	assert.Equal(t, []string{"[1 2]", "[2 2]", "[4 2]", "[4 4]", "[8 4]", "[8 8]"}, sorted(v.rows(nearest)))
}

// One task samples the tree, two more tag each side's rows with partitions, and three join a share of those each.
// The test carries the rows between them, as a cluster's exchange would. docs/worker.md has this plan.
func TestAPartitionedJoinGivesTheBroadcastJoinsRows(t *testing.T) {
	t.Parallel()
	const tasks = 3
	v := startWithPlaces(t)
	discs := table("cities").project("n, st_buffer(p, 4) as p")
	tree := v.rows(table("zones").aggregate("SINGLE", "", "spatial_partitioning", "b, 12"))[0][0].(string)
	partitions := func(arguments string) string {
		return fmt.Sprintf("spatial_partitions(cast('%s' as KdbTree), %s)", tree, arguments)
	}
	for radius, condition := range map[int]string{0: "st_intersects(p, b)", 5: "st_distance(p, b) <= 5"} {
		shuffle := func(side string, tagged plan, columns ...string) {
			shares := make([][][]any, tasks)
			for _, row := range v.rows(tagged) {
				partition, err := row[2].(json.Number).Int64()
				require.NoError(t, err)
				shares[partition%tasks] = append(shares[partition%tasks], row)
			}
			for task, rows := range shares {
				v.appendRows(fmt.Sprint(side, radius, "/", task), columns, rows)
			}
		}
		shuffle("probe", discs.project("n, p, "+partitions("p")+" as cells").unnest("n, p", "cells", "i"),
			"n BIGINT", "p GEOMETRY", "i INTEGER")
		shuffle("build", table("zones").project("m, b, "+partitions(fmt.Sprint("b, ", radius))+" as cells").unnest("m, b", "cells", "j"),
			"m BIGINT", "b GEOMETRY", "j INTEGER")

		corner := fmt.Sprintf("st_point(greatest(st_xmin(p), st_xmin(b) - %d), greatest(st_ymin(p), st_ymin(b) - %[1]d))", radius)
		joinShares := func(condition string) (rows [][]any) {
			for task := range tasks {
				share := func(side string) plan { return table(fmt.Sprint(side, radius, "/", task)).spread() }
				r := v.run(query{Plan: share("probe").join("INNER", share("build"), condition, "n, m"), Drivers: 4})
				require.Contains(t, r.Operators, rhumbsProbe)
				require.NotEmpty(t, r.Rows)
				rows = append(rows, r.Rows...)
			}
			return rows
		}
		broadcast := v.rows(discs.join("INNER", table("zones"), condition, "n, m"))
		inPartition := "i = j and " + condition
		require.Equal(t, sorted(broadcast), sorted(joinShares(inPartition+" and contains("+partitions(corner)+", i)")))
		require.Greater(t, len(joinShares(inPartition)), len(broadcast), "no pair shares two partitions")
	}
}

func TestAJoinThatPrestoPartitionedIsRefused(t *testing.T) {
	t.Parallel()
	v := startWithPlaces(t)
	cities, zones := table("cities").project("n, p, 1 as pid"), table("zones").project("b, 1 as pid_7")
	refused := v.attempt(query{Plan: cities.join("INNER", zones, "st_contains(b, p)", "n")})
	require.NotNil(t, refused.Error)
	assert.Contains(t, refused.Error.Message, "spatial_partitioning_table_name")
	assert.NotEmpty(t, v.rows(cities.join("INNER", zones, "st_contains(b, p)", "n, pid")), "a user's own column")
	assert.NotEmpty(t, v.rows(cities.join("INNER", zones, "n % 1000 = 0", "n")), "a join that is not spatial")
}
