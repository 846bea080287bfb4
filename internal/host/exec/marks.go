package exec

import (
	"math/bits"
	"sort"
)

// marks is a bit for each of a window's rows, with a count of those that are set. A nil *marks has all set.
type marks struct {
	words []uint64
	// before has the number of marks before each word, and then the total.
	before []int32
	rows   int32
}

const wordRows = 64

func newMarks(rows int) *marks {
	return &marks{words: make([]uint64, rows/wordRows+1), rows: int32(rows)}
}

// set may be called at once for rows in different words.
func (m *marks) set(row int32, isMarked uint32) {
	m.words[row/wordRows] |= uint64(isMarked) << (uint32(row) % wordRows)
}

// seal ends the setting, and allows the other methods.
func (m *marks) seal() {
	m.before = make([]int32, len(m.words)+1)
	for i, word := range m.words {
		m.before[i+1] = m.before[i] + int32(bits.OnesCount64(word))
	}
}

// count returns the number of marks before a row, which may be the one past the last.
func (m *marks) count(row int32) int32 {
	if m == nil {
		return row
	}
	return m.before[row/wordRows] + int32(bits.OnesCount64(m.words[row/wordRows]&(1<<(uint32(row)%wordRows)-1)))
}

// find returns the row of the mark that has n before it, or the number of rows if there is none.
func (m *marks) find(n int32) int32 {
	if m == nil {
		return n
	}
	at := sort.Search(len(m.words), func(i int) bool { return m.before[i+1] > n })
	if at == len(m.words) {
		return m.rows
	}
	word := m.words[at]
	for range n - m.before[at] {
		word &= word - 1
	}
	return int32(at*wordRows + bits.TrailingZeros64(word))
}

// after returns the first marked row after one, or the number of rows.
func (m *marks) after(row int32) int32 {
	row++
	at := row / wordRows
	if word := m.words[at] >> (uint32(row) % wordRows); word != 0 {
		return row + int32(bits.TrailingZeros64(word))
	}
	if int(at+1) < len(m.words) && m.words[at+1] != 0 {
		return (at+1)*wordRows + int32(bits.TrailingZeros64(m.words[at+1]))
	}
	return m.find(m.before[at+1])
}

// around returns the span from the last mark at or before a row up to the next. The first row must be marked.
func (m *marks) around(row int32) span { return span{m.find(m.count(row+1) - 1), m.after(row)} }

// spans sets out[i] to the span around row start+i.
func (m *marks) spans(start int32, out []span) {
	current := m.around(start)
	for i := range out {
		if row := start + int32(i); row == current.end {
			current = span{row, m.after(row)}
		}
		out[i] = current
	}
}
