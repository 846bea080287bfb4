package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"sync"
)

// Copies keeps temporary copies of inputs that are read more than once and can be had only once, or
// slowly. Its zero value is ready, and is safe for concurrent use. It must be closed.
type Copies struct {
	// folder is empty until the first copy. The lock of inUse guards it, and count.
	folder string
	count  int
}

// inUse holds the folders of the Copies that are not yet closed.
var inUse = struct {
	sync.Mutex
	folders map[string]bool
	refused bool
}{folders: map[string]bool{}}

// Keep copies content to its end, as the file that messages call name.
func (c *Copies) Keep(ctx context.Context, name string, content io.Reader) (*Local, error) {
	path, err := c.Reserve()
	if err != nil {
		return nil, err
	}
	file, err := os.Create(path)
	if err != nil {
		return nil, copyError(err)
	}
	_, err = io.Copy(copyWriter{ctx, file}, content)
	if closing := file.Close(); err == nil && closing != nil {
		err = copyError(closing)
	}
	if err != nil {
		return nil, err
	}
	local, err := Find(file.Name())
	if err != nil {
		return nil, copyError(err)
	}
	local.name = name
	return local, nil
}

// Local returns a file itself if it is local, and otherwise a copy.
func (c *Copies) Local(ctx context.Context, file File) (*Local, error) {
	if local, ok := file.(*Local); ok {
		return local, nil
	}
	return c.copy(ctx, file)
}

// Snapshot copies files as they all were at one moment, or fails with [ErrChanged].
func (c *Copies) Snapshot(ctx context.Context, files map[string]*Local) (copies map[string]*Local, err error) {
	copies = map[string]*Local{}
	for key, file := range files {
		if copies[key], err = c.copy(ctx, file); err != nil {
			return nil, err
		}
	}
	for _, file := range files {
		if err := file.Check(); err != nil {
			return nil, err
		}
	}
	return copies, nil
}

func (c *Copies) copy(ctx context.Context, file File) (*Local, error) {
	content, err := file.Stream(ctx)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return c.Keep(ctx, file.Name(), content)
}

// Gather gives copies, which are listed by extension, names that differ only in those. It returns the common part.
func (c *Copies) Gather(copies map[string]*Local) (stem string, err error) {
	if stem, err = c.Reserve(); err != nil {
		return "", err
	}
	for extension, copied := range copies {
		// SQLite would follow a symbolic link, and look for its log there.
		if err := os.Link(copied.path, stem+extension); err != nil {
			return "", copyError(err)
		}
	}
	return stem, nil
}

// Reserve returns an absolute path that is free, with any extension, for a file that Close is to remove.
func (c *Copies) Reserve() (_ string, err error) {
	inUse.Lock()
	defer inUse.Unlock()
	if inUse.refused {
		return "", errors.New("the process is ending")
	}
	if c.folder == "" {
		if c.folder, err = os.MkdirTemp("", "rhumb-input-"); err != nil {
			return "", copyError(err)
		}
		inUse.folders[c.folder] = true
	}
	c.count++
	return filepath.Abs(filepath.Join(c.folder, strconv.Itoa(c.count)))
}

// Close removes the copies.
func (c *Copies) Close() {
	inUse.Lock()
	defer inUse.Unlock()
	if c.folder != "" {
		_ = os.RemoveAll(c.folder) // the system clears what is left
		delete(inUse.folders, c.folder)
		c.folder = ""
	}
}

// RemoveAllCopies removes every copy and refuses new ones. It is for a process that is about to exit
// without waiting for its goroutines.
func RemoveAllCopies() {
	inUse.Lock()
	defer inUse.Unlock()
	inUse.refused = true
	for folder := range inUse.folders {
		_ = os.RemoveAll(folder)
	}
}

// copyWriter tells a failure to write from a failure to read.
type copyWriter struct {
	ctx  context.Context
	file *os.File
}

func (w copyWriter) Write(p []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := w.file.Write(p)
	if err != nil {
		err = copyError(err)
	}
	return n, err
}

func copyError(err error) error {
	return fmt.Errorf("cannot write a temporary file in %s, which TMPDIR can change: %v", os.TempDir(), Cause(err)) //nolint:errorlint // a missing folder is not a missing input
}
