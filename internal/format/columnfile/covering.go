package columnfile

import (
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/rhumb-geo/rhumb/types"
)

// A column that already has the geometry's boxes, as SELECT * of a GeoParquet file gives, serves as its covering.
// Where it came from proves nothing, since a join can put it beside another row's geometry. So every row is checked.

// findBoxes returns the field that has the boxes of a geometry column in a sample of rows, or -1.
func findBoxes(fields []types.Field, sample types.Batch, geometry int, isFree func(field int) bool) int {
	for i, field := range fields {
		if sidesOf(field.Type) != nil && isFree(i) && (sample.Rows == 0 || hasBoxes(sample.Columns[i], sample.Columns[geometry])) {
			return i
		}
	}
	return -1
}

// sidesOf returns where a row type has each of boxSides, or nil if it is no box.
func sidesOf(t *types.Type) (sides []int) {
	parts := t.Fields()
	if len(parts) != 4 && len(parts) != 6 || slices.ContainsFunc(parts, func(part types.Field) bool {
		return part.Type != parts[0].Type || part.Type != types.Real && part.Type != types.Double
	}) {
		return nil
	}
	for _, side := range boxSides {
		sides = append(sides, slices.IndexFunc(parts, func(part types.Field) bool { return part.Name == side }))
	}
	if slices.Contains(sides, -1) {
		return nil
	}
	return sides
}

// hasBoxes reports whether each row's box holds its geometry, with no more to spare than a few roundings to floats.
func hasBoxes(boxes, geometries *types.Column) bool {
	const slack = 0x1p-20 // a float's step is at most 2⁻²³ of it, so this is eight or more
	sides := sidesOf(boxes.Type())
	for row := range int32(geometries.Len()) {
		if geometries.IsNull(row) {
			continue
		}
		box := types.At[types.Geometry](geometries, row).Box()
		if box.IsEmpty() {
			continue
		}
		if boxes.IsNull(row) {
			return false
		}
		parts, at := types.At[types.Row](boxes, row).Fields()
		for i, exact := range [4]float64{box.XMin, box.YMin, box.XMax, box.YMax} {
			spare := floatAt(parts[sides[i]], at) - exact
			if isLow := i < 2; isLow {
				spare = -spare
			}
			if !(spare >= 0 && spare <= slack*max(math.Abs(exact), 1)) {
				return false
			}
		}
	}
	return true
}

// floatAt returns NaN for NULL.
func floatAt(column *types.Column, row int32) float64 {
	switch {
	case column.IsNull(row):
		return math.NaN()
	case column.Type() == types.Real:
		return float64(types.At[float32](column, row))
	default:
		return types.At[float64](column, row)
	}
}

func newCovering(name string) *covering {
	c := &covering{Box: map[string][]string{}}
	for _, side := range boxSides {
		c.Box[side] = []string{name, side}
	}
	return c
}

func coveringType() *arrow.StructType {
	var sides []arrow.Field
	for _, side := range boxSides {
		sides = append(sides, arrow.Field{Name: side, Type: arrow.PrimitiveTypes.Float32, Nullable: true})
	}
	return arrow.StructOf(sides...)
}

// coveringOf returns each row's box, rounded outwards to floats. An empty geometry's is NaN.
func coveringOf(column *types.Column) arrow.Array {
	builder := array.NewStructBuilder(memory.DefaultAllocator, coveringType())
	defer builder.Release()
	builder.Reserve(column.Len())
	values := types.Values[types.Geometry](column)
	for row, position := range column.Positions() {
		if column.IsNull(int32(row)) {
			builder.AppendNull()
			continue
		}
		builder.Append(true)
		box := values[position].Box()
		for i, side := range [4]float32{-roundUp(-box.XMin), -roundUp(-box.YMin), roundUp(box.XMax), roundUp(box.YMax)} {
			if box.IsEmpty() {
				side = float32(math.NaN())
			}
			builder.FieldBuilder(i).(*array.Float32Builder).Append(side)
		}
	}
	return builder.NewArray()
}

func roundUp(v float64) float32 {
	if rounded := float32(v); float64(rounded) >= v {
		return rounded
	}
	return math.Nextafter32(float32(v), float32(math.Inf(1)))
}
