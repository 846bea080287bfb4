package geojson

import (
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/transform"

	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/internal/base/nonfinite"
	"github.com/rhumb-geo/rhumb/internal/base/unsafetext"
	"github.com/rhumb-geo/rhumb/internal/format/textfile"
	"github.com/rhumb-geo/rhumb/internal/rows/crs"
	"github.com/rhumb-geo/rhumb/types"
)

// block is a run of features, one after the other.
type block struct {
	data     []byte
	features []featureSpan
}

// featureSpan is where a feature ends in its block, and where it begins in the text.
type featureSpan struct {
	end    int
	offset int64
}

// chunker finds the features in a text of any number of feature collections, arrays of
// features, features and bare geometries. So GeoJSON and its line-delimited forms are one format.
type chunker struct {
	text                    *featureText
	json                    *jsontext.Decoder
	blockBytes, maxFeatures int
	// object gathers a top-level object but for its features, since its members come in any order.
	object       []byte
	objectOffset int64
	isCollection bool
	inArray      bool
	crs          string // as the collections so far declare it
	hasCRS       bool
	name         string // if all the collections so far have the same
	isSpherical  bool
	started      bool
	// quotes says where the text has gained two quotes, from the last feature on, and earlierQuotes how often before.
	quotes        []int64
	earlierQuotes int
	// metBadSyntax says that reading ended at something that is not JSON.
	metBadSyntax bool
}

func (t *source) newChunker(text io.Reader, maxFeatures int) *chunker {
	c := &chunker{blockBytes: t.BlockBytes, maxFeatures: maxFeatures}
	if t.hasBareWords {
		text = transform.NewReader(text, &nonfinite.Quoter{Quoted: func(end int64) { c.quotes = append(c.quotes, end) }})
	}
	c.text = &featureText{text: text}
	// Duplicate names and bad text are left to the goroutines that parse features.
	c.json = jsontext.NewDecoder(c.text, jsontext.AllowDuplicateNames(true), anyText)
	return c
}

// inFile turns an offset in the JSON that is decoded, not before the last feature, into one in the file.
func (c *chunker) inFile(offset int64) int64 {
	before, _ := slices.BinarySearch(c.quotes, offset+1)
	return offset - int64(len(`""`)*(c.earlierQuotes+before))
}

// featureText blanks RFC 8142's record separators, and bounds what one feature may take.
type featureText struct {
	text     io.Reader
	unparsed int
}

const recordSeparator = 0x1e

var errFeatureTooLong = errors.New("too long")

func (t *featureText) Read(p []byte) (int, error) {
	if t.unparsed > limit.ValueBytes {
		return 0, errFeatureTooLong
	}
	n, err := io.ReadFull(t.text, p)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil
	}
	for rest := p[:n]; ; {
		i := strings.IndexByte(unsafetext.String(rest), recordSeparator)
		if i < 0 {
			break
		}
		rest[i], rest = ' ', rest[i:]
	}
	t.unparsed += n
	return n, err
}

func (c *chunker) Next(b *block) error {
	b.data, b.features = b.data[:0], b.features[:0]
	for len(b.data) < c.blockBytes && len(b.features) < c.maxFeatures {
		err := c.step(b)
		switch {
		case err == nil:
		case errors.Is(err, errFeatureTooLong):
			return textfile.ErrorAt(c.inFile(c.json.InputOffset()), "the feature is longer than the limit of %d bytes", limit.ValueBytes)
		case !errors.Is(err, io.EOF):
			_, c.metBadSyntax = errors.AsType[*jsontext.SyntacticError](err)
			return syntaxError(err, c.inFile)
		case !c.started:
			return errors.New("the file is empty; GeoJSON holds a FeatureCollection, features or a geometry")
		case len(b.features) == 0:
			return io.EOF
		default:
			return nil
		}
	}
	return nil
}

// step reads one feature, one member of a top-level object, or one bracket.
func (c *chunker) step(b *block) error {
	switch kind := c.json.PeekKind(); {
	case c.inArray && kind != ']':
		feature, err := c.json.ReadValue()
		if err == nil {
			c.add(b, feature, c.inFile(c.json.InputOffset()-int64(len(feature))))
		}
		return err
	case kind == '"' && c.json.StackDepth() == 1:
		return c.readMember()
	}
	token, err := c.json.ReadToken()
	if err != nil {
		return err
	}
	c.started = true
	switch token.Kind() {
	case '[', ']':
		c.inArray = token.Kind() == '['
	case '{':
		c.object, c.objectOffset, c.isCollection = append(c.object[:0], '{'), c.inFile(c.json.InputOffset()-1), false
	case '}':
		c.object = append(c.object, '}')
		if c.isCollection {
			return c.endCollection()
		}
		c.add(b, c.object, c.objectOffset)
	default:
		return textfile.ErrorAt(c.inFile(c.json.InputOffset()-1), "%s is not a GeoJSON object", textfile.Quote(token.String()))
	}
	return nil
}

func (c *chunker) add(b *block, feature []byte, offset int64) {
	b.data = append(b.data, feature...)
	b.features = append(b.features, featureSpan{len(b.data), offset})
	c.text.unparsed = 0
	for len(c.quotes) > 0 && c.quotes[0] <= c.json.InputOffset() {
		c.quotes, c.earlierQuotes = c.quotes[1:], c.earlierQuotes+1
	}
}

func (c *chunker) readMember() error {
	name, err := c.json.ReadValue()
	if err != nil {
		return err
	}
	known := len(c.object)
	if known > 1 {
		c.object = append(c.object, ',')
	}
	c.object = append(append(c.object, name...), ':')
	if string(name) == `"features"` && c.json.PeekKind() == '[' {
		c.object, c.isCollection = c.object[:known], true
		return nil
	}
	value, err := c.json.ReadValue()
	c.object = append(c.object, value...)
	return err
}

// endCollection reads the "crs" member of GeoJSON before RFC 7946, which GDAL still writes.
func (c *chunker) endCollection() error {
	var collection struct {
		Type  string
		CRS   *crsMember
		Edges any
		Name  any
	}
	if err := json.Unmarshal(c.object, &collection); err != nil {
		return textfile.ErrorAt(c.objectOffset, `the collection's "type" or "crs" is not as GeoJSON has them`)
	}
	if collection.Type != "FeatureCollection" {
		return textfile.ErrorAt(c.objectOffset, `an object with "features" has the "type" %s, not "FeatureCollection"`,
			textfile.Quote(collection.Type))
	}
	declared := types.CRS84
	if collection.CRS != nil {
		declared = collection.CRS.name()
	}
	if c.hasCRS && !crs.Same(c.crs, declared) {
		return textfile.ErrorAt(c.objectOffset, "this collection's CRS is %s, and an earlier one's is %s", textfile.Quote(declared), textfile.Quote(c.crs))
	}
	if name, _ := collection.Name.(string); !c.hasCRS {
		c.name = name
	} else if name != c.name {
		c.name = ""
	}
	c.crs, c.hasCRS, c.isSpherical = declared, true, c.isSpherical || collection.Edges == "spherical"
	return nil
}

// declaredCRS is known once the text is read. It is empty for a "crs" that gives no name.
func (c *chunker) declaredCRS() string {
	if c.hasCRS {
		return c.crs
	}
	return types.CRS84
}

// syntaxError places a syntax error by its offset in the file.
func syntaxError(err error, inFile func(offset int64) int64) error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok {
		return err
	}
	offset := inFile(syntax.ByteOffset)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return textfile.ErrorAt(offset, "the JSON ends too early; was the file cut short?")
	case errors.Is(err, jsontext.ErrDuplicateName):
		return textfile.ErrorAt(offset, "an object has two members named %s", textfile.Quote(syntax.JSONPointer.LastToken()))
	}
	return textfile.ErrorAt(offset, "this is not JSON: %v", syntax.Err)
}
