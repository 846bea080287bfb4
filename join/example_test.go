package join_test

import (
	"context"
	"fmt"
	"log"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/rhumb-geo/rhumb/functions"
	"github.com/rhumb-geo/rhumb/join"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// Both tables of the examples have a name and a shape.
var (
	schema = arrow.NewSchema([]arrow.Field{
		{Name: "name", Type: arrow.BinaryTypes.String},
		{Name: "shape", Type: arrow.BinaryTypes.String, Metadata: arrow.MetadataFrom(map[string]string{"ARROW:extension:name": "geoarrow.wkt"})},
	}, nil)
	sites = fromJSON(`[
		{"name": "well", "shape": "POINT (1 1)"},
		{"name": "mill", "shape": "POINT (7 2)"},
		{"name": "road", "shape": "LINESTRING (1 3, 9 3)"},
		{"name": "buoy", "shape": "POINT (20 20)"}]`)
	zones = fromJSON(`[
		{"name": "west", "shape": "POLYGON ((0 0, 5 0, 5 5, 0 5, 0 0))"},
		{"name": "east", "shape": "POLYGON ((5 0, 10 0, 10 5, 5 5, 5 0))"}]`)
)

// sitesInZones is: SELECT sites.name, zones.name FROM sites JOIN zones ON ST_Intersects(sites.shape, zones.shape)
func sitesInZones() join.Spec {
	fields := must(serde.FieldsFromArrow(schema, nil))
	site, zone := registry.Column(1, types.GeometryType), registry.Column(3, types.GeometryType)
	return join.Spec{
		Left: fields, Right: fields, Output: []int{0, 2},
		Condition: must(functions.Registry().Call("ST_Intersects", site, zone)),
	}
}

// One call joins two streams of records. Partitions, threads and a memory limit are fields of the spec.
func ExamplePlan_Run() {
	spec := sitesInZones()
	spec.Kind, spec.Partitions, spec.MemoryLimit = join.LeftOuter, 4, 256<<20
	plan := must(join.NewPlan(spec))
	fmt.Println(plan)

	check(plan.Run(context.Background(), streamOf(sites), streamOf(zones), join.Output{Emit: printRows}))
	// Unordered output:
	// left spatial join on ST_Intersects in 4 partitions, index on the right side
	// well west
	// mill east
	// road west
	// road east
	// buoy (null)
}

// A distributed engine takes the steps singly, and moves the rows itself. The road goes to several
// partitions, and still meets each zone once.
func ExamplePartitioner() {
	ctx, spec := context.Background(), sitesInZones()
	partitioner := must(must(join.NewPlan(spec)).NewPartitioner())
	defer partitioner.Close()

	// One node samples, and broadcasts the tree, which is Presto's JSON.
	check(partitioner.Sample(ctx, join.Left, sites))
	tree, cells, err := partitioner.Tree(ctx, 2)
	check(err)

	// Each node that scans says where its rows go.
	shuffle := func(side join.Side, record arrow.RecordBatch) [][]int32 {
		rows, partitions, err := partitioner.Assign(ctx, tree, side, record)
		check(err)
		members := make([][]int32, cells)
		for i, partition := range partitions {
			members[partition] = append(members[partition], rows[i])
		}
		return members
	}
	siteRows, zoneRows := shuffle(join.Left, sites), shuffle(join.Right, zones)
	fmt.Println("some site is in two partitions:", len(slices.Concat(siteRows...)) > int(sites.NumRows()))

	// Each partition is joined wherever its rows arrive.
	var pairs []arrow.RecordBatch
	keep := func(record arrow.RecordBatch) error {
		record.Retain()
		pairs = append(pairs, record)
		return nil
	}
	for partition := range cells {
		spec.Cell = &join.Cell{Tree: tree, Partition: partition}
		left, right := pick(sites, siteRows[partition]), pick(zones, zoneRows[partition])
		check(must(join.NewPlan(spec)).Run(ctx, streamOf(left), streamOf(right), join.Output{Emit: keep}))
	}

	// The pairs are the inner join. No one partition knows that a site is in none, so an outer join
	// takes a second shuffle, by a key of the sites: sites LEFT JOIN pairs ON sites.name = pairs.site.
	outer := must(join.NewPlan(join.Spec{
		Left: spec.Left, Right: must(join.NewPlan(spec)).Fields(), Kind: join.LeftOuter, Output: []int{0, 3},
		Condition: must(functions.Registry().Call("=", registry.Column(0, types.Varchar), registry.Column(2, types.Varchar))),
	}))
	check(outer.Run(ctx, streamOf(sites), streamOf(pairs...), join.Output{Emit: printRows}))
	// Unordered output:
	// some site is in two partitions: true
	// well west
	// mill east
	// road west
	// road east
	// buoy (null)
}

// An engine that gathers its own output builds the index once, and asks it for row numbers. Each
// goroutine that probes has a worker of its own, and may pause between calls for as long as it likes.
func ExampleArrowWorker_NextPairs() {
	ctx := context.Background()
	shared := must(join.NewPlan(sitesInZones())).Start()
	defer shared.Close()
	worker := shared.NewArrowWorker(serde.GeoArrowWKB, nil)
	defer worker.Close()
	check(worker.Build(ctx, zones, join.Place{}))
	check(shared.Seal(ctx))

	check(worker.BeginPairs(ctx, sites))
	for {
		siteRows, zoneRows, err := worker.NextPairs(ctx)
		check(err)
		if len(siteRows) == 0 {
			break
		}
		fmt.Println(siteRows, zoneRows)
	}
	// Output: [0 1 2 2] [0 1 0 1]
}

// pick returns some rows of a record as dictionary arrays, which copy no value.
func pick(record arrow.RecordBatch, rows []int32) arrow.RecordBatch {
	builder := array.NewInt32Builder(memory.DefaultAllocator)
	builder.AppendValues(rows, nil)
	indices, fields := builder.NewArray(), record.Schema().Fields()
	columns := make([]arrow.Array, len(fields))
	for i, values := range record.Columns() {
		fields[i].Type = &arrow.DictionaryType{IndexType: indices.DataType(), ValueType: values.DataType()}
		columns[i] = array.NewDictionaryArray(fields[i].Type, indices, values)
	}
	return array.NewRecordBatch(arrow.NewSchema(fields, nil), columns, int64(len(rows)))
}

func fromJSON(text string) arrow.RecordBatch {
	record, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(text))
	check(err)
	return record
}

func streamOf(records ...arrow.RecordBatch) array.RecordReader {
	return must(array.NewRecordReader(records[0].Schema(), records))
}

func printRows(record arrow.RecordBatch) error {
	for row := range int(record.NumRows()) {
		fmt.Println(record.Column(0).ValueStr(row), record.Column(1).ValueStr(row))
	}
	return nil
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
