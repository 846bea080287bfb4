package serde

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/internal/base/provenance"
	"github.com/rhumb-geo/rhumb/types"
)

// arrowTypeKey is the key of Arrow field metadata that names a logical type, such as "BingTile". The
// array holds the physical values. For Geometry and SphericalGeography these are Presto's bytes.
const arrowTypeKey = "rhumb:type"

const (
	extensionNameKey     = "ARROW:extension:name"
	extensionMetadataKey = "ARROW:extension:metadata"
)

// TypeLookup returns the type of a name, or nil. A registry's Type method is one.
type TypeLookup func(name string) *types.Type

// FieldsFromArrow returns the SQL fields that an Arrow schema is read as. lookup, which may be nil,
// finds users' logical types; a column of a type that nobody knows is read as its physical type.
//
// Unsigned integers widen, decimals are doubles, maps are arrays of row(key, value), and what has
// no counterpart in SQL, such as a time of day or a UUID, is read as text.
func FieldsFromArrow(schema *arrow.Schema, lookup TypeLookup) ([]types.Field, error) {
	return importer{lookup: lookup}.fields(schema.Fields(), 0)
}

// VerbatimFieldFromArrow is for copying a column without loss. Unless it is geometry, the field's
// type holds the raw bits of each value, and its provenance lets an [ArrowWriter] restore them.
func VerbatimFieldFromArrow(field arrow.Field) (types.Field, error) {
	imported, err := importer{verbatim: true}.field(field, 0)
	if err == nil && !imported.IsSpatial() {
		provenance.Set(&imported, provenance.Facts{Raw: new(plainField(field))})
	}
	return imported, err
}

type importer struct {
	lookup   TypeLookup
	verbatim bool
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
	var imported types.Field
	var err error
	// A verbatim copy leaves geometry within arrays and rows as it is stored.
	if layout := layoutOf(field); layout != notGeometry && (depth == 0 || !im.verbatim) {
		imported, err = geometryField(field, layout)
	} else {
		imported.Type, err = im.sqlType(field, depth)
	}
	if err != nil {
		return types.Field{}, fmt.Errorf("column %s: %w", field.Name, err)
	}
	imported.Name = field.Name
	return imported, nil
}

func (im importer) sqlType(field arrow.Field, depth int) (*types.Type, error) {
	switch storage := storageOf(field.Type).(type) {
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
		if im.verbatim {
			return rawType(storage), nil
		}
		return im.leafType(field, storage)
	}
}

func (im importer) leafType(field arrow.Field, storage arrow.DataType) (*types.Type, error) {
	if name, _ := extensionOf(field); name == uuidExtension && storage.ID() == arrow.FIXED_SIZE_BINARY {
		return types.Varchar, nil
	}
	natural := naturalType(storage)
	name, _ := field.Metadata.GetValue(arrowTypeKey)
	logical := im.logicalType(name)
	if logical == nil {
		return natural, nil
	}
	if !logical.Equal(natural) && !logical.Physical().Equal(natural) {
		return nil, mismatch(storage, logical)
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

// naturalType returns the SQL type of an Arrow type that has no children.
func naturalType(storage arrow.DataType) *types.Type {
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
		return naturalType(storage)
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

// storageOf returns the type of the values under extensions, dictionaries and runs.
func storageOf(t arrow.DataType) arrow.DataType {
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

// extensionOf finds a field's extension in its type, if the program has registered it, or else in its metadata.
func extensionOf(field arrow.Field) (name, metadata string) {
	switch t := field.Type.(type) {
	case arrow.ExtensionType:
		return t.ExtensionName(), t.Serialize()
	case *arrow.DictionaryType:
		return extensionOf(arrow.Field{Type: t.ValueType, Metadata: field.Metadata})
	case *arrow.RunEndEncodedType:
		return extensionOf(arrow.Field{Type: t.Encoded(), Metadata: field.Metadata})
	}
	name, _ = field.Metadata.GetValue(extensionNameKey)
	metadata, _ = field.Metadata.GetValue(extensionMetadataKey)
	return name, metadata
}

// plainField returns a field with the same values, in the layouts that an [ArrowWriter] writes.
func plainField(field arrow.Field) arrow.Field {
	field.Nullable = true // a folder's other files may lack the column
	if extension, ok := field.Type.(arrow.ExtensionType); ok && len(fieldsOf(extension.StorageType())) == 0 {
		return field
	}
	switch storage := storageOf(field.Type).(type) {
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

func fieldsOf(t arrow.DataType) []arrow.Field {
	if nested, ok := t.(arrow.NestedType); ok {
		return nested.Fields()
	}
	return nil
}

func mismatch(storage arrow.DataType, t *types.Type) error {
	return types.Errorf(types.GenericUserError, "an Arrow array of %s cannot be read as %s", storage, t)
}
