package files

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rhumb-geo/rhumb/internal/format/storage"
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

// IsBinary reports whether the format is other than text.
func (f Format) IsBinary() bool { return f.entry().isBinary() }

func extensionOf(path string) string { return strings.ToLower(filepath.Ext(path)) }

// withoutPacking returns a name without the extension of gzip or zstd, and whether it had one.
func withoutPacking(name string) (string, bool) {
	if slices.Contains([]string{".gz", ".gzip", ".zst", ".zstd"}, extensionOf(name)) {
		return stem(name), true
	}
	return name, false
}

// formatByName goes by a file's extension, which for text may be followed by that of its compression.
func formatByName(name string) formatEntry {
	name, isPacked := withoutPacking(name)
	extension := extensionOf(name)
	return findFormat(func(e formatEntry) bool {
		return e.open != nil && (!isPacked || !e.isBinary()) &&
			(slices.Contains(e.extensions, extension) || slices.Contains(e.alsoReads, extension))
	})
}

func (e formatEntry) isBinary() bool { return e.magic != "" }

const longestMagic = 16

func formatByMagic(head []byte) formatEntry {
	return findFormat(func(e formatEntry) bool { return e.isBinary() && strings.HasPrefix(string(head), e.magic) })
}

// formatToRead goes by a file's extension. One without may be Parquet, as Presto and Hive write it.
func formatToRead(ctx context.Context, file storage.File) (formatEntry, error) {
	if extensionOf(file.Name()) != "" {
		return formatByName(file.Name()), nil
	}
	head, err := storage.Head(ctx, file, longestMagic)
	if format := formatByMagic(head); format.name == Parquet {
		return format, nil
	}
	return formatEntry{}, err
}

// isDataFile reports whether a file's extension makes it belong to the table of its folder.
func isDataFile(path string) bool {
	format := formatByName(path)
	path, _ = withoutPacking(path)
	return format.open != nil && !slices.Contains(format.alsoReads, extensionOf(path))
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
	return listFormats(func(e formatEntry) (string, bool) { return e.usualExtension(), e.newSink != nil })
}

func readExtensions() string {
	return listFormats(func(e formatEntry) (string, bool) { return e.usualExtension(), e.open != nil })
}

func (e formatEntry) usualExtension() string { return slices.Concat(e.extensions, e.alsoReads)[0] }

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
