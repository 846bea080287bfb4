package render

import (
	"fmt"
	"strconv"
	"time"

	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// AppendExactText is [AppendText] for files that programs read: geometry has every digit, a timestamp is as ISO 8601
// has it, and an array, a map or a row is JSON. The row is not NULL.
func AppendExactText(dst []byte, column *types.Column, row int32) []byte {
	switch t := column.Type(); {
	case t.Physical() == types.GeometryType:
		return serde.AppendExactWKT(dst, types.At[types.Geometry](column, row))
	case isTimestamp(t):
		return appendISOTimestamp(dst, column, row)
	case isNested(t):
		return AppendExactJSON(dst, column, row)
	}
	return AppendText(dst, column, row)
}

// AppendExactJSON differs from [AppendJSON] as [AppendExactText] does from AppendText, and in giving rows their names
// and decimals no quotes.
func AppendExactJSON(dst []byte, column *types.Column, row int32) []byte {
	switch t := column.Type(); {
	case column.IsNull(row):
	case t.Physical() == types.GeometryType, isTimestamp(t):
		return append(AppendExactText(append(dst, '"'), column, row), '"') // which needs no escape
	case t.IsDecimal():
		return AppendText(dst, column, row)
	case t.IsMap():
		return appendObject(dst, types.At[types.Map](column, row), AppendExactJSON)
	case t.Element() != nil:
		return appendArray(dst, types.At[types.Array](column, row), ",", AppendExactJSON)
	case len(t.Fields()) > 0:
		return appendExactRow(dst, t.Fields(), types.At[types.Row](column, row))
	}
	return AppendJSON(dst, column, row)
}

func isNested(t *types.Type) bool { return t.IsMap() || t.Element() != nil || len(t.Fields()) > 0 }

// appendExactRow appends an object, or an array if the fields have no names.
func appendExactRow(dst []byte, fields []types.Field, value types.Row) []byte {
	brackets, isNamed := "[]", fields[0].Name != ""
	if isNamed {
		brackets = "{}"
	}
	dst = append(dst, brackets[0])
	columns, at := value.Fields()
	for i, field := range fields {
		if isNamed {
			dst = append(AppendQuoted(dst, field.Name), ':')
		}
		dst = append(AppendExactJSON(dst, columns[i], at), ',')
	}
	dst[len(dst)-1] = brackets[1]
	return dst
}

func isTimestamp(t *types.Type) bool {
	kind := t.WithPrecision(types.Milliseconds)
	return kind == types.TimestampType || kind == types.ZonedTimestampType
}

func appendISOTimestamp(dst []byte, column *types.Column, row int32) []byte {
	t, moment := column.Type(), column.Value(row).(interface{ Time() time.Time }).Time()
	if _, offset := moment.Zone(); offset%60 != 0 {
		moment = moment.UTC() // an offset has no place for the seconds of local mean time
	}
	if year := moment.Year(); year < 0 || year > 9999 {
		dst = fmt.Appendf(dst, "%+07d", year)
	} else {
		dst = strconv.AppendInt(append(dst, "000"[min(len(strconv.Itoa(year))-1, 3):]...), int64(year), 10)
	}
	const layout = "-01-02T15:04:05.000000000"
	dst = moment.AppendFormat(dst, layout[:len(layout)-types.Nanoseconds+t.Precision()])
	if t.WithPrecision(types.Milliseconds) == types.ZonedTimestampType {
		dst = moment.AppendFormat(dst, "Z07:00")
	}
	return dst
}
