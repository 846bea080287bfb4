// Package panics words the panics with which decoders meet damaged input.
package panics

import "strings"

// Reword returns a message with plain words in place of those of Go's runtime, such as "slice bounds out
// of range", which tell a user nothing about a file. It works on text because arrow-go catches some
// panics itself, and passes on only that.
func Reword(message string) string {
	for _, mark := range []string{"runtime error: ", "interface conversion: ", "reflect: ", "reflect."} {
		if before, _, found := strings.Cut(message, mark); found {
			return before + "its sizes, offsets or types contradict each other"
		}
	}
	return message
}
