package columnar_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/rhumb-geo/rhumb/columnar"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

// Write three cities, each in a row group of its own, and read only the groups near Paris.
func Example() {
	file, err := os.CreateTemp("", "cities-*.parquet")
	check(err)
	defer os.Remove(file.Name())

	var arena types.Arena
	points := []types.Geometry{arena.Point(-77.04, -12.05), arena.Point(2.35, 48.86), arena.Point(139.69, 35.69)}
	fields := []types.Field{{Name: "name", Type: types.Varchar}, {Name: "geometry", Type: types.GeometryType, CRS: types.CRS84}}
	sink, err := columnar.NewWriter(file, fields, columnar.WriterOptions{RowGroupRows: 1})
	check(err)
	check(sink.Write(types.Batch{Rows: 3, Columns: []*types.Column{
		types.ColumnOf("Lima", "Paris", "Tokyo"), types.NewColumn(types.GeometryType, points, nil),
	}}))
	check(sink.Finish())
	check(file.Close())

	source, err := columnar.Open(file.Name(), nil)
	check(err)
	scan, err := source.Scan(context.Background(), columnar.Request{
		Columns:    []int{0, 1},
		BoxFilters: []types.BoxFilter{{Field: 1, Box: types.Box{XMin: 2, YMin: 48, XMax: 3, YMax: 49}}},
	})
	check(err)
	defer scan.Close()
	for reader := scan.NewReader(); ; {
		batch, _, err := reader.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		check(err)
		for row := range int32(batch.Rows) {
			point := types.At[types.Geometry](batch.Columns[1], row)
			fmt.Println(types.At[string](batch.Columns[0], row), string(serde.AppendWKT(nil, point)))
		}
	}
	// Output: Paris POINT (2.35 48.86)
}
