package files

import (
	"cmp"
	"io"
	"strings"

	"github.com/rhumb-geo/rhumb/internal/format/columnfile"
	"github.com/rhumb-geo/rhumb/internal/format/render"
	"github.com/rhumb-geo/rhumb/internal/format/svg"
	"github.com/rhumb-geo/rhumb/internal/format/textfile"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// WriteOptions says how a result is written. Each format takes what applies to it.
type WriteOptions struct {
	// Warn may be nil.
	Warn table.Warn
	// Format may be empty for [Create], which then goes by the extension.
	Format Format
	// Raw keeps CSV and TSV from escaping text that a spreadsheet would run.
	Raw bool
	// Stats, if not nil, goes into JSON.
	Stats *table.Stats
	// TerminalWidth is 0 unless a table is shown on a terminal.
	TerminalWidth int
	// Columnar is for Parquet and Arrow. Its Format and Warn are taken from above.
	Columnar columnfile.WriterOptions
}

// FormatFor returns the format in which a path is written. chosen may be empty, and otherwise must
// not contradict the extension.
func FormatFor(path string, chosen Format) (Format, error) {
	known := extensionOf(path)
	switch {
	case chosen == "" && known.write == "":
		return "", userError("%s: the extension names no format; end it in %s", path, writable)
	case chosen == "":
		return known.write, nil
	case known.write != "" && known.write != Table && chosen != known.write && chosen != known.read:
		return "", userError("%s: the extension says %s, but the format given is %s", path, known.write, chosen)
	}
	return chosen, nil
}

// ParseFormat returns the format of a name.
func ParseFormat(name string) (Format, error) {
	for _, known := range extensions {
		if strings.EqualFold(name, string(known.write)) {
			return known.write, nil
		}
	}
	return "", userError("%q is no format; use table, csv, json, tsv, geojson, geojsonl, svg, parquet, arrow or arrows", name)
}

// NewSink returns a writer of the options' format.
func NewSink(w io.Writer, fields []types.Field, options WriteOptions) (table.Sink, error) {
	warn := options.Warn
	if warn == nil {
		warn = func(string) {}
	}
	switch options.Format {
	case Table, "":
		return render.NewTable(w, fields, options.TerminalWidth), nil
	case JSON:
		return render.NewJSON(w, fields, options.Stats), nil
	case CSV:
		return textfile.NewCSVWriter(w, fields, ',', options.Raw, warn), nil
	case TSV:
		return textfile.NewCSVWriter(w, fields, '\t', options.Raw, warn), nil
	case GeoJSON, GeoJSONLines:
		return textfile.NewGeoJSONWriter(w, fields, options.Format == GeoJSONLines, warn), nil
	case SVG:
		return svg.NewWriter(w, fields, warn)
	}
	options.Columnar.Format, options.Columnar.Warn = columnarFormats[options.Format], warn
	return columnfile.NewWriter(w, fields, options.Columnar)
}

// Output is a [table.Sink] whose file appears when Finish succeeds, and otherwise not at all.
type Output struct {
	sink table.Sink
	file *AtomicFile
}

// Create starts a file. The caller defers Discard.
func Create(path string, fields []types.Field, options WriteOptions) (_ *Output, err error) {
	if options.Format, err = FormatFor(path, options.Format); err != nil {
		return nil, err
	}
	file, err := CreateAtomic(path)
	if err != nil {
		return nil, err
	}
	sink, err := NewSink(file, fields, options)
	if err != nil {
		file.Discard()
		return nil, err
	}
	return &Output{sink, file}, nil
}

// Write adds rows.
func (o *Output) Write(batch types.Batch) error { return o.explain(o.sink.Write(batch)) }

// Finish completes the file and puts it in its place.
func (o *Output) Finish() error {
	if err := o.explain(o.sink.Finish()); err != nil {
		return err
	}
	return o.file.Commit()
}

// explain prefers the file's own failure to a library's account of it.
func (o *Output) explain(err error) error { return cmp.Or(o.file.failure, err) }

// Discard removes an unfinished file. After a successful Finish it does nothing.
func (o *Output) Discard() { o.file.Discard() }
