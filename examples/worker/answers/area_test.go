package answers_test

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/functions"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

const (
	areaRows    = 1024
	areaRounds  = 5
	areaBatches = 200
)

// BenchmarkArea times ST_Area on the same batch of Presto's bytes from Go and through C, by turns.
// Each figure is the processor time of the fastest round, with the garbage collector's.
func BenchmarkArea(b *testing.B) {
	for _, vertices := range []int{5, 20, 100} {
		b.Run(fmt.Sprint(vertices, "_vertices"), func(b *testing.B) {
			record, wkt := regularPolygons(vertices)
			defer record.Release()
			file := fileOf(b, wkt)
			area, err := functions.Registry().Call("ST_Area", registry.Column(0, types.GeometryType))
			require.NoError(b, err)
			evaluator := registry.NewArrowEvaluator(serde.PrestoBytes, nil, area)
			defer evaluator.Close()
			fromGo, fromC := math.Inf(1), math.Inf(1)
			for b.Loop() {
				output, _ := run(b, "area", file, strconv.Itoa(areaRounds), strconv.Itoa(areaBatches))
				nanoseconds, err := strconv.ParseFloat(strings.TrimSpace(output), 64)
				require.NoError(b, err)
				fromC = min(fromC, nanoseconds)
				for range areaRounds {
					fromGo = min(fromGo, timeRound(b, evaluator, record))
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(fromGo, "go-ns/row")
			b.ReportMetric(fromC, "c-ns/row")
			b.ReportMetric(fromC/fromGo, "c/go")
		})
	}
}

func timeRound(b *testing.B, evaluator *registry.ArrowEvaluator, record arrow.RecordBatch) (nanosecondsPerRow float64) {
	ctx, began := b.Context(), processorTime(b)
	for range areaBatches {
		areas, err := evaluator.Evaluate(ctx, record, nil)
		if err != nil {
			b.Fatal(err)
		}
		areas.Release()
	}
	return float64(processorTime(b)-began) / areaBatches / areaRows
}

func processorTime(b *testing.B) (nanoseconds int64) {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return usage.Utime.Nano() + usage.Stime.Nano()
}

// regularPolygons counts the closing vertex among the vertices.
func regularPolygons(vertices int) (record arrow.RecordBatch, wkt []string) {
	builder := array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema([]arrow.Field{{Type: arrow.BinaryTypes.Binary}}, nil))
	defer builder.Release()
	var arena types.Arena
	for row := range areaRows {
		var xy []float64
		for i := range vertices {
			sin, cos := math.Sincos(2 * math.Pi * float64(i%(vertices-1)) / float64(vertices-1))
			xy = append(xy, float64(row)+sin, cos)
		}
		polygon := arena.Polygon(xy, []int32{int32(vertices)})
		builder.Field(0).(*array.BinaryBuilder).Append(serde.AppendPresto(nil, polygon))
		wkt = append(wkt, string(serde.AppendExactWKT(nil, polygon)))
	}
	return builder.NewRecordBatch(), wkt
}
