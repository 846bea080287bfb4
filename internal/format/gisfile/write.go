package gisfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory/mallocator"

	"github.com/rhumb-geo/rhumb/internal/format/columnfile"
	"github.com/rhumb-geo/rhumb/internal/format/storage"
	"github.com/rhumb-geo/rhumb/internal/native/gdal"
	"github.com/rhumb-geo/rhumb/internal/rows/crs"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// writer holds the rows back, since a layer begins by declaring its kinds of geometry. GDAL then writes them to a
// temporary file, since it seeks.
type writer struct {
	out     io.Writer
	checker *checker
	held    table.Sink
	layer   layerWriter
}

// NewWriter returns a sink that writes a GeoPackage or FlatGeobuf with one layer. It refuses what the format
// cannot hold. Of the options, Context, Stats and Warn count, and Warn must not be nil.
func NewWriter(out io.Writer, format Format, layer string, fields []types.Field, options columnfile.WriterOptions) (table.Sink, error) {
	if err := gdal.Load(); err != nil {
		return nil, err
	}
	checker, err := newChecker(format, fields, options.Warn)
	if err != nil {
		return nil, format.explainWriting(err)
	}
	w := &writer{out: out, checker: checker, layer: layerWriter{Format: format, name: layerName(layer), warn: options.Warn}}
	w.held = columnfile.HoldBack(checker.stored, options, func(fields []types.Field) table.Sink {
		w.layer.fields = fields
		return &w.layer
	})
	return w, nil
}

// layerName keeps clear of the names that GeoPackage and SQLite reserve.
func layerName(wanted string) string {
	lower := strings.ToLower(wanted)
	isReserved := slices.ContainsFunc([]string{"gpkg", "sqlite_", "rtree_"}, func(prefix string) bool { return strings.HasPrefix(lower, prefix) })
	if wanted == "" || isReserved || strings.ContainsAny(wanted[:1], "`~!@#$%^&*()+-={}|[]\\:\";'<>?,./") {
		return "layer" + wanted
	}
	return wanted
}

func (f Format) explainWriting(err error) error {
	if err == nil {
		return nil
	}
	return types.Errorf(types.CodeOf(err, types.GenericUserError), "cannot write %s: %w", f.Title, err)
}

func (w *writer) Write(batch types.Batch) error {
	batch, err := w.checker.convert(batch)
	if err != nil {
		return w.layer.explainWriting(err)
	}
	return w.held.Write(batch)
}

func (w *writer) Finish() (err error) {
	var temporary storage.Copies
	defer temporary.Close()
	if w.layer.path, err = temporary.Reserve(); err != nil {
		return w.layer.explainWriting(err)
	}
	w.layer.path += w.layer.Extension
	defer w.layer.discard()
	if err := w.held.Finish(); err != nil {
		if message := err.Error(); strings.Contains(message, "I/O") || strings.Contains(message, "disk is full") {
			err = fmt.Errorf("%w; it is first written in %s, which TMPDIR can change", err, os.TempDir())
		}
		return w.layer.explainWriting(err)
	}
	written, err := os.Open(w.layer.path)
	if err != nil {
		return w.layer.explainWriting(err)
	}
	defer written.Close()
	_, err = io.Copy(w.out, written)
	return err
}

// layerWriter gives GDAL rows whose kinds are known.
type layerWriter struct {
	Format
	path, name string
	fields     []types.Field
	warn       table.Warn

	dataset *gdal.Dataset // nil until the first call
	layer   gdal.Layer
	arrow   *serde.ArrowWriter
}

func (w *layerWriter) start() (err error) {
	if w.dataset != nil {
		return nil
	}
	w.arrow = serde.NewArrowWriter(w.fields, serde.GeoArrowWKB, mallocator.NewMallocator())
	var attributes []arrow.Field
	var options []string
	geometry, system, taken := gdal.NoGeometry, "", table.Names{}
	for i, field := range w.fields {
		taken.Claim(field.Name)
		if !field.IsSpatial() {
			attributes = append(attributes, w.arrow.Schema().Field(i))
			continue
		}
		if w.Format == FlatGeobuf && hasMixedDimensions(field.Kinds) {
			return fmt.Errorf("column %s has the kinds %s, but Z and M must be in all rows or in none; write a GeoPackage", field.Name, field.Kinds)
		}
		geometry, system = gdal.TypeOf(field.Kinds), crsForGDAL(field)
		if w.Format == GeoPackage {
			options = append(options, "GEOMETRY_NAME="+field.Name)
		}
		if w.Format == GeoPackage && len(field.Kinds.Names()) > 1 {
			geometry = gdal.AnyGeometry
		}
	}
	if w.Format == GeoPackage {
		options = append(options, "FID="+taken.Claim("fid"))
	} else {
		options = append(options, "SPATIAL_INDEX=NO") // which would sort the rows, and drop those without geometry
	}
	if w.dataset, err = gdal.Create(w.driver, w.path, w.warn); err != nil {
		return err
	}
	if w.layer, err = w.dataset.CreateLayer(w.name, attributes, geometry, system, options...); err != nil || w.Format != GeoPackage {
		return err
	}
	return w.dataset.Begin()
}

func hasMixedDimensions(kinds types.KindSet) bool {
	for _, dimensions := range kinds.All {
		if dimensions != kinds.Dimensions() {
			return true
		}
	}
	return false
}

// crsForGDAL prefers an EPSG code, by which GIS programs know a CRS, to a definition from another release of the registry.
func crsForGDAL(field types.Field) string {
	name := strings.Replace(crs.Name(field.CRS), "SRID:", "EPSG:", 1)
	switch {
	case name == types.CRS84 || field.CRS == "" && field.Type == types.SphericalGeographyType:
		return "EPSG:4326"
	case strings.HasPrefix(name, "EPSG:"):
		return name
	}
	return field.CRS
}

func (w *layerWriter) Write(batch types.Batch) error {
	if err := w.start(); err != nil {
		return err
	}
	record, err := w.arrow.Write(batch, nil)
	if err != nil {
		return err
	}
	defer record.Release()
	return w.layer.Write(record)
}

func (w *layerWriter) Finish() error {
	err := w.start()
	if err == nil && w.Format == GeoPackage {
		err = w.dataset.Commit()
	}
	if err != nil {
		return err
	}
	if err = w.dataset.Close(); errors.Is(err, gdal.ErrUnexplained) {
		return errors.New("the temporary file could not be completed")
	}
	return err
}

func (w *layerWriter) discard() {
	if w.dataset != nil {
		_ = w.dataset.Close()
	}
}
