package cli

import (
	"errors"
	"io"
	"os"

	"golang.org/x/term"

	"github.com/rhumb-geo/rhumb/internal/format/files"
	"github.com/rhumb-geo/rhumb/remote"
)

// newInputs returns all that the command line may read, which the caller must close.
func newInputs(standard io.Reader) *files.Inputs {
	if file, ok := standard.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		standard = unreadable{errors.New("it is a terminal; pipe a table into the command")}
	}
	return &files.Inputs{Standard: standard, Network: remote.Network()}
}

type unreadable struct{ reason error }

func (u unreadable) Read([]byte) (int, error) { return 0, u.reason }
