package columnfile

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/rhumb-geo/rhumb/internal/rows/arrowbridge"
	"github.com/rhumb-geo/rhumb/internal/rows/provenance"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// A column is given to arrow-go in a type that Parquet has, and the type that it came in is stored as the
// file's origin: see parquet_origin.go.

// withArrowTypes returns the fields with each Arrow type in their provenance changed. nil stands for the usual one.
func withArrowTypes(fields []types.Field, change func(arrow.DataType) arrow.DataType) []types.Field {
	var changed func(provenance.Facts) provenance.Facts
	changed = func(facts provenance.Facts) provenance.Facts {
		if facts.Arrow.Type != nil {
			facts.Arrow.Type = change(facts.Arrow.Type)
		}
		facts.Parts = slices.Clone(facts.Parts)
		for i, part := range facts.Parts {
			facts.Parts[i] = changed(part)
		}
		return facts
	}
	fields = slices.Clone(fields)
	for i, field := range fields {
		fields[i] = provenance.With(field, changed(provenance.Of(field)))
	}
	return fields
}

// originType keeps the types that a reader can make again of what Parquet stores.
func originType(t arrow.DataType, warn table.Warn) arrow.DataType {
	switch storage := provenance.StorageOf(t); storage.ID() {
	case arrow.SPARSE_UNION, arrow.DENSE_UNION:
		warn(fmt.Sprintf("Parquet has no unions, so %s is written as a struct", storage))
		return nil
	case arrow.INTERVAL_MONTHS, arrow.INTERVAL_DAY_TIME, arrow.INTERVAL_MONTH_DAY_NANO:
		warn(fmt.Sprintf("Parquet has no %s, so it is written as text", storage))
		return nil
	default:
		if t.ID() == arrow.RUN_END_ENCODED {
			return storage
		}
		return t
	}
}

// parquetType keeps the types that Parquet has, and that are not the usual ones of their SQL types.
func parquetType(t arrow.DataType) arrow.DataType {
	storage := provenance.StorageOf(t)
	if dictionary, ok := t.(*arrow.DictionaryType); ok {
		// Its page then has the entries in their order, whether or not a row has them.
		if _, isBinary := storage.(arrow.BinaryDataType); isBinary {
			plain := *dictionary
			plain.ValueType = arrow.BinaryTypes.Binary
			if arrowbridge.IsText(storage) {
				plain.ValueType = arrow.BinaryTypes.String
			}
			return &plain
		}
	}
	if id := storage.ID(); arrow.IsUnsignedInteger(id) || id == arrow.FLOAT16 || id == arrow.FIXED_SIZE_BINARY {
		return storage
	}
	if arrow.TypeEqual(storage, farTimestamp) {
		return storage
	}
	return nil
}

// annotated returns the field with the logical types that arrow-go would not give it.
func annotated(field arrow.Field, facts provenance.Facts, warn table.Warn) arrow.Field {
	if parts := arrowbridge.PartsOf(field.Type); len(parts) > 0 {
		for i := range parts {
			parts[i] = annotated(parts[i], facts.Part(i), warn)
		}
		field.Type = arrowbridge.WithParts(field.Type, parts)
	}
	if field.Type.ID() == arrow.DURATION { // of an interval, which pyarrow too stores as its count
		field.Type = arrow.PrimitiveTypes.Int64
	}
	name, metadata := arrowbridge.ExtensionOf(field)
	logical := facts.Parquet
	switch id := field.Type.ID(); {
	case name == arrowbridge.UUIDExtension && arrow.TypeEqual(field.Type, &arrow.FixedSizeBinaryType{ByteWidth: 16}):
		logical = schema.UUIDLogicalType{}
	case name == provenance.JSONExtension && id == arrow.STRING:
		logical = schema.JSONLogicalType{}
	case id == arrow.STRUCT && (logical != nil || extensions.IsVariantExtensionName(name)):
		variant, err := extensions.NewVariantType(field.Type)
		if err != nil {
			warn("a VARIANT whose layout is not the standard one is written as a struct: " + field.Name)
			return field
		}
		logical, name = schema.VariantLogicalType{}, variant.ExtensionName()
	}
	if logical != nil && field.Type.ID() != arrow.DICTIONARY {
		field.Type = &logicalType{arrow.ExtensionBase{Storage: field.Type}, logical, name, metadata}
	}
	return field
}

// withElementNames names the elements of lists as Parquet does, for the readers that match the origin to it by name.
func withElementNames(field arrow.Field) arrow.Field {
	parts := arrowbridge.PartsOf(field.Type)
	for i := range parts {
		parts[i] = withElementNames(parts[i])
	}
	if len(parts) > 0 {
		if shapeOf(field.Type) == arrow.LIST {
			parts[0].Name = "element"
		}
		field.Type = arrowbridge.WithParts(field.Type, parts)
	}
	return field
}

// logicalType is how arrow-go is told to write one of Parquet's logical types. It is never registered.
type logicalType struct {
	arrow.ExtensionBase
	logical        schema.LogicalType
	name, metadata string
}

type logicalArray struct{ array.ExtensionArrayBase }

func (t *logicalType) ParquetLogicalType() schema.LogicalType { return t.logical }
func (t *logicalType) ExtensionName() string                  { return t.name }
func (t *logicalType) Serialize() string                      { return t.metadata }
func (t *logicalType) ArrayType() reflect.Type                { return reflect.TypeFor[logicalArray]() }

func (t *logicalType) ExtensionEquals(other arrow.ExtensionType) bool {
	return t.name == other.ExtensionName() && t.metadata == other.Serialize()
}

func (t *logicalType) Deserialize(arrow.DataType, string) (arrow.ExtensionType, error) {
	return t, nil
}

// withStructsNulls makes a leaf of long decimals or half floats NULL where a struct around it is. arrow-go takes
// such a leaf that has no NULL to have no slot for a missing struct either, and so shifts the values that follow.
// outer is the nearest struct that has NULLs, or nil. The arrays are an encoder's, and so have no offset.
func withStructsNulls(data, outer arrow.ArrayData) arrow.ArrayData {
	switch id := data.DataType().ID(); {
	case outer != nil && data.NullN() == 0 && (arrow.IsDecimal(id) || id == arrow.FLOAT16):
		return array.NewData(data.DataType(), data.Len(), []*memory.Buffer{outer.Buffers()[0], data.Buffers()[1]}, nil, outer.NullN(), 0)
	case len(data.Children()) == 0:
		return data
	case id != arrow.STRUCT:
		outer = nil
	case data.NullN() > 0:
		outer = data
	}
	children := slices.Clone(data.Children())
	for i, child := range children {
		children[i] = withStructsNulls(child, outer)
	}
	return array.NewData(data.DataType(), data.Len(), data.Buffers(), children, data.NullN(), data.Offset())
}
