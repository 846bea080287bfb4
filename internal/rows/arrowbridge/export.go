package arrowbridge

import (
	"cmp"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/rhumb-geo/rhumb/internal/rows/provenance"
	"github.com/rhumb-geo/rhumb/types"
)

// Conventions says how an [Encoder] stores what Arrow has no one type for.
type Conventions struct {
	ImportGeometry GeometryImporter
	ExportGeometry func(types.Field) arrow.Field
	EncodeGeometry GeometryEncoder
	// PacksZones keeps timestamp with time zone as Presto's int64, which has each row's zone.
	PacksZones bool
}

// exportField returns the Arrow field that the values came in, as far as that is known, and otherwise
// the usual one for their type.
func (e *Encoder) exportField(field types.Field, facts provenance.Facts) arrow.Field {
	t := field.Type
	if facts.SQL != nil && !facts.SQL.Equal(t) {
		facts = provenance.Facts{}
	}
	exported := arrow.Field{Name: field.Name, Type: facts.Arrow.Type, Nullable: !facts.Required, Metadata: facts.Arrow.Metadata}
	switch {
	case field.IsSpatial():
		geometry := e.ExportGeometry(field)
		exported.Type = geometry.Type
		exported.Metadata = withMetadata(exported.Metadata, geometry.Metadata.Keys(), geometry.Metadata.Values())
		return exported
	case t.Physical().Element() != nil || t.Physical().Fields() != nil || len(facts.Parts) > 0:
		exported.Type = e.exportNested(field, facts)
	case exported.Type == nil || e.PacksZones && t == types.ZonedTimestampType:
		exported.Type = e.usualType(t)
		if !NaturalType(exported.Type).Equal(t) {
			exported.Metadata = withMetadata(exported.Metadata, []string{TypeKey}, []string{t.String()})
		}
		return exported
	default:
		exported.Type = provenance.StorageOf(exported.Type)
	}
	exported.Type = e.encodedAsBefore(exported.Type, facts)
	return exported
}

func (e *Encoder) exportNested(field types.Field, facts provenance.Facts) arrow.DataType {
	t := field.Type
	layout, parts := provenance.StorageOf(facts.Arrow.Type), t.Physical().Fields()
	switch element := t.Physical().Element(); {
	case t.IsMap():
		layout, parts = cmp.Or[arrow.DataType](layout, new(arrow.MapType)), element.Fields()
	case element != nil:
		layout = cmp.Or[arrow.DataType](layout, new(arrow.ListType))
		parts = []types.Field{{Name: cmp.Or(elementName(facts), "item"), Type: element}}
	}
	exported := make([]arrow.Field, len(parts))
	for i, part := range parts {
		own := facts.Part(i)
		part.Name, part.CRS, part.Kinds = cmp.Or(part.Name, fmt.Sprint("field", i)), cmp.Or(part.CRS, field.CRS), 0
		if part.IsSpatial() && own.Arrow.Type != nil {
			// An array's type has no place for its elements' CRS.
			stored, _, _ := e.ImportGeometry(own.Arrow)
			part.CRS = cmp.Or(stored.CRS, part.CRS)
		}
		exported[i] = e.exportField(part, own)
	}
	return WithParts(layout, exported)
}

func elementName(facts provenance.Facts) string {
	if list, ok := facts.Arrow.Type.(arrow.ListLikeType); ok {
		return list.ElemField().Name
	}
	return ""
}

// encodedAsBefore puts the values into the dictionary or the runs that they came in.
func (e *Encoder) encodedAsBefore(values arrow.DataType, facts provenance.Facts) arrow.DataType {
	switch t := facts.Arrow.Type.(type) {
	case *arrow.RunEndEncodedType:
		return arrow.RunEndEncodedOf(t.RunEnds(), values)
	case *arrow.DictionaryType:
		if _, nested := values.(arrow.NestedType); nested || values.ID() == arrow.BOOL || values.ID() == arrow.NULL {
			return values // entries are told apart by their bytes, which these lack
		}
		d := newDictionary(t, values, facts.Dictionaries)
		e.dictionaries[d.typ] = d
		return d.typ
	}
	return values
}

func (e *Encoder) usualType(t *types.Type) arrow.DataType {
	switch kind := t.WithPrecision(types.Milliseconds); {
	case t.IsDecimal() && t.Precision() > types.DecimalDigits:
		return &arrow.Decimal256Type{Precision: int32(t.Precision()), Scale: int32(t.Scale())}
	case t.IsDecimal():
		return &arrow.Decimal128Type{Precision: int32(t.Precision()), Scale: int32(t.Scale())}
	case t == types.DateType:
		return arrow.FixedWidthTypes.Date32
	case t == types.DayIntervalType:
		return arrow.FixedWidthTypes.Duration_ms
	case t == types.TimeType:
		return arrow.FixedWidthTypes.Time32ms
	case kind == types.TimeType:
		return &arrow.Time64Type{Unit: unitOf(t)}
	case kind == types.TimestampType:
		return &arrow.TimestampType{Unit: unitOf(t)}
	case kind == types.ZonedTimestampType && (t.IsPrecise() || !e.PacksZones):
		return &arrow.TimestampType{Unit: unitOf(t), TimeZone: "UTC"}
	}
	for _, candidate := range []arrow.DataType{
		arrow.FixedWidthTypes.Boolean, arrow.PrimitiveTypes.Int8, arrow.PrimitiveTypes.Int16,
		arrow.PrimitiveTypes.Int32, arrow.PrimitiveTypes.Int64, arrow.PrimitiveTypes.Float32,
		arrow.PrimitiveTypes.Float64, arrow.BinaryTypes.String, arrow.BinaryTypes.Binary,
	} {
		if NaturalType(candidate) == t.Physical() {
			return candidate
		}
	}
	return arrow.Null
}
