// Package gisfile reads Shapefile, GeoPackage and FlatGeobuf and writes the last two, through GDAL's Arrow stream.
package gisfile

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/rhumb-geo/rhumb/internal/format/storage"
	"github.com/rhumb-geo/rhumb/internal/format/textfile"
	"github.com/rhumb-geo/rhumb/internal/native/gdal"
	"github.com/rhumb-geo/rhumb/internal/rows/arrowbridge"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// Format is a kind of file.
type Format struct {
	// Title is its name for people.
	Title, Extension string
	driver           gdal.Driver
}

// The formats.
var (
	Shapefile  = Format{"Shapefile", ".shp", gdal.Shapefile}
	GeoPackage = Format{"GeoPackage", ".gpkg", gdal.GeoPackage}
	FlatGeobuf = Format{"FlatGeobuf", ".fgb", gdal.FlatGeobuf}
)

// Sidecars returns the extensions of the files that are read with the main one, if they lie beside it.
func (f Format) Sidecars() []string {
	return map[Format][]string{Shapefile: {".shx", ".dbf", ".prj", ".cpg"}, GeoPackage: {".gpkg-wal", ".gpkg-journal"}}[f]
}

// File is what [Open] reads.
type File struct {
	Format
	// Name is for messages, and Spelling is the path to which a statement would add a layer's name.
	Name, Spelling string
	// Path has the format's extension, and any other parts lie beside it.
	Path string
	// Parts has, by extension, the file at Path and its [Format.Sidecars]. If [File.HasLog], they must be copies.
	Parts map[string]*storage.Local
	// Layer may be empty if there is no choice.
	Layer string
	// Warn must not be nil.
	Warn table.Warn
}

// source is a layer. It holds nothing open between scans.
type source struct {
	File
	openOptions []string
	layer       int
	rows        int64
	dbf         dbfLayout // zero without a .dbf
	// columns, schema and fields are in one order.
	columns []column
	schema  *arrow.Schema
	fields  []types.Field
	warned  sync.Map
}

// column is a column as GDAL has it.
type column struct {
	// name is the one by which it is ignored.
	name                          string
	isKey, isGeometry, isDateTime bool
	// isAlwaysRead says that GDAL would take its name for another column's.
	isAlwaysRead bool
}

// Open returns the table in a layer.
func Open(ctx context.Context, file File) (_ table.Source, err error) {
	s := &source{File: file}
	if err := gdal.Load(); err != nil {
		return nil, fmt.Errorf("%s: %w", s.Name, err)
	}
	defer s.explain(&err)
	if s.Path, err = filepath.Abs(s.Path); err != nil {
		return nil, err
	}
	switch s.Format {
	case Shapefile:
		if err := s.prepareShapefile(ctx); err != nil {
			return nil, err
		}
	case GeoPackage:
		s.prepareGeoPackage()
	}
	dataset, err := s.open()
	if err != nil {
		return nil, err
	}
	defer dataset.Close()
	layers := dataset.Layers()
	if s.layer, err = s.chooseLayer(layers); err != nil {
		return nil, err
	}
	if s.rows, err = layers[s.layer].Rows(); err != nil {
		return nil, err
	}
	return s, s.findColumns(ctx, dataset, layers[s.layer])
}

func (s *source) open() (*gdal.Dataset, error) {
	if err := s.checkParts(); err != nil {
		return nil, err
	}
	dataset, err := gdal.Open(s.driver, s.Path, s.warn, s.openOptions...)
	switch {
	case errors.Is(err, gdal.ErrUnexplained):
		return nil, fmt.Errorf("it is not a %s with a table, or is damaged", s.Title)
	case err != nil:
		return nil, damaged(err)
	}
	return dataset, nil
}

func damaged(cause error) error { return fmt.Errorf("the file is damaged or cut short: %w", cause) }

func (s *source) checkParts() error {
	if s.HasLog() { // which SQLite moves into the copy
		return nil
	}
	for _, part := range s.Parts {
		if err := part.Check(); err != nil {
			return err
		}
	}
	return nil
}

// warn passes on each message once, and only a few, since GDAL may have one for each row.
func (s *source) warn(message string) {
	const most = 8
	count := 0
	for range s.warned.Range {
		count++
	}
	if count >= most || isOfUnknownType(message) {
		return
	}
	if _, repeated := s.warned.LoadOrStore(message, true); !repeated {
		s.Warn(s.Name + ": " + s.withOwnName(message))
	}
}

// withOwnName takes a path, which may be a temporary one, out of GDAL's message.
func (s *source) withOwnName(message string) string {
	stem := func(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) }
	return strings.ReplaceAll(message, stem(s.Path), stem(filepath.Base(s.Name)))
}

// explain, when deferred, gives an error the file's name and a code.
func (s *source) explain(err *error) {
	if *err != nil && !errors.Is(*err, context.Canceled) && !errors.Is(*err, context.DeadlineExceeded) {
		*err = types.Errorf(types.GenericUserError, "%s: %s", s.Name, s.withOwnName((*err).Error()))
	}
}

func (s *source) chooseLayer(layers []gdal.Layer) (int, error) {
	names := make([]string, len(layers))
	for i, layer := range layers {
		names[i] = layer.Name()
	}
	// QGIS saves a layer's style in a table beside it.
	if styles := slices.Index(names, "layer_styles"); s.Layer == "" && len(names) == 2 && styles >= 0 {
		return 1 - styles, nil
	}
	return ChooseLayer(s.Spelling, names, s.Layer)
}

// ChooseLayer returns the place of the wanted name, in any letter case, or of the only one if none is wanted.
func ChooseLayer(file string, names []string, wanted string) (int, error) {
	exact := slices.Index(names, wanted)
	alike := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, wanted) })
	switch list := strings.Join(names, ", "); {
	case len(names) == 0:
		return 0, errors.New("it has no layer")
	case wanted == "" && len(names) == 1:
		return 0, nil
	case wanted == "":
		return 0, fmt.Errorf("it has %d layers (%s); choose one, as in '%s#%s'", len(names), list, file, names[0])
	case exact >= 0:
		return exact, nil
	case alike >= 0:
		return alike, nil
	default:
		return 0, fmt.Errorf("it has no layer %q (the layers are %s)", wanted, list)
	}
}

func (s *source) findColumns(ctx context.Context, dataset *gdal.Dataset, layer gdal.Layer) error {
	hasKey, err := s.hasKey(dataset, layer)
	if err != nil {
		return err
	}
	crs, err := layer.CRS()
	if err != nil {
		return fmt.Errorf("its CRS cannot be read: %w", err)
	}
	if prj := s.Parts[".prj"]; crs == "" && prj != nil && prj.Size() > 0 {
		s.warn("its .prj is not understood, so its CRS is unknown; declare that with ST_SetSRID")
	}
	stored, err := layer.Fields(hasKey)
	if err != nil {
		return err
	}
	if err := s.warnOfLostColumns(dataset, layer, stored); err != nil {
		return err
	}
	taken := table.Names{}
	if slices.ContainsFunc(stored, gdal.IsGeometry) {
		taken.Claim("geometry")
	}
	fields := make([]arrow.Field, len(stored))
	for i, field := range stored {
		c := column{name: field.Name, isKey: hasKey && i == 0, isGeometry: gdal.IsGeometry(field), isDateTime: gdal.IsDateTime(field)}
		fields[i] = arrow.Field{Name: "geometry", Type: field.Type, Nullable: true}
		if coded, ok := field.Type.(*arrow.DictionaryType); ok {
			fields[i].Type = coded.IndexType
		}
		if c.isGeometry {
			c.name = gdal.GeometryField
			fields[i].Metadata = arrow.NewMetadata([]string{arrowbridge.ExtensionNameKey}, []string{"geoarrow.wkb"})
		} else {
			c.isAlwaysRead = !c.isKey && !gdal.CanIgnore(field.Name, stored)
			// A .dbf cuts a name at its tenth byte, even within a character.
			fields[i].Name = textfile.File{Path: s.Name, Warn: s.Warn}.Claim(taken, strings.ToValidUTF8(field.Name, "_"))
		}
		s.columns = append(s.columns, c)
	}
	if err := s.typeDateTimes(ctx, layer, fields); err != nil {
		return err
	}
	s.schema = arrow.NewSchema(fields, nil)
	s.fields, err = serde.FieldsFromArrow(s.schema, nil)
	for i := range s.fields {
		if s.columns[i].isGeometry {
			s.fields[i].CRS = crs
		}
	}
	return err
}

func (s *source) Fields() []types.Field { return s.fields }

func (s *source) Estimate() (rows, bytes int64) {
	for part := range maps.Values(s.Parts) {
		bytes += part.Size()
	}
	return s.rows, bytes
}

// Describe implements [table.Describer].
func (s *source) Describe() (_ table.Description, err error) {
	defer s.explain(&err)
	d := table.Description{Format: s.Title}
	d.Rows, d.Bytes = s.Estimate()
	dataset, err := s.open()
	if err != nil {
		return d, err
	}
	defer dataset.Close()
	for _, field := range s.fields {
		column := table.ColumnDescription{Field: field}
		if field.IsSpatial() {
			column.Pruning = "rows, by their boxes"
		}
		if field.IsSpatial() && dataset.Layers()[s.layer].Can(hasIndex) {
			column.Pruning = "rows, by the spatial index"
		}
		d.Columns = append(d.Columns, column)
	}
	return d, nil
}

const hasIndex = "FastSpatialFilter"
