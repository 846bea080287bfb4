// Package nonfinite mends JSON that has NaN and Infinity as bare words, as Python and older GDAL write them.
package nonfinite

import (
	"golang.org/x/text/transform"
)

// Is reports whether a word is NaN or an infinity, as Python, JavaScript or C's printf spell them.
func Is(word string) bool {
	switch word {
	case "NaN", "Infinity", "-Infinity", "nan", "-nan", "inf", "-inf":
		return true
	}
	return false
}

const longestWord = len("-Infinity")

// Quoter is a [transform.Transformer] that makes strings of those words. The zero value is ready.
type Quoter struct {
	// Quoted, if set, is told the offset in the output at which each new string ends.
	Quoted func(end int64)

	written           int64
	inString, escaped bool
}

// Reset implements [transform.Transformer].
func (q *Quoter) Reset() { *q = Quoter{Quoted: q.Quoted} }

// Transform implements [transform.Transformer].
func (q *Quoter) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	defer func() { q.written += int64(written) }()
	for read < len(src) {
		if len(dst)-written < longestWord+len(`""`) {
			return written, read, transform.ErrShortDst
		}
		c := src[read]
		if !q.inString && (c == '-' || isLetter(c)) {
			end := read + 1
			for end < min(len(src), read+longestWord) && isLetter(src[end]) {
				end++
			}
			if end == len(src) && !atEOF {
				return written, read, transform.ErrShortSrc
			}
			if word := string(src[read:end]); Is(word) {
				written, read = written+copy(dst[written:], `"`+word+`"`), end
				if q.Quoted != nil {
					q.Quoted(q.written + int64(written))
				}
				continue
			}
		}
		if c == '"' && !q.escaped {
			q.inString = !q.inString
		}
		q.escaped = c == '\\' && !q.escaped
		dst[written] = c
		written, read = written+1, read+1
	}
	return written, read, nil
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
