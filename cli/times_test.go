package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The texts of at and fine are in another order than their instants.
const visitsCSV = `id,day,at,fine,clock,mixed,stray
1,2024-03-31,2024-03-31T03:30:00+02:00,2024-01-01 10:00:00.000001,08:15,2024-01-01,2024-01-01
2,2024-02-29,2024-03-31T02:00:00Z,2024-01-01T09:00:00,23:00:30,2024-01-01T12:00,soon
3,,2024-03-31T02:00:00.5Z,,,,
`

const visitsGeoJSON = `{"type": "FeatureCollection", "features": [
{"type": "Feature", "geometry": null, "properties": {"id": 1, "day": "2024-03-31", "at": "2024-03-31T03:30:00+02:00",
 "fine": "2024-01-01 10:00:00.000001", "clock": "08:15", "mixed": "2024-01-01", "stray": "2024-01-01"}},
{"type": "Feature", "geometry": null, "properties": {"id": 2, "day": "2024-02-29", "at": "2024-03-31T02:00:00Z",
 "fine": "2024-01-01T09:00:00", "clock": "23:00:30", "mixed": "2024-01-01T12:00", "stray": "soon"}},
{"type": "Feature", "geometry": null, "properties": {"id": 3, "day": null, "at": "2024-03-31T02:00:00.5Z"}}]}`

// rowsOf returns a statement's CSV without the header, with "; " between rows, or else its error.
func rowsOf(t *testing.T, table, statement string) string {
	end := invoke(t, "", "query", "--format", "csv", "--table", "t="+table, statement)
	_, rows, _ := strings.Cut(end.out, "\n")
	return strings.ReplaceAll(strings.TrimSpace(rows), "\n", "; ") + end.errOut
}

func TestTextsOfTimesServeAsBoth(t *testing.T) {
	for name, content := range map[string]string{"visits.csv": visitsCSV, "visits.geojson": visitsGeoJSON} {
		path := filepath.Join(t.TempDir(), name)
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		for statement, want := range map[string]string{
			// As text
			"SELECT day, at, fine, clock FROM t WHERE id = 1":                                      "2024-03-31,2024-03-31T03:30:00+02:00,2024-01-01 10:00:00.000001,08:15",
			"SELECT substr(day, 1, 7), length(at), day || '!' FROM t WHERE day LIKE '%-29'":        "2024-02,20,2024-02-29!",
			"SELECT id FROM t WHERE at > '2024-03-31T03' AND day IN ('2024-03-31', 'never')":       "1",
			"SELECT hour(from_iso8601_timestamp(at)), year(CAST(day AS date)) FROM t WHERE id = 1": "3,2024",
			"SELECT id FROM t ORDER BY CAST(at AS varchar)":                                        "3; 2; 1",
			// As times
			"SELECT month(day), hour(at), hour(at AT TIME ZONE 'UTC'), minute(clock), hour(mixed) FROM t":        "3,3,1,15,0; 2,2,2,0,12; ,2,2,,",
			"SELECT date(at), CAST(fine AS date), to_unixtime(CAST(at AS timestamp)) FROM t WHERE id = 1":        "2024-03-31,2024-01-01,1711848600.0",
			"SELECT CAST(fine + INTERVAL '1' DAY AS varchar), day - INTERVAL '1' MONTH FROM t WHERE id = 1":      "2024-01-02 10:00:00.000001,2024-02-29",
			"SELECT id FROM t WHERE day < DATE '2024-03-01' OR fine > TIMESTAMP '2024-01-01 10:00'":              "1; 2",
			"SELECT id FROM t WHERE day IN (SELECT DATE '2024-02-29') AND clock > TIME '22:00'":                  "2",
			"SELECT date_trunc('year', day), count(*) FROM t GROUP BY date_trunc('year', day) ORDER BY 1":        "2024-01-01,2; ,1",
			"SELECT year(day) FROM t GROUP BY day ORDER BY day":                                                  "2024; 2024; \"\"",
			"SELECT year(coalesce(day, DATE '2000-01-01')), year(lag(day, 1, DATE '2001-01-01') OVER ()) FROM t": "2024,2001; 2024,2024; 2000,2024",
			"SELECT max(hour(x)) FROM (SELECT day AS x FROM t UNION ALL SELECT mixed FROM t)":                    "12",
			"SELECT day(x) FROM (SELECT array_agg(day) AS days FROM t WHERE id = 2), UNNEST(days) u(x)":          "29",
			"SELECT year(x) FROM (SELECT day AS x FROM t UNION SELECT DATE '2024-02-29') ORDER BY x":             "2024; 2024; \"\"",
			"SELECT TIMESTAMP '2024-03-31 01:30 UTC' EXCEPT SELECT at FROM t":                                    "",
			"SELECT id, month(day) FROM t JOIN (VALUES DATE '2024-02-29') d(day) USING (day)":                    "2,2",
			// In the order of time
			"SELECT id FROM t ORDER BY at":                                                                    "1; 2; 3",
			"SELECT DISTINCT fine FROM t WHERE id < 3 ORDER BY fine":                                          "2024-01-01T09:00:00; 2024-01-01 10:00:00.000001",
			"SELECT date_diff('millisecond', lag(at) OVER (ORDER BY at), at) FROM t ORDER BY id OFFSET 1":     "1800000; 500",
			"SELECT min(at), max(at) - min(at), max_by(id, at), array_agg(DISTINCT at ORDER BY at)[2] FROM t": "2024-03-31T03:30:00+02:00,0 00:30:00.500,3,2024-03-31T02:00:00Z",
			"SELECT DISTINCT max(at) OVER () FROM t":                                                          "2024-03-31T02:00:00.5Z",
			"SELECT a.id, b.id FROM t a JOIN t b ON a.at < b.at ORDER BY 1, 2":                                "1,2; 1,3; 2,3",
		} {
			assert.Equal(t, want, rowsOf(t, path, statement), "%s: %s", name, statement)
		}
		for _, texts := range []string{"stray", "day || ''", "coalesce(day, clock)"} {
			assert.Contains(t, rowsOf(t, path, "SELECT year("+texts+") FROM t"), "year cannot be applied to (varchar)")
		}
	}
}

func TestAFoldersTimesAreThoseOfAllItsFiles(t *testing.T) {
	folder := t.TempDir()
	for name, content := range map[string]string{
		"a.csv": "x,y\n" + strings.Repeat("2024-01-01,2024-01-01\n", 1000) + "2024-01-01T05:00Z,2024-01-01\n", "b.csv": "x,y\n2024-01-01 07:00,later\n", "c.csv": "x,y\n,2024-01-01\n",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600))
	}
	assert.Equal(t, "12", rowsOf(t, folder, "SELECT sum(hour(x)) FROM t"))
	assert.Contains(t, rowsOf(t, folder, "SELECT hour(y) FROM t"), "hour cannot be applied to (varchar)")
}

func TestIntervalsComeBackFromFiles(t *testing.T) {
	for _, name := range []string{"out.parquet", "out.arrow"} {
		path := filepath.Join(t.TempDir(), name)
		outputOf(t, "query", "--output", path, "SELECT INTERVAL '-36' HOUR AS d, INTERVAL '14' MONTH AS m, ARRAY[INTERVAL '1' SECOND] AS a")
		outputOf(t, "convert", path, path+".parquet")
		assert.Equal(t, "-1 12:00:00.000,2025-03-01,1", rowsOf(t, path+".parquet", "SELECT d, DATE '2024-01-01' + m, second(a[1]) FROM t"))
	}
}

func TestFinerTimestampsKeepTheirDigits(t *testing.T) {
	const from = ` FROM (SELECT CAST('2024-01-31 23:30:00.123456789' AS timestamp(9)) AS x, CAST('23:30:00.000001' AS time(6)) AS c)`
	for expression, want := range map[string]string{
		"to_iso8601(x + INTERVAL '1' MONTH)":                                                 "2024-02-29T23:30:00.123456789Z",
		"to_iso8601(CAST(x AS timestamp(6)) AT TIME ZONE '+01:00')":                          "2024-02-01T00:30:00.123456+01:00",
		"CAST(date_add('hour', 1, c) AS varchar)":                                            "00:30:00.000001",
		"date_format(x, '%f'), millisecond(x), day(x)":                                       "123456,123,31",
		"CAST(date_trunc('millisecond', x) AS varchar)":                                      "2024-01-31 23:30:00.123",
		"x - DATE '2024-01-31', date_diff('minute', c, TIME '23:00')":                        "0 23:30:00.123,-30",
		"cardinality(sequence(x, TIMESTAMP '2024-01-31 23:30:02.123', INTERVAL '1' SECOND))": "2",
	} {
		assert.Equal(t, want, rowsOf(t, "unused.csv", "SELECT "+expression+from), expression)
	}
}
