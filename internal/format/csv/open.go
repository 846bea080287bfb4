package csv

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rhumb-geo/rhumb/internal/format/infer"
	"github.com/rhumb-geo/rhumb/internal/format/textfile"
	"github.com/rhumb-geo/rhumb/internal/rows/crs"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// source is a CSV file and where its fields come from.
type source struct {
	textfile.Source[block]
	layout
	quoteUse quoteUse
	// cells gives each field's cell in a record. A last field beyond it is the point of two cells.
	cells               []int32
	longitude, latitude int32
	// groupMarks gives, by cell, the characters that set thousands apart, which most columns lack.
	groupMarks []string
}

// survey finds the table's fields, once its file and layout are set.
func (t *source) survey(ctx context.Context) error {
	t.NewDecoder = t.newDecoder
	t.NewChunker = func(text io.Reader) textfile.Chunker[block] {
		return &chunker{text: text, blockBytes: t.BlockBytes, dialect: t.dialect, skip: t.body}
	}
	found, err := textfile.Survey(ctx, &t.Source, func() *survey {
		return &survey{rowSplitter: t.newSplitter(), tallies: make([]columnTally, len(t.header))}
	})
	if err != nil {
		return err
	}
	t.Rows, t.Bytes, t.quoteUse = found.rowCount, found.size, found.quoteUse
	t.warnOfRows(found)
	return t.Explain(t.chooseFields(found.tallies))
}

func (t *source) warnOfRows(found *survey) {
	if found.valueless > 0 {
		t.Warn(fmt.Sprintf("%s: rows of bare separators are skipped (%d)", t.Path, found.valueless))
	}
	switch strings.ToLower(strings.Trim(found.last.Value, `":`)) {
	case "total", "totals", "grand total", "sum":
		t.Warn(fmt.Sprintf("%s, %s: the last row begins with %s and is read as data; remove it if it holds totals",
			t.Path, t.Positions(found.last.Offset)[0], found.last.Value))
	}
}

func (t *source) chooseFields(tallies []columnTally) error {
	decimalComma := t.usesDecimalCommas(tallies)
	taken := table.NewNames(t.header)
	var conflicts []infer.Conflict
	t.groupMarks = make([]string, len(t.header))
	for cell, name := range t.header {
		fieldType, conflict := tallies[cell].Decide(decimalComma)
		if grouped, marks := tallies[cell].DecideGrouped(decimalComma); grouped != nil {
			fieldType, conflict, t.groupMarks[cell] = grouped, nil, marks
			t.Warn(fmt.Sprintf("%s: values of %s such as %s are read as numbers with their thousands set apart",
				t.Path, textfile.Quote(name), tallies[cell].First(infer.Grouped).Value))
		}
		if name == "" && fieldType == types.Unknown {
			continue // a separator at the end of each line
		}
		if name == "" {
			name = fmt.Sprintf("_col%d", cell)
		}
		field := tallies[cell].WithTimes(types.Field{Name: name, Type: fieldType})
		if fieldType == types.GeometryType {
			var err error
			if field.CRS, err = tallies[cell].srids.crs(field.Name); err != nil {
				return err
			}
		}
		field = withHeading(field)
		field.Name = t.Claim(taken, field.Name)
		if conflict != nil {
			conflict.Column = field.Name
			conflicts = append(conflicts, *conflict)
		}
		t.Columns, t.cells = append(t.Columns, field), append(t.cells, int32(cell))
	}
	for _, field := range t.addPoint(taken) {
		conflicts = withLostPoint(conflicts, t.Columns[field].Name, &tallies[t.cells[field]].Tally, decimalComma)
	}
	infer.WarnOfConflicts(t.File, conflicts)
	return nil
}

// usesDecimalCommas reports whether some column can only be numbers with decimal commas. "1,234" may
// be thousands, and where commas separate cells a quoted "1,5" may be a list; a pair of coordinates is neither.
func (t *source) usesDecimalCommas(tallies []columnTally) bool {
	var longitude, latitude, proof *columnTally
	for i := range tallies {
		column := &tallies[i]
		if commaType, _ := column.Decide(true); commaType != types.Double || column.Count(infer.Commas) == 0 {
			continue
		}
		switch name := strings.ToLower(t.header[i]); {
		case slices.Contains(crs.LongitudeNames, name):
			longitude = column
		case slices.Contains(crs.LatitudeNames, name):
			latitude = column
		}
		if proof == nil && t.separator != ',' && column.Counts[infer.Comma] > 0 {
			proof = column
		}
	}
	if proof == nil && longitude != nil {
		proof = latitude
	}
	if proof != nil && t.separator != ';' {
		t.Warn(fmt.Sprintf("%s: the comma in values such as %s is read as a decimal mark", t.Path, proof.First(infer.Commas).Value))
	}
	return proof != nil
}

// addPoint offers longitude and latitude as a geometry too, if the file has no other.
// It returns the fields that prevent that by being text.
func (t *source) addPoint(taken table.Names) (texts []int) {
	hasGeometry := slices.ContainsFunc(t.Columns, types.Field.IsSpatial)
	if hasGeometry || taken.Has("geometry") {
		return nil
	}
	t.longitude, t.latitude = t.numberCell(crs.LongitudeNames), t.numberCell(crs.LatitudeNames)
	if t.longitude >= 0 && t.latitude >= 0 {
		t.Columns = append(t.Columns, types.Field{Name: "geometry", Type: types.GeometryType, CRS: types.CRS84})
		return nil
	}
	for axis, spellings := range [][]string{crs.LongitudeNames, crs.LatitudeNames} {
		if []int32{t.longitude, t.latitude}[axis] >= 0 {
			continue
		}
		text := slices.IndexFunc(t.Columns, func(f types.Field) bool {
			return f.Type == types.Varchar && slices.Contains(spellings, strings.ToLower(f.Name))
		})
		if text < 0 {
			return nil
		}
		texts = append(texts, text)
	}
	return texts
}

// withLostPoint has a column of coordinates that is text warned of, however few of its values are numbers.
func withLostPoint(conflicts []infer.Conflict, name string, values *infer.Tally, decimalComma bool) []infer.Conflict {
	const outcome = "; while the column is text, the file has no points in a column geometry"
	if i := slices.IndexFunc(conflicts, func(c infer.Conflict) bool { return c.Column == name }); i >= 0 {
		conflicts[i].Reason += outcome
		return conflicts
	}
	odd := infer.All &^ infer.Numbers
	if decimalComma {
		odd &^= infer.Commas
	}
	if values.Count(odd) == 0 {
		odd = infer.All
	}
	return append(conflicts, infer.Conflict{Example: values.First(odd), Column: name, Reason: "is not a plain number; mend or empty it" + outcome})
}

// ReadAsText makes a field of numbers or booleans text, before any scan, and reports whether it did.
// Coordinates stay numbers, since the points depend on them.
func (t *source) ReadAsText(field int) bool {
	if !slices.Contains([]*types.Type{types.Bigint, types.Double, types.Boolean}, t.Columns[field].Type) {
		return false
	}
	if hasPoint := len(t.Columns) > len(t.cells); hasPoint && (t.cells[field] == t.longitude || t.cells[field] == t.latitude) {
		return false
	}
	t.Columns[field].Type = types.Varchar
	return true
}

// numberCell returns the cell of the first of the names that a column of numbers has, or -1.
func (t *source) numberCell(spellings []string) int32 {
	for _, name := range spellings {
		for i, field := range t.Columns {
			if strings.EqualFold(field.Name, name) && field.Type != types.Varchar && field.Type != types.Boolean {
				return t.cells[i]
			}
		}
	}
	return -1
}
