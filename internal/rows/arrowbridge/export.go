package arrowbridge

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/rhumb-geo/rhumb/internal/rows/provenance"
	"github.com/rhumb-geo/rhumb/types"
)

// ExportFields returns the Arrow fields that an [Encoder] writes these as. geometry does so for one that is spatial.
func ExportFields(fields []types.Field, geometry func(types.Field) arrow.Field) []arrow.Field {
	exported := make([]arrow.Field, len(fields))
	for i, field := range fields {
		exported[i] = exportField(field, geometry)
	}
	return exported
}

func exportField(field types.Field, geometry func(types.Field) arrow.Field) arrow.Field {
	if raw := provenance.Of(field).Raw; raw != nil {
		stored := *raw
		stored.Name = field.Name
		return stored
	}
	if field.IsSpatial() {
		return geometry(field)
	}
	exported, t := arrow.Field{Name: field.Name, Nullable: true}, field.Type
	switch {
	case t.Element() != nil:
		exported.Type = arrow.ListOfField(exportField(types.Field{Name: "item", Type: t.Element()}, geometry))
	case t.Fields() != nil:
		fields := ExportFields(t.Fields(), geometry)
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
			exported.Metadata = arrow.NewMetadata([]string{TypeKey}, []string{t.String()})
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
		if NaturalType(candidate) == physical {
			return candidate
		}
	}
	return arrow.Null
}
