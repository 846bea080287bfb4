package arrowbridge

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/internal/rows/provenance"
	"github.com/rhumb-geo/rhumb/types"
)

// The keys of field metadata that say how to read the values.
const (
	TypeKey              = provenance.TypeKey
	ExtensionNameKey     = provenance.ExtensionNameKey
	ExtensionMetadataKey = provenance.ExtensionMetadataKey
)

// GeometryImporter returns the SQL field of one that is marked as geometry, and reports false for any other.
type GeometryImporter func(arrow.Field) (_ types.Field, isGeometry bool, _ error)

// ImportFields returns the SQL fields that Arrow's are read as, each with its provenance.
// lookup, which may be nil, finds a logical type by name.
func ImportFields(fields []arrow.Field, lookup func(string) *types.Type, geometry GeometryImporter) ([]types.Field, error) {
	imported, err := importer{lookup: lookup, geometry: geometry}.fields(fields, 0)
	for i, field := range imported {
		facts := FactsOf(fields[i], field.Type)
		facts.Geo = provenance.Of(field).Geo // which geometry may have set
		imported[i] = provenance.With(field, facts)
	}
	return imported, err
}

type importer struct {
	lookup   func(name string) *types.Type
	geometry GeometryImporter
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
	storage := provenance.StorageOf(field.Type)
	if _, nested := storage.(arrow.NestedType); !nested {
		return im.leafType(field, storage)
	}
	parts, err := im.fields(PartsOf(storage), depth+1)
	if err != nil {
		return nil, err
	}
	switch storage.(type) {
	case *arrow.MapType:
		return types.MapType(parts[0].Type, parts[1].Type), nil
	case arrow.ListLikeType:
		return types.ArrayType(parts[0].Type), nil
	default:
		return types.RowType(parts...), nil // of a union, only one field is not NULL
	}
}

func (im importer) leafType(field arrow.Field, storage arrow.DataType) (*types.Type, error) {
	if isUUID(field) {
		return types.Varchar, nil
	}
	natural := cmp.Or(int96Type(field), NaturalType(storage))
	if natural == nil {
		return nil, types.Errorf(types.NotSupported, "%s needs more than %d digits", storage, types.WideDecimalDigits)
	}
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
		types.BingTileType, types.KdbTreeType, types.ZonedTimestampType, types.IPAddressType, types.DayIntervalType, types.MonthIntervalType,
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

// UUIDExtension names the extension whose 16 bytes are read as text.
const UUIDExtension = "arrow.uuid"

func isUUID(field arrow.Field) bool {
	name, _ := ExtensionOf(field)
	bytes, ok := provenance.StorageOf(field.Type).(*arrow.FixedSizeBinaryType)
	return name == UUIDExtension && ok && bytes.ByteWidth == 16
}

// NaturalType returns a SQL type that holds every value of an Arrow type that has no children, or nil if none does.
func NaturalType(storage arrow.DataType) *types.Type {
	switch t := storage.(type) {
	case arrow.DecimalType:
		// Arrow's scale may be negative, or larger than the precision.
		precision, scale := int64(t.GetPrecision()), int64(t.GetScale())
		if digits := max(precision-min(scale, 0), scale); precision >= 1 && digits <= types.WideDecimalDigits {
			return types.DecimalType(int(digits), int(max(scale, 0)))
		}
		return nil
	case *arrow.TimestampType:
		if t.TimeZone != "" {
			return types.ZonedTimestampType.WithPrecision(digitsOf(t.Unit))
		}
		return types.TimestampType.WithPrecision(digitsOf(t.Unit))
	case *arrow.Time32Type:
		return types.TimeType
	case *arrow.Time64Type:
		return types.TimeType.WithPrecision(digitsOf(t.Unit))
	}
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
	case arrow.INT64, arrow.UINT32, arrow.DURATION:
		return types.Bigint
	case arrow.UINT64:
		return types.DecimalType(20, 0)
	case arrow.FLOAT16, arrow.FLOAT32:
		return types.Real
	case arrow.FLOAT64:
		return types.Double
	case arrow.BINARY, arrow.LARGE_BINARY, arrow.BINARY_VIEW, arrow.FIXED_SIZE_BINARY:
		return types.Varbinary
	case arrow.DATE32, arrow.DATE64:
		return types.DateType
	default:
		return types.Varchar // intervals too, as arrow-go writes them
	}
}

// digitsOf returns the precision that holds a unit. Arrow numbers its units from seconds to nanoseconds.
func digitsOf(unit arrow.TimeUnit) int { return types.Milliseconds * int(max(unit, arrow.Millisecond)) }

func unitOf(t *types.Type) arrow.TimeUnit { return arrow.TimeUnit(t.Precision() / types.Milliseconds) }

// FactsOf returns the provenance of values of type t that their source declares as stored.
func FactsOf(stored arrow.Field, t *types.Type) provenance.Facts {
	stored = WithNamedExtension(stored)
	if t == types.ZonedTimestampType && provenance.StorageOf(stored.Type).ID() == arrow.INT64 {
		// Presto's packing means nothing to other programs.
		stored.Type = nil
		stored.Metadata = provenance.FilterMetadata(stored.Metadata, func(key, _ string) bool { return key != TypeKey })
	}
	facts := provenance.Facts{Arrow: stored, SQL: t}
	for i, part := range t.Parts() {
		child := FactsOf(PartsOf(provenance.StorageOf(stored.Type))[i], part)
		_, isMember := provenance.StorageOf(stored.Type).(arrow.UnionType)
		child.Required = !child.Arrow.Nullable && !isMember
		facts.Parts = append(facts.Parts, child)
	}
	return facts
}

// WithNamedExtension moves a registered extension from a field's type to its metadata.
func WithNamedExtension(field arrow.Field) arrow.Field {
	name, metadata := ExtensionOf(field)
	switch extension, isRegistered := field.Type.(arrow.ExtensionType); {
	case isRegistered:
		field.Type = extension.StorageType()
	case name == "" || field.Metadata.FindKey(ExtensionNameKey) >= 0:
		return field
	default:
		field.Type = provenance.StorageOf(field.Type) // metadata cannot name an extension that lies under a dictionary
	}
	return WithExtension(field, name, metadata)
}

// WithExtension returns the field with this extension named in its metadata, in place of any other.
func WithExtension(field arrow.Field, name, metadata string) arrow.Field {
	field.Metadata = withMetadata(field.Metadata, []string{ExtensionNameKey, ExtensionMetadataKey}, []string{name, metadata})
	return field
}

// withMetadata replaces what metadata says of the type.
func withMetadata(metadata arrow.Metadata, keys, values []string) arrow.Metadata {
	others := provenance.FilterMetadata(metadata, func(key, _ string) bool { return !provenance.IsAboutType(key) })
	return arrow.NewMetadata(slices.Concat(others.Keys(), keys), slices.Concat(others.Values(), values))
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

// FieldsOf returns the children of a nested type, and nil for any other.
func FieldsOf(t arrow.DataType) []arrow.Field {
	if nested, ok := t.(arrow.NestedType); ok {
		return nested.Fields()
	}
	return nil
}

// PartsOf returns the fields that hold the parts of the SQL type: [FieldsOf], but for a map its key and its value.
func PartsOf(t arrow.DataType) []arrow.Field {
	if m, ok := t.(*arrow.MapType); ok {
		return FieldsOf(m.Elem())
	}
	return FieldsOf(t)
}

// WithParts returns the nested type of t's layout that has these in place of its [PartsOf].
func WithParts(t arrow.DataType, parts []arrow.Field) arrow.DataType {
	switch t := t.(type) {
	case *arrow.MapType:
		parts[0].Nullable = false
		m := arrow.MapOfFields(parts[0], parts[1])
		m.KeysSorted = t.KeysSorted
		return m
	case *arrow.ListType:
		return arrow.ListOfField(parts[0])
	case *arrow.LargeListType:
		return arrow.LargeListOfField(parts[0])
	case *arrow.ListViewType:
		return arrow.ListViewOfField(parts[0])
	case *arrow.LargeListViewType:
		return arrow.LargeListViewOfField(parts[0])
	case *arrow.FixedSizeListType:
		return arrow.FixedSizeListOfField(t.Len(), parts[0])
	case arrow.UnionType:
		return arrow.UnionOf(t.Mode(), parts, t.TypeCodes())
	default:
		return arrow.StructOf(parts...)
	}
}

// Mismatch returns the error for an array that is not of the type that it is read as.
func Mismatch(storage arrow.DataType, t *types.Type) error {
	return types.Errorf(types.GenericUserError, "an Arrow array of %s cannot be read as %s", storage, t)
}

// IsText reports whether t is one of Arrow's layouts of strings.
func IsText(t arrow.DataType) bool {
	return t.ID() == arrow.STRING || t.ID() == arrow.LARGE_STRING || t.ID() == arrow.STRING_VIEW
}
