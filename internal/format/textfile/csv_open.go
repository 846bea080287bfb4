package textfile

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rhumb-geo/rhumb/internal/base/unsafetext"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// csvTable is a CSV file and where its fields come from.
type csvTable struct {
	source
	layout
	// cells gives each field's cell in a record. A last field beyond it is the point of two cells.
	cells               []int32
	longitude, latitude int32
	// groupMarks gives, by cell, the characters that set thousands apart, which most columns lack.
	groupMarks []string
}

// OpenCSV surveys a file of separated values. usualSeparator is the one that its name suggests.
func OpenCSV(ctx context.Context, path string, usualSeparator byte, options Options) (table.Source, error) {
	t := &csvTable{source: source{file: file{path, options}}}
	var err error
	if t.layout, err = t.findLayout(usualSeparator); err != nil {
		return nil, err
	}
	t.newCutter = func(text io.Reader) cutter { return &csvCutter{text: text, separator: t.separator, skip: t.body} }
	t.newDecoder = t.newCSVDecoder
	surveys, err := surveyAll(ctx, &t.source, func() *csvSurvey {
		return &csvSurvey{csvRows: csvRows{layout: &t.layout}, tallies: make([]tally, len(t.header))}
	})
	if err != nil {
		return nil, err
	}
	found := surveys[0]
	for _, other := range surveys[1:] {
		found.merge(other)
	}
	t.rows, t.size = found.rowCount, found.size
	t.warnOfRows(found)
	if err := t.chooseFields(found.tallies); err != nil {
		return nil, t.explain(err)
	}
	return t, nil
}

// csvRows splits blocks into the table's rows.
type csvRows struct {
	*layout
	records
	rows []int32 // the first cell of each
	// valueless counts the records of bare separators in all blocks so far.
	valueless int64
	arena     types.Arena
}

func (c *csvRows) load(b *block) error {
	c.arena.Reset()
	// A record of the wrong width comes before a bad quote that ends the splitting, and may be its cause.
	splitErr := c.split(b, c.separator)
	c.rows = c.rows[:0]
	for record := range c.count() {
		first, end := c.firsts[record], c.firsts[record+1]
		if c.isBlank(record, c.separator) {
			if end-first > 1 {
				c.valueless++
			}
			continue
		}
		if int(end-first) != len(c.header) {
			if err := c.checkWidth(first, end); err != nil {
				return err
			}
		}
		c.rows = append(c.rows, first)
	}
	return splitErr
}

// checkWidth accepts a record that differs from the header only by empty cells at its end.
func (c *csvRows) checkWidth(first, end int32) error {
	width, wanted := int(end-first), len(c.header)
	if width < wanted {
		return faultAt(c.offsetOf(first), "the row %s has %d of the header's %d values; "+
			"complete it, or remove it if it is not data",
			quote(unsafetext.String(c.data[c.bounds[first]+1:c.bounds[end]])), width, wanted)
	}
	for cell := first + int32(wanted); cell < end; cell++ {
		if strings.Trim(c.raw(cell), " ") != "" {
			return faultAt(c.offsetOf(cell), "the row has %d values where the header has %d, so %s has no column; "+
				"put quotes around a value that holds %q", width, wanted, quote(c.raw(cell)), string(c.separator))
		}
	}
	return nil
}

func checkUTF8(b *block) error {
	if utf8.Valid(b.data) {
		return nil
	}
	at := 0
	for {
		r, size := utf8.DecodeRune(b.data[at:])
		if r == utf8.RuneError && size == 1 {
			return faultAt(b.offset+int64(at), "the byte 0x%02X is not UTF-8; save the file as UTF-8", b.data[at])
		}
		at += size
	}
}

// csvSurvey is what one goroutine has found.
type csvSurvey struct {
	csvRows
	tallies        []tally
	rowCount, size int64
	last           example // the first cell of the last row
}

func (s *csvSurvey) survey(b *block) error {
	if err := checkUTF8(b); err != nil {
		return err
	}
	if err := s.load(b); err != nil || len(s.rows) == 0 {
		return err
	}
	for column := range s.tallies {
		s.tallyColumn(int32(column), &s.tallies[column])
	}
	s.rowCount += int64(len(s.rows))
	s.size += int64(len(b.data))
	last := s.rows[len(s.rows)-1]
	label, _ := unwrap(s.raw(last), &s.arena)
	s.last = example{s.offsetOf(last), quote(label)}
	return nil
}

func (s *csvSurvey) tallyColumn(column int32, t *tally) {
	// So many words at the start of a block settle that the column is text, and meant to be.
	const enoughWords = 32
	wordsBefore := t.counts[classText]
	for i, first := range s.rows {
		if i == enoughWords && t.counts[classText]-wordsBefore > enoughWords*3/4 {
			t.counts[classText] += int64(len(s.rows) - i)
			return
		}
		w, length := s.window(first + column)
		if c, ok := w.classify(length); ok && t.counts[c] > 0 {
			t.counts[c]++
			continue
		}
		value := s.raw(first + column)
		if !isBare(value) {
			if value, _ = unwrap(value, &s.arena); value == "" {
				continue
			}
		}
		c := classify(value)
		if t.add(c) {
			t.keep(c, s.offsetOf(first+column), value)
		}
		if c == classGeometry {
			t.srids.add(sridOf(value), s.offsetOf(first+column))
		}
	}
}

func (s *csvSurvey) merge(other *csvSurvey) {
	for i := range s.tallies {
		s.tallies[i].merge(&other.tallies[i])
	}
	s.rowCount += other.rowCount
	s.size += other.size
	s.valueless += other.valueless
	if other.last.offset > s.last.offset {
		s.last = other.last
	}
}

func (t *csvTable) warnOfRows(found *csvSurvey) {
	if found.valueless > 0 {
		t.Warn(fmt.Sprintf("%s: rows of bare separators are skipped (%d)", t.path, found.valueless))
	}
	switch strings.ToLower(strings.Trim(found.last.value, `":`)) {
	case "total", "totals", "grand total", "sum":
		t.Warn(fmt.Sprintf("%s, %s: the last row begins with %s and is read as data; remove it if it holds totals",
			t.path, t.places(found.last.offset)[0], found.last.value))
	}
}

func (t *csvTable) chooseFields(tallies []tally) error {
	decimalComma := t.usesDecimalCommas(tallies)
	taken := names{}
	var doubts []doubt
	t.groupMarks = make([]string, len(t.header))
	for cell, name := range t.header {
		fieldType, d := tallies[cell].decide(decimalComma)
		if grouped, marks := tallies[cell].decideGrouped(decimalComma); grouped != nil {
			fieldType, d, t.groupMarks[cell] = grouped, nil, marks
			t.Warn(fmt.Sprintf("%s: values of %s such as %s are read as numbers with their thousands set apart",
				t.path, quote(name), tallies[cell].first(groupedClasses).value))
		}
		if name == "" && fieldType == types.Unknown {
			continue // a separator at the end of each line
		}
		if name == "" {
			name = fmt.Sprintf("_col%d", cell)
		}
		field := types.Field{Name: t.claim(taken, name), Type: fieldType}
		if fieldType == types.GeometryType {
			var err error
			if field.CRS, err = tallies[cell].srids.crs(field.Name); err != nil {
				return err
			}
		}
		if d != nil {
			d.column = field.Name
			doubts = append(doubts, *d)
		}
		t.fields, t.cells = append(t.fields, field), append(t.cells, int32(cell))
	}
	t.warnOfDoubts(doubts)
	t.addPoint(taken)
	return nil
}

// The names of columns of coordinates, by preference.
var longitudeNames, latitudeNames = []string{"longitude", "lon", "lng", "long"}, []string{"latitude", "lat"}

// usesDecimalCommas reports whether some column can only be numbers with decimal commas. "1,234" may
// be thousands, and where commas separate cells a quoted "1,5" may be a list; a pair of coordinates is neither.
func (t *csvTable) usesDecimalCommas(tallies []tally) bool {
	var longitude, latitude, proof *tally
	for i := range tallies {
		column := &tallies[i]
		if commaType, _ := column.decide(true); commaType != types.Double || column.count(commaClasses) == 0 {
			continue
		}
		switch name := strings.ToLower(t.header[i]); {
		case slices.Contains(longitudeNames, name):
			longitude = column
		case slices.Contains(latitudeNames, name):
			latitude = column
		}
		if proof == nil && t.separator != ',' && column.counts[classComma] > 0 {
			proof = column
		}
	}
	if proof == nil && longitude != nil {
		proof = latitude
	}
	if proof != nil && t.separator != ';' {
		t.Warn(fmt.Sprintf("%s: the comma in values such as %s is read as a decimal mark", t.path, proof.first(commaClasses).value))
	}
	return proof != nil
}

// addPoint offers longitude and latitude as a geometry too, if the file has no other.
func (t *csvTable) addPoint(taken names) {
	hasGeometry := slices.ContainsFunc(t.fields, func(f types.Field) bool { return f.Type == types.GeometryType })
	if hasGeometry || taken.has("geometry") {
		return
	}
	t.longitude, t.latitude = t.numberCell(longitudeNames), t.numberCell(latitudeNames)
	if t.longitude >= 0 && t.latitude >= 0 {
		t.fields = append(t.fields, types.Field{Name: "geometry", Type: types.GeometryType, CRS: types.CRS84})
	}
}

// ReadAsText makes a field of numbers or booleans text, before any scan, and reports whether it did.
// Coordinates stay numbers, since the points depend on them.
func (t *csvTable) ReadAsText(field int) bool {
	if !slices.Contains([]*types.Type{types.Bigint, types.Double, types.Boolean}, t.fields[field].Type) {
		return false
	}
	if hasPoint := len(t.fields) > len(t.cells); hasPoint && (t.cells[field] == t.longitude || t.cells[field] == t.latitude) {
		return false
	}
	t.fields[field].Type = types.Varchar
	return true
}

// numberCell returns the cell of the first of the names that a column of numbers has, or -1.
func (t *csvTable) numberCell(spellings []string) int32 {
	for _, name := range spellings {
		for i, field := range t.fields {
			if strings.EqualFold(field.Name, name) && field.Type != types.Varchar && field.Type != types.Boolean {
				return t.cells[i]
			}
		}
	}
	return -1
}
