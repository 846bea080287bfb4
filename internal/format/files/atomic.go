package files

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/rhumb-geo/rhumb/internal/base/secrets"
	"github.com/rhumb-geo/rhumb/internal/format/storage"
	"github.com/rhumb-geo/rhumb/types"
)

// AtomicFile is a file that appears whole or not at all. It is written beside its destination under
// a hidden name and renamed at the end, so the destination may be one of the query's inputs.
type AtomicFile struct {
	file *os.File
	name string // as the user gave it, for messages
	// destination is empty for a device or a pipe, which is written in place.
	destination string
	failure     error // of the first write that failed
}

// unfinished holds the temporary files that are neither committed nor discarded.
var unfinished = struct {
	sync.Mutex
	names   map[string]bool
	refused bool
}{names: map[string]bool{}}

// CreateAtomic starts a file. The caller must end it with Commit or Discard.
// An existing file keeps its permissions, and a symbolic link stays one.
func CreateAtomic(path string) (*AtomicFile, error) {
	if secrets.IsURL(path) {
		return nil, WriteError(secrets.Path(path), errors.New("outputs are local files"))
	}
	a := &AtomicFile{name: path, destination: path}
	existing, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = a.createTemporary(0o666)
	case err != nil:
	case !existing.Mode().IsRegular():
		a.destination = ""
		a.file, err = os.OpenFile(path, os.O_WRONLY, 0)
	case existing.Mode().Perm()&0o222 == 0:
		err = errors.New("the file is read-only")
	default:
		if a.destination, err = filepath.EvalSymlinks(path); err == nil {
			err = a.createTemporary(existing.Mode().Perm())
		}
		if err == nil {
			_ = a.file.Chmod(existing.Mode().Perm()) // undoes the umask, where the file system has modes
		}
	}
	if err != nil {
		return nil, a.explain(err)
	}
	return a, nil
}

func (a *AtomicFile) createTemporary(mode fs.FileMode) (err error) {
	unfinished.Lock()
	defer unfinished.Unlock()
	if unfinished.refused {
		return errors.New("the process is ending")
	}
	name := filepath.Join(filepath.Dir(a.destination), ".rhumb-"+rand.Text()+".tmp")
	if a.file, err = os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode); err == nil {
		unfinished.names[name] = true
	}
	return err
}

func (a *AtomicFile) Write(p []byte) (int, error) {
	n, err := a.file.Write(p)
	a.failure = cmp.Or(a.failure, a.explain(err))
	return n, a.failure
}

// Commit puts the file in its place. If it fails, what was there before is untouched.
func (a *AtomicFile) Commit() error {
	defer a.Discard()
	if a.destination == "" {
		return a.explain(a.file.Close())
	}
	// Some file systems report a full disk only now.
	err := a.file.Sync()
	if err == nil {
		err = a.file.Close()
	}
	if err == nil {
		err = os.Rename(a.file.Name(), a.destination)
	}
	return a.explain(err)
}

// Discard removes what was written. After Commit it does nothing.
func (a *AtomicFile) Discard() {
	_ = a.file.Close()
	unfinished.Lock()
	defer unfinished.Unlock()
	if name := a.file.Name(); unfinished.names[name] {
		_ = os.Remove(name)
		delete(unfinished.names, name)
	}
}

// DiscardUnfinished removes every temporary file and refuses new ones. It is for a process that is
// about to exit without waiting for its goroutines.
func DiscardUnfinished() {
	unfinished.Lock()
	defer unfinished.Unlock()
	unfinished.refused = true
	storage.RemoveAllCopies()
	for name := range unfinished.names {
		_ = os.Remove(name)
	}
}

func (a *AtomicFile) explain(err error) error { return WriteError(a.name, err) }

// WriteError words a failure to write to a destination, and returns nil for nil.
func WriteError(destination string, err error) error {
	if err == nil {
		return nil
	}
	return types.Errorf(types.GenericUserError, "cannot write %s: %w", destination, storage.Cause(err))
}
