package files

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// ErrOutputIsInput ends the errors of [Opener.CheckInput].
var ErrOutputIsInput = errors.New("write it elsewhere, or give --overwrite")

// CheckNew refuses an output that would replace a file. A device or a pipe loses nothing.
func CheckNew(output string) error {
	if info, err := os.Stat(output); err == nil && info.Mode().IsRegular() {
		return userError("%s exists; give --overwrite to replace it", output)
	}
	return nil
}

// CheckInput refuses a file that is the opener's Output, and a folder or a glob that would take that in.
func (o Opener) CheckInput(path string) error {
	if o.Output == "" {
		return nil
	}
	path, _ = cutLayer(path)
	input, err := os.Stat(path)
	if redirected, ok := o.standardFile(); ok && isStandardInput(path) {
		input, err = redirected.Stat()
	}
	switch {
	case err == nil && input.Mode().IsRegular() && isFile(o.Output, input):
		return userError("the output %s is the input %s; %w", o.Output, path, ErrOutputIsInput)
	case err == nil && input.IsDir() && wouldList(path, "**", o.Output),
		err != nil && globWouldList(path, o.Output):
		return userError("the output %s is among the files of the input %s, so a second run would read it too; %w",
			o.Output, path, ErrOutputIsInput)
	}
	return nil
}

func (o Opener) standardFile() (*os.File, bool) {
	if o.Inputs == nil {
		return nil, false
	}
	file, ok := o.Inputs.Standard.(*os.File)
	return file, ok
}

func isFile(path string, file os.FileInfo) bool {
	info, err := os.Stat(path)
	return err == nil && os.SameFile(info, file)
}

func globWouldList(pattern, path string) bool {
	root, rest := doublestar.SplitPattern(filepath.ToSlash(filepath.Clean(pattern)))
	return wouldList(root, rest, path)
}

// wouldList reports whether a pattern under a root takes in a path once that exists, by the rules of a [listing].
func wouldList(root, pattern, path string) bool {
	folder, err := os.Stat(root)
	if err != nil {
		return false
	}
	keepsHidden := slices.ContainsFunc(strings.Split(pattern, "/"), isHidden)
	for _, spelling := range spellingsOf(path) {
		steps := stepsFrom(folder, spelling)
		for end := 1; end <= len(steps); end++ {
			matches, _ := doublestar.Match(pattern, strings.Join(steps[:end], "/")) // a bad pattern fails when it is opened
			isAskedFor := end == len(steps) && !strings.HasSuffix(pattern, "*")
			isPassedOver := slices.ContainsFunc(steps[end:], isHidden) || !keepsHidden && slices.ContainsFunc(steps[:end], isHidden)
			if matches && !isPassedOver && (isAskedFor || isDataFile(path)) {
				return true
			}
		}
	}
	return false
}

// spellingsOf returns a path from the top, as it is written and with the links to its folder followed.
func spellingsOf(path string) []string {
	written, _ := filepath.Abs(path) // without a working folder, no relative path can be written either
	folder, err := filepath.EvalSymlinks(filepath.Dir(written))
	if err != nil {
		return nil
	}
	return []string{written, filepath.Join(folder, filepath.Base(written))}
}

// stepsFrom returns the names on the way from a folder to a path, or nil if that lies outside it.
func stepsFrom(folder os.FileInfo, path string) (steps []string) {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		steps = slices.Insert(steps, 0, filepath.Base(path))
		if isFile(filepath.Dir(path), folder) {
			return steps
		}
	}
	return nil
}
