package csv

import (
	"strings"

	"github.com/rhumb-geo/rhumb/internal/format/textfile"
	"github.com/rhumb-geo/rhumb/types"
)

// rowSplitter splits blocks into the table's rows.
type rowSplitter struct {
	width int // of the header
	records
	rows []int32 // the first cell of each
	// valueless counts the records of bare separators in all blocks so far.
	valueless int64
	arena     types.Arena
}

func (l *layout) newSplitter() rowSplitter {
	return rowSplitter{width: len(l.header), records: records{dialect: l.dialect}}
}

func (c *rowSplitter) load(b *block) error {
	c.arena.Reset()
	// A record of the wrong width comes before a bad quote that ends the splitting, and may be its cause.
	splitErr := c.split(b)
	c.rows = c.rows[:0]
	for record := range c.count() {
		first, end := c.firsts[record], c.firsts[record+1]
		if c.isBlank(record) {
			if end-first > 1 {
				c.valueless++
			}
			continue
		}
		if int(end-first) != c.width {
			if err := c.checkWidth(first, end); err != nil {
				return err
			}
		}
		c.rows = append(c.rows, first)
	}
	return splitErr
}

// checkWidth accepts a record that differs from the header only by empty cells at its end.
func (c *rowSplitter) checkWidth(first, end int32) error {
	width, wanted := int(end-first), c.width
	if width < wanted {
		return textfile.ErrorAt(c.offsetOf(first), "the row %s has %d of the header's %d values; "+
			"complete it, or remove it if it is not data",
			textfile.Quote(c.text[c.bounds[first]+1:c.bounds[end]]), width, wanted)
	}
	for cell := first + int32(wanted); cell < end; cell++ {
		if strings.Trim(c.raw(cell), " ") != "" {
			return textfile.ErrorAt(c.offsetOf(cell), "the row has %d values where the header has %d, so %s has no column; "+
				"put quotes around a value that holds %q", width, wanted, textfile.Quote(c.raw(cell)), string(c.separator))
		}
	}
	return nil
}
