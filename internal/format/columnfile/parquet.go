package columnfile

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/rhumb-geo/rhumb/internal/rows/arrowbridge"
	"github.com/rhumb-geo/rhumb/internal/rows/provenance"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// parquetFile is a Parquet file's footer, and what it means.
type parquetFile struct {
	origin
	footer   *metadata.FileMetaData
	rows     int64                  // in all row groups
	int96    map[int]arrow.TimeUnit // by leaf, for INT96 timestamps
	geo      geoMetadata
	variants map[int]bool     // by leaf: it is the first of a VARIANT
	columns  []*parquetColumn // one for each of fields
	fields   []types.Field
	// arrowGoOnly turns the direct page reader off, for the tests that compare the two.
	arrowGoOnly bool
}

// parquetColumn is a column at the top of the schema.
type parquetColumn struct {
	index  int
	field  types.Field
	stored arrow.Field
	leaves []int
	// For geometry:
	geo   *geoColumn // made up from the logical type if the file has no such metadata
	kinds *parquetColumn
	// bounds holds the leaves whose statistics bound each row, in the order of boxSides, or nothing.
	bounds []int
}

func openParquet(o origin, file io.ReaderAt) (table.Source, error) {
	footer, err := readFooter(file, o.stored.Size())
	if err != nil {
		return nil, err
	}
	f := &parquetFile{origin: o, footer: footer, variants: takeVariants(footer)}
	int96, err := mendSchema(footer)
	if err != nil {
		return nil, err
	}
	if f.rows, err = countRows(footer); err != nil {
		return nil, err
	}
	origin, err := f.takeOrigin()
	if err != nil {
		return nil, fmt.Errorf("reading the schema: %w", err)
	}
	manifest, err := pqarrow.NewSchemaManifest(footer.Schema, footer.KeyValueMetadata(), nil)
	if err != nil {
		return nil, fmt.Errorf("reading the schema: %w", err)
	}
	f.chooseInt96Units(int96)
	about := metadataOf(footer)
	if f.geo, err = findGeoMetadata(about); err != nil {
		return nil, err
	}
	for i := range manifest.Fields {
		column, err := f.readColumn(i, &manifest.Fields[i], origin[i])
		if err != nil {
			return nil, err
		}
		f.columns = append(f.columns, column)
	}
	derived, err := f.linkColumns()
	f.columns = slices.DeleteFunc(f.columns, func(c *parquetColumn) bool { return slices.Contains(derived, c) })
	for _, column := range f.columns {
		f.fields = append(f.fields, column.field)
	}
	noteMetadata(f.fields, about, f.geo)
	for i, column := range f.columns {
		column.field = f.fields[i]
	}
	return f, err
}

func metadataOf(footer *metadata.FileMetaData) arrow.Metadata {
	var keys, values []string
	for _, entry := range footer.KeyValueMetadata() {
		keys, values = append(keys, entry.Key), append(values, entry.GetValue())
	}
	return arrow.NewMetadata(keys, values)
}

func (f *parquetFile) readColumn(index int, node *pqarrow.SchemaField, origin arrow.Field) (*parquetColumn, error) {
	c := &parquetColumn{index: index, leaves: leavesOf(node)}
	read := *node.Field
	if len(c.leaves) == 0 {
		return nil, types.Errorf(types.NotSupported, "column %s has no values", read.Name)
	}
	read.Type = restoredType(read.Type)
	c.stored = (&restorer{file: f, leaves: c.leaves}).field(read, origin, false)
	// Arrow's own GeoArrow tags may be stale, so they only count where Parquet's metadata says nothing.
	c.geo = cmp.Or(f.geo.Columns[c.stored.Name], f.fromLogicalType(node))
	err := c.importField()
	if err == nil && c.geo == nil && f.isBareWKB(c) {
		c.geo = &geoColumn{Encoding: wkbEncoding, CRS: json.RawMessage("null")}
		if strings.EqualFold(c.stored.Name, "geography") {
			c.geo.Edges = "spherical"
		}
		err = c.importField()
	}
	if err != nil {
		return nil, err
	}
	if c.geo != nil {
		c.field.CRS = c.geo.crs()
		c.field.Kinds = cmp.Or(c.field.Kinds, c.geo.kinds())
	}
	declared := (&restorer{file: f, leaves: c.leaves, layouts: true}).field(read, origin, false)
	facts := arrowbridge.FactsOf(declared, c.field.Type)
	facts.Geo = provenance.Of(c.field).Geo
	f.addLeafFacts(&facts, c.leaves)
	c.field = provenance.With(c.field, facts)
	return c, nil
}

func (c *parquetColumn) importField() error {
	if c.geo != nil {
		c.stored.Metadata = c.geo.arrowMetadata()
	}
	fields, err := serde.FieldsFromArrow(arrow.NewSchema([]arrow.Field{c.stored}, nil), nil)
	if err == nil {
		c.field = fields[0]
	}
	return err
}

// isBareWKB reports whether a column is taken for WKB by its name alone, as GeoParquet allows.
func (f *parquetFile) isBareWKB(c *parquetColumn) bool {
	named := strings.EqualFold(c.stored.Name, "geometry") || strings.EqualFold(c.stored.Name, "geography")
	return named && len(f.geo.Columns) == 0 && c.field.Type == types.Varbinary &&
		f.footer.Schema.Column(c.leaves[0]).PhysicalType() == parquet.Types.ByteArray
}

func leavesOf(node *pqarrow.SchemaField) (leaves []int) {
	if len(node.Children) == 0 && node.IsLeaf() {
		return []int{node.ColIndex}
	}
	for i := range node.Children {
		leaves = append(leaves, leavesOf(&node.Children[i])...)
	}
	return leaves
}

// fromLogicalType describes a GEOMETRY or GEOGRAPHY column, and returns nil for any other.
func (f *parquetFile) fromLogicalType(node *pqarrow.SchemaField) *geoColumn {
	if len(node.Children) > 0 {
		return nil
	}
	geo := &geoColumn{Encoding: wkbEncoding}
	switch logical := f.footer.Schema.Column(node.ColIndex).LogicalType().(type) {
	case schema.GeometryLogicalType:
		geo.CRSText = logical.Crs
	case schema.GeographyLogicalType:
		geo.CRSText, geo.Edges = logical.Crs, "spherical"
		if logical.IsEdgeInterpolationAlgorithmSet() {
			geo.Edges = strings.ToLower(fmt.Sprint(logical.EdgeInterpolationAlgorithm()))
		}
	default:
		return nil
	}
	if key, ok := strings.CutPrefix(geo.CRSText, "projjson:"); ok {
		geo.CRSText = *cmp.Or(f.footer.KeyValueMetadata().FindValue(key), &geo.CRSText)
	}
	if geo.CRSText == unknownSRID {
		geo.CRSText, geo.CRS = "", json.RawMessage("null")
	}
	return geo
}

// unknownSRID is how a logical type says that its CRS is unknown.
const unknownSRID = "srid:0"

// arrowMetadata returns the GeoArrow tag that tells serde the column's layout and edges.
func (c *geoColumn) arrowMetadata() arrow.Metadata {
	edges, _ := json.Marshal(map[string]string{"edges": c.Edges}) // strings cannot fail
	return arrow.NewMetadata(
		[]string{arrowbridge.ExtensionNameKey, arrowbridge.ExtensionMetadataKey},
		[]string{c.extensionName(), string(edges)})
}

// linkColumns finds the columns that serve each geometry column, and returns those that users do not see.
func (f *parquetFile) linkColumns() (hidden []*parquetColumn, err error) {
	for _, c := range f.columns {
		if c.geo == nil {
			continue
		}
		if edges := c.geo.Edges; c.field.Type == types.SphericalGeographyType && edges != "spherical" {
			f.warn(fmt.Sprintf("column %s: %s edges on the ellipsoid are read as great circles", c.field.Name, edges))
		}
		c.bounds = f.findBounds(c)
		kind, native := c.geo.nativeKind()
		// A tool that drops the kind column may keep the metadata. The column is then plainly multi.
		if kinds := f.column(c.geo.KindColumn); kinds != nil {
			if !native || !isMulti(kind) || kinds.field.Type != types.Varchar {
				return nil, fmt.Errorf("bad GeoParquet metadata: %s cannot hold the kinds of %s", kinds.field.Name, c.field.Name)
			}
			c.kinds, hidden = kinds, append(hidden, kinds)
			c.field.Kinds = types.KindsOf(singleOf(kind), kind).In(c.field.Kinds.Dimensions())
		}
	}
	return hidden, nil
}

// coveringColumn returns the column that holds c's covering and nothing else, or nil.
func (f *parquetFile) coveringColumn(c *parquetColumn) *parquetColumn {
	if c.geo == nil || c.geo.Covering == nil || len(c.geo.Covering.Box["xmin"]) < 2 {
		return nil
	}
	const mostSides = 6 // with zmin and zmax
	if box := f.column(c.geo.Covering.Box["xmin"][0]); box != nil && box.geo == nil && len(box.leaves) <= mostSides {
		return box
	}
	return nil
}

// IsDerived implements [table.Deriver], for the covering that a writer would make again.
func (f *parquetFile) IsDerived(field int) bool {
	primary := provenance.PrimaryGeometry(f.fields)
	return primary >= 0 && f.coveringColumn(f.columns[primary]) == f.columns[field]
}

func (f *parquetFile) column(name string) *parquetColumn {
	for _, c := range f.columns {
		if name != "" && c.field.Name == name {
			return c
		}
	}
	return nil
}

// findBounds returns the leaves of a covering, or else a native column's own x and y.
func (f *parquetFile) findBounds(c *parquetColumn) []int {
	var bounds []int
	if c.geo.Covering != nil {
		for _, side := range boxSides {
			bounds = append(bounds, f.footer.Schema.ColumnIndexByName(strings.Join(c.geo.Covering.Box[side], ".")))
		}
	} else if _, native := c.geo.nativeKind(); native {
		bounds = []int{-1, -1, -1, -1}
		for _, leaf := range c.leaves {
			if axis := slices.Index([]string{"x", "y"}, f.footer.Schema.Column(leaf).Name()); axis >= 0 {
				bounds[axis], bounds[axis+2] = leaf, leaf
			}
		}
	}
	for _, leaf := range bounds {
		if leaf < 0 || floatWidth(f.footer.Schema.Column(leaf)) == 0 || c.geo.Covering != nil && f.footer.Schema.Column(leaf).MaxRepetitionLevel() > 0 {
			return nil
		}
	}
	return bounds
}

// floatWidth returns the bytes of a FLOAT or DOUBLE, and 0 for other leaves.
func floatWidth(leaf *schema.Column) int {
	if t := leaf.PhysicalType(); t == parquet.Types.Float || t == parquet.Types.Double {
		return t.ByteSize()
	}
	return 0
}

func (f *parquetFile) Fields() []types.Field { return f.fields }

func (f *parquetFile) Estimate() (rows, bytes int64) {
	for _, group := range f.footer.RowGroups {
		bytes += group.TotalByteSize
	}
	return f.rows, bytes
}
