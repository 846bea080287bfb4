package columnfile

import (
	"slices"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/schema"
)

// mendSchema gives the footer a schema that arrow-go reads rightly. It has the same leaves with the same
// levels, so pages decode as they would under the file's own.
func mendSchema(footer *metadata.FileMetaData) error {
	elements := footer.FileMetaData.Schema
	for _, element := range elements {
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
	root, err := schema.FromParquet(elements)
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
	return array.NewData(t, data.Len(), data.Buffers(), children, data.NullN(), data.Offset())
}
