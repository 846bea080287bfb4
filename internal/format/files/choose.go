package files

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// findFormat returns the first format that matches, or the zero entry.
func findFormat(matches func(formatEntry) bool) formatEntry {
	if i := slices.IndexFunc(formats, matches); i >= 0 {
		return formats[i]
	}
	return formatEntry{}
}

func (f Format) entry() formatEntry {
	return findFormat(func(e formatEntry) bool { return e.name == f })
}

// IsColumnar reports whether the format is Parquet or Arrow.
func (f Format) IsColumnar() bool { return f.entry().isColumnar }

func extensionOf(path string) string { return strings.ToLower(filepath.Ext(path)) }

// formatToRead goes by a file's extension, and without one by how it begins.
func formatToRead(path string) formatEntry {
	extension := extensionOf(path)
	return findFormat(func(e formatEntry) bool {
		if extension == "" {
			return e.magic != "" && beginsWith(path, e.magic)
		}
		return e.open != nil && (slices.Contains(e.extensions, extension) || slices.Contains(e.alsoReads, extension))
	})
}

// isDataFile reports whether a file belongs to the table of its folder.
func isDataFile(path string) bool {
	format := formatToRead(path)
	return format.open != nil && !slices.Contains(format.alsoReads, extensionOf(path))
}

func beginsWith(path, magic string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false // opening a pipe would wait for its writer
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, len(magic))
	_, err = io.ReadFull(file, start)
	return err == nil && string(start) == magic
}

// FormatFor returns the format in which a path is written. chosen may be empty, and otherwise must be
// one that the extension is written or read as. Any format may be called .txt.
func FormatFor(path string, chosen Format) (Format, error) {
	extension := extensionOf(path)
	named := findFormat(func(e formatEntry) bool { return e.newSink != nil && slices.Contains(e.extensions, extension) }).name
	switch {
	case chosen == "" && named == "":
		return "", userError("%s: the extension names no format; end it in %s", path, WrittenExtensions())
	case chosen == "":
		return named, nil
	case named != "" && named != Table && chosen != named && !slices.Contains(chosen.entry().alsoReads, extension):
		return "", userError("%s: the extension says %s, but the format given is %s", path, named, chosen)
	}
	return chosen, nil
}

// ParseFormat returns the written format of a name, in any letter case.
func ParseFormat(name string) (Format, error) {
	if format := Format(strings.ToLower(name)); format.entry().newSink != nil {
		return format, nil
	}
	return "", userError("%q is no format; use %s", name, listFormats(func(e formatEntry) (string, bool) {
		return string(e.name), e.newSink != nil
	}))
}

// WrittenExtensions lists the usual extension of each format that is written, for a message.
func WrittenExtensions() string {
	return listFormats(func(e formatEntry) (string, bool) { return e.extensions[0], e.newSink != nil })
}

func readExtensions() string {
	return listFormats(func(e formatEntry) (string, bool) { return e.extensions[0], e.open != nil })
}

// listFormats returns `a, b or c`.
func listFormats(show func(formatEntry) (text string, isListed bool)) string {
	var texts []string
	for _, e := range formats {
		if text, isListed := show(e); isListed {
			texts = append(texts, text)
		}
	}
	last := len(texts) - 1
	return strings.Join(texts[:last], ", ") + " or " + texts[last]
}
