package arrowbridge

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/internal/rows/provenance"
	"github.com/rhumb-geo/rhumb/types"
)

// TypeKey is the key of Arrow field metadata that names a logical type, such as "BingTile". The
// array holds the physical values. For Geometry and SphericalGeography these are Presto's bytes.
const TypeKey = "rhumb:type"

// The keys of field metadata that hold an extension which the program has not registered.
const (
	ExtensionNameKey     = "ARROW:extension:name"
	ExtensionMetadataKey = "ARROW:extension:metadata"
)

// GeometryImporter returns the SQL field of one that is marked as geometry, and reports false for any other.
type GeometryImporter func(arrow.Field) (_ types.Field, isGeometry bool, _ error)

// ImportFields returns the SQL fields that Arrow's are read as. lookup, which may be nil, finds a logical type by name.
func ImportFields(fields []arrow.Field, lookup func(string) *types.Type, geometry GeometryImporter) ([]types.Field, error) {
	return importer{lookup: lookup, geometry: geometry}.fields(fields, 0)
}

// ImportRaw is for copying a column without loss. The field's type holds the raw bits of each value,
// those of geometry too, and its provenance lets an [Encoder] restore them.
func ImportRaw(field arrow.Field) (types.Field, error) {
	noGeometry := func(arrow.Field) (types.Field, bool, error) { return types.Field{}, false, nil }
	imported, err := importer{geometry: noGeometry, raw: true}.field(field, 0)
	if err != nil {
		return types.Field{}, err
	}
	return provenance.With(imported, provenance.Facts{Raw: new(plainField(field))}), nil
}

type importer struct {
	lookup   func(name string) *types.Type
	geometry GeometryImporter
	raw      bool
}

func (im importer) fields(fields []arrow.Field, depth int) ([]types.Field, error) {
	imported := make([]types.Field, len(fields))
	for i, field := range fields {
		var err error
		if imported[i], err = im.field(field, depth); err != nil {
			return nil, err
		}
	}
	return imported, nil
}

func (im importer) field(field arrow.Field, depth int) (types.Field, error) {
	if depth > limit.Nesting {
		return types.Field{}, types.Errorf(types.NotSupported, "nesting is past the limit of %d levels", limit.Nesting)
	}
	imported, isGeometry, err := im.geometry(field)
	if !isGeometry {
		imported.Type, err = im.sqlType(field, depth)
	}
	if err != nil {
		return types.Field{}, fmt.Errorf("column %s: %w", field.Name, err)
	}
	imported.Name = field.Name
	return imported, nil
}

func (im importer) sqlType(field arrow.Field, depth int) (*types.Type, error) {
	switch storage := StorageOf(field.Type).(type) {
	case *arrow.StructType:
		fields, err := im.fields(storage.Fields(), depth+1)
		if err != nil {
			return nil, err
		}
		return types.RowType(fields...), nil
	case arrow.ListLikeType:
		element, err := im.field(storage.ElemField(), depth+1)
		if err != nil {
			return nil, err
		}
		return types.ArrayType(element.Type), nil
	case arrow.UnionType:
		return nil, types.Errorf(types.NotSupported, "the Arrow type %s has no SQL type", storage)
	default:
		if im.raw {
			return rawType(storage), nil
		}
		return im.leafType(field, storage)
	}
}

func (im importer) leafType(field arrow.Field, storage arrow.DataType) (*types.Type, error) {
	if name, _ := ExtensionOf(field); name == uuidExtension && storage.ID() == arrow.FIXED_SIZE_BINARY {
		return types.Varchar, nil
	}
	natural := NaturalType(storage)
	name, _ := field.Metadata.GetValue(TypeKey)
	logical := im.logicalType(name)
	if logical == nil {
		return natural, nil
	}
	if !logical.Equal(natural) && !logical.Physical().Equal(natural) {
		return nil, Mismatch(storage, logical)
	}
	return logical, nil
}

func (im importer) logicalType(name string) *types.Type {
	for _, t := range []*types.Type{
		types.BingTileType, types.KdbTreeType, types.ZonedTimestampType, types.IPAddressType,
	} {
		if t.String() == name {
			return t
		}
	}
	if name == "" || im.lookup == nil {
		return nil
	}
	return im.lookup(name)
}

const uuidExtension = "arrow.uuid"

// NaturalType returns the SQL type of an Arrow type that has no children.
func NaturalType(storage arrow.DataType) *types.Type {
	switch storage.ID() {
	case arrow.NULL:
		return types.Unknown
	case arrow.BOOL:
		return types.Boolean
	case arrow.INT8:
		return types.Tinyint
	case arrow.INT16, arrow.UINT8:
		return types.Smallint
	case arrow.INT32, arrow.UINT16:
		return types.Integer
	case arrow.INT64, arrow.UINT32, arrow.UINT64, arrow.DURATION:
		return types.Bigint
	case arrow.FLOAT16, arrow.FLOAT32:
		return types.Real
	case arrow.FLOAT64, arrow.DECIMAL32, arrow.DECIMAL64, arrow.DECIMAL128, arrow.DECIMAL256:
		return types.Double
	case arrow.BINARY, arrow.LARGE_BINARY, arrow.BINARY_VIEW, arrow.FIXED_SIZE_BINARY:
		return types.Varbinary
	case arrow.DATE32, arrow.DATE64:
		return types.DateType
	case arrow.TIMESTAMP:
		if storage.(*arrow.TimestampType).TimeZone != "" {
			return types.ZonedTimestampType
		}
		return types.TimestampType
	default:
		return types.Varchar
	}
}

// rawType returns the type that holds the bits of an Arrow type that has no children.
func rawType(storage arrow.DataType) *types.Type {
	fixed, ok := storage.(arrow.FixedWidthDataType)
	if !ok || storage.ID() == arrow.BOOL || storage.ID() == arrow.NULL {
		return NaturalType(storage)
	}
	switch fixed.BitWidth() {
	case 8:
		return types.Tinyint
	case 16:
		return types.Smallint
	case 32:
		return types.Integer
	case 64:
		return types.Bigint
	default:
		return types.Varbinary
	}
}

// StorageOf returns the type of the values under extensions, dictionaries and runs.
func StorageOf(t arrow.DataType) arrow.DataType {
	for {
		switch wrapper := t.(type) {
		case arrow.ExtensionType:
			t = wrapper.StorageType()
		case *arrow.DictionaryType:
			t = wrapper.ValueType
		case *arrow.RunEndEncodedType:
			t = wrapper.Encoded()
		default:
			return t
		}
	}
}

// ExtensionOf finds a field's extension in its type, if the program has registered it, or else in its metadata.
func ExtensionOf(field arrow.Field) (name, metadata string) {
	switch t := field.Type.(type) {
	case arrow.ExtensionType:
		return t.ExtensionName(), t.Serialize()
	case *arrow.DictionaryType:
		return ExtensionOf(arrow.Field{Type: t.ValueType, Metadata: field.Metadata})
	case *arrow.RunEndEncodedType:
		return ExtensionOf(arrow.Field{Type: t.Encoded(), Metadata: field.Metadata})
	}
	name, _ = field.Metadata.GetValue(ExtensionNameKey)
	metadata, _ = field.Metadata.GetValue(ExtensionMetadataKey)
	return name, metadata
}

// plainField returns a field with the same values, in the layouts that an [Encoder] writes.
func plainField(field arrow.Field) arrow.Field {
	field.Nullable = true // a folder's other files may lack the column
	if extension, ok := field.Type.(arrow.ExtensionType); ok && len(FieldsOf(extension.StorageType())) == 0 {
		return field
	}
	switch storage := StorageOf(field.Type).(type) {
	case *arrow.StructType:
		fields := storage.Fields()
		for i := range fields {
			fields[i] = plainField(fields[i])
		}
		field.Type = arrow.StructOf(fields...)
	case *arrow.MapType:
		key := plainField(storage.KeyField())
		key.Nullable = false
		field.Type = arrow.MapOfFields(key, plainField(storage.ItemField()))
	case arrow.ListLikeType:
		field.Type = arrow.ListOfField(plainField(storage.ElemField()))
	case *arrow.StringViewType:
		field.Type = arrow.BinaryTypes.String
	case *arrow.BinaryViewType:
		field.Type = arrow.BinaryTypes.Binary
	default:
		field.Type = storage
	}
	return field
}

// FieldsOf returns the children of a nested type, and nil for any other.
func FieldsOf(t arrow.DataType) []arrow.Field {
	if nested, ok := t.(arrow.NestedType); ok {
		return nested.Fields()
	}
	return nil
}

// Mismatch returns the error for an array that is not of the type that it is read as.
func Mismatch(storage arrow.DataType, t *types.Type) error {
	return types.Errorf(types.GenericUserError, "an Arrow array of %s cannot be read as %s", storage, t)
}

// IsText reports whether t is one of Arrow's layouts of strings.
func IsText(t arrow.DataType) bool {
	return t.ID() == arrow.STRING || t.ID() == arrow.LARGE_STRING || t.ID() == arrow.STRING_VIEW
}
