package gisfile

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/rhumb-geo/rhumb/internal/format/textfile"
)

// localCodePage is the number by which a .dbf says that its text is as its author's Windows has it. Programs that write UTF-8 leave it there too.
const localCodePage = "87"

// chooseCodePage sets the option that has GDAL give a Shapefile's text as UTF-8.
func (s *source) chooseCodePage(ctx context.Context) error {
	declared, err := s.declaredCodePage()
	if err != nil {
		return err
	}
	named := codePageName(declared.inCPG)
	if named == "" && declared.isKnown && declared.inDBF != localCodePage {
		return nil
	}
	if named != "" {
		s.openOptions = []string{"ENCODING=" + named}
		if chosen, err := s.declaredCodePage(); err != nil || chosen.isKnown {
			return err
		}
	}
	// Text in another code page is hardly ever valid UTF-8, unless it is ASCII.
	s.openOptions = []string{"ENCODING="}
	isValid := true
	isText := func(_ int, field arrow.Field) bool {
		isValid = isValid && utf8.ValidString(field.Name)
		return field.Type.ID() == arrow.STRING
	}
	err = s.surveyAttributes(ctx, isText, func(_ string, values arrow.Array) {
		texts, ok := values.(*array.String)
		isValid = isValid && (!ok || isUTF8(texts))
	})
	switch {
	case err != nil || isValid:
		return err
	case named != "":
		return fmt.Errorf("its text is not UTF-8, and the code page %.40q in its .cpg is unknown", declared.inCPG)
	case declared.inDBF != localCodePage:
		s.warn("it names no code page, so its text is read as Windows-1252; to choose another, write its name in a .cpg file beside it")
	}
	s.openOptions = []string{"ENCODING=CP1252"}
	return nil
}

type codePage struct {
	inCPG, inDBF string
	// isKnown says that GDAL can convert the one that it would use.
	isKnown bool
}

func (s *source) declaredCodePage() (codePage, error) {
	dataset, err := s.open()
	if err != nil {
		return codePage{}, err
	}
	defer dataset.Close()
	layer := dataset.Layers()[0]
	inCPG := strings.Trim(layer.Metadata("SHAPEFILE", "CPG_VALUE"), "\ufeff \t\r\n")
	return codePage{inCPG, layer.Metadata("SHAPEFILE", "LDID_VALUE"), layer.Can("StringsAsUTF8")}, nil
}

// codePageName returns iconv's name for what a .cpg holds, such as ArcGIS's "ANSI 1250" and "ISO 88592", or "" if that names none.
func codePageName(text string) string {
	text = strings.ToUpper(text)
	digits := strings.NewReplacer("ANSI", "", "OEM", "", "ISO", "", " ", "", "-", "", "_", "").Replace(text)
	const utf8Page, beforeISOPages = 65001, 28590
	switch number, err := strconv.Atoi(digits); {
	case text == "SYSTEM" || text == "ANSI" || strings.HasPrefix(text, "LDID/"):
		return ""
	case number == utf8Page || digits == "UTF8":
		return "UTF-8"
	case err != nil:
		return text
	case strings.HasPrefix(digits, "8859"):
		return "ISO-8859-" + digits[len("8859"):]
	case number > beforeISOPages && number <= beforeISOPages+16:
		return "ISO-8859-" + strconv.Itoa(number-beforeISOPages)
	}
	return "CP" + digits
}

func isUTF8(texts *array.String) bool {
	for row := range texts.Len() {
		if !utf8.ValidString(texts.Value(row)) {
			return false
		}
	}
	return true
}

// mendTexts is for text that claims to be UTF-8 and is not. It lets pass only a last character that the field's width has cut.
func (s *source) mendTexts(field arrow.Field, texts *array.String) (arrow.Array, error) {
	mended := array.NewStringBuilder(memory.NewGoAllocator())
	for row := range texts.Len() {
		text := texts.Value(row)
		switch whole := strings.ToValidUTF8(text, ""); {
		case texts.IsNull(row):
			mended.AppendNull()
		case whole == text:
			mended.Append(text)
		case s.Format != Shapefile:
			return nil, fmt.Errorf("column %s has %s, which is not UTF-8", field.Name, textfile.Quote(text))
		case strings.HasPrefix(text, whole) && !utf8.FullRuneInString(text[len(whole):]):
			s.warn("column " + field.Name + " has text that ends within a character, which becomes \ufffd; if it is not UTF-8, " + nameTheCodePage)
			mended.Append(whole + "\ufffd")
		default:
			return nil, fmt.Errorf("column %s has %s, which is not UTF-8; %s", field.Name, textfile.Quote(text), nameTheCodePage)
		}
	}
	return mended.NewArray(), nil
}

const nameTheCodePage = "write the name of its code page, such as 1252, in the .cpg"
