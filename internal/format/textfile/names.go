package textfile

import (
	"fmt"

	"github.com/rhumb-geo/rhumb/internal/rows/table"
)

// Claim is [table.Names.Claim] with a warning when the name has to change.
func (f File) Claim(taken table.Names, name string) string {
	unique := taken.Claim(name)
	if unique != name {
		f.Warn(fmt.Sprintf("%s: the name %s is taken, so that column is called %s", f.Path, Quote(name), Quote(unique)))
	}
	return unique
}
