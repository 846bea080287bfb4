package infer

import (
	"encoding/binary"
	"encoding/hex"
	"math/bits"
	"strconv"
	"strings"
)

var wktKinds = []string{
	"POINT", "LINESTRING", "POLYGON", "MULTIPOINT", "MULTILINESTRING", "MULTIPOLYGON", "GEOMETRYCOLLECTION",
}

// looksLikeGeometry goes by a value's start. Whether the rest is sound is found when it is decoded.
func looksLikeGeometry(value string) bool {
	if digits, isHex := CutHex(value); isHex {
		_, ok := hexHeader(digits)
		return ok
	}
	switch value[0] | 0x20 {
	case 's':
		srid, rest := cutSRID(value)
		return srid != "" && looksLikeWKT(rest)
	case 'p', 'l', 'm', 'g':
		return looksLikeWKT(value)
	}
	return false
}

// looksLikeWKT tells POINT (1 2) from names such as Point Pleasant and Point (north).
func looksLikeWKT(value string) bool {
	for _, kind := range wktKinds {
		rest, ok := cutWord(value, kind)
		if !ok {
			continue
		}
		if strings.EqualFold(rest, "EMPTY") {
			return true
		}
		rest, _ = cutWord(rest, "Z")
		rest, _ = cutWord(rest, "M")
		inside, hasBracket := strings.CutPrefix(rest, "(")
		inside = strings.TrimLeft(inside, " \t\r\n")
		return strings.EqualFold(rest, "EMPTY") || hasBracket && (kind != "POINT" || beginsWithOrdinate(inside))
	}
	return false
}

func beginsWithOrdinate(text string) bool {
	_, isInfinite := cutWord(text, "Inf")
	_, isNaN := cutWord(text, "NaN")
	return isInfinite || isNaN || text != "" && strings.IndexByte("0123456789+-.", text[0]) >= 0
}

// cutWord removes a word in any letter case, and the spaces after it.
func cutWord(text, word string) (string, bool) {
	if len(text) < len(word) || !strings.EqualFold(text[:len(word)], word) {
		return text, false
	}
	return strings.TrimLeft(text[len(word):], " \t\r\n"), true
}

func cutSRID(value string) (srid, rest string) {
	if rest, ok := cutWord(value, "SRID="); ok {
		srid, rest, _ = strings.Cut(rest, ";")
		return srid, strings.TrimLeft(rest, " ")
	}
	return "", value
}

// CutHex reports whether a value is to be read as hex WKB, whose byte order begins with a 0, and returns its digits.
// PostgreSQL puts \x before them, and doubles the backslash in a dump. MySQL and SQL Server put 0x.
func CutHex(value string) (digits string, isHex bool) {
	if value[0] != '0' && value[0] != '\\' {
		return value, false
	}
	for _, prefix := range [...]string{`\x`, `\\x`, "0x", "0X"} {
		if digits, ok := strings.CutPrefix(value, prefix); ok {
			return digits, true
		}
	}
	return value, true
}

// hexHeader returns the SRID of hex WKB, or 0, and whether the value begins as hex WKB does.
// No WKB is shorter than these nine bytes: byte order, type, and a count or an SRID.
func hexHeader(value string) (srid int, ok bool) {
	var header [9]byte
	if len(value) < 2*len(header) || value[0] != '0' || value[1] != '0' && value[1] != '1' {
		return 0, false
	}
	if _, err := hex.Decode(header[:], []byte(value[:2*len(header)])); err != nil {
		return 0, false
	}
	code, next := binary.BigEndian.Uint32(header[1:]), binary.BigEndian.Uint32(header[5:])
	if header[0] == 1 {
		code, next = bits.ReverseBytes32(code), bits.ReverseBytes32(next)
	}
	// EWKB has flags for Z, M and an SRID in the top three bits. ISO WKB adds thousands for Z and M.
	const hasSRID, flags, pointBytes = 1 << 29, 7 << 29, 1 + 4 + 2*8
	kind, dimensions := code&^flags%1000, code&^flags/1000
	// A code such as 000000000100000042 is too short for the point or the members that it would announce.
	needed := len(header) + 4*int(next)
	if code&hasSRID != 0 {
		srid, needed = int(int32(next)), len(header)+4
	}
	if kind == 1 {
		needed = pointBytes
	}
	return srid, 1 <= kind && kind <= 7 && dimensions <= 3 && len(value)/2 >= needed
}

// SRID returns the SRID of a value that looks like a geometry, or 0.
func SRID(value string) int {
	if digits, isHex := CutHex(value); isHex {
		srid, _ := hexHeader(digits)
		return srid
	}
	text, _ := cutSRID(value)
	if text == "" {
		return 0
	}
	srid, _ := strconv.Atoi(text)
	return srid
}
