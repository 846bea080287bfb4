package columnfile

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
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
	// derived is the number of the field that holds the covering or the true kinds, and -1 without one.
	derived int
	// isCoveringGiven says that the covering is one of the table's own columns.
	isCoveringGiven bool
	native          *serde.ArrowWriter // of the column and its kinds; nil for WKB
	arena           types.Arena
	namesM          bool // which GeoParquet does from 2.0 on

	extent            types.Box
	lowZM, highZM     [2]float64
	kinds, groupKinds types.KindSet
}

// newGeometryWriter sets field index of the stored fields, and appends the one that it derives.
// With options.Native, the field's kinds are exact. boxes is the field that seems to hold its boxes, or -1.
func newGeometryWriter(
	index, boxes int, isPrimary bool, field types.Field, stored []arrow.Field, options WriterOptions,
) (*geometryWriter, []arrow.Field) {
	g := &geometryWriter{index: index, field: field, geo: describeGeometry(field, options.Version, options.Warn), derived: -1}
	g.extent, g.lowZM, g.highZM = types.EmptyBox(), [2]float64{math.Inf(1), math.Inf(1)}, [2]float64{math.Inf(-1), math.Inf(-1)}
	g.namesM = options.Version == "2.0"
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
	switch {
	case options.Version == "1.0" || g.geo.Edges != "":
	case boxes >= 0:
		g.geo.Covering, g.derived, g.isCoveringGiven = newCovering(stored[boxes].Name), boxes, true
	case isPrimary: // GeoPandas shows any other's as one more column
		name := freeName(stored, "bbox", field.Name+"_bbox")
		g.geo.Covering, g.derived = newCovering(name), len(stored)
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

// describeGeometry returns what is known of a column before its rows are.
func describeGeometry(field types.Field, version string, warn table.Warn) geoColumn {
	geo := geoColumn{Encoding: wkbEncoding, GeometryTypes: []string{}, Others: provenance.Of(field).Geo}
	if field.Type == types.SphericalGeographyType {
		geo.Edges = cmp.Or(geo.Others.Text("edges"), sphericalEdges)
	}
	if geo.Edges != "" && geo.Edges != sphericalEdges && version != "2.0" {
		// Before 2.0, all edges that are not planar go by one name.
		geo.Edges, geo.Others = sphericalEdges, withMembers(geo.Others, provenance.Members{"algorithm": geo.Others["edges"]})
	}
	var err error
	if geo.CRS, err = projJSONOf(field); err != nil {
		geo.CRS, geo.CRSText = json.RawMessage("null"), field.CRS
		warn(err.Error() + "; other programs may find it unknown")
	}
	return geo
}

const sphericalEdges = "spherical"

// projJSONOf returns the value of [geoColumn.CRS].
func projJSONOf(field types.Field) (json.RawMessage, error) {
	switch declared := field.CRS; {
	case strings.HasPrefix(declared, "{") && json.Valid([]byte(declared)):
		return json.RawMessage(declared), nil
	case declared == "" && field.Type == types.GeometryType:
		return json.RawMessage("null"), nil
	case declared == "", crs.Same(declared, types.CRS84):
		return nil, nil
	}
	definition, err := crs.PROJJSON(field.CRS)
	if err != nil {
		return nil, types.Errorf(types.GenericUserError, "column %s: GeoParquet takes a CRS as PROJJSON, and there is none for %s: %v",
			field.Name, crs.Name(field.CRS), err)
	}
	return json.RawMessage(definition), nil
}

// encode sets the arrays of a native column and of what is derived from the column.
func (g *geometryWriter) encode(batch types.Batch, arrays []arrow.Array) (err error) {
	column := batch.Columns[g.index]
	values := types.Values[types.Geometry](column)
	for row, position := range column.Positions() {
		if !column.IsNull(int32(row)) {
			g.groupKinds = g.groupKinds.With(values[position])
			if box := values[position].Box(); !box.IsEmpty() {
				g.extent = g.extent.Union(box)
			}
			if values[position].Dimensions()&types.XYZ != 0 {
				g.extendZM(values[position])
			}
		}
	}
	switch {
	case g.geo.Covering == nil:
	case !g.isCoveringGiven:
		arrays[g.derived] = coveringOf(column)
	case !hasBoxes(batch.Columns[g.derived], column):
		g.geo.Covering = nil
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

// extendZM takes in a geometry that has Z. An extent cannot have M without it.
func (g *geometryWriter) extendZM(shape types.Geometry) {
	for i, ordinate := range shape.ZM() {
		if axis := i % shape.Dimensions().Extra(); !math.IsNaN(ordinate) {
			g.lowZM[axis], g.highZM[axis] = min(g.lowZM[axis], ordinate), max(g.highZM[axis], ordinate)
		}
	}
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
	low, high := []*float64{&g.extent.XMin, &g.extent.YMin}, []*float64{&g.extent.XMax, &g.extent.YMax}
	axes := 1
	if g.namesM && g.kinds&(^types.NestedCollections).In(types.XYM) == 0 { // and so the range of M is whole
		axes = 2
	}
	for axis := 0; axis < axes && !math.IsInf(g.lowZM[axis], 0) && !math.IsInf(g.highZM[axis], 0); axis++ {
		low, high = append(low, &g.lowZM[axis]), append(high, &g.highZM[axis])
	}
	box := slices.Concat(low, high)
	if g.geo.Edges == "" && !slices.ContainsFunc(box, func(side *float64) bool { return math.IsInf(*side, 0) || math.IsNaN(*side) }) {
		g.geo.Box = box
	}
	return &g.geo
}

func (g *geometryWriter) logicalType(wkb arrow.Field) *logicalType {
	declared := string(g.geo.CRS)
	if declared == "null" {
		declared = unknownSRID
	} else if crs.Name(declared) == types.CRS84 {
		declared = "" // the default
	}
	t := &logicalType{ExtensionBase: arrow.ExtensionBase{Storage: wkb.Type}, logical: schema.GeometryLogicalType{Crs: declared}}
	t.name, t.metadata = arrowbridge.ExtensionOf(wkb)
	if g.geo.Edges != "" {
		algorithm := schema.GeographyEdgeInterpolationAlgorithm(g.geo.Others.Algorithm())
		t.logical = schema.GeographyLogicalType{Crs: declared, Algorithm: algorithm}
	}
	return t
}
