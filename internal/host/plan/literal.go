package plan

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/rhumb-geo/rhumb/internal/host/sql"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func constant[T any](value T) *registry.Expr { return registry.Literal(types.ColumnOf(value)) }

func literal(e *sql.Expr) (*registry.Expr, error) {
	switch e.Kind {
	case sql.Boolean:
		return constant(e.Text == "true"), nil
	case sql.Number:
		return number(e.Text)
	case sql.String:
		return constant(e.Text), nil
	case sql.Binary:
		return constant([]byte(e.Text)), nil
	default:
		return registry.Null(types.Unknown), nil
	}
}

func number(text string) (*registry.Expr, error) {
	if strings.ContainsAny(text, ".eE") {
		value, _ := strconv.ParseFloat(text, 64) // the lexer checked the form, and too large is infinite, as in Presto
		if value == 0 && !strings.ContainsAny(text, "eE") {
			value = 0 // to Presto -0.0 is a decimal, which has no negative zero
		}
		return constant(value), nil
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

// typedLiteral binds such as DATE '2024-04-10'. text is the bound string.
func (b *binder) typedLiteral(e *sql.Expr, text *registry.Expr) (*registry.Expr, error) {
	if !strings.EqualFold(e.Type.Words[0], "timestamp") {
		return b.cast(e, text)
	}
	instant, zoned, err := types.ParseTimestamp(e.Args[0].Text)
	if err != nil {
		return nil, err
	}
	if zoned {
		return constant(instant), nil
	}
	return constant(types.Timestamp(instant.Millis())), nil
}
