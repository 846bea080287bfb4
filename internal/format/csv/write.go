package csv

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rhumb-geo/rhumb/internal/base/unsafetext"
	"github.com/rhumb-geo/rhumb/internal/format/infer"
	"github.com/rhumb-geo/rhumb/internal/format/render"
	"github.com/rhumb-geo/rhumb/internal/format/textfile"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// writer is ours because encoding/csv cannot tell NULL from empty text.
type writer struct {
	out        *bufio.Writer
	headings   []string
	prefixes   []string // of each column's values
	separator  byte
	raw        bool
	warn       table.Warn
	started    bool
	hasEscaped bool
	line, cell []byte
}

// NewWriter returns a sink that writes a header and a line for each row. NULL is an empty cell,
// empty text is "", and other values are as [render.AppendExactText] has them. Unless raw is set, text that a spreadsheet
// would run as a formula gets an apostrophe before it.
func NewWriter(w io.Writer, fields []types.Field, separator byte, raw bool, warn table.Warn) table.Sink {
	sink := &writer{out: bufio.NewWriterSize(w, textfile.BufferBytes), separator: separator, raw: raw, warn: warn}
	for _, field := range fields {
		heading, prefix := headingOf(field)
		sink.headings, sink.prefixes = append(sink.headings, heading), append(sink.prefixes, prefix)
	}
	return sink
}

func (w *writer) Write(batch types.Batch) error {
	err := w.start()
	for row := int32(0); int(row) < batch.Rows && err == nil; row++ {
		for i, column := range batch.Columns {
			w.addValue(w.prefixes[i], column, row)
			w.line = append(w.line, w.separator)
		}
		err = w.endLine()
	}
	return err
}

func (w *writer) Finish() error {
	if err := w.start(); err != nil {
		return err
	}
	return w.out.Flush()
}

func (w *writer) start() error {
	if w.started {
		return nil
	}
	w.started = true
	for _, heading := range w.headings {
		w.addText([]byte(heading))
		w.line = append(w.line, w.separator)
	}
	return w.endLine()
}

func (w *writer) endLine() error {
	if len(w.line) <= 1 {
		// Readers skip an empty line, which would lose the row.
		w.line = append(w.line[:0], '"', '"', w.separator)
	}
	w.line[len(w.line)-1] = '\n'
	_, err := w.out.Write(w.line)
	w.line = w.line[:0]
	return err
}

func (w *writer) addValue(prefix string, column *types.Column, row int32) {
	switch {
	case column.IsNull(row):
	case render.IsNumber(column.Type()), column.Type() == types.DayIntervalType, column.Type() == types.MonthIntervalType:
		w.line = render.AppendText(w.line, column, row)
	default:
		w.cell = render.AppendExactText(append(w.cell[:0], prefix...), column, row)
		w.addText(w.cell)
	}
}

func (w *writer) addText(text []byte) {
	if !w.raw && isFormula(unsafetext.String(text)) {
		if !w.hasEscaped {
			w.warn(fmt.Sprintf("text that a spreadsheet would run as a formula, such as %s, is written with ' before it; "+
				"--raw keeps it as it is", textfile.Quote(unsafetext.String(text))))
		}
		text, w.hasEscaped = append([]byte{'\''}, text...), true
	}
	// Any separator needs quotes, since a spreadsheet may split at another than ours.
	if len(text) > 0 && text[0] != ' ' && text[len(text)-1] != ' ' && !bytes.ContainsAny(text, separators+"\"\r\n") {
		w.line = append(w.line, text...)
		return
	}
	w.line = append(w.line, '"')
	for part := range bytes.SplitAfterSeq(text, []byte{'"'}) {
		w.line = append(append(w.line, part...), '"')
	}
}

// isFormula leaves numbers such as -5 alone. Spreadsheets skip leading space, and some take the
// full-width signs for the ordinary ones.
func isFormula(text string) bool {
	if text == "" {
		return false
	}
	if text[0] == '\t' || text[0] == '\r' {
		return true
	}
	text = strings.TrimLeftFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	first, _ := utf8.DecodeRuneInString(text)
	if first == '+' || first == '-' {
		_, isNumber := infer.ParseDouble(text)
		return !isNumber || strings.Trim(text, "+-.0123456789eE") != ""
	}
	return strings.ContainsRune("=@＝＋－＠", first)
}
