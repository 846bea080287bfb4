package csv

import (
	"github.com/rhumb-geo/rhumb/internal/format/infer"
	"github.com/rhumb-geo/rhumb/internal/format/textfile"
)

func checkUTF8(b *block) error {
	if at := textfile.IndexNonUTF8(b.data); at >= 0 {
		return textfile.ErrorAt(b.offset+int64(at), "the byte 0x%02X is not UTF-8; save the file as UTF-8", b.data[at])
	}
	return nil
}

// columnTally is what a column's values are.
type columnTally struct {
	infer.Tally
	srids srids
}

// survey is what one goroutine has found.
type survey struct {
	rowSplitter
	tallies        []columnTally
	rowCount, size int64
	last           infer.Example // the first cell of the last row
}

func (s *survey) Add(b *block) error {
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
	label, _ := s.unwrap(s.raw(last), &s.arena)
	s.last = infer.Example{Offset: s.offsetOf(last), Value: textfile.Quote(label)}
	return nil
}

func (s *survey) tallyColumn(column int32, t *columnTally) {
	// A block whose first values are three quarters words settles that the column is text, and meant to
	// be, so its other values need no look.
	const enoughWords = 32
	wordsBefore := t.Counts[infer.Text]
	for i, first := range s.rows {
		if i == enoughWords && t.Counts[infer.Geometry] == 0 && t.Counts[infer.Text]-wordsBefore > enoughWords*3/4 {
			t.Counts[infer.Text] += int64(len(s.rows) - i)
			return
		}
		start, end := s.span(first + column)
		if c, ok := infer.ClassifyPlain(s.text[start:end], s.masks.nonDigitsFrom(start)); ok && t.Counts[c] > 0 {
			t.Counts[c]++
			continue
		}
		value := s.raw(first + column)
		if !isBare(value) {
			value, _ = s.unwrap(value, &s.arena)
			if value == "" {
				continue
			}
		}
		c := infer.Classify(value)
		t.Add(c, s.offsetOf(first+column), value)
		if c == infer.Geometry {
			t.srids.add(infer.SRID(value), s.offsetOf(first+column))
		}
	}
}

func (s *survey) Merge(other *survey) {
	for i := range s.tallies {
		s.tallies[i].Merge(&other.tallies[i].Tally)
		s.tallies[i].srids.merge(other.tallies[i].srids)
	}
	s.rowCount += other.rowCount
	s.size += other.size
	s.valueless += other.valueless
	s.quoteUse |= other.quoteUse
	if other.last.Offset > s.last.Offset {
		s.last = other.last
	}
}
