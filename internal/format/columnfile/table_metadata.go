package columnfile

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/rhumb-geo/rhumb/internal/rows/arrowbridge"
	"github.com/rhumb-geo/rhumb/internal/rows/provenance"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// The metadata of a Parquet file or an Arrow schema goes into its columns' provenance, and comes out again with them.

// noteMetadata tells the provenance of a table's fields what its metadata says.
func noteMetadata(fields []types.Field, metadata arrow.Metadata, geo geoMetadata) {
	whole := &provenance.Table{Geo: geo.Others, Metadata: provenance.FilterMetadata(metadata, func(key, _ string) bool {
		return key != geoKey && key != arrowSchemaKey
	})}
	for i, field := range fields {
		facts := provenance.Of(field)
		facts.Table = whole
		if column := geo.Columns[field.Name]; column != nil && column.sqlType() == field.Type {
			facts.Geo = withMembers(column.Others, facts.Geo)
			facts.IsSecondary = geo.Columns[geo.PrimaryColumn] != nil && field.Name != geo.PrimaryColumn
		}
		if !geo.isCovering(field.Name) {
			whole.Columns = append(whole.Columns, field.Name)
		}
		fields[i] = provenance.With(field, facts)
	}
}

// importSchema returns the fields of an Arrow table, and its schema with a GeoArrow tag on each column that
// GeoParquet's metadata calls geometry, as in a table that pyarrow has read from such a file.
func importSchema(schema *arrow.Schema, lookup serde.TypeLookup) (*arrow.Schema, []types.Field, error) {
	geo, err := findGeoMetadata(schema.Metadata())
	if err != nil {
		return nil, nil, err
	}
	stored := schema.Fields()
	for i, field := range stored {
		if column := geo.Columns[field.Name]; column != nil {
			stored[i] = column.tag(field)
		}
	}
	schema = arrow.NewSchema(stored, new(schema.Metadata()))
	fields, err := serde.FieldsFromArrow(schema, lookup)
	if err == nil {
		noteMetadata(fields, schema.Metadata(), geo)
	}
	return schema, fields, err
}

// tag leaves a field as it is if that has a CRS or edges of its own, or cannot be what the entry says. A schema's
// metadata outlives changes to its columns.
func (c *geoColumn) tag(field arrow.Field) arrow.Field {
	name, own := arrowbridge.ExtensionOf(field)
	if strings.Contains(own, `"crs"`) || strings.Contains(own, `"edges"`) {
		return field
	}
	if name == "" {
		name = c.extensionName()
	}
	metadata, _ := json.Marshal(map[string]string{"crs": c.crs(), "edges": c.Edges}) // strings cannot fail
	tagged := arrowbridge.WithExtension(arrowbridge.WithNamedExtension(field), name, string(metadata))
	if _, err := serde.FieldsFromArrow(arrow.NewSchema([]arrow.Field{tagged}, nil), nil); err != nil {
		return field
	}
	return tagged
}

// keptMetadata returns what still holds of the metadata of the tables that the fields come from: all that they agree on,
// but another program's description of the columns only if those are as they were.
func keptMetadata(fields []types.Field) (arrow.Metadata, provenance.Members) {
	var whole *provenance.Table
	names, isUnchanged := map[string]bool{}, true
	for _, field := range fields {
		facts := provenance.Of(field)
		names[field.Name], isUnchanged = true, isUnchanged && facts.Table != nil && facts.Arrow.Name == field.Name
		if whole == nil {
			whole = facts.Table
		} else if facts.Table != nil {
			whole = provenance.SharedTable(whole, facts.Table)
		}
	}
	if whole == nil {
		return arrow.Metadata{}, nil
	}
	isUnchanged = isUnchanged && whole.Columns != nil && !slices.ContainsFunc(whole.Columns, func(name string) bool { return !names[name] })
	kept := provenance.FilterMetadata(whole.Metadata, func(key, _ string) bool { return !describesColumns(key) || isUnchanged })
	if i := kept.FindKey(pandasKey); i >= 0 && !provenance.Of(fields[0]).InOrder {
		kept.Values()[i] = withoutLabelsByPlace(kept.Values()[i])
	}
	return kept, whole.Geo
}

// describesColumns knows the schemas of pandas, R, Spark and Hugging Face, and such as Avro's, Iceberg's and GDAL's.
func describesColumns(key string) bool {
	return slices.Contains([]string{pandasKey, "r", "org.apache.spark.sql.parquet.row.metadata", "huggingface"}, key) ||
		strings.HasSuffix(key, "schema")
}

// fileMetadata returns the metadata to write for the fields, with GeoParquet's if any has an entry in columns.
func fileMetadata(fields []types.Field, version string, columns map[string]*geoColumn) arrow.Metadata {
	kept, others := keptMetadata(fields)
	fields = slices.DeleteFunc(slices.Clone(fields), func(f types.Field) bool { return columns[f.Name] == nil })
	if len(fields) == 0 {
		return kept
	}
	// Its raw parts have been parsed, and its numbers are finite.
	text, _ := json.Marshal(&geoMetadata{
		Version: version + ".0", PrimaryColumn: fields[provenance.PrimaryGeometry(fields)].Name, Columns: columns, Others: others,
	})
	return arrow.NewMetadata(slices.Concat(kept.Keys(), []string{geoKey}), slices.Concat(kept.Values(), []string{string(text)}))
}

// ResultSchema adds to the schema of a statement's records the metadata that their fields have from their tables.
func ResultSchema(schema *arrow.Schema, fields []types.Field) *arrow.Schema {
	if slices.ContainsFunc(fields, func(f types.Field) bool { return provenance.Of(f).Geo != nil }) {
		return withGeoMetadata(schema, fields, func(string) {})
	}
	kept, _ := keptMetadata(fields)
	return arrow.NewSchema(schema.Fields(), &kept)
}

// withGeoMetadata describes the columns of an Arrow schema whose encoding GeoParquet has, for readers of Feather files.
func withGeoMetadata(schema *arrow.Schema, fields []types.Field, warn table.Warn) *arrow.Schema {
	const version = "1.1"
	columns := map[string]*geoColumn{}
	for i, field := range fields {
		if !field.IsSpatial() {
			continue
		}
		column := describeGeometry(field, version, warn)
		if kind, ok := nativeKind(field.Kinds); ok && hasSeparateCoordinates(schema.Field(i).Type) {
			column.Encoding = strings.ToLower(kind.String())
		}
		if name, _ := arrowbridge.ExtensionOf(schema.Field(i)); name == column.extensionName() {
			columns[field.Name] = &column
		}
	}
	return arrow.NewSchema(schema.Fields(), new(fileMetadata(fields, version, columns)))
}

func hasSeparateCoordinates(t arrow.DataType) bool {
	list, ok := t.(*arrow.ListType)
	return t.ID() == arrow.STRUCT || ok && hasSeparateCoordinates(list.Elem())
}
