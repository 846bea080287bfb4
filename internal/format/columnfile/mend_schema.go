package columnfile

import (
	"slices"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/rhumb-geo/rhumb/internal/rows/arrowbridge"
)

// mendSchema gives the footer a schema that arrow-go reads rightly. It has the same leaves with the same
// levels, so pages decode as they would under the file's own. It returns the leaves that hold INT96 timestamps.
func mendSchema(footer *metadata.FileMetaData) (int96 []int, err error) {
	if err := mendElements(footer); err != nil {
		return nil, err
	}
	int96 = mendLeaves(footer)
	return int96, buildSchema(footer)
}

func mendElements(footer *metadata.FileMetaData) error {
	for _, element := range footer.FileMetaData.Schema {
		// A logical type that is newer than arrow-go leaves the converted type, or else the stored one.
		if element.LogicalType != nil && element.LogicalType.CountSetFieldsLogicalType() == 0 {
			if element.GetNumChildren() > 0 && element.IsSetConvertedType() {
				return damaged("the list or map %.200q has a logical type that is neither", element.Name)
			}
			element.LogicalType = nil
		}
		if !utf8.ValidString(element.Name) || uint64(element.GetRepetitionType()) > uint64(parquet.Repetitions.Repeated) {
			return damaged("its schema has a bad name or repetition at %.200q", element.Name)
		}
	}
	return nil
}

// mendLeaves gives a leaf that arrow-go cannot read another physical type, whose values are stored alike.
func mendLeaves(footer *metadata.FileMetaData) (int96 []int) {
	leaf := 0
	for i, element := range footer.FileMetaData.Schema {
		if i == 0 || element.GetNumChildren() > 0 {
			continue
		}
		stored, mended := parquet.Type(element.GetType()), parquet.Types.FixedLenByteArray
		switch {
		case stored == parquet.Types.Int96:
			int96, element.TypeLength = append(int96, leaf), new(int32(arrowbridge.Int96Bytes))
		case stored == parquet.Types.FixedLenByteArray && hasOnlyDeltas(footer, leaf) &&
			(element.LogicalType == nil || element.LogicalType.IsSetDECIMAL()):
			mended = parquet.Types.ByteArray
		default:
			mended = stored
		}
		if mended != stored {
			assign(element.Type, mended)
			for _, group := range footer.RowGroups {
				if leaf < len(group.Columns) && group.Columns[leaf].IsSetMetaData() && parquet.Type(group.Columns[leaf].MetaData.Type) == stored {
					assign(&group.Columns[leaf].MetaData.Type, mended)
				}
			}
		}
		leaf++
	}
	return int96
}

// assign is for a variable whose type cannot be named here.
func assign[T ~int64](to *T, t parquet.Type) { *to = T(t) }

// hasOnlyDeltas reports whether a leaf has no values but in DELTA_BYTE_ARRAY, as parquet-java's second version
// stores long decimals. arrow-go decodes that only for byte arrays of any length.
func hasOnlyDeltas(footer *metadata.FileMetaData, leaf int) bool {
	for _, group := range footer.RowGroups {
		if leaf >= len(group.Columns) || !group.Columns[leaf].IsSetMetaData() {
			return false
		}
		hasDeltas := false
		for _, encoding := range group.Columns[leaf].MetaData.Encodings {
			switch parquet.Encoding(encoding) {
			case parquet.Encodings.DeltaByteArray:
				hasDeltas = true
			case parquet.Encodings.RLE, parquet.Encodings.BitPacked: // of the levels
			default:
				return false
			}
		}
		if !hasDeltas {
			return false
		}
	}
	return len(footer.RowGroups) > 0
}

func buildSchema(footer *metadata.FileMetaData) error {
	root, err := schema.FromParquet(footer.FileMetaData.Schema)
	if err != nil {
		return damaged("its schema: %v", err)
	}
	footer.Schema = schema.NewSchema(mendNode(root).(*schema.GroupNode))
	orders := slices.Repeat([]parquet.ColumnOrder{parquet.ColumnOrders.Undefined}, footer.Schema.NumColumns())
	if footer.IsSetColumnOrders() && len(footer.ColumnOrders) != len(orders) {
		return damaged("its footer has %d sort orders for %d columns", len(footer.ColumnOrders), len(orders))
	}
	for leaf, order := range footer.ColumnOrders {
		if order.IsSetTYPE_ORDER() {
			orders[leaf] = parquet.ColumnOrders.TypeDefinedOrder
		}
	}
	return footer.Schema.UpdateColumnOrders(orders)
}

// looseEntries names the entries of a map that is read as a list, so that [restoredType] can find it.
const looseEntries = "rhumb:entries"

func mendNode(node schema.Node) schema.Node {
	group, ok := node.(*schema.GroupNode)
	if !ok {
		return node
	}
	fields, logical := fieldsOf(group), group.LogicalType()
	var repeated *schema.GroupNode
	if len(fields) == 1 && fields[0].RepetitionType() == parquet.Repetitions.Repeated {
		repeated, _ = fields[0].(*schema.GroupNode)
	}
	switch {
	case repeated == nil:
	case logical.Equals(schema.MapLogicalType{}) && repeated.Field(0).RepetitionType() == parquet.Repetitions.Optional:
		// Older Presto and Athena declare keys optional, which arrow-go only takes in a list.
		logical = schema.NewListLogicalType()
		fields[0] = newGroup(looseEntries, parquet.Repetitions.Repeated, nil, repeated.FieldID(), fieldsOf(repeated)...)
	case logical.Equals(schema.NewListLogicalType()) && repeated.NumFields() == 1 &&
		repeated.Field(0).RepetitionType() == parquet.Repetitions.Repeated:
		// A list of two levels, whose repeated group is itself the element, gets its third.
		element := newGroup(repeated.Name(), parquet.Repetitions.Required, repeated.LogicalType(), repeated.FieldID(), repeated.Field(0))
		fields[0] = newGroup("list", parquet.Repetitions.Repeated, nil, -1, element)
	}
	for i, field := range fields {
		fields[i] = mendNode(field)
	}
	return newGroup(group.Name(), group.RepetitionType(), logical, group.FieldID(), fields...)
}

func fieldsOf(group *schema.GroupNode) schema.FieldList {
	fields := make(schema.FieldList, group.NumFields())
	for i := range fields {
		fields[i] = group.Field(i)
	}
	return fields
}

// newGroup cannot fail, since logical is nil or comes from another group. An id of -1 is none.
func newGroup(name string, repetition parquet.Repetition, logical schema.LogicalType, id int32, fields ...schema.Node) *schema.GroupNode {
	if logical != nil && logical.IsNone() {
		logical = nil
	}
	return schema.MustGroup(schema.NewGroupNodeLogical(name, repetition, fields, logical, id))
}

// restoredType returns what a type that arrow-go gives under the mended schema stands for.
func restoredType(read arrow.DataType) arrow.DataType {
	switch t := read.(type) {
	case *arrow.StructType:
		fields := t.Fields()
		for i := range fields {
			fields[i].Type = restoredType(fields[i].Type)
		}
		return arrow.StructOf(fields...)
	case *arrow.MapType:
		return mapOf(restoredType(t.Elem()))
	case *arrow.ListType:
		element := t.ElemField()
		element.Type = restoredType(element.Type)
		if element.Name == looseEntries && element.Type.(*arrow.StructType).NumFields() == 2 {
			return mapOf(element.Type)
		}
		return arrow.ListOfField(element)
	default:
		return read
	}
}

func mapOf(entry arrow.DataType) arrow.DataType {
	key, value := entry.(*arrow.StructType).Field(0), entry.(*arrow.StructType).Field(1)
	key.Nullable = false
	return arrow.MapOfFields(key, value)
}

// retyped returns the same buffers under another type of the same layout.
func retyped(data arrow.ArrayData, t arrow.DataType) arrow.ArrayData {
	if arrow.TypeEqual(data.DataType(), t, arrow.CheckMetadata()) {
		return data
	}
	children := slices.Clone(data.Children())
	if nested, ok := t.(arrow.NestedType); ok {
		for i, field := range nested.Fields() {
			children[i] = retyped(children[i], field.Type)
		}
	}
	if t.ID() == arrow.MAP && data.DataType().ID() == arrow.LIST {
		t = arrow.ListOf(children[0].DataType()) // a map of arrow-go's would refuse all rows for one NULL key
	}
	return array.NewData(t, data.Len(), data.Buffers(), children, data.NullN(), data.Offset())
}
