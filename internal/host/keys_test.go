package host_test

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb/internal/host"
	"github.com/rhumb-geo/rhumb/internal/rows/keys"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// nullRank sorts last, as NULL does.
const nullRank = math.MaxInt

// draw returns a flat, dictionary or constant column of the domain's values, and each row's rank.
func (d domain) draw(t *rapid.T, rows int) (*types.Column, []int) {
	picks := rapid.SliceOfN(rapid.Int32Range(-1, int32(len(d.ranks)-1)), rows, rows).Draw(t, "picks")
	column := d.values.Take(picks, new(types.Arena))
	switch rapid.SampledFrom([]string{"flat", "dictionary", "constant"}).Draw(t, "layout") {
	case "flat":
		builder := types.NewBuilder(column.Type())
		builder.Append(column, types.AllRows(rows))
		column = builder.Column()
	case "constant":
		column, picks = column.Repeat(0, rows), slices.Repeat(picks[:1], rows)
	}
	ranks := make([]int, rows)
	for row, pick := range picks {
		ranks[row] = nullRank
		if pick >= 0 {
			ranks[row] = d.ranks[pick]
		}
	}
	return column, ranks
}

// trial is the table t(id, a, b, c) of drawn keys, and their ranks, from which the right answers follow.
type trial struct {
	*rapid.T
	config  host.Config
	columns []*types.Column // a, b and c
	a, b, c []int
}

func TestEveryUserOfKeysFollowsTheType(t *testing.T) {
	for _, d := range domains(t) {
		t.Run(d.values.Type().String(), rapid.MakeCheck(func(t *rapid.T) {
			rows := rapid.IntRange(1, 60).Draw(t, "rows")
			source, x := numbers(rows, rapid.IntRange(5, 60).Draw(t, "batch")), trial{T: t, columns: make([]*types.Column, 3)}
			source.fields[0].Name = "id"
			for i, ranks := range []*[]int{&x.a, &x.b, &x.c} {
				x.columns[i], *ranks = d.draw(t, rows)
				source.fields = append(source.fields, types.Field{Name: "abc"[i : i+1], Type: d.values.Type()})
			}
			source.rows.Columns = append(source.rows.Columns, x.columns...)
			x.config = tables{"t": source}.config(rapid.IntRange(1, 2).Draw(t, "threads"))
			users := []func(){x.equality, x.membership, x.grouping, x.joining, x.partitioning}
			if d.values.Type().Orderable() {
				users = append(users, x.inequality, x.sorting, x.extremes)
			}
			rapid.SampledFrom(users).Draw(t, "user")()
		}))
	}
}

func (x trial) expect(statement string, rows []string) {
	require.Equal(x, strings.Join(rows, "; "), answer(x, statement, x.config), statement)
}

// expectTrue checks the rows for which a condition is true.
func (x trial) expectTrue(condition string, holds func(a, b, c int) bool) {
	var ids []string
	for id := range x.a {
		if holds(x.a[id], x.b[id], x.c[id]) {
			ids = append(ids, fmt.Sprint(id))
		}
	}
	x.expect("SELECT id FROM t WHERE "+condition, ids)
}

func known(ranks ...int) bool { return !slices.Contains(ranks, nullRank) }

func (x trial) equality() {
	x.expectTrue("a = b", func(a, b, _ int) bool { return known(a) && a == b })
	x.expectTrue("a <> b", func(a, b, _ int) bool { return known(a, b) && a != b })
	x.expectTrue("a IS DISTINCT FROM b", func(a, b, _ int) bool { return a != b })
	x.expectTrue("nullif(a, b) IS NULL", func(a, b, _ int) bool { return !known(a) || a == b })
}

func (x trial) membership() {
	among := func(a, b, c int) bool { return known(a) && (a == b || a == c) }
	x.expectTrue("a IN (b, c, b)", among)
	x.expectTrue("contains(ARRAY[b, c], a)", among)
	x.expectTrue("a NOT IN (b, c, b)", func(a, b, c int) bool { return known(a, b, c) && !among(a, b, c) })
	x.expectTrue("a IN (SELECT b FROM t)", func(a, _, _ int) bool { return known(a) && slices.Contains(x.b, a) })
}

func (x trial) inequality() {
	x.expectTrue("a < b", func(a, b, _ int) bool { return known(b) && a < b })
	x.expectTrue("a >= b", func(a, b, _ int) bool { return known(a) && a >= b })
	x.expectTrue("a BETWEEN b AND c", func(a, b, c int) bool { return known(c) && b <= a && a <= c })
	x.expectTrue("greatest(a, b) = c", func(a, b, c int) bool { return known(c) && max(a, b) == c })
}

// classes returns the ids of the rows that share a key, in order of their first.
func classes[K comparable](rows int, key func(id int) K) (members [][]int) {
	places := map[K]int{}
	for id := range rows {
		if _, seen := places[key(id)]; !seen {
			places[key(id)], members = len(members), append(members, nil)
		}
		members[places[key(id)]] = append(members[places[key(id)]], id)
	}
	return members
}

func texts[T any](values []T) []string {
	all := make([]string, len(values))
	for i, value := range values {
		all[i] = fmt.Sprint(value)
	}
	return all
}

// expectOwnValues checks that each row of the result shows a as one of its ids has it, zone and all.
func (x trial) expectOwnValues(statement string, ids [][]int) {
	for i, got := range strings.Split(answer(x, statement, x.config), "; ") {
		require.True(x, slices.ContainsFunc(ids[i], func(id int) bool { return valueText(x.columns[0], int32(id)) == got }),
			"%s: %s is not the value of any of the rows %v", statement, got, ids[i])
	}
}

func (x trial) grouping() {
	byA := classes(len(x.a), func(id int) int { return x.a[id] })
	byBoth := classes(len(x.a), func(id int) [2]int { return [2]int{x.a[id], x.b[id]} })
	x.expect("SELECT array_agg(id ORDER BY id) FROM t GROUP BY a ORDER BY min(id)", texts(byA))
	x.expect("SELECT array_agg(id ORDER BY id) FROM t GROUP BY a, b ORDER BY min(id)", texts(byBoth))
	x.expectOwnValues("SELECT a FROM t GROUP BY a ORDER BY min(id)", byA)
	x.expect("SELECT count(*) FROM (SELECT DISTINCT a, b FROM t)", []string{fmt.Sprint(len(byBoth))})
	values := len(byA)
	if !known(x.a...) {
		values--
	}
	x.expect("SELECT count(DISTINCT a) FROM t", []string{fmt.Sprint(values)})
	x.expect("SELECT count(DISTINCT a), count(*) FROM t", []string{fmt.Sprint(values, len(x.a))})
}

func (x trial) joining() {
	var byOne, byTwo []string
	for left := range x.a {
		for right := range x.b {
			if pair := fmt.Sprint(left, right); known(x.a[left]) && x.a[left] == x.b[right] {
				byOne = append(byOne, pair)
				if known(x.c[left]) && x.c[left] == x.c[right] {
					byTwo = append(byTwo, pair)
				}
			}
		}
	}
	x.expect("SELECT l.id, r.id FROM t l JOIN t r ON l.a = r.b ORDER BY 1, 2", byOne)
	x.expect("SELECT l.id, r.id FROM t l, t r WHERE l.a = r.b AND l.c = r.c ORDER BY 1, 2", byTwo)
}

func (x trial) partitioning() {
	hasher, partitions, byRank := keys.NewHasher(x.columns[0].Type()), make([]int32, len(x.a)), map[int]int32{}
	for i, ranks := range [][]int{x.a, x.b, x.c} {
		hasher.Partition(x.columns[i:i+1], types.AllRows(len(ranks)), 1000, partitions)
		for id, rank := range ranks {
			if _, seen := byRank[rank]; !seen {
				byRank[rank] = partitions[id]
			}
			require.Equal(x, byRank[rank], partitions[id], valueText(x.columns[i], int32(id)))
		}
	}
}

func (x trial) sorting() {
	descending := func(rank int) int {
		if known(rank) {
			return -rank
		}
		return rank
	}
	ids, rows := make([]int, len(x.a)), make([]string, len(x.a))
	for id := range ids {
		ids[id] = id
	}
	slices.SortStableFunc(ids, func(i, j int) int {
		return cmp.Or(cmp.Compare(x.a[i], x.a[j]), cmp.Compare(descending(x.b[i]), descending(x.b[j])))
	})
	for i, id := range ids {
		rows[i] = fmt.Sprint(id) + " " + valueText(x.columns[0], int32(id))
	}
	x.expect("SELECT id, a FROM t ORDER BY a, b DESC", rows)
	x.expect("SELECT id, a FROM t ORDER BY a, b DESC LIMIT 4", rows[:min(4, len(rows))])
	x.expect("SELECT array_agg(id ORDER BY a, b DESC, id) FROM t", []string{fmt.Sprint(ids)})
}

func (x trial) extremes() {
	byRank := classes(len(x.a), func(id int) int { return x.a[id] })
	slices.SortFunc(byRank, func(a, b []int) int { return cmp.Compare(x.a[a[0]], x.a[b[0]]) })
	if !known(x.a...) && len(byRank) > 1 {
		byRank = byRank[:len(byRank)-1]
	}
	x.expectOwnValues("SELECT min(a) FROM t", byRank)
	x.expectOwnValues("SELECT min_by(a, a) FROM t", byRank)
	x.expectOwnValues("SELECT max(a) FROM t", byRank[len(byRank)-1:])
	x.expectOwnValues("SELECT max_by(a, a) FROM t", byRank[len(byRank)-1:])
}

func TestAJoinThatSpillsFollowsTheType(t *testing.T) {
	const rows = 20_000
	zoned := func(zone string) *memory {
		values := make([]types.ZonedTimestamp, rows)
		for i := range values {
			var err error
			values[i], err = types.NewZonedTimestamp(int64(i-rows/2), zone)
			require.NoError(t, err)
		}
		return &memory{
			fields: []types.Field{{Name: "at", Type: types.ZonedTimestampType}}, batchRows: 500,
			rows: types.Batch{Columns: []*types.Column{types.ColumnOf(values...)}, Rows: rows},
		}
	}
	config := tables{"east": zoned("America/New_York"), "west": zoned("America/Los_Angeles")}.config(2)
	config.MemoryLimit, config.Stats = 256<<10, &table.Stats{}
	assert.Equal(t, "20000 1969-12-31 18:59:50.000 America/New_York 1969-12-31 15:59:50.000 America/Los_Angeles",
		answer(t, "SELECT count(*), min(east.at), min(west.at) FROM east JOIN west ON east.at = west.at", config))
	assert.Positive(t, config.Stats.SpilledBytes.Load())
}

func TestATypeWithoutEqualityOrOrderIsRefusedWhenBound(t *testing.T) {
	byEquality := []string{
		"SELECT k = k FROM t", "SELECT k IN (k) FROM t", "SELECT k IN (SELECT k FROM t) FROM t", "SELECT 1 FROM t GROUP BY k",
		"SELECT DISTINCT k FROM t", "SELECT count(DISTINCT k) FROM t", "SELECT 1 FROM t a JOIN t b USING (k)",
		"SELECT nullif(k, k) FROM t", "SELECT contains(ARRAY[k], k) FROM t",
	}
	byOrder := []string{
		"SELECT k < k FROM t", "SELECT k BETWEEN k AND k FROM t", "SELECT 1 FROM t ORDER BY k", "SELECT min(k) FROM t",
		"SELECT max_by(1, k) FROM t", "SELECT array_agg(1 ORDER BY k) FROM t", "SELECT least(k, k) FROM t",
	}
	for key, hint := range map[string]string{
		"ST_Point(1, 2)": "ST_Equals.*ST_AsBinary", "to_spherical_geography(ST_Point(1, 2))": "ST_Equals.*ST_AsBinary",
		"ARRAY[ROW(1, ST_Point(1, 2))]": "ST_Equals.*ST_AsBinary", "bing_tile('12')": "no order.*bing_tile_quadkey",
	} {
		for _, statement := range slices.Concat(byEquality, byOrder) {
			_, err := host.Prepare(t.Context(), "WITH t AS (SELECT "+key+" AS k) "+statement, tables{}.config(1))
			if strings.HasPrefix(key, "bing_tile") && slices.Contains(byEquality, statement) {
				assert.NoError(t, err, statement)
			} else if assert.ErrorIs(t, err, types.SyntaxError, "%s: %s", key, statement) {
				assert.Regexp(t, hint, err.Error())
			}
		}
	}
}

// The values are those of Presto 0.284's "$operator$hash_code".
func TestHashesArePrestoJavas(t *testing.T) {
	for expression, want := range map[string]int64{
		"true": 1231, "TINYINT '-3'": -8122207483231300484, "SMALLINT '-3'": -8122207483231300484, "-3": -8122207483231300484,
		"9000000000": -3737017016600689674, "1.5e0": -2877072193163100160, "nan()": -6389168865844396032,
		"REAL '-1.5'": -5614008173128547384, "'Zürich'": -8795003695103573383, "X'00FF'": -2244624838837461635,
		"DATE '1969-07-20'": -4895002208028132858, "TIMESTAMP '1969-07-20 20:17:40'": -9191326017867833461,
		"TIMESTAMP '1969-07-20 16:17:40 America/New_York'": -9191326017867833461,
		"IPADDRESS '10.0.0.1'":                             -5241637133660059592, "bing_tile(3, 5, 3)": 6617689003627415045,
		"ARRAY[1, NULL, 3]": -8518319900143759025, "ROW(1, 'a')": 3821053673333288842,
	} {
		value := tableOf(t, 1, "SELECT "+expression).rows.Columns
		assert.Equal(t, want, int64(keys.NewHasher(value[0].Type()).Hash(value, types.AllRows(1))[0]), expression)
	}
}
