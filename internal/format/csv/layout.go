package csv

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rhumb-geo/rhumb/internal/format/infer"
	"github.com/rhumb-geo/rhumb/internal/format/textfile"
	"github.com/rhumb-geo/rhumb/types"
)

const separators = ",;\t|"

// The layout is judged by so many records, from about so many bytes at the start of the file: enough to
// outvote a title and some notes, and little beside reading even a small file.
const (
	sampleRecords = 100
	sampleBytes   = 32 << 10
)

// layout is where a CSV file keeps its table.
type layout struct {
	dialect
	header       []string
	quotesHeader bool
	body         int64 // the offset of the first record after the header
}

// sample is the first records of a file that are not blank, split by one separator.
type sample struct {
	dialect
	records []sampleRecord
	// width is the commonest number of cells, and agreeing the number of records that have it.
	width, agreeing int
	err             error // what ended the sample early
}

type sampleRecord struct {
	cells                []string
	start, end           int64
	afterBlank, isQuoted bool
}

// findLayout takes the separator that splits the most records alike, and the usual one on a tie.
func findLayout(f textfile.File, usual byte) (layout, error) {
	head, err := readHead(f, dialect{separator: usual})
	if err != nil {
		return layout{}, err
	}
	candidates := string(usual) + separators
	if line, rest, ok := bytes.Cut(head.data, []byte("sep=")); ok && len(line) == 0 && len(rest) > 1 &&
		strings.IndexByte(separators, rest[0]) >= 0 && isLineBreak(rest[1]) {
		// Excel's way to name the separator.
		candidates, head = string(rest[0]), &block{data: rest[1:], offset: int64(len("sep=,"))}
	}
	best := takeSample(head, dialect{separator: candidates[0]})
	for _, separator := range []byte(candidates[1:]) {
		if other := takeSample(head, dialect{separator: separator}); other.beats(best) {
			best = other
		}
	}
	return layoutOf(f, best)
}

func findUnquotedLayout(f textfile.File) (layout, error) {
	tabs := dialect{separator: '\t', unquoted: true}
	head, err := readHead(f, tabs)
	if err != nil {
		return layout{}, err
	}
	return layoutOf(f, takeSample(head, tabs))
}

// readHead returns some whole records from the start of the file.
func readHead(f textfile.File, d dialect) (*block, error) {
	opened, err := f.Open()
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	chunks, head := chunker{text: opened, blockBytes: f.BlockBytes, dialect: d}, &block{}
	var next block
	for blocks := 0; blocks < 2 && len(head.data) < 2*sampleBytes || len(head.data) < sampleBytes; blocks++ {
		if err := chunks.Next(&next); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, f.Explain(err)
		}
		head.data = append(head.data, next.data...)
	}
	if err := checkUTF8(head); err != nil {
		return nil, f.Explain(err)
	}
	return head, nil
}

func takeSample(head *block, d dialect) sample {
	s := sample{dialect: d}
	part := *head
	// Splitting only the start saves time, as long as it holds enough records.
	if start := head.data[:min(len(head.data), sampleBytes/4)]; bytes.Count(start, []byte("\n")) > sampleRecords {
		if end := d.lastRecordEnd(start); end > len(start)/2 {
			part.data = start[:end]
		}
	}
	r := records{dialect: d}
	var arena types.Arena
	s.err = r.split(&part)
	widths, afterBlank := map[int]int{}, false
	for i := 0; i < r.count() && len(s.records) < sampleRecords; i++ {
		first, end := r.firsts[i], r.firsts[i+1]
		if r.isBlank(i) {
			isHalfOfCRLF := r.bounds[first] >= 0 && strings.HasPrefix(r.text[r.bounds[first]:], "\r\n")
			afterBlank = afterBlank || !isHalfOfCRLF
			continue
		}
		record := sampleRecord{start: r.offsetOf(first), end: r.offsetOf(end), afterBlank: afterBlank}
		for cell := first; cell < min(end, first+textfile.MaxColumns+1); cell++ {
			value, _ := r.unwrap(r.raw(cell), &arena)
			record.isQuoted = record.isQuoted || strings.HasPrefix(r.raw(cell), `"`)
			record.cells = append(record.cells, strings.TrimSpace(value))
		}
		s.records, afterBlank = append(s.records, record), false
		width := len(record.cells)
		widths[width]++
		if widths[width] > s.agreeing {
			s.width, s.agreeing = width, widths[width]
		}
	}
	return s
}

// beats reports whether s is the likelier reading. A header that it leaves undivided speaks
// against it: the commas of a file's only column, or its decimal commas, can be regular too.
func (s sample) beats(other sample) bool {
	if s.width < 2 || len(s.records[s.headerAt()].cells) < 2 {
		return false
	}
	if other.width < 2 || len(other.records[other.headerAt()].cells) < 2 {
		return true
	}
	return s.agreeing > other.agreeing || s.agreeing == other.agreeing && s.width > other.width
}

// headerAt returns the record that names the columns. That is the first, unless it is sparser than the
// table and the first full record is plainly a header: all words, over values or set apart from the top.
func (s sample) headerAt() int {
	most := 0
	for _, record := range s.records {
		if len(record.cells) == s.width {
			most = max(most, record.filled())
		}
	}
	at := slices.IndexFunc(s.records, func(r sampleRecord) bool {
		hasIndexColumn := len(r.cells) == s.width && r.cells[0] == "" // as pandas and R write
		return r.filled() >= most || hasIndexColumn && r.filled() == most-1 && most > 2
	})
	if at <= 0 || s.records[at].firstValue() != "" {
		return 0
	}
	overValues := slices.ContainsFunc(s.records[at+1:], func(r sampleRecord) bool { return r.firstValue() != "" })
	if overValues || s.records[at].afterBlank || strings.HasPrefix(s.records[at-1].cells[0], "#") {
		return at
	}
	return 0
}

func (r sampleRecord) filled() (n int) {
	for _, cell := range r.cells {
		if cell != "" {
			n++
		}
	}
	return n
}

// firstValue returns the first cell that is a number or a geometry, and so hardly a name.
func (r sampleRecord) firstValue() string {
	for _, cell := range r.cells {
		if cell != "" && infer.Classify(cell).In(infer.Numbers|infer.Commas|1<<infer.Geometry) {
			return cell
		}
	}
	return ""
}

func layoutOf(f textfile.File, s sample) (layout, error) {
	if len(s.records) == 0 {
		return layout{}, f.Explain(cmp.Or(s.err, errors.New("the file is empty; a CSV file begins with a line of column names")))
	}
	at := s.headerAt()
	header := s.records[at]
	switch {
	case len(header.cells) > textfile.MaxColumns:
		return layout{}, f.Explain(textfile.ErrorAt(header.start, "the header has more than the limit of %d columns", textfile.MaxColumns))
	case strings.ContainsRune(strings.Join(header.cells, ""), 0):
		return layout{}, f.Explain(textfile.ErrorAt(header.start, "the header holds NUL bytes; save the file as UTF-8 text"))
	}
	if at > 0 {
		f.Warn(fmt.Sprintf("%s: the column names are taken from %s; the text above them, beginning %s, is skipped",
			f.Path, f.Positions(header.start)[0], textfile.Quote(strings.TrimSpace(strings.Join(s.records[0].cells, " ")))))
	}
	if value := header.firstValue(); value != "" {
		f.Warn(fmt.Sprintf("%s: the first line is taken as column names, though it holds %s; "+
			"if it is data, add a line of names above it", f.Path, textfile.Quote(value)))
	}
	return layout{s.dialect, header.cells, header.isQuoted, header.end}, nil
}
