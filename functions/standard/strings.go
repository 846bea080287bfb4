package standard

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/internal/base/unsafetext"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func texts() []registry.Function {
	return []registry.Function{{
		Name: "||", Parameters: "a, b", Description: "Joins two texts, two binaries, two arrays, or an array and an element.",
		Example: "'a' || 'b'", Result: "ab", Impl: generic("T, T -> T", concat),
	}, {
		Name: "concat", Parameters: "first, second, others", Description: "Joins its arguments as || does.",
		Example: "concat('a', 'b', 'c')", Result: "abc", Impl: generic("T, T, T... -> T", concat),
	}, {
		Name: "length", Parameters: "text", Description: "Counts the characters.",
		Example: "length('Zürich')", Result: "6",
		Impl: mapping(countCharacters),
	}, {
		Name: "length", Parameters: "binary", Description: "Counts the bytes.",
		Example: "length(from_hex('00FF'))", Result: "2", Impl: mapping(func(b []byte) int64 { return int64(len(b)) }),
	}, {
		Name: "lower", Parameters: "text", Description: "Converts to lower case, a character at a time.",
		Example: "lower('Oslo')", Result: "oslo", Impl: mapCharacters(unicode.ToLower),
	}, {
		Name: "upper", Parameters: "text", Description: "Converts to upper case, a character at a time.",
		Example: "upper('Oslo')", Result: "OSLO", Impl: mapCharacters(unicode.ToUpper),
	}, {
		Name: "trim", Parameters: "text", Description: "Removes white space from both ends.",
		Example: "trim(' Oslo ')", Result: "Oslo",
		Impl: mapping(func(text string) string { return strings.TrimFunc(text, isJavaSpace) }),
	}, {
		Name: "ltrim", Parameters: "text", Description: "Removes white space from the start.",
		Example: "ltrim(' Oslo')", Result: "Oslo",
		Impl: mapping(func(text string) string { return strings.TrimLeftFunc(text, isJavaSpace) }),
	}, {
		Name: "rtrim", Parameters: "text", Description: "Removes white space from the end.",
		Example: "rtrim('Oslo ')", Result: "Oslo",
		Impl: mapping(func(text string) string { return strings.TrimRightFunc(text, isJavaSpace) }),
	}, {
		Name: "substr", Parameters: "text, start", KnownAs: []string{"substring"},
		Description: "Returns the text from a character on. The first is 1, and the last is -1.",
		Example:     "substr('Lisbon', -3)", Result: "bon",
		Impl: registry.Binary(func(env *env, text string, start int64) (string, error) {
			return substr(env, text, start, math.MaxInt64)
		}),
	}, {
		Name: "substr", Parameters: "text, start, length", Description: "Returns at most length characters from start on.",
		Example: "substr('Lisbon', 2, 3)", Result: "isb", Impl: registry.Ternary(substr),
	}, {
		Name: "from_hex", Parameters: "text", Description: "Decodes hexadecimal digits.",
		Example: "length(from_hex('00ff'))", Result: "2", Impl: registry.Unary(fromHex),
	}, {
		Name: "to_hex", Parameters: "binary", Description: "Encodes bytes as hexadecimal digits in upper case.",
		Example: "to_hex(from_hex('00ff'))", Result: "00FF", Impl: registry.Unary(toHex),
	}}
}

// textBuffer is where a text is put together before it is copied to the arena.
type textBuffer struct{ bytes []byte }

// writing implements a function whose result is the text that write appends.
func writing[T any](write func(dst []byte, value T) []byte) implementation {
	return registry.Unary(func(env *env, value T) (string, error) {
		buffer := registry.Local[textBuffer](env)
		buffer.bytes = write(buffer.bytes[:0], value)
		return env.Arena().Text(buffer.bytes), nil
	})
}

func mapCharacters(f func(rune) rune) implementation {
	return writing(func(dst []byte, text string) []byte {
		for len(text) > 0 {
			r, width := utf8.DecodeRuneInString(text)
			if r == utf8.RuneError {
				dst = append(dst, text[:width]...) // bytes that are not UTF-8 pass through, as in Presto
			} else {
				dst = utf8.AppendRune(dst, f(r))
			}
			text = text[width:]
		}
		return dst
	})
}

// isJavaSpace is Java's white space, which has the four ASCII separators and no no-break spaces.
func isJavaSpace(r rune) bool {
	return (r >= 0x1C && r <= 0x1F) || (unicode.IsSpace(r) && !strings.ContainsRune("\u0085\u00a0\u2007\u202f", r))
}

func substr(_ *env, text string, start, length int64) (string, error) {
	if start < 0 {
		start += int64(utf8.RuneCountInString(text)) + 1
	}
	if start <= 0 || length <= 0 {
		return "", nil
	}
	text = text[offsetOf(text, start-1):]
	return text[:offsetOf(text, length)], nil
}

// offsetOf returns the bytes that the first characters of text take.
func offsetOf(text string, characters int64) int {
	for offset := range text {
		if characters == 0 {
			return offset
		}
		characters--
	}
	return len(text)
}

func fromHex(env *env, text string) ([]byte, error) {
	digits := env.Arena().Bytes(len(text))
	copy(digits, text)
	decoded := env.Arena().Bytes(len(text) / 2)
	if _, err := hex.Decode(decoded, digits); err != nil {
		return nil, fmt.Errorf("%.100q is not pairs of hexadecimal digits: %w", text, err)
	}
	return decoded, nil
}

func toHex(env *env, value []byte) (string, error) {
	if err := checkLength(2 * len(value)); err != nil {
		return "", err
	}
	buffer := registry.Local[textBuffer](env)
	buffer.bytes = fmt.Appendf(buffer.bytes[:0], "%X", value)
	return env.Arena().Text(buffer.bytes), nil
}

func checkLength(bytes int) error {
	if bytes > limit.ValueBytes {
		return fmt.Errorf("the result would have %d bytes, and the limit is %d", bytes, limit.ValueBytes)
	}
	return nil
}

func concat(args []*types.Type) (implementation, error) {
	switch t := registry.CommonType(args...); t {
	case types.Varchar, types.Unknown:
		return concatBytes(len(args), unsafetext.String), nil
	case types.Varbinary:
		return concatBytes(len(args), func(b []byte) []byte { return b }), nil
	default:
		return concatArrays(args)
	}
}

func concatBytes[T string | []byte](arity int, view func([]byte) T) implementation {
	t := types.TypeOf[T]()
	return columnar(func(env *env, args []*types.Column, rows []int32, out *types.Column) {
		results := types.Values[T](out)
		for _, row := range rows {
			length := 0
			for _, arg := range args {
				length += len(types.At[T](arg, row))
			}
			if err := checkLength(length); err != nil {
				env.Fail(out, row, err)
				continue
			}
			joined := env.Arena().Bytes(length)[:0]
			for _, arg := range args {
				joined = append(joined, types.At[T](arg, row)...)
			}
			results[row] = view(joined)
		}
	}, t, repeated(t, arity)...)
}

// countCharacters passes over ASCII, which all of WKT and GeoJSON is, a word at a time.
func countCharacters(text string) int64 {
	const highBits = 0x8080808080808080
	rest := unsafetext.Bytes(text)
	for len(rest) >= 8 && binary.LittleEndian.Uint64(rest)&highBits == 0 {
		rest = rest[8:]
	}
	ascii := len(text) - len(rest)
	return int64(ascii + utf8.RuneCountInString(text[ascii:]))
}
