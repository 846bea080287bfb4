package rhumb_test

import (
	"context"
	"fmt"
	"hash/crc32"
	"log"
	"strings"

	"github.com/rhumb-geo/rhumb"
	"github.com/rhumb-geo/rhumb/functions"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// Citext is text whose letter case is kept, and ignored when it is compared.
type Citext string

var citextType = types.Define[Citext]("citext", types.Varchar, types.Orderable(), types.WithHooks(compareCitext, hashCitext))

func (Citext) SQLType() *types.Type { return citextType }

func (c Citext) folded() string { return strings.ToLower(string(c)) }

func compareCitext(a, b []Citext, out []int8) {
	for i := range out {
		out[i] = int8(strings.Compare(a[i].folded(), b[i].folded()))
	}
}

func hashCitext(values []Citext, out []uint64) {
	for i, value := range values {
		out[i] = uint64(crc32.ChecksumIEEE([]byte(value.folded())))
	}
}

// A program adds a type with its own equality, order and hash. Every operator that takes keys then
// follows them, also inside arrays and rows.
func Example_ownType() {
	// A registry knows the types that its functions take and return, so one cast is enough.
	withCitext := functions.Registry().With(registry.Function{
		Name: registry.CastName,
		Impl: registry.Unary(func(_ *registry.Env, text string) (Citext, error) { return Citext(text), nil }),
	})
	for _, sql := range []string{
		"SELECT name, count(*) FROM t GROUP BY name ORDER BY name",
		"SELECT min(name), count(DISTINCT ARRAY[name]), count_if(name IN (citext 'oslo')) FROM t",
		"SELECT count(*) FROM t a JOIN t b ON a.name = b.name",
	} {
		const names = "WITH t(name) AS (VALUES citext 'Oslo', citext 'bergen', citext 'OSLO') "
		result, err := rhumb.Query(context.Background(), withCitext, names+sql, rhumb.Options{})
		if err != nil {
			log.Fatal(err)
		}
		for result.Next() {
			fmt.Println(result.RecordBatch().Columns())
		}
		result.Release()
		if result.Err() != nil {
			log.Fatal(result.Err())
		}
	}
	// Output:
	// [["bergen" "Oslo"] [1 2]]
	// [["bergen"] [2] [2]]
	// [[5]]
}
