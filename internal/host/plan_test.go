package host_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/internal/host"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// places has a point at each of (1 1) … (100 100), and zones a square around three of them.
func geography(t *testing.T) tables {
	return tables{
		"places": tableOf(t, 10, "SELECT id, 'p' AS name, ST_Point(id, id) AS g FROM UNNEST(sequence(1, 100)) t(id)"),
		"zones":  tableOf(t, 10, "SELECT id, ST_Envelope(ST_Buffer(ST_Point(id * 10, id * 10), 1.5)) AS g FROM (VALUES 1, 2, 3) t(id)"),
		"labels": tableOf(t, 10, "SELECT * FROM (VALUES (1, 'one'), (2, 'two')) t(id, label)"),
	}
}

// outline returns a plan's operators, with the indentation as dots.
func outline(t *testing.T, statement string, all tables) string {
	var operators []string
	for line := range strings.SplitSeq(answer(t, "EXPLAIN "+statement, all.config(1)), "; ") {
		trimmed := strings.TrimLeft(line, " ")
		name, rest, _ := strings.Cut(trimmed, ": ")
		if name == "Scan" {
			name = rest
		} else if name == "Join" && !strings.Contains(rest, "all pairs") {
			name = "Indexed"
		}
		operators = append(operators, strings.Repeat(".", (len(line)-len(trimmed))/2)+name)
	}
	return strings.Join(operators, " ")
}

func TestPlans(t *testing.T) {
	all := geography(t)
	for statement, want := range map[string]string{
		"SELECT count(*) FROM (SELECT *, ST_Area(g) FROM places)":    "Aggregate .places ()",
		"SELECT ST_GeomFromBinary(g) FROM places":                    "places (g)",
		"SELECT ST_AsText(g) FROM places ORDER BY id LIMIT 3":        "Project .Top 3 ..places (id, g)",
		"SELECT name FROM places GROUP BY name HAVING name > 'a'":    "Aggregate .Filter ..places (name)",
		"SELECT id FROM (SELECT * FROM places LIMIT 5) WHERE id > 2": "Filter .Limit ..places (id)",
		"SELECT p.id FROM zones z, places p WHERE ST_Contains(z.g, p.g) AND z.id > 1": "" +
			"Indexed .places (id, g) .Filter ..zones (id, g)",
		"SELECT label FROM labels l, places p, zones z WHERE z.id = l.id AND ST_Contains(z.g, p.g)": "" +
			"Indexed .Indexed ..places (g) ..zones (id, g) .labels (id, label)",
		"SELECT 1 FROM (SELECT ST_Distance(a.g, b.g) AS d FROM places a CROSS JOIN zones b) WHERE d < 1": "" +
			"Project .Indexed ..places (g) ..zones (g)",
		"SELECT p.id FROM places p LEFT JOIN zones z ON ST_Contains(z.g, p.g) AND z.id = 1 WHERE p.id > 1 AND z.id IS NULL": "" +
			"Filter .Indexed ..Filter ...places (id, g) ..Filter ...zones (id, g)",
		"SELECT id FROM (SELECT id, g, 1 AS n FROM places UNION ALL SELECT id, g, 2 FROM places) WHERE id > 2": "" +
			"Union .Filter ..places (id) .Filter ..places (id)",
		"SELECT * FROM (SELECT id FROM labels EXCEPT SELECT id FROM zones) WHERE id > 2": "" +
			"Filter .Aggregate ..Union ...Project ....Filter .....labels (id) ...Project ....Filter .....zones (id)",
		"SELECT id FROM places p WHERE NOT EXISTS (SELECT * FROM zones z WHERE ST_Contains(z.g, p.g) AND z.id > 1) AND id > 1": "" +
			"Indexed .Filter ..places (id, g) .Filter ..zones (id, g)",
		"SELECT id FROM (SELECT id, rank() OVER (ORDER BY name) FROM places)": "places (id)",
		"SELECT r FROM (SELECT id, name, rank() OVER (PARTITION BY name ORDER BY id) AS r FROM places) WHERE name > 'a' AND id > 2": "" +
			"Filter .Window ..Filter ...places (id, name)",
		"SELECT rank() OVER (ORDER BY id + 1), lag(name) OVER (ORDER BY id + 1) FROM places": "Window .Project ..places (id, name)",
		"SELECT p.id FROM places p, zones z WHERE p.id < z.id":                               "Join .places (id) .zones (id)",
	} {
		assert.Equal(t, want, outline(t, statement, all), statement)
	}
}

func TestTheSmallerSideIsIndexed(t *testing.T) {
	config := geography(t).config(1)
	assert.Contains(t, answer(t, "EXPLAIN SELECT 1 FROM zones z LEFT JOIN places p ON ST_Contains(z.g, p.g)", config), "left side")
	assert.Contains(t, answer(t, "EXPLAIN SELECT 1 FROM places p LEFT JOIN zones z ON ST_Contains(z.g, p.g)", config), "right side")
}

func TestBoxFiltersReachOnlyScansThatMayLoseRows(t *testing.T) {
	const inside = "ST_Contains(ST_GeometryFromText('POLYGON ((0 0, 5.5 0, 5.5 5.5, 0 5.5, 0 0))'), g)"
	for _, c := range []struct {
		from, count string
		hasFilter   bool
	}{
		{"places WHERE " + inside, "5", true},
		{"(SELECT id + 1, g FROM places ORDER BY id) WHERE " + inside, "5", true},
		{"(SELECT id, g FROM zones UNION ALL SELECT id, g FROM places) WHERE " + inside, "5", true},
		{"(SELECT g, rank() OVER (ORDER BY id DESC) AS r FROM places) WHERE r > 97 AND " + inside, "3", false},
		{"places WHERE ST_Intersects(g, (SELECT g FROM zones WHERE id = 1))", "3", true},
		{"places WHERE id = 50 OR " + inside, "6", false},
		{"(SELECT g FROM places LIMIT 3) WHERE " + inside, "3", false},
		{"(SELECT g FROM places ORDER BY id DESC LIMIT 3) WHERE " + inside, "0", false},
		{"zones z JOIN places p ON ST_Contains(z.g, p.g)", "9", true},
		{"zones z LEFT JOIN places p ON ST_Contains(z.g, p.g)", "9", true},
		{"zones z RIGHT JOIN places p ON ST_Contains(z.g, p.g)", "100", false},
		{"zones z JOIN (SELECT g FROM places LIMIT 50) p ON ST_Contains(z.g, p.g)", "9", false},
	} {
		all := geography(t)
		assert.Equal(t, c.count, answer(t, "SELECT count(*) FROM "+c.from, all.config(2)), c.from)
		boxFilters := all["places"].request.BoxFilters
		if assert.Equal(t, c.hasFilter, len(boxFilters) > 0, c.from) && c.hasFilter {
			assert.Equal(t, 2, boxFilters[0].Field, c.from)
		}
	}
}

func TestColumnNamesAndCRS(t *testing.T) {
	all := geography(t)
	all["places"].fields[2].CRS, all["zones"].fields[1].CRS = "EPSG:3857", "EPSG:4326"
	fields, _, err := collect(t.Context(), `SELECT ID, 1, ST_Centroid(g) AS "Mid", ST_Area(g), e, (SELECT g FROM zones LIMIT 1)
		FROM places, UNNEST(ARRAY[g]) u(e)`, all.config(1))
	require.NoError(t, err)
	var described []string
	for _, field := range fields {
		described = append(described, strings.TrimSpace(field.Name+" "+field.CRS))
	}
	assert.Equal(t, []string{"ID", "_col1", "Mid EPSG:3857", "_col3", "e EPSG:3857", "_col5 EPSG:4326"}, described)

	for _, statement := range []string{
		"SELECT 1 FROM places p JOIN zones z ON ST_Contains(z.g, ST_Centroid(p.g))",
		"SELECT coalesce(a, g) FROM (SELECT convex_hull_agg(g) a FROM places), zones",
		"SELECT sum(ST_Distance(g, (SELECT g FROM zones LIMIT 1))) FROM places",
	} {
		_, err := host.Prepare(t.Context(), statement, all.config(1))
		assert.ErrorContains(t, err, "EPSG:3857", statement)
		assert.ErrorContains(t, err, "EPSG:4326", statement)
	}
	assert.Equal(t, "300", answer(t, "SELECT count(*) FROM places p, zones z WHERE ST_Area(p.g) < ST_Area(z.g)", all.config(1)))
}

func TestLongStatements(t *testing.T) {
	const n = 20_000
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprint(i)
	}
	config := tables{"t": numbers(10, 10)}.config(2)
	assert.Equal(t, fmt.Sprint(n), answer(t, "SELECT count(x) FROM (VALUES "+strings.Join(items, ", ")+", 0.5) t(x) WHERE x <> 0", config))
	assert.Equal(t, "10", answer(t, "SELECT count(*) FROM t WHERE n IN ("+strings.Join(items, ", ")+")", config))
	assert.Equal(t, "10", answer(t, "SELECT count(*) FROM t WHERE n = "+strings.Join(items, " OR n = "), config))
}

func TestStatementsThatMultiplyAreRefused(t *testing.T) {
	doubling := "WITH t0 AS (SELECT 1 x)"
	for i := range 60 {
		doubling += fmt.Sprintf(", t%d AS (SELECT a.x FROM t%d a, t%[2]d b)", i+1, i)
	}
	for _, statement := range []string{
		doubling + " SELECT * FROM t60",
		"SELECT " + strings.Repeat("CASE ", 60) + "1" + strings.Repeat(" WHEN 1 THEN 1 WHEN 2 THEN 2 END", 60),
		"SELECT 1 FROM t" + strings.Repeat(", t", 5000),
		"SELECT 1" + strings.Repeat(", 1", 50_000),
	} {
		_, err := host.Prepare(t.Context(), statement, tables{"t": numbers(1, 1)}.config(1))
		assert.ErrorContains(t, err, "beyond the limit", statement[:40])
	}
}

func TestBindExpression(t *testing.T) {
	source := numbers(3, 3)
	e, err := host.BindExpression("ST_X(ST_Point(N * 2, 0))", allFunctions, source.fields)
	require.NoError(t, err)
	evaluator := registry.NewEvaluator(e)
	defer evaluator.Close()
	columns, err := evaluator.Evaluate(t.Context(), source.rows, types.AllRows(3))
	require.NoError(t, err)
	assert.Equal(t, 4.0, columns[0].Value(2))

	for _, text := range []string{"m", "sum(n)", "(SELECT 1)", "n FROM t"} {
		_, err := host.BindExpression(text, allFunctions, source.fields)
		assert.ErrorIs(t, err, types.SyntaxError, text)
	}
}

func FuzzStatements(f *testing.F) {
	statements, _ := sampleQueries(f)
	for _, statement := range statements {
		f.Add(statement)
	}
	f.Fuzz(func(t *testing.T, statement string) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		for _, text := range []string{statement, "EXPLAIN " + statement} {
			if _, _, err := collect(ctx, text, tables{}.config(2)); errors.Is(err, types.GenericInternalError) {
				t.Fatal(err)
			}
		}
	})
}
