// Package render turns values into the text and the JSON that people and programs read.
//
// Types defined on a physical type show through their fmt.Stringer or json.Marshaler, and without
// either as the physical type does.
package render

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math"
	"strconv"

	"github.com/rhumb-geo/rhumb/internal/base/javatext"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// AppendText appends a row's value for people: NULL as `NULL`, geometry as ST_AsText gives it,
// varbinary as hexadecimal, an array as `[a, b]`, a map as `{a=1, b=2}` and a row as `{x=1, y=2}`. Text is not escaped.
func AppendText(dst []byte, column *types.Column, row int32) []byte {
	if column.IsNull(row) {
		return append(dst, "NULL"...)
	}
	t := column.Type()
	switch {
	case t.IsDecimal():
		return types.DecimalAt(column, row).Append(dst)
	case t.IsMap():
		return appendMapText(dst, types.At[types.Map](column, row))
	case t != t.Physical():
		if value, ok := column.Value(row).(fmt.Stringer); ok {
			return append(dst, value.String()...)
		}
	}
	switch t.Physical() {
	case types.Boolean:
		return strconv.AppendBool(dst, types.At[bool](column, row))
	case types.Tinyint, types.Smallint, types.Integer, types.Bigint:
		return strconv.AppendInt(dst, integerAt(column, row), 10)
	case types.Real:
		return appendFloat(dst, float64(types.At[float32](column, row)), 32)
	case types.Double:
		return AppendDouble(dst, types.At[float64](column, row))
	case types.Varchar:
		return append(dst, types.At[string](column, row)...)
	case types.Varbinary:
		return hex.AppendEncode(dst, types.At[[]byte](column, row))
	case types.GeometryType:
		return serde.AppendWKT(dst, types.At[types.Geometry](column, row))
	case types.Unknown:
		return append(dst, "NULL"...)
	}
	if t.Physical().Element() != nil {
		return appendArray(dst, types.At[types.Array](column, row), ", ", AppendText)
	}
	return appendRowText(dst, t.Physical().Fields(), types.At[types.Row](column, row))
}

// AppendDouble appends the shortest digits that read back as f, spelled as Java does (`4.0`, `NaN`,
// `1.0E20`) except that a number between a millionth and 10^16 has no exponent.
func AppendDouble(dst []byte, f float64) []byte { return appendFloat(dst, f, 64) }

func appendFloat(dst []byte, f float64, bits int) []byte {
	if size := math.Abs(f); !(1e-6 <= size && size < 1e16) {
		if bits == 32 {
			// Going through its shortest digits keeps a real from showing those of its widened double.
			f, _ = strconv.ParseFloat(strconv.FormatFloat(f, 'e', -1, 32), 64)
		}
		return javatext.AppendDouble(dst, f)
	}
	start := len(dst)
	dst = strconv.AppendFloat(dst, f, 'f', -1, bits)
	if bytes.IndexByte(dst[start:], '.') < 0 {
		dst = append(dst, ".0"...)
	}
	return dst
}

// IsNumber reports whether t is one of SQL's number types, and not merely stored as one.
func IsNumber(t *types.Type) bool {
	switch t {
	case types.Tinyint, types.Smallint, types.Integer, types.Bigint, types.Real, types.Double:
		return true
	}
	return t.IsDecimal()
}

// NumberAt returns a row that is not NULL of a column whose type [IsNumber].
func NumberAt(column *types.Column, row int32) float64 {
	switch t := column.Type(); {
	case t == types.Real:
		return float64(types.At[float32](column, row))
	case t == types.Double:
		return types.At[float64](column, row)
	case t.IsDecimal():
		return types.DecimalAt(column, row).Float64()
	}
	return float64(integerAt(column, row))
}

func integerAt(column *types.Column, row int32) int64 {
	switch column.Type().Physical() {
	case types.Tinyint:
		return int64(types.At[int8](column, row))
	case types.Smallint:
		return int64(types.At[int16](column, row))
	case types.Integer:
		return int64(types.At[int32](column, row))
	}
	return types.At[int64](column, row)
}

type appender func(dst []byte, column *types.Column, row int32) []byte

func appendArray(dst []byte, array types.Array, separator string, appendElement appender) []byte {
	dst = append(dst, '[')
	elements, rows := array.Elements()
	for i, row := range rows {
		if i > 0 {
			dst = append(dst, separator...)
		}
		dst = appendElement(dst, elements, row)
	}
	return append(dst, ']')
}

func appendMapText(dst []byte, m types.Map) []byte {
	dst = append(dst, '{')
	keys, values, rows := m.Entries()
	for i, row := range rows {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		dst = AppendText(append(AppendText(dst, keys, row), '='), values, row)
	}
	return append(dst, '}')
}

func appendRowText(dst []byte, fields []types.Field, value types.Row) []byte {
	dst = append(dst, '{')
	columns, row := value.Fields()
	for i, field := range fields {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		if field.Name != "" {
			dst = append(append(dst, field.Name...), '=')
		}
		dst = AppendText(dst, columns[i], row)
	}
	return append(dst, '}')
}
