package render

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"unicode/utf8"

	"github.com/rhumb-geo/rhumb/types"
)

// AppendJSON appends a row's value as Presto's clients receive it: geometry as the text of ST_AsText,
// arrays and rows as arrays, maps as objects, varbinary as base64, and decimals, NaN and the infinities as strings.
func AppendJSON(dst []byte, column *types.Column, row int32) []byte {
	t := column.Type()
	if column.IsNull(row) || t == types.Unknown {
		return append(dst, "null"...)
	}
	if t.IsMap() {
		return appendObject(dst, types.At[types.Map](column, row), AppendJSON)
	}
	if t != t.Physical() {
		value := column.Value(row)
		if marshaler, ok := value.(json.Marshaler); ok {
			if encoded, err := json.Marshal(marshaler); err == nil {
				return append(dst, encoded...)
			}
		}
		if stringer, ok := value.(fmt.Stringer); ok {
			return AppendQuoted(dst, stringer.String())
		}
		column = column.As(t.Physical())
	}
	return appendPhysicalJSON(dst, column, row)
}

func appendPhysicalJSON(dst []byte, column *types.Column, row int32) []byte {
	switch t := column.Type(); {
	case t == types.Varchar:
		return AppendQuoted(dst, types.At[string](column, row))
	case t == types.Varbinary:
		return append(base64.StdEncoding.AppendEncode(append(dst, '"'), types.At[[]byte](column, row)), '"')
	case t == types.GeometryType, IsNumber(t) && !isFinite(NumberAt(column, row)):
		// Their text holds nothing that needs an escape.
		return append(AppendText(append(dst, '"'), column, row), '"')
	case t == types.Boolean, IsNumber(t):
		return AppendText(dst, column, row)
	case t.Element() != nil:
		return appendArray(dst, types.At[types.Array](column, row), ",", AppendJSON)
	}
	columns, at := types.At[types.Row](column, row).Fields()
	return AppendJSONRow(dst, columns, at)
}

// appendObject appends a map as a JSON object, whose values appendValue writes. A key that it does not write
// as a string is put in one.
func appendObject(dst []byte, m types.Map, appendValue func(dst []byte, column *types.Column, row int32) []byte) []byte {
	dst = append(dst, '{')
	keys, values, rows := m.Entries()
	for i, row := range rows {
		if i > 0 {
			dst = append(dst, ',')
		}
		start := len(dst)
		dst = appendValue(dst, keys, row)
		if dst[start] != '"' {
			dst = AppendQuoted(dst[:start], string(dst[start:]))
		}
		dst = appendValue(append(dst, ':'), values, row)
	}
	return append(dst, '}')
}

// AppendJSONRow appends one row of the columns as an array.
func AppendJSONRow(dst []byte, columns []*types.Column, row int32) []byte {
	dst = append(dst, '[')
	for i, column := range columns {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = AppendJSON(dst, column, row)
	}
	return append(dst, ']')
}

// AppendQuoted appends text as a JSON string. Bytes that are not UTF-8 become U+FFFD.
func AppendQuoted(dst []byte, text string) []byte {
	if needsNoEscape(text) {
		return append(append(append(dst, '"'), text...), '"')
	}
	quoted, _ := json.Marshal(text) // a string always encodes
	return append(dst, quoted...)
}

func needsNoEscape(text string) bool {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c == '"' || c == '\\' {
			return false
		}
	}
	return utf8.ValidString(text)
}

func isFinite(f float64) bool { return !math.IsNaN(f) && !math.IsInf(f, 0) }
