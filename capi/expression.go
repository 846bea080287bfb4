package capi

// #include "binding.h"
import "C"

import (
	"fmt"
	"regexp"
	"slices"
	"unsafe"

	"github.com/rhumb-geo/rhumb/internal/host"
	"github.com/rhumb-geo/rhumb/internal/host/sql"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// expression is a bound scalar expression, or an aggregate function with its arguments. It is immutable.
type expression struct {
	columns   []types.Field
	scalar    *registry.Expr
	aggregate *registry.Function
	arguments []*registry.Expr
}

func (*expression) kind() string { return "an expression" }
func (*expression) size() int64  { return 0 }
func (*expression) close() error { return nil }

//export rhumb_bind_function
func rhumb_bind_function(name *C.const_char, typeNames *C.const_text, count C.int32_t, out *C.rhumb_handle) *C.rhumb_error {
	return withSettings(func(s *settings) error {
		if name == nil || out == nil {
			return missing("name or expression")
		}
		listed, err := elements("types", typeNames, count)
		if err != nil {
			return err
		}
		e, args := new(expression), make([]*registry.Expr, len(listed))
		for i, typeName := range listed {
			t, err := parseType(s.functions, (*C.char)(typeName))
			if err != nil {
				return fmt.Errorf("argument %d: %w", i+1, err)
			}
			e.columns, args[i] = append(e.columns, types.Field{Name: fmt.Sprint(i + 1), Type: t}), registry.Column(i, t)
		}
		if function := C.GoString(name); s.functions.IsAggregate(function) {
			e.aggregate, e.arguments, err = s.functions.Bind(function, args...)
		} else {
			e.scalar, err = s.functions.Call(function, args...)
		}
		if err == nil {
			*out = open(e)
		}
		return err
	})
}

//export rhumb_bind_expression
func rhumb_bind_expression(text *C.const_char, columns *C.const_column, count C.int32_t, out *C.rhumb_handle) *C.rhumb_error {
	return rhumb_bind_expression_with(text, columns, count, nil, out)
}

//export rhumb_bind_expression_with
func rhumb_bind_expression_with(
	text *C.const_char, columns *C.const_column, count C.int32_t, constants *C.const_constants, out *C.rhumb_handle,
) *C.rhumb_error {
	return withSettings(func(s *settings) error {
		if text == nil || out == nil {
			return missing("sql or expression")
		}
		fields, err := importColumns(s.functions, columns, count)
		if err != nil {
			return err
		}
		bound, err := bindSQL(C.GoString(text), s.functions, fields, constants)
		if err == nil {
			*out = open(&expression{columns: fields, scalar: bound})
		}
		return err
	})
}

// bindSQL binds text over the columns and the constants, which may be nil. The result has the constants as literals.
func bindSQL(text string, functions *registry.Registry, columns []types.Field, constants *C.const_constants) (*registry.Expr, error) {
	if constants == nil {
		return host.BindExpression(text, functions, columns)
	}
	fields, err := importColumns(functions, constants.columns, constants.count)
	if err != nil {
		return nil, err
	}
	b, err := new(inlet).read(&constants.values, len(fields))
	if err != nil {
		return nil, err
	}
	defer b.Release()
	if b.NumRows() != 1 {
		return nil, misuse("the batch of constants has %d rows, and must have one", b.NumRows())
	}
	values, err := serde.NewArrowReader(fields).Read(b.RecordBatch, nil)
	if err != nil {
		return nil, err
	}
	return host.BindExpression(text, functions, slices.Concat(columns, fields), values.Columns...)
}

//export rhumb_result_type
func rhumb_result_type(id C.rhumb_handle, out **C.char) *C.rhumb_error {
	return share(id, func(_ *handle, e *expression) error {
		switch {
		case out == nil:
			return missing("type")
		case e.aggregate != nil:
			exportText(e.aggregate.Impl.Returns().String(), out)
		default:
			exportText(e.scalar.Type.String(), out)
		}
		return nil
	})
}

// elements views a C array, which may be NULL if it is empty.
func elements[T any](parameter string, first *T, count C.int32_t) ([]T, error) {
	if count < 0 {
		return nil, misuse("the count of %s is %d", parameter, count)
	}
	if first == nil && count > 0 {
		return nil, missing(parameter)
	}
	return unsafe.Slice(first, count), nil
}

func importColumns(functions *registry.Registry, first *C.const_column, count C.int32_t) ([]types.Field, error) {
	columns, err := elements("columns", first, count)
	if err != nil {
		return nil, err
	}
	fields := make([]types.Field, len(columns))
	for i, column := range columns {
		if column.name == nil {
			return nil, missing(fmt.Sprint("the name of column ", i+1))
		}
		fields[i].Name = C.GoString(column.name)
		if fields[i].Type, err = parseType(functions, column._type); err != nil {
			return nil, fmt.Errorf("column %s: %w", fields[i].Name, err)
		}
	}
	return fields, nil
}

// varcharLength matches the bound that Presto's plans give to text, which no function looks at.
var varcharLength = regexp.MustCompile(`(?i)\bvarchar\(\d+\)`)

// parseType reads a type as the target of a cast, which is the one place where SQL has one.
func parseType(functions *registry.Registry, name *C.char) (*types.Type, error) {
	if name == nil {
		return nil, missing("the type")
	}
	text := C.GoString(name)
	if text == types.Unknown.String() {
		return types.Unknown, nil
	}
	cast := "CAST(NULL AS " + varcharLength.ReplaceAllString(text, "varchar") + "\n)"
	if parsed, err := sql.ParseExpression(cast); err == nil && parsed.Kind == sql.Cast {
		if bound, err := host.BindExpression(cast, functions, nil); err == nil {
			return bound.Type, nil
		}
	}
	return nil, types.Errorf(types.SyntaxError, "%q is not a type that rhumb knows", text)
}
