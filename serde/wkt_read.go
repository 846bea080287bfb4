package serde

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/rhumb-geo/rhumb/internal/base/decimal"
	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/types"
)

var wktNames = [...]string{
	types.Point: "POINT", types.LineString: "LINESTRING", types.Polygon: "POLYGON",
	types.MultiPoint: "MULTIPOINT", types.MultiLineString: "MULTILINESTRING", types.MultiPolygon: "MULTIPOLYGON",
	types.GeometryCollection: "GEOMETRYCOLLECTION",
}

// linearRing is read as a LineString that must be closed.
const linearRing = "LINEARRING"

// ReadWKT reads text as ST_GeometryFromText does: in any letter case, dropping Z and M, and ignoring
// whatever follows the geometry. It refuses open rings and one-point lines.
func ReadWKT(arena *types.Arena, text string) (types.Geometry, error) {
	return readWKT(arena, text, false)
}

type wktReader struct {
	scanner
	*draft
	arena    *types.Arena
	fromFile bool
	tagged   types.Dimensions // by the last Z, M or ZM tag
}

func readWKT(arena *types.Arena, text string, fromFile bool) (types.Geometry, error) {
	r := wktReader{scanner: scanner{text: text}, draft: newDraft(), arena: arena, fromFile: fromFile}
	defer r.release()
	g, err := r.document()
	if err != nil {
		return types.Geometry{}, invalid("WKT "+excerpt(text), r.at, err)
	}
	if !fromFile {
		return g, nil
	}
	return r.zm.attach(arena, g), nil
}

func (r *wktReader) document() (types.Geometry, error) {
	if r.fromFile && r.acceptWord("SRID") {
		hasEquals := r.accept('=')
		_, err := strconv.ParseInt(r.peekWord(), 10, 32)
		if !hasEquals || err != nil || !r.acceptWord(r.peekWord()) || !r.accept(';') {
			return types.Geometry{}, r.expected("a prefix such as SRID=4326;")
		}
	}
	g, err := r.geometry(0)
	r.skipSpace()
	if err == nil && r.fromFile && r.at < len(r.text) {
		err = r.expected("the end of the text")
	}
	return g, err
}

// skipSpace passes over white space and, as Presto does, over comments from # to the end of the line.
func (r *wktReader) skipSpace() {
	for inComment := false; r.at < len(r.text); r.at++ {
		c := r.text[r.at]
		inComment = c == '#' || inComment && c != '\n' && c != '\r'
		if c > ' ' && !inComment {
			return
		}
	}
}

func (r *wktReader) accept(c byte) bool {
	if r.peek() != c {
		r.skipSpace()
		if r.peek() != c {
			return false
		}
	}
	r.at++
	return true
}

func isWordByte(c byte) bool {
	return decimal.IsDigit(c) || (c|0x20)-'a' < 26 || c == '.' || c == '-' || c == '+' || c >= 0x80
}

// peekWord moves to the next token, and returns it if it is a name or a number.
func (r *wktReader) peekWord() string {
	r.skipSpace()
	end := r.at
	for end < len(r.text) && isWordByte(r.text[end]) {
		end++
	}
	return r.text[r.at:end]
}

func (r *wktReader) acceptWord(want string) bool {
	if !hasPrefixFold(r.peekWord(), want) || len(r.peekWord()) != len(want) {
		return false
	}
	r.at += len(want)
	return true
}

func hasPrefixFold(word, prefix string) bool {
	return len(word) >= len(prefix) && strings.EqualFold(word[:len(prefix)], prefix)
}

// dimensionsOf returns XY for a word that is no tag.
func dimensionsOf(tag string) types.Dimensions {
	for dimensions := types.XYZ; tag != "" && dimensions <= types.XYZM; dimensions++ {
		if strings.EqualFold(tag, dimensions.Suffix()[1:]) {
			return dimensions
		}
	}
	return types.XY
}

// keyword reads a kind's name and its dimension tag, which may be joined to it.
func (r *wktReader) keyword() (kind types.Kind, isRing bool, err error) {
	word, name := r.peekWord(), ""
	for k, candidate := range wktNames {
		if hasPrefixFold(word, candidate) {
			kind, name = types.Kind(k), candidate
			break
		}
	}
	if name == "" && hasPrefixFold(word, linearRing) {
		kind, name = types.LineString, linearRing
	}
	if name == "" || len(word) > len(name) && dimensionsOf(word[len(name):]) == types.XY {
		return 0, false, r.expected("a kind of geometry such as POINT")
	}
	r.at += len(name)
	r.tagged = dimensionsOf(r.peekWord())
	r.at += r.tagged.Extra() // a letter for each
	r.zm.dimensions |= r.tagged
	return kind, name == linearRing, nil
}

func (r *wktReader) geometry(depth int) (types.Geometry, error) {
	kind, isRing, err := r.keyword()
	if err != nil {
		return types.Geometry{}, err
	}
	switch {
	case kind == types.GeometryCollection:
		return r.collection(depth)
	case kind == types.Point:
		err = r.point()
	case kind == types.MultiPoint:
		err = r.multiPoint()
	case isRing:
		err = r.ring(0)
	case kind == types.LineString:
		err = r.line(0)
	case kind == types.MultiLineString:
		err = r.list(r.line)
	case kind == types.Polygon:
		err = r.list(r.ring)
	default:
		err = r.list(r.memberPolygon)
	}
	if err != nil {
		return types.Geometry{}, err
	}
	return r.finish(r.arena, kind), nil
}

func (r *wktReader) collection(depth int) (types.Geometry, error) {
	if depth >= limit.Nesting {
		return types.Geometry{}, errTooDeep
	}
	first := len(r.members)
	err := r.list(func(int) error {
		member, err := r.geometry(depth + 1)
		if err != nil {
			return err
		}
		return r.addMember(member)
	})
	if err != nil {
		return types.Geometry{}, err
	}
	return r.finishCollection(r.arena, first), nil
}

// open reads EMPTY, or else the parenthesis that starts a list.
func (r *wktReader) open() (empty bool, err error) {
	if r.accept('(') {
		return false, nil
	}
	if r.acceptWord("EMPTY") {
		return true, nil
	}
	return true, r.expected("( or EMPTY")
}

func (r *wktReader) close() error {
	if r.accept(')') {
		return nil
	}
	return r.expected(", or )")
}

// list reads EMPTY, or items between parentheses.
func (r *wktReader) list(item func(i int) error) error {
	if empty, err := r.open(); empty {
		return err
	}
	for i := 0; i == 0 || r.accept(','); i++ {
		if err := item(i); err != nil {
			return err
		}
	}
	return r.close()
}

func (r *wktReader) point() error {
	if empty, err := r.open(); empty {
		return err
	}
	if err := r.barePoint(); err != nil {
		return err
	}
	if !r.accept(')') {
		return r.expected(")")
	}
	return nil
}

func (r *wktReader) barePoint() error {
	x, y, err := r.vertex()
	if err != nil {
		return err
	}
	r.addPoint(x, y)
	return r.checkSize()
}

// multiPoint reads members with or without their own parentheses. Presto takes a mixture only when
// the first has none.
func (r *wktReader) multiPoint() error {
	bare := false
	return r.list(func(i int) error {
		word := r.peekWord()
		if i == 0 {
			bare = word != "" && !strings.EqualFold(word, "EMPTY")
		}
		if bare && word != "" {
			return r.barePoint()
		}
		return r.point()
	})
}

func (r *wktReader) line(int) error {
	if err := r.vertices(); err != nil {
		return err
	}
	return r.endLine()
}

func (r *wktReader) ring(i int) error {
	if err := r.vertices(); err != nil {
		return err
	}
	return r.endRing(i)
}

func (r *wktReader) memberPolygon(int) error {
	if err := r.list(r.ring); err != nil {
		return err
	}
	return r.endMemberPolygon(r.fromFile)
}

func (r *wktReader) vertices() error {
	if empty, err := r.open(); empty {
		return err
	}
	for more := true; more; more = r.accept(',') {
		x, y, err := r.vertex()
		if err != nil {
			return err
		}
		r.xy = append(r.xy, x, y)
		if len(r.xy) > 2*limit.Vertices {
			return errTooLarge
		}
	}
	return r.close()
}

func (r *wktReader) vertex() (x, y float64, err error) {
	if x, err = r.number(); err != nil {
		return 0, 0, err
	}
	if y, err = r.number(); err != nil {
		return 0, 0, err
	}
	if next := r.peek(); r.tagged != types.XY || next != ',' && next != ')' {
		err = r.readZM()
	}
	return x, y, err
}

// readZM reads the ordinates after x and y. Without a tag Presto allows one, and EWKT two.
func (r *wktReader) readZM() (err error) {
	var ordinates [2]float64
	least, most, count := r.tagged.Extra(), r.tagged.Extra(), 0
	if most == 0 {
		most = 1
		if r.fromFile {
			most = 2
		}
	}
	for ; count < least || count < most && r.peekWord() != ""; count++ {
		if ordinates[count], err = r.number(); err != nil {
			return err
		}
	}
	if !r.fromFile || count == 0 {
		return nil
	}
	dimensions := r.tagged
	switch {
	case dimensions != types.XY:
	case count == 2:
		dimensions = types.XYZM
	case r.zm.dimensions == types.XYM: // as the collection around it says
		dimensions = types.XYM
	default:
		dimensions = types.XYZ
	}
	r.zm.set(r.nextVertex(), dimensions, ordinates[:])
	return nil
}

func (r *wktReader) number() (float64, error) {
	if r.peek() == ' ' {
		r.at++
	}
	if f, end := decimal.Float(r.text, r.at, false); end > 0 && end < len(r.text) {
		if next := r.text[end]; next == ' ' || next == ',' || next == ')' {
			r.at = end
			return f, nil
		}
	}
	word := r.peekWord()
	f, ok := parseJavaDouble(word)
	if !ok && r.fromFile {
		f, _ = strconv.ParseFloat(word, 64)
		ok = math.IsInf(f, 0)
	}
	if !ok {
		return 0, r.expected("a number")
	}
	r.at += len(word)
	return f, nil
}

// parseJavaDouble takes what Presto does: Java's literals, with their type suffixes, hexadecimal
// form and spelling of Infinity, and NaN in any letter case.
func parseJavaDouble(word string) (f float64, ok bool) {
	unsigned := word
	if word != "" && (word[0] == '-' || word[0] == '+') {
		unsigned = word[1:]
	}
	switch {
	case unsigned == "NaN" || strings.EqualFold(word, "NaN"):
		return math.Float64frombits(javaNaN), true
	case unsigned == "Infinity":
	case unsigned == "" || !decimal.IsDigit(unsigned[0]) && unsigned[0] != '.':
		return 0, false
	case strings.IndexByte("dDfF", word[len(word)-1]) >= 0:
		word = word[:len(word)-1]
	}
	f, err := strconv.ParseFloat(word, 64)
	return f, err == nil || errors.Is(err, strconv.ErrRange)
}
