package columnfile

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/rhumb-geo/rhumb/internal/rows/arrowbridge"
	"github.com/rhumb-geo/rhumb/internal/rows/crs"
	"github.com/rhumb-geo/rhumb/internal/rows/provenance"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// geometryWriter stores one geometry column of a Parquet file, and gathers its metadata.
type geometryWriter struct {
	index int
	field types.Field
	geo   geoColumn
	// derived is the number of the field that holds the covering or the true kinds, and 0 without one.
	derived int
	native  *serde.ArrowWriter // of the column and its kinds; nil for WKB
	arena   types.Arena
	namesM  bool // which GeoParquet does from 2.0 on

	extent            types.Box
	kinds, groupKinds types.KindSet
}

// newGeometryWriter sets field index of the stored fields, and appends the one that it derives.
// With options.Native, the field's kinds are exact.
func newGeometryWriter(
	index int, field types.Field, stored []arrow.Field, options WriterOptions,
) (*geometryWriter, []arrow.Field) {
	g := &geometryWriter{index: index, field: field, geo: geoColumn{Encoding: wkbEncoding}, extent: types.EmptyBox()}
	g.namesM = options.Version == "2.0"
	g.setCRS(options.Warn)
	planar := field.Type == types.GeometryType
	if !planar {
		g.geo.Edges = "spherical"
	}
	if kind, ok := nativeKind(field.Kinds); options.Native && ok {
		return g, g.storeNatively(kind, stored)
	}
	if options.Native {
		options.Warn(fmt.Sprintf("column %s stays WKB, since no native layout holds %s", field.Name, field.Kinds))
	}
	if options.Version == "2.0" {
		stored[index].Type, stored[index].Metadata = g.logicalType(stored[index]),
			provenance.FilterMetadata(stored[index].Metadata, func(key, _ string) bool { return !provenance.IsAboutType(key) })
	}
	// The box of a spherical geometry's vertices does not hold its edges, so it gets no covering.
	if options.Version != "1.0" && planar {
		name := freeName(stored, "bbox", field.Name+"_bbox")
		g.geo.Covering, g.derived = &covering{Box: map[string][]string{}}, len(stored)
		for _, side := range boxSides {
			g.geo.Covering.Box[side] = []string{name, side}
		}
		stored = append(stored, arrow.Field{Name: name, Type: coveringType(), Nullable: stored[index].Nullable})
	}
	return g, stored
}

func (g *geometryWriter) storeNatively(kind types.Kind, stored []arrow.Field) []arrow.Field {
	uniform := g.field
	uniform.Kinds, g.geo.Encoding = types.KindsOf(kind).In(g.field.Kinds.Dimensions()), strings.ToLower(kind.String())
	kinds := types.Field{Name: freeName(stored, g.field.Name+"_kind"), Type: types.Varchar}
	g.native = serde.NewArrowWriter([]types.Field{uniform, kinds}, serde.GeoArrowSeparate, nil)
	stored[g.index] = g.native.Schema().Field(0)
	if g.field.Kinds&^uniform.Kinds == 0 {
		return stored
	}
	g.geo.KindColumn, g.derived = kinds.Name, len(stored)
	return append(stored, g.native.Schema().Field(1))
}

func (g *geometryWriter) setCRS(warn table.Warn) {
	switch declared := g.field.CRS; {
	case strings.HasPrefix(declared, "{") && json.Valid([]byte(declared)):
		g.geo.CRS = json.RawMessage(declared)
	case crs.Same(declared, types.CRS84), declared == "" && g.field.Type == types.SphericalGeographyType:
	case declared == "":
		g.geo.CRS = json.RawMessage("null")
	default:
		g.geo.CRS, g.geo.CRSText = json.RawMessage("null"), declared
		warn(fmt.Sprintf("column %s: GeoParquet takes a CRS as PROJJSON, so other programs may find %s unknown",
			g.field.Name, crs.Name(declared)))
	}
}

// encode sets the arrays of a native column and of what is derived from the column.
func (g *geometryWriter) encode(column *types.Column, arrays []arrow.Array) (err error) {
	values := types.Values[types.Geometry](column)
	for row, position := range column.Positions() {
		if !column.IsNull(int32(row)) {
			g.groupKinds = g.groupKinds.With(values[position])
			if box := values[position].Box(); !box.IsEmpty() {
				g.extent = g.extent.Union(box)
			}
		}
	}
	if g.geo.Covering != nil {
		arrays[g.derived] = coveringOf(column)
	}
	if g.geo.KindColumn != "" {
		var kinds *types.Column
		g.arena.Reset()
		column, kinds = promote(&g.arena, column)
		arrays[g.derived], err = g.native.WriteColumn(1, kinds, nil)
	}
	if g.native != nil && err == nil {
		arrays[g.index], err = g.native.WriteColumn(0, column, nil)
	}
	return err
}

func (g *geometryWriter) endGroup() {
	g.geo.GroupTypes = append(g.geo.GroupTypes, g.groupKinds.Names())
	g.kinds, g.groupKinds = g.kinds|g.groupKinds, 0
}

func (g *geometryWriter) metadata() *geoColumn {
	g.geo.GeometryTypes = g.kinds.Names()
	if g.geo.KindColumn != "" {
		kind, _ := g.geo.nativeKind()
		g.geo.GeometryTypes = types.KindsOf(kind).In(g.kinds.Dimensions()).Names() // what other readers find
	}
	if g.kinds.Dimensions()&types.XYM != 0 && !g.namesM {
		g.geo.GeometryTypes = []string{} // unknown, which is all that is true and allowed
	}
	box := []*float64{&g.extent.XMin, &g.extent.YMin, &g.extent.XMax, &g.extent.YMax}
	if g.geo.Edges == "" && !slices.ContainsFunc(box, func(side *float64) bool { return math.IsInf(*side, 0) }) {
		g.geo.Box = box
	}
	return &g.geo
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

func (g *geometryWriter) logicalType(wkb arrow.Field) *logicalType {
	declared := cmp.Or(g.field.CRS, unknownSRID)
	if len(g.geo.CRS) == 0 || crs.Same(declared, types.CRS84) {
		declared = "" // the default
	}
	t := &logicalType{ExtensionBase: arrow.ExtensionBase{Storage: wkb.Type}, logical: schema.GeometryLogicalType{Crs: declared}}
	t.name, t.metadata = arrowbridge.ExtensionOf(wkb)
	if g.geo.Edges != "" {
		t.logical = schema.GeographyLogicalType{Crs: declared}
	}
	return t
}
