package standard

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unsafe"

	"github.com/rhumb-geo/rhumb/internal/base/javatext"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func casts() []registry.Function {
	return []registry.Function{
		fromText("true", "true", parseBoolean),
		fromText("-5", "-5", parseInteger[int8]),
		fromText("-5", "-5", parseInteger[int16]),
		fromText("-5", "-5", parseInteger[int32]),
		fromText("-5", "-5", parseInteger[int64]),
		fromText("1.5", "1.5", parseFloat[float32]),
		fromText("1e3", "1000.0", parseFloat[float64]),
		fromText("::ffff:10.0.0.1", "10.0.0.1", types.ParseIPAddress),
		toText[types.IPAddress]("10.0.0.1"),
		cast("Gives the text's bytes in UTF-8.", "to_hex(CAST('A' AS varbinary))", "41",
			registry.Unary(func(env *env, text string) ([]byte, error) {
				return append(env.Arena().Bytes(len(text))[:0], text...), nil
			})),
		cast("Reads an address of 4 or 16 bytes.", "CAST(from_hex('0A000001') AS ipaddress)", "10.0.0.1",
			registry.Unary(addressOfBytes)),
		cast("Gives the address's 16 bytes.", "length(CAST(IPADDRESS '10.0.0.1' AS varbinary))", "16",
			mapping(func(address types.IPAddress) []byte { return address })),
		cast("Converts a number to another type of number, to boolean or to text. A half rounds away from zero.",
			"CAST(2.5 AS integer)", "3", binding("N -> T", castNumber)),
		cast("Converts true to 1 or 'true', and false to 0 or 'false'.",
			"CAST(true AS integer)", "1", binding("boolean -> T", castBoolean)),
	}
}

func cast(description, example, result string, impl implementation) registry.Function {
	return registry.Function{
		Name: registry.CastName, Parameters: "value", Description: description, Example: example, Result: result, Impl: impl,
	}
}

func fromText[T any](example, result string, parse func(string) (T, error)) registry.Function {
	name := types.TypeOf[T]().String()
	return cast("Reads text as "+name+".", "CAST('"+example+"' AS "+name+")", result,
		registry.Unary(func(_ *env, text string) (T, error) { return parse(text) }))
}

func toText[T fmt.Stringer](example string) registry.Function {
	name := types.TypeOf[T]().String()
	return cast("Writes "+name+" as text.", "CAST(CAST('"+example+"' AS "+name+") AS varchar)", example, mapping(T.String))
}

func unreadable[T any](text string, err error) error {
	problem := "is not a valid"
	if errors.Is(err, strconv.ErrRange) {
		problem = "is out of range for"
	}
	return fmt.Errorf("%.100q %s %s", text, problem, types.TypeOf[T]())
}

func parseBoolean(text string) (bool, error) {
	value, err := strconv.ParseBool(strings.ToLower(text))
	if err != nil {
		return false, unreadable[bool](text, err)
	}
	return value, nil
}

func parseInteger[T integer](text string) (T, error) {
	value, err := strconv.ParseInt(text, 10, 64)
	if err == nil && int64(T(value)) != value {
		err = strconv.ErrRange
	}
	if err != nil {
		return 0, unreadable[T](text, err)
	}
	return T(value), nil
}

// parseFloat takes what Java does: spaces around the number, a suffix such as 1.5f, and its own
// spelling of the special values. A number that is too large is infinite.
func parseFloat[T float](text string) (T, error) {
	number := strings.TrimFunc(text, func(r rune) bool { return r <= ' ' })
	switch number {
	case "NaN", "+NaN", "-NaN":
		return T(javaNaN), nil
	case "Infinity", "+Infinity":
		return T(math.Inf(1)), nil
	case "-Infinity":
		return T(math.Inf(-1)), nil
	}
	if last := len(number) - 1; last > 0 && strings.ContainsRune("dDfF", rune(number[last])) {
		number = number[:last]
	}
	value, err := strconv.ParseFloat(number, bitsOf[T]())
	if errors.Is(err, strconv.ErrSyntax) || strings.ContainsAny(number, "_nN") { // Go's inf, nan and 1_000
		return 0, unreadable[T](text, strconv.ErrSyntax)
	}
	return T(value), nil
}

func bitsOf[T float]() int { return 8 * int(unsafe.Sizeof(T(0))) }

func addressOfBytes(env *env, value []byte) (types.IPAddress, error) {
	const mappedPrefix = "\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\xff\xff"
	switch len(value) {
	case 4:
		return append(append(env.Arena().Bytes(16)[:0], mappedPrefix...), value...), nil
	case 16:
		return value, nil
	}
	return nil, fmt.Errorf("an IP address has 4 or 16 bytes, not %d", len(value))
}

func castNumber(_ *registry.Registry, args []*types.Type, to *types.Type) (implementation, error) {
	if n, ok := numericOf(args[0]); ok && !args[0].IsDecimal() {
		return n.castTo(to)
	}
	return noMatch()
}

func castInteger[T integer](to *types.Type) (implementation, error) {
	switch to {
	case types.Tinyint:
		return resizeInteger[T, int8](), nil
	case types.Smallint:
		return resizeInteger[T, int16](), nil
	case types.Integer:
		return resizeInteger[T, int32](), nil
	case types.Bigint:
		return convert[T, int64](), nil
	case types.Varchar:
		return writing(func(dst []byte, x T) []byte { return strconv.AppendInt(dst, int64(x), 10) }), nil
	}
	return castAnyNumber[T](to)
}

func castFloat[T float](to *types.Type) (implementation, error) {
	switch to {
	case types.Tinyint:
		return registry.Unary(nearestInteger[T, int8]), nil
	case types.Smallint:
		return registry.Unary(nearestInteger[T, int16]), nil
	case types.Integer:
		return registry.Unary(nearestInteger[T, int32]), nil
	case types.Bigint:
		return registry.Unary(nearestInteger[T, int64]), nil
	case types.Varchar:
		return writing(appendFloat[T]), nil
	}
	return castAnyNumber[T](to)
}

func castAnyNumber[T number](to *types.Type) (implementation, error) {
	switch to {
	case types.Real:
		return convert[T, float32](), nil
	case types.Double:
		return convert[T, float64](), nil
	case types.Boolean:
		return mapping(func(x T) bool { return x != 0 }), nil
	}
	return noMatch()
}

// convert is a cast that cannot fail. Most are implicit and run on every row, so it has its own loop.
func convert[From, To number]() implementation {
	return columnar(func(_ *env, args []*types.Column, rows []int32, out *types.Column) {
		values, at := open[From](args[0])
		results := types.Values[To](out)
		for _, row := range rows {
			results[row] = To(values[at[row]])
		}
	}, types.TypeOf[To](), types.TypeOf[From]())
}

func resizeInteger[From, To integer]() implementation {
	return registry.Unary(func(_ *env, x From) (To, error) {
		if int64(To(x)) != int64(x) {
			return 0, types.Errorf(types.NumericValueOutOfRange, "%d is out of range for %s", x, types.TypeOf[To]())
		}
		return To(x), nil
	})
}

func nearestInteger[From float, To integer](_ *env, x From) (To, error) {
	rounded := math.Round(float64(x))
	if whole := int64(rounded); rounded >= -1<<63 && rounded < 1<<63 && int64(To(whole)) == whole {
		return To(whole), nil
	}
	code := types.NumericValueOutOfRange
	if types.TypeOf[To]() == types.Bigint || math.IsNaN(rounded) {
		code = types.InvalidCastArgument // Presto's code for bigint alone
	}
	return 0, types.Errorf(code, "%s is out of range for %s", appendFloat(nil, x), types.TypeOf[To]())
}

func appendFloat[T float](dst []byte, x T) []byte {
	value := float64(x)
	if _, isReal := any(x).(float32); isReal {
		// The double nearest to a real's shortest digits prints as those digits.
		value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'e', -1, 32), 64)
	}
	return javatext.AppendDouble(dst, value)
}

func castBoolean(_ *registry.Registry, args []*types.Type, to *types.Type) (implementation, error) {
	if args[0] != types.Boolean {
		return noMatch()
	}
	switch to {
	case types.Tinyint:
		return mapping(oneIf[int8]), nil
	case types.Smallint:
		return mapping(oneIf[int16]), nil
	case types.Integer:
		return mapping(oneIf[int32]), nil
	case types.Bigint:
		return mapping(oneIf[int64]), nil
	case types.Real:
		return mapping(oneIf[float32]), nil
	case types.Double:
		return mapping(oneIf[float64]), nil
	case types.Varchar:
		return mapping(strconv.FormatBool), nil
	}
	return noMatch()
}

func oneIf[T number](condition bool) T {
	if condition {
		return 1
	}
	return 0
}
