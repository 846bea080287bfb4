package render

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

const (
	// A page is held back to measure its columns. Later pages can only widen them.
	pageRows  = 1000
	pageBytes = 4 << 20
	// maxPadding keeps one huge value from padding every other row to its length.
	maxPadding = 120
	// minCutWidth leaves a cut geometry its kind and first digits, however narrow the terminal.
	minCutWidth = 24
	gutter      = " | "
)

type tableWriter struct {
	out           *bufio.Writer
	fields        []types.Field
	terminalWidth int
	widths        []int
	page          [][]string
	heldBytes     int
	rows          int
	started       bool
	scratch       []byte
}

// NewTable returns a sink that prints aligned columns for people, holding one page at a time.
// With a terminalWidth above 0, geometry and binary values are cut short to fit it.
func NewTable(w io.Writer, fields []types.Field, terminalWidth int) table.Sink {
	return &tableWriter{
		out: bufio.NewWriter(w), fields: fields, terminalWidth: terminalWidth, widths: make([]int, len(fields)),
	}
}

func (t *tableWriter) Write(batch types.Batch) error {
	for row := range int32(batch.Rows) {
		cells := make([]string, len(batch.Columns))
		for i, column := range batch.Columns {
			t.scratch = AppendText(t.scratch[:0], column, row)
			if t.cuts(i) {
				// No character takes more than four bytes, so this keeps more than can be shown.
				t.scratch = t.scratch[:min(len(t.scratch), 4*(t.terminalWidth+minCutWidth))]
			}
			cells[i] = Harmless(string(t.scratch))
			t.heldBytes += len(cells[i])
		}
		t.page = append(t.page, cells)
		t.rows++
		if len(t.page) == pageRows || t.heldBytes >= pageBytes {
			if err := t.printPage(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *tableWriter) Finish() error {
	if err := t.printPage(); err != nil {
		return err
	}
	noun := "rows"
	if t.rows == 1 {
		noun = "row"
	}
	fmt.Fprintf(t.out, "(%d %s)\n", t.rows, noun)
	return t.out.Flush()
}

// printPage leaves write errors to Flush, since a bufio.Writer keeps its first.
func (t *tableWriter) printPage() error {
	names := make([]string, len(t.fields))
	for i, field := range t.fields {
		names[i] = Harmless(field.Name)
	}
	t.measure(names)
	for _, cells := range t.page {
		t.measure(cells)
	}
	t.fitTerminal()
	if !t.started {
		t.started = true
		t.printLine(names)
		rules := make([]string, len(t.widths))
		for i, width := range t.widths {
			rules[i] = strings.Repeat("-", width)
		}
		fmt.Fprintln(t.out, strings.Join(rules, "-+-"))
	}
	for _, cells := range t.page {
		t.printLine(cells)
	}
	clear(t.page)
	t.page, t.heldBytes = t.page[:0], 0
	return t.out.Flush()
}

func (t *tableWriter) measure(cells []string) {
	for i, cell := range cells {
		t.widths[i] = max(t.widths[i], min(displayWidth(cell), max(maxPadding, t.terminalWidth)))
	}
}

// fitTerminal shares what the other columns leave among those that may be cut.
func (t *tableWriter) fitTerminal() {
	room, sharers := t.terminalWidth+len(gutter), 0
	for i, width := range t.widths {
		room -= len(gutter)
		if t.cuts(i) {
			sharers++
		} else {
			room -= width
		}
	}
	for i := range t.widths {
		if t.cuts(i) {
			t.widths[i] = min(t.widths[i], max(room/sharers, minCutWidth))
			room, sharers = room-t.widths[i], sharers-1
		}
	}
}

func (t *tableWriter) printLine(cells []string) {
	for i, cell := range cells {
		if i > 0 {
			_, _ = t.out.WriteString(gutter)
		}
		if t.cuts(i) {
			cell = cutTo(cell, t.widths[i])
		}
		padding := strings.Repeat(" ", max(0, t.widths[i]-displayWidth(cell)))
		before, after := "", padding
		if IsNumber(t.fields[i].Type) {
			before, after = padding, ""
		} else if i == len(cells)-1 {
			after = ""
		}
		_, _ = t.out.WriteString(before + cell + after)
	}
	_ = t.out.WriteByte('\n')
}

func (t *tableWriter) cuts(column int) bool {
	return t.terminalWidth > 0 && isBulky(t.fields[column].Type)
}

func isBulky(t *types.Type) bool {
	if element := t.Physical().Element(); element != nil {
		return isBulky(element)
	}
	return t.Physical() == types.GeometryType || t == types.Varbinary
}

func cutTo(text string, width int) string {
	if characters := []rune(text); len(characters) > width {
		return string(characters[:width-1]) + "…"
	}
	return text
}

// displayWidth counts terminal cells, of which a Chinese character takes two and an accent none.
func displayWidth(text string) int {
	for i := range len(text) {
		if text[i] >= 0x80 {
			return uniseg.StringWidth(text)
		}
	}
	return len(text)
}
