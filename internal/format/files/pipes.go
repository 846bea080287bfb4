package files

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/format/storage"
	"github.com/rhumb-geo/rhumb/internal/format/textfile"
)

// Inputs is what one statement may read besides local files, and the temporary copies that it makes of them.
// The zero value allows nothing more. It serves one goroutine's calls, and must be closed after the last scan.
type Inputs struct {
	// Standard, if not nil, is what the path - names. Other pipes can then be read too.
	Standard io.Reader
	Network  storage.Network

	copies storage.Copies
	remote storage.Remote // nil until a URL is opened
	// pipes has those that were read, since a statement may name one twice.
	pipes map[string]*storage.Local
}

// Close removes the copies and ends the connections.
func (in *Inputs) Close() {
	in.copies.Close()
	if in.remote != nil {
		in.remote.Close()
	}
}

const standardInput = "standard input"

func isStandardInput(path string) bool {
	return slices.Contains([]string{"-", "/dev/stdin", "/dev/fd/0"}, path)
}

// spelling returns the path for the name that a file has in messages.
func spelling(name string) string {
	if name == standardInput {
		return "-"
	}
	return name
}

// openPipe reads a pipe to its end, and opens the copy.
func (o Opener) openPipe(ctx context.Context, path string) (opened, error) {
	in := o.Inputs
	if in.pipes[path] == nil {
		copied, err := in.copyPipe(ctx, path)
		if err != nil {
			return opened{}, fileError(path, err)
		}
		if in.pipes == nil {
			in.pipes = map[string]*storage.Local{}
		}
		in.pipes[path] = copied
	}
	return o.openByContent(ctx, in.pipes[path])
}

func (in *Inputs) copyPipe(ctx context.Context, path string) (*storage.Local, error) {
	if path == standardInput {
		return in.copies.Keep(ctx, path, in.Standard)
	}
	pipe, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer pipe.Close()
	return in.copies.Keep(ctx, path, pipe)
}

// openByContent opens a file whose name need not tell its format. It is then binary as its first bytes say,
// GeoJSON if it begins with a brace, and otherwise CSV.
func (o Opener) openByContent(ctx context.Context, file storage.File) (opened, error) {
	head, err := storage.Head(ctx, file, 512)
	if err == nil && isWebPage(head) {
		err = errors.New("it holds HTML, as a page that shows the data or asks to sign in does; give the address of the file itself")
	}
	if err != nil {
		return opened{}, fileError(file.Name(), err)
	}
	format := formatByName(file.Name())
	if format.open != nil {
		return o.openAs(ctx, format, file)
	}
	if format = formatByMagic(head); format.open != nil {
		return o.openAs(ctx, format, file)
	}
	if name, _ := withoutPacking(file.Name()); hintForExtension(name) != "" {
		return o.openFile(ctx, file) // which says what to do with it
	}
	text, err := o.textFile(ctx, file)
	if err == nil {
		format, err = formatOfText(text)
	}
	if err != nil {
		return opened{}, err
	}
	return o.openAs(ctx, format, text.Stored)
}

func isWebPage(head []byte) bool {
	head = bytes.ToLower(bytes.TrimLeft(head, "\ufeff \t\r\n"))
	return bytes.HasPrefix(head, []byte("<!doctype html")) || bytes.HasPrefix(head, []byte("<html"))
}

func formatOfText(file textfile.File) (formatEntry, error) {
	text, err := file.Open()
	if err != nil {
		return formatEntry{}, err
	}
	defer text.Close()
	head, err := io.ReadAll(io.LimitReader(text, 4<<10))
	// A record separator begins each line of a GeoJSON text sequence.
	switch head = bytes.TrimLeft(head, " \t\r\n\x1e"); {
	case err != nil:
	case len(head) == 0:
		err = errors.New("it is empty")
	case head[0] == '<':
		err = errors.New("it holds HTML or XML, which rhumb does not read")
	case head[0] == '{' || head[0] == '[' && bytes.HasPrefix(bytes.TrimSpace(head[1:]), []byte("{")):
		return Format("geojson").entry(), nil
	}
	return Format("csv").entry(), file.Explain(err)
}
