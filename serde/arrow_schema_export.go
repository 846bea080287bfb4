package serde

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/rhumb-geo/rhumb/internal/base/provenance"
	"github.com/rhumb-geo/rhumb/types"
)

// FieldsToArrow returns the schema that an [ArrowWriter] gives the fields.
func FieldsToArrow(fields []types.Field, encoding GeometryEncoding) *arrow.Schema {
	return arrow.NewSchema(exportFields(fields, encoding), nil)
}

func exportFields(fields []types.Field, encoding GeometryEncoding) []arrow.Field {
	exported := make([]arrow.Field, len(fields))
	for i, field := range fields {
		exported[i] = exportField(field, encoding)
	}
	return exported
}

func exportField(field types.Field, encoding GeometryEncoding) arrow.Field {
	if raw := provenance.Of(&field).Raw; raw != nil {
		stored := *raw
		stored.Name = field.Name
		return stored
	}
	if field.IsSpatial() {
		return exportGeometryField(field, encoding)
	}
	exported, t := arrow.Field{Name: field.Name, Nullable: true}, field.Type
	switch {
	case t.Element() != nil:
		exported.Type = arrow.ListOfField(exportField(types.Field{Name: "item", Type: t.Element()}, encoding))
	case t.Fields() != nil:
		fields := exportFields(t.Fields(), encoding)
		for i := range fields {
			if fields[i].Name == "" {
				fields[i].Name = fmt.Sprint("field", i)
			}
		}
		exported.Type = arrow.StructOf(fields...)
	case t == types.DateType:
		exported.Type = arrow.FixedWidthTypes.Date32
	case t == types.TimestampType:
		exported.Type = &arrow.TimestampType{Unit: arrow.Millisecond}
	default:
		exported.Type = physicalArrowType(t.Physical())
		if t != t.Physical() {
			exported.Metadata = arrow.NewMetadata([]string{arrowTypeKey}, []string{t.String()})
		}
	}
	return exported
}

func physicalArrowType(physical *types.Type) arrow.DataType {
	for _, candidate := range []arrow.DataType{
		arrow.FixedWidthTypes.Boolean, arrow.PrimitiveTypes.Int8, arrow.PrimitiveTypes.Int16,
		arrow.PrimitiveTypes.Int32, arrow.PrimitiveTypes.Int64, arrow.PrimitiveTypes.Float32,
		arrow.PrimitiveTypes.Float64, arrow.BinaryTypes.String, arrow.BinaryTypes.Binary,
	} {
		if naturalType(candidate) == physical {
			return candidate
		}
	}
	return arrow.Null
}
