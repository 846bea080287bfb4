package textfile

import "unicode/utf8"

// IndexNonUTF8 returns the place of the first byte that is not UTF-8, or -1.
func IndexNonUTF8(text []byte) int {
	if utf8.Valid(text) { // which is many times faster than decoding
		return -1
	}
	for at := 0; ; {
		r, size := utf8.DecodeRune(text[at:])
		if r == utf8.RuneError && size == 1 {
			return at
		}
		at += size
	}
}
