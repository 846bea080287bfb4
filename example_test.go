package rhumb_test

import (
	"context"
	"fmt"
	"log"

	"github.com/rhumb-geo/rhumb"
	"github.com/rhumb-geo/rhumb/functions"
)

func Example() {
	result, err := rhumb.Query(context.Background(), functions.Registry(), `
		SELECT z.name, count(*) FROM 'examples/cities_small.csv' c JOIN 'examples/countries_small.geojson' z
		ON ST_Contains(z.geometry, c.geometry) GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 3`, rhumb.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer result.Release()
	for result.Next() {
		fmt.Println(result.RecordBatch().Columns()) // Arrow arrays
	}
	fmt.Println(result.Err())
	// Output:
	// [["China" "India" "United States of America"] [129 89 41]]
	// <nil>
}
