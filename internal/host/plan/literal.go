package plan

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/rhumb-geo/rhumb/internal/host/sql"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func constant[T any](value T) *registry.Expr { return registry.Literal(types.ColumnOf(value)) }

func (b *binder) literal(e *sql.Expr) (*registry.Expr, error) {
	switch e.Kind {
	case sql.Boolean:
		return constant(e.Text == "true"), nil
	case sql.Number:
		return b.number(e.Text)
	case sql.String:
		return constant(e.Text), nil
	case sql.Binary:
		return constant([]byte(e.Text)), nil
	default:
		return registry.Null(types.Unknown), nil
	}
}

func (b *binder) number(text string) (*registry.Expr, error) {
	if strings.ContainsAny(text, ".eE") {
		value, _ := strconv.ParseFloat(text, 64) // the lexer checked the form, and too large is infinite, as in Presto
		if strings.ContainsAny(text, "eE") {
			return constant(value), nil
		}
		if value == 0 {
			value = 0 // to Presto -0.0 is a decimal, which has no negative zero
		}
		exact, _ := b.decimal(text) // nil if it has too many digits
		return constant(value).OrExactly(exact), nil
	}
	value, err := strconv.ParseInt(text, 10, 64)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%.40s does not fit a bigint; add .0 to make it a double", text)
	case -math.MaxInt32 <= value && value <= math.MaxInt32:
		return constant(int32(value)), nil
	default:
		return constant(value), nil
	}
}

// decimal returns the constant that text spells, in the narrowest decimal type that has all its places.
func (b *binder) decimal(text string) (*registry.Expr, error) {
	whole, fraction, _ := strings.Cut(strings.TrimLeft(text, "+-"), ".")
	precision := max(len(strings.TrimLeft(whole, "0"))+len(fraction), 1)
	if digits := whole + fraction; digits == "" || strings.Trim(digits, "0123456789") != "" || precision > types.DecimalDigits {
		return nil, fmt.Errorf("%.100q is not a decimal: expected up to %d digits and a point", text, types.DecimalDigits)
	}
	return b.functions.Cast(constant(text), types.DecimalType(precision, len(fraction)))
}

// typedLiteral binds such as DATE '2024-04-10'. text is the bound string.
func (b *binder) typedLiteral(e *sql.Expr, text *registry.Expr) (*registry.Expr, error) {
	switch written := e.Args[0].Text; strings.ToLower(e.Type.Words[0]) {
	case "decimal":
		return b.decimal(written)
	case "time":
		t, err := types.ParseTime(written)
		if err != nil {
			return nil, err
		}
		return b.withFinerDigits(constant(t.Time()), int64(t), text), nil
	case "timestamp":
		t, zoned, err := types.ParsePreciseTimestamp(written)
		if err != nil {
			return nil, err
		}
		if !zoned {
			return b.withFinerDigits(constant(types.Timestamp(t.Millis())), t.Nanos(), text), nil
		}
		instant, err := t.Zoned()
		return b.withFinerDigits(constant(instant), t.Nanos(), text), err
	}
	return b.cast(e, text)
}

// withFinerDigits gives a time or timestamp of milliseconds an exact form, if the nanoseconds of its text call for one.
func (b *binder) withFinerDigits(coarse *registry.Expr, nanos int64, text *registry.Expr) *registry.Expr {
	digits := types.Nanoseconds
	switch {
	case nanos%int64(time.Millisecond) == 0:
		return coarse
	case nanos%int64(time.Microsecond) == 0:
		digits = types.Microseconds
	}
	exact, _ := b.functions.Cast(text, coarse.Type.WithPrecision(digits)) // nil in a registry without that cast
	return coarse.OrExactly(exact)
}
