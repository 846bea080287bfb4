package textfile

import (
	"fmt"
	"strconv"
	"strings"
)

// Names hands out column names that differ in more than letter case, since SQL ignores it.
type Names map[string]int

// Claim returns the name, with a number added if it is taken.
func (n Names) Claim(name string) string {
	key, unique := strings.ToLower(name), name
	for n[strings.ToLower(unique)] > 0 {
		n[key]++
		unique = name + "_" + strconv.Itoa(n[key])
	}
	n[strings.ToLower(unique)] = 1
	return unique
}

// Claim is [Names.Claim] with a warning when the name has to change.
func (f File) Claim(taken Names, name string) string {
	unique := taken.Claim(name)
	if unique != name {
		f.Warn(fmt.Sprintf("%s: the name %s is taken, so that column is called %s", f.Path, Quote(name), Quote(unique)))
	}
	return unique
}

// Has reports whether a name, given in lower case, is taken.
func (n Names) Has(name string) bool { return n[name] > 0 }
