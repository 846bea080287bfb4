package geojson

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rhumb-geo/rhumb/internal/base/nonfinite"
	"github.com/rhumb-geo/rhumb/internal/base/unsafetext"
	"github.com/rhumb-geo/rhumb/internal/format/infer"
	"github.com/rhumb-geo/rhumb/internal/format/textfile"
	"github.com/rhumb-geo/rhumb/types"
)

// feature is a feature's parts as JSON text. A bare geometry is a feature with nothing else.
type feature struct {
	offset       int64
	id, geometry string // empty when absent or null
	crs          string // empty when absent
	edges        string
	properties   []property
}

// property has its name without quotes and escapes. Its value is empty for null.
type property struct{ name, value string }

// featureParser takes features apart. What it returns lasts as long as the block and the arena's contents.
type featureParser struct {
	json    jsontext.Decoder
	input   bytes.Buffer
	text    []byte
	arena   types.Arena
	feature feature
}

// each calls visit for the features of a block.
func (p *featureParser) each(b *block, visit func(row int32, f *feature) error) error {
	p.arena.Reset()
	start := 0
	for row, span := range b.features {
		p.feature = feature{offset: span.offset, properties: p.feature.properties[:0]}
		if err := p.parse(b.data[start:span.end]); err != nil {
			return syntaxError(err, func(offset int64) int64 { return span.offset + offset })
		}
		if err := visit(int32(row), &p.feature); err != nil {
			return err
		}
		start = span.end
	}
	return nil
}

func (p *featureParser) parse(text []byte) error {
	f := &p.feature
	if text[0] != '{' {
		return textfile.ErrorAt(f.offset, "%s is not a GeoJSON feature", textfile.Quote(unsafetext.String(text)))
	}
	if at := textfile.IndexNonUTF8(text); at >= 0 {
		return textfile.ErrorAt(f.offset+int64(at), "the text is not UTF-8; save the file as UTF-8")
	}
	p.text, p.input = text, *bytes.NewBuffer(text)
	p.json.Reset(&p.input, anyText)
	var kind, oddProperties string
	err := p.members(func(name string) (err error) {
		switch name {
		case "type":
			kind, err = p.value()
		case "id":
			f.id, err = p.value()
		case "geometry":
			f.geometry, err = p.value()
		case "crs":
			f.crs, err = p.value()
			f.crs = cmp.Or(f.crs, "null")
		case "edges":
			f.edges, err = p.value()
		case "properties":
			if p.json.PeekKind() == '{' {
				return p.members(p.addProperty)
			}
			oddProperties, err = p.value()
		default:
			err = p.json.SkipValue()
		}
		return err
	})
	if err != nil {
		return err
	}
	if oddProperties != "" && oddProperties != "[]" { // PHP writes an empty object as []
		return textfile.ErrorAt(f.offset, `the feature's "properties" are %s, not an object`, textfile.Quote(oddProperties))
	}
	return p.checkKind(p.plain(kind))
}

// anyText lets a decoder pass a string with half of a surrogate pair, as JavaScript leaves when it cuts text.
// That is one bad value, while bytes that are not UTF-8 are the whole file's fault.
var anyText = jsontext.AllowInvalidUTF8(true)

func hasHalfPair(value string) bool {
	return (strings.Contains(value, `\ud`) || strings.Contains(value, `\uD`)) && !jsontext.Value(unsafetext.Bytes(value)).IsValid()
}

func (p *featureParser) checkKind(kind string) error {
	switch kind {
	case "Feature":
		return nil
	case "Point", "MultiPoint", "LineString", "MultiLineString", "Polygon", "MultiPolygon", "GeometryCollection":
		p.feature.geometry = unsafetext.String(p.text)
		return nil
	case "FeatureCollection":
		return textfile.ErrorAt(p.feature.offset, `a FeatureCollection must stand at the top level and have an array of "features"`)
	case "":
		return textfile.ErrorAt(p.feature.offset, `the object has no "type", so it is not GeoJSON`)
	}
	return textfile.ErrorAt(p.feature.offset, `the "type" is %s; it must be exactly "Feature" or a geometry's, such as "Point"`,
		textfile.Quote(kind))
}

// members reads an object. visit must read the member's value.
func (p *featureParser) members(visit func(name string) error) error {
	_, err := p.json.ReadToken()
	for err == nil && p.json.PeekKind() != '}' {
		var name string
		if name, err = p.value(); err == nil {
			err = visit(p.plain(name))
		}
	}
	if err == nil {
		_, err = p.json.ReadToken()
	}
	return err
}

func (p *featureParser) addProperty(name string) error {
	value, err := p.value()
	p.feature.properties = append(p.feature.properties, property{name, value})
	return err
}

// value reads any value and returns its text, which is empty for null.
func (p *featureParser) value() (string, error) {
	value, err := p.json.ReadValue()
	if err != nil || value[0] == 'n' {
		return "", err
	}
	end := int(p.json.InputOffset())
	return unsafetext.String(p.text[end-len(value) : end]), nil
}

// plain returns a JSON string's content, and any other value's text.
func (p *featureParser) plain(value string) string {
	if value == "" || value[0] != '"' {
		return value
	}
	if strings.IndexByte(value, '\\') < 0 {
		return value[1 : len(value)-1]
	}
	content, _ := jsontext.AppendUnquote(p.arena.Bytes(len(value))[:0], value) // it fails only for what hasHalfPair finds
	return unsafetext.String(content)
}

// classifyJSON returns the class of a value that is not null. Arrays and objects are text.
func classifyJSON(value string) infer.Class {
	switch value[0] {
	case 't', 'f':
		return infer.Boolean
	case '[', '{':
		return infer.Text
	case '"':
		if nonfinite.Is(value[1 : len(value)-1]) {
			return infer.NonFinite
		}
		return infer.Text
	}
	return infer.Classify(value)
}
