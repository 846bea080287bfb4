package types

import (
	"fmt"
	"reflect"
	"strings"
)

// Type is a SQL type: a name, the physical type that stores it, and its rules as a key.
// It is immutable. Compare types with Equal, since array, map and row types are made on demand.
type Type struct {
	name     string
	physical *Type
	storage  storage
	box      func(c *Column, position int32) any
	element  *Type
	fields   []Field
	keys     keyRules

	isDecimal, isMap bool
	precision, scale int
	precisions       *precisions // nil unless the type is a time or a timestamp
}

// The physical types, each with the Go type of its values.
var (
	Boolean  = physical[bool]("boolean", nil, Orderable(), withOrdinals(booleanOrdinals, hashBooleans))
	Tinyint  = physical[int8]("tinyint", nil, Orderable(), WithOrdinals(integerOrdinals[int8]))
	Smallint = physical[int16]("smallint", nil, Orderable(), WithOrdinals(integerOrdinals[int16]))
	Integer  = physical[int32]("integer", nil, Orderable(), WithOrdinals(integerOrdinals[int32]))
	Bigint   = physical[int64]("bigint", nil, Orderable(), WithOrdinals[int64](nil))
	Real     = physical[float32]("real", nil, Orderable(), withOrdinals(floatOrdinals[float32], hashReals))
	Double   = physical[float64]("double", nil, Orderable(), withOrdinals(floatOrdinals[float64], hashDoubles))
	Varchar  = physical("varchar", cloneTexts,
		Orderable(), WithHooks(compareStrings, hashStrings))
	Varbinary = physical("varbinary", cloneBinaries,
		Orderable(), WithHooks(compareBytes, hashBytes))
	// GeometryType holds [Geometry] values.
	GeometryType = physical("Geometry", cloneGeometries)
	// Unknown is the type of a bare NULL. It has no values, and coerces to every type.
	Unknown = physical[struct{}]("unknown", nil, Orderable(), WithOrdinals(func(_ []struct{}, out []int64) { clear(out) }))
)

// SphericalGeographyType holds [SphericalGeography] values.
var SphericalGeographyType = Define[SphericalGeography]("SphericalGeography", GeometryType)

func physical[T any](name string, clone func(*Builder, []T), options ...Option) *Type {
	t := &Type{name: name, storage: sliceStorage[T]{clone}, box: boxValue[T]}
	t.physical = t
	return t.with(options)
}

func (t *Type) with(options []Option) *Type {
	for _, option := range options {
		option(t)
	}
	if t.keys.comparable && t.keys.newKernel == nil {
		panic(fmt.Sprintf("type %s: %s cannot be compared as it is stored, so it needs hooks", t, t.physical))
	}
	return t
}

// Define returns a logical type stored as a physical one. T is a Go type defined on the physical
// type's, as in `type Celsius float64`; give it a method `SQLType() *Type` that returns the result,
// and functions can take and return it. The options make it a key.
// Define panics if T or a hook does not fit the physical type, and for [Int128] and [Int256].
func Define[T any](name string, stored *Type, options ...Option) *Type {
	if stored.physical == Int128 || stored.physical == Int256 {
		panic(fmt.Sprintf("type %s: Arrow has no plain type for %s", name, stored.physical))
	}
	return define[T](name, stored, options...)
}

func define[T any](name string, stored *Type, options ...Option) *Type {
	if !stored.storage.holds(reflect.TypeFor[T]()) {
		panic(fmt.Sprintf("type %s: Go type %s cannot be stored as %s", name, reflect.TypeFor[T](), stored))
	}
	t := &Type{name: name, physical: stored.physical, storage: stored.storage, box: boxValue[T]}
	if stored.Comparable() {
		t.keys.newKernel = stored.keys.newKernel
	}
	return t.with(options)
}

func boxValue[T any](c *Column, position int32) any { return Values[T](c)[position] }

// TypeOf returns the SQL type of a Go type: a physical type's, or one with a SQLType method.
// It panics for any other, which is a mistake in a declaration.
func TypeOf[T any]() *Type {
	switch value := any(*new(T)).(type) {
	case interface{ SQLType() *Type }:
		return value.SQLType()
	case bool:
		return Boolean
	case int8:
		return Tinyint
	case int16:
		return Smallint
	case int32:
		return Integer
	case int64:
		return Bigint
	case float32:
		return Real
	case float64:
		return Double
	case string:
		return Varchar
	case []byte:
		return Varbinary
	}
	panic(fmt.Sprintf("Go type %s has no SQL type", reflect.TypeFor[T]()))
}

// ArrayType returns array(element), whose values are [Array].
func ArrayType(element *Type) *Type {
	t := physical("array("+element.name+")", cloneArrays)
	t.element = element
	t.keys = derivedKeys(func() keyKernel { return &arrayKernel{elements: NewKeys(element)} }, element)
	return t
}

// RowType returns row(fields), whose values are [Row]. A field may have no name.
func RowType(fields ...Field) *Type {
	names, parts := make([]string, len(fields)), make([]*Type, len(fields))
	for i, field := range fields {
		names[i], parts[i] = strings.TrimSpace(field.Name+" "+field.Type.name), field.Type
	}
	t := physical("row("+strings.Join(names, ",")+")", cloneRows)
	t.fields = fields
	t.keys = derivedKeys(func() keyKernel { return newRowKernel(parts) }, parts...)
	return t
}

// String returns the name as Presto writes it, such as "array(Geometry)".
func (t *Type) String() string { return t.name }

// Equal reports whether the two are the same SQL type.
func (t *Type) Equal(other *Type) bool { return t == other || t.name == other.name }

// Physical returns the type that stores t's values, which is t itself unless it came from [Define].
func (t *Type) Physical() *Type { return t.physical }

// Element returns an array type's element type, and nil for other types.
func (t *Type) Element() *Type { return t.element }

// Fields returns a row type's fields, and nil for other types.
func (t *Type) Fields() []Field { return t.fields }
