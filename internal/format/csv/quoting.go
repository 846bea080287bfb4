package csv

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/format/textfile"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// TSV comes in two dialects. Spreadsheets and pandas quote values as in CSV. GeoNames, GBIF and database
// dumps quote nothing, so that a quote there is text, wherever it stands.

// quoteUse says how a text uses quotes, when they are taken to enclose values.
type quoteUse uint8

const (
	enclosesValue quoteUse = 1 << iota
	// enclosesRows is for a value with a line break and a separator, which may be rows between two stray quotes.
	enclosesRows
	// enclosesQuotes is for any other value with doubled quotes, which only a writer that quotes gives.
	enclosesQuotes
	// insideValue is for a quote in a value that is not enclosed, which no such writer gives.
	insideValue
)

func useOfQuotesAround(value []byte) quoteUse {
	switch {
	case bytes.IndexByte(value, '\t') >= 0 && bytes.ContainsAny(value, "\r\n"):
		return enclosesRows
	case bytes.IndexByte(value, '"') >= 0:
		return enclosesQuotes
	}
	return enclosesValue
}

func (u quoteUse) isDoubtful() bool {
	return u&enclosesValue != 0 && u&insideValue != 0 || u&enclosesRows != 0 && u&enclosesQuotes == 0
}

// Open surveys a file of separated values. usualSeparator is the one that its name suggests.
func Open(ctx context.Context, file textfile.File, usualSeparator byte) (table.Source, error) {
	chosen := attempt(ctx, file, func(f textfile.File) (layout, error) { return findLayout(f, usualSeparator) })
	if chosen.mayBeUnquoted(usualSeparator) {
		switch unquoted := attempt(ctx, file, findUnquotedLayout); {
		case unquoted.beats(chosen):
			chosen = unquoted
			chosen.warnings = append(chosen.warnings, file.Path+": quotes are read as text, since the file's values are not quoted as in CSV")
		case unquoted.err == nil && unquoted.Rows > chosen.Rows:
			chosen.warnings = append(chosen.warnings, fmt.Sprintf(
				"%s: %d lines that could be rows are read as parts of quoted values", file.Path, unquoted.Rows-chosen.Rows))
		}
	}
	if chosen.err != nil {
		return nil, chosen.err
	}
	for _, message := range chosen.warnings {
		file.Warn(message)
	}
	chosen.Warn = file.Warn
	return chosen.source, nil
}

// reading is a survey of a file in one dialect. Its warnings wait until it is chosen.
type reading struct {
	*source
	warnings []string
	err      error
}

func attempt(ctx context.Context, file textfile.File, find func(textfile.File) (layout, error)) *reading {
	r := &reading{source: &source{}}
	file.Warn = func(message string) { r.warnings = append(r.warnings, message) }
	r.File = file
	if r.layout, r.err = find(file); r.err == nil {
		r.err = r.survey(ctx)
	}
	return r
}

func (r *reading) mayBeUnquoted(usualSeparator byte) bool {
	if r.header == nil { // the layout was not found
		return usualSeparator == '\t'
	}
	return r.separator == '\t' && !r.quotesHeader && (r.err != nil || r.quoteUse.isDoubtful())
}

// beats reports whether the unquoted reading is the likelier. It has shown that each line is a whole row,
// which a quoted file's lines hardly are. If they are, numbers from inside a value seldom fall in line too.
func (r *reading) beats(quoted *reading) bool {
	return r.err == nil && (quoted.err != nil || r.typedColumns() >= quoted.typedColumns())
}

func (r *reading) typedColumns() int {
	return len(slices.DeleteFunc(slices.Clone(r.Columns), func(f types.Field) bool { return f.Type == types.Varchar || f.Type == types.Unknown }))
}
