package rhumb_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/rhumb-geo/rhumb"
	"github.com/rhumb-geo/rhumb/functions"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func stops() arrow.RecordBatch {
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "longitude", Type: arrow.PrimitiveTypes.Float64}, {Name: "latitude", Type: arrow.PrimitiveTypes.Float64},
	}, nil)
	record, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema,
		strings.NewReader(`[{"longitude": 2.35, "latitude": 48.86}, {"longitude": 25.1, "latitude": 60.5}]`))
	return must(record, err)
}

func ExampleRecords() {
	record := stops()
	defer record.Release()
	result := must(rhumb.Query(context.Background(), functions.Registry(),
		"SELECT z.name FROM stops, zones z WHERE ST_Contains(z.geometry, ST_Point(longitude, latitude)) ORDER BY 1",
		rhumb.Options{Tables: map[string]rhumb.Table{
			"stops": rhumb.Records(record.Schema(), record),
			"zones": rhumb.File("examples/countries_small.geojson"),
		}}))
	defer result.Release()
	for result.Next() {
		fmt.Println(result.RecordBatch().Column(0))
	}
	fmt.Println(result.Err())
	// Output:
	// ["Finland" "France"]
	// <nil>
}

// An engine that plans its own queries binds an expression once, and evaluates it for each batch.
func Example_withoutSQL() {
	all := functions.Registry()
	point := must(all.Call("ST_Point", registry.Column(0, types.Double), registry.Column(1, types.Double)))
	text := must(all.Call("ST_AsText", point))

	evaluator := registry.NewArrowEvaluator(serde.GeoArrowWKB, nil, text) // one for each goroutine
	defer evaluator.Close()
	record := stops()
	defer record.Release()
	result := must(evaluator.Evaluate(context.Background(), record, nil))
	defer result.Release()
	fmt.Println(result.Column(0))
	// Output: ["POINT (2.35 48.86)" "POINT (25.1 60.5)"]
}
