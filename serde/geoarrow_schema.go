package serde

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/rhumb-geo/rhumb/internal/rows/arrowbridge"
	"github.com/rhumb-geo/rhumb/internal/rows/provenance"
	"github.com/rhumb-geo/rhumb/types"
)

// GeometryEncoding says how an [ArrowWriter] stores geometry.
type GeometryEncoding uint8

const (
	// GeoArrowWKB is geoarrow.wkb, with rings in the order that they have.
	GeoArrowWKB GeometryEncoding = iota
	// GeoArrowWKT is geoarrow.wkt, with the same rings and every digit.
	GeoArrowWKT
	// GeoArrowSeparate is the native layout that [types.Field.Kinds] calls for, with a column each for x,
	// y, Z and M: a single kind's own, or geoarrow.geometry for several. Where the kinds are unknown or
	// collections nest there is none, and WKB is used. A row of an undeclared kind is an error.
	GeoArrowSeparate
	// GeoArrowInterleaved is GeoArrowSeparate with the ordinates side by side.
	GeoArrowInterleaved
	// PrestoBytes is Presto's serialized form in a binary array. It also keeps a timestamp with time zone packed as
	// Presto packs it, where the encodings above give an Arrow timestamp.
	PrestoBytes
	// WorkerWKB is GeoArrowWKB, except that it keeps a timestamp with time zone packed.
	WorkerWKB
)

// arrowLayout is how an Arrow field holds geometry. The first seven are the native layouts of each types.Kind.
type arrowLayout uint8

const (
	mixedLayout arrowLayout = iota + arrowLayout(types.GeometryCollection) + 1
	boxLayout
	wkbLayout
	wktLayout
	prestoLayout
	notGeometry
)

var layoutExtensions = [...]string{
	"geoarrow.point", "geoarrow.multipoint", "geoarrow.linestring", "geoarrow.multilinestring", "geoarrow.polygon",
	"geoarrow.multipolygon", "geoarrow.geometrycollection", "geoarrow.geometry", "geoarrow.box", "geoarrow.wkb",
	"geoarrow.wkt",
}

// listNames gives, for each kind but collections, GeoArrow's names of the lists around its coordinates.
var listNames = [...][]string{
	types.Point: nil, types.MultiPoint: {"points"}, types.LineString: {"vertices"},
	types.MultiLineString: {"linestrings", "vertices"}, types.Polygon: {"rings", "vertices"},
	types.MultiPolygon: {"polygons", "rings", "vertices"},
}

// unionKinds lists the kinds in the order of a union's type codes, which start at 1.
var unionKinds = [...]types.Kind{
	types.Point, types.LineString, types.Polygon, types.MultiPoint, types.MultiLineString, types.MultiPolygon,
	types.GeometryCollection,
}

// unionDimensionStep is what a type code gains with Z, twice with M, and three times with both.
const unionDimensionStep = 10

func layoutOf(field arrow.Field) arrowLayout {
	name, _ := arrowbridge.ExtensionOf(field)
	if name == "ogc.wkb" { // GDAL's older name
		return wkbLayout
	}
	for l, known := range layoutExtensions {
		if name == known {
			return arrowLayout(l)
		}
	}
	name, _ = field.Metadata.GetValue(arrowbridge.TypeKey)
	if name == types.GeometryType.String() || name == types.SphericalGeographyType.String() {
		return prestoLayout
	}
	return notGeometry
}

// geoArrowMetadata is an extension's metadata.
type geoArrowMetadata struct {
	CRS     json.RawMessage `json:"crs,omitempty"`
	CRSType string          `json:"crs_type,omitempty"`
	Edges   string          `json:"edges,omitempty"`
}

// importGeometryField is an [arrowbridge.GeometryImporter].
func importGeometryField(field arrow.Field) (_ types.Field, isGeometry bool, _ error) {
	l := layoutOf(field)
	if l == notGeometry {
		return types.Field{}, false, nil
	}
	imported, err := geometryField(field, l)
	return imported, true, err
}

func geometryField(field arrow.Field, l arrowLayout) (types.Field, error) {
	imported := types.Field{Type: types.GeometryType}
	kinds, ok := storedKinds(l, provenance.StorageOf(field.Type))
	if !ok {
		return imported, badStorage(l, provenance.StorageOf(field.Type))
	}
	imported.Kinds = kinds
	var metadata geoArrowMetadata
	if _, text := arrowbridge.ExtensionOf(field); text != "" {
		if err := json.Unmarshal([]byte(text), &metadata); err != nil {
			return imported, types.Errorf(types.GenericUserError, "bad GeoArrow metadata: %w", err)
		}
	}
	if len(metadata.CRS) > 0 && json.Unmarshal(metadata.CRS, &imported.CRS) != nil {
		imported.CRS = string(metadata.CRS) // PROJJSON, not a string
	}
	if name, _ := field.Metadata.GetValue(arrowbridge.TypeKey); name == types.SphericalGeographyType.String() {
		metadata.Edges = "spherical"
	}
	switch metadata.Edges {
	case "", "planar":
	case "spherical":
		imported.Type = types.SphericalGeographyType
	case "vincenty", "thomas", "andoyer", "karney":
		imported.Type = types.SphericalGeographyType
		imported = provenance.With(imported, provenance.Facts{Geo: provenance.Members{"edges": json.RawMessage(`"` + metadata.Edges + `"`)}})
	default:
		return imported, types.Errorf(types.NotSupported, "edges %q are unknown", metadata.Edges)
	}
	return imported, nil
}

func badStorage(l arrowLayout, storage arrow.DataType) error {
	if l >= prestoLayout {
		return arrowbridge.Mismatch(storage, types.GeometryType)
	}
	return types.Errorf(types.GenericUserError, "%s cannot be stored as %s", layoutExtensions[l], storage)
}

// storedKinds reports whether storage fits the layout, and which kinds it can then hold.
func storedKinds(l arrowLayout, storage arrow.DataType) (kinds types.KindSet, ok bool) {
	switch l {
	case wkbLayout, prestoLayout, notGeometry:
		return 0, arrowbridge.NaturalType(storage) == types.Varbinary
	case wktLayout:
		return 0, arrowbridge.IsText(storage)
	case boxLayout:
		fields := arrowbridge.FieldsOf(storage)
		return types.KindsOf(types.Polygon, types.MultiPolygon),
			storage.ID() == arrow.STRUCT && len(fields) >= 4 && len(fields)%2 == 0 && allDoubles(fields)
	case mixedLayout:
		return unionStoredKinds(storage)
	case arrowLayout(types.GeometryCollection):
		if !isOffsetList(storage) {
			return 0, false
		}
		members, ok := unionStoredKinds(provenance.StorageOf(storage.(arrow.ListLikeType).Elem()))
		return types.KindsOf(types.GeometryCollection).In(members.Dimensions()), ok && !members.Has(types.GeometryCollection)
	}
	for range listNames[l] {
		if !isOffsetList(storage) {
			return 0, false
		}
		storage = storage.(arrow.ListLikeType).Elem()
	}
	if !isCoordinates(storage) {
		return 0, false
	}
	dimensions, _ := extraAxes(storage)
	return types.KindsOf(types.Kind(l)).In(dimensions), true
}

func unionStoredKinds(storage arrow.DataType) (kinds types.KindSet, ok bool) {
	union, ok := storage.(*arrow.DenseUnionType)
	if !ok {
		return 0, false
	}
	for i, field := range union.Fields() {
		code := union.TypeCodes()[i] % unionDimensionStep
		if code < 1 || int(code) > len(unionKinds) {
			return 0, false
		}
		kind, ok := storedKinds(arrowLayout(unionKinds[code-1]), field.Type)
		if !ok {
			return 0, false
		}
		kinds |= kind
	}
	return kinds, true
}

func isOffsetList(t arrow.DataType) bool { return t.ID() == arrow.LIST || t.ID() == arrow.LARGE_LIST }

func isCoordinates(t arrow.DataType) bool {
	switch t := t.(type) {
	case *arrow.FixedSizeListType:
		return t.Len() >= 2 && t.Len() <= 4 && t.Elem().ID() == arrow.FLOAT64
	case *arrow.StructType:
		x, y := axisFields(t)
		return t.NumFields() >= 2 && t.NumFields() <= 4 && x != y &&
			t.Field(x).Type.ID() == arrow.FLOAT64 && t.Field(y).Type.ID() == arrow.FLOAT64
	default:
		return false
	}
}

// axisFields finds x and y by name, and failing that takes the first two fields.
func axisFields(t *arrow.StructType) (x, y int) {
	x, hasX := t.FieldIdx("x")
	y, hasY := t.FieldIdx("y")
	if hasX && hasY {
		return x, y
	}
	return 0, 1
}

// axisNames names the ordinates of each of the dimensions, with a letter each.
var axisNames = [...]string{types.XY: "xy", types.XYZ: "xyz", types.XYM: "xym", types.XYZM: "xyzm"}

// extraAxes finds Z and M in coordinates: their fields, or their places among interleaved ordinates.
// A third that is not named m is Z.
func extraAxes(coordinates arrow.DataType) (dimensions types.Dimensions, places []int) {
	if t, ok := coordinates.(*arrow.FixedSizeListType); ok {
		dimensions = [...]types.Dimensions{types.XY, types.XYZ, types.XYZM}[t.Len()-2]
		if dimensions == types.XYZ && t.ElemField().Name == axisNames[types.XYM] {
			dimensions = types.XYM
		}
		return dimensions, []int{2, 3}[:t.Len()-2]
	}
	t := coordinates.(*arrow.StructType)
	x, y := axisFields(t)
	for i, field := range t.Fields() {
		switch {
		case i == x || i == y || field.Type.ID() != arrow.FLOAT64:
		case dimensions == types.XYM:
			dimensions, places = types.XYZM, []int{i, places[0]}
		case dimensions == types.XYZ || field.Name == "m":
			dimensions, places = dimensions|types.XYM, append(places, i)
		default:
			dimensions, places = types.XYZ, []int{i}
		}
	}
	return dimensions, places
}

func allDoubles(fields []arrow.Field) bool {
	for _, field := range fields {
		if field.Type.ID() != arrow.FLOAT64 {
			return false
		}
	}
	return true
}

func exportGeometryField(field types.Field, encoding GeometryEncoding) arrow.Field {
	exported := arrow.Field{Name: field.Name, Type: arrow.BinaryTypes.Binary, Nullable: true}
	l := wkbLayout
	switch {
	case encoding == PrestoBytes:
		exported.Metadata = arrow.NewMetadata([]string{arrowbridge.TypeKey}, []string{field.Type.String()})
		return exported
	case encoding == GeoArrowWKT:
		l, exported.Type = wktLayout, arrow.BinaryTypes.String
	case (encoding == GeoArrowSeparate || encoding == GeoArrowInterleaved) && field.Kinds != 0 && field.Kinds&types.NestedCollections == 0:
		l = mixedLayout
		for _, kind := range unionKinds {
			if field.Kinds == types.KindsOf(kind).In(field.Kinds.Dimensions()) {
				l = arrowLayout(kind)
			}
		}
		exported.Type = nativeType(l, field.Kinds, encoding == GeoArrowInterleaved)
	}
	exported.Metadata = arrow.NewMetadata(
		[]string{arrowbridge.ExtensionNameKey, arrowbridge.ExtensionMetadataKey}, []string{layoutExtensions[l], exportMetadata(field)})
	return exported
}

func exportMetadata(field types.Field) string {
	var metadata geoArrowMetadata
	if strings.HasPrefix(field.CRS, "{") && json.Valid([]byte(field.CRS)) {
		metadata.CRS, metadata.CRSType = json.RawMessage(field.CRS), "projjson"
	} else if field.CRS != "" {
		metadata.CRS, _ = json.Marshal(field.CRS) // a string cannot fail
	}
	if field.Type == types.SphericalGeographyType {
		metadata.Edges = cmp.Or(provenance.Of(field).Geo.Algorithm(), "spherical")
	}
	text, _ := json.Marshal(metadata) // its one raw part is valid
	return string(text)
}

// nativeType returns the storage of a native layout for these kinds. Only the mixed one can hold several.
func nativeType(l arrowLayout, kinds types.KindSet, interleaved bool) arrow.DataType {
	switch l {
	case mixedLayout:
		var fields []arrow.Field
		var codes []arrow.UnionTypeCode
		for dimensions := range types.XYZM + 1 {
			for i, kind := range unionKinds {
				if one := types.KindsOf(kind).In(dimensions); kinds&one != 0 {
					fields = append(fields, arrow.Field{Name: one.String(), Type: nativeType(arrowLayout(kind), one, interleaved), Nullable: true})
					codes = append(codes, arrow.UnionTypeCode(i+1+unionDimensionStep*int(dimensions)))
				}
			}
		}
		return arrow.DenseUnionOf(fields, codes)
	case arrowLayout(types.GeometryCollection):
		members := types.KindsOf(unionKinds[:len(unionKinds)-1]...).In(kinds.Dimensions())
		return arrow.ListOfField(arrow.Field{Name: "geometries", Type: nativeType(mixedLayout, members, interleaved)})
	}
	names := axisNames[kinds.Dimensions()]
	var axes []arrow.Field
	for _, name := range names {
		axes = append(axes, arrow.Field{Name: string(name), Type: arrow.PrimitiveTypes.Float64})
	}
	var t arrow.DataType = arrow.StructOf(axes...)
	if interleaved {
		t = arrow.FixedSizeListOfField(int32(len(names)), arrow.Field{Name: names, Type: arrow.PrimitiveTypes.Float64})
	}
	for i := len(listNames[l]) - 1; i >= 0; i-- {
		t = arrow.ListOfField(arrow.Field{Name: listNames[l][i], Type: t})
	}
	return t
}
