package columnfile

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/rhumb-geo/rhumb/internal/rows/arrowbridge"
	"github.com/rhumb-geo/rhumb/internal/rows/provenance"
)

// Parquet has fewer types than Arrow, so writers put the Arrow schema that a table had, its origin, among the
// file's metadata. arrow-go restores only some of it, and cannot read all that it restores. So it reads by Parquet's
// own types, and the origin goes into each column's provenance. It is applied as pyarrow applies it.

const arrowSchemaKey = "ARROW:schema"

func encodeArrowSchema(fields []arrow.Field, about *arrow.Metadata) string {
	return base64.StdEncoding.EncodeToString(flight.SerializeSchema(arrow.NewSchema(fields, about), memory.DefaultAllocator))
}

// takeOrigin returns a field for each column, which is zero if the file has no origin. It leaves in the footer only
// those that arrow-go needs, to give interleaved coordinates their layout.
func (f *parquetFile) takeOrigin() ([]arrow.Field, error) {
	origin := make([]arrow.Field, f.footer.Schema.Root().NumFields())
	for _, entry := range f.footer.KeyValueMetadata() {
		if entry.Key != arrowSchemaKey || entry.Value == nil {
			continue
		}
		stored, err := decodeArrowSchema(*entry.Value)
		if err != nil {
			return nil, err
		}
		if stored.NumFields() == len(origin) {
			origin = stored.Fields()
		}
		needed := stored.Fields()
		for i, field := range needed {
			if !holdsGeoArrow(field) {
				needed[i] = arrow.Field{Type: arrow.Null}
			}
		}
		entry.Value = new(encodeArrowSchema(needed, nil))
	}
	return origin, nil
}

func decodeArrowSchema(text string) (*arrow.Schema, error) {
	stream, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "=")) // some writers leave the padding out
	if err != nil {
		return nil, damaged("its Arrow schema: %v", err)
	}
	if !bytes.HasPrefix(stream, []byte(streamMark)) {
		stream = append([]byte(streamMark), stream...) // which Arrow before 0.15 did not write
	}
	if err := checkIPCSchema(bytes.NewReader(stream), int64(len(stream)), ArrowStream); err != nil {
		return nil, err
	}
	return flight.DeserializeSchema(stream, memory.DefaultAllocator)
}

func isGeoArrow(field arrow.Field) bool {
	name, _ := arrowbridge.ExtensionOf(field)
	return strings.HasPrefix(name, "geoarrow.")
}

func holdsGeoArrow(field arrow.Field) bool {
	row, ok := field.Type.(*arrow.StructType)
	return isGeoArrow(field) || ok && slices.ContainsFunc(row.Fields(), holdsGeoArrow)
}

// restorer applies the origin, and the logical types of a column's leaves, to the field that arrow-go reads.
type restorer struct {
	file   *parquetFile
	leaves []int // those still to come
	// layouts also restores what the arrays that are read do not have, such as dictionaries and views.
	layouts bool
}

func (r *restorer) field(read, origin arrow.Field, inList bool) arrow.Field {
	read = arrowbridge.WithNamedExtension(read)
	read.Metadata = provenance.FilterMetadata(read.Metadata, func(key, value string) bool {
		return key != "PARQUET:field_id" || value != "-1" // arrow-go's word for none
	})
	origin = arrowbridge.WithNamedExtension(origin)
	// GeoParquet describes only whole columns, so the geometry of a list stays what Parquet says that it is.
	if r.layouts || !inList || !isGeoArrow(origin) {
		own := provenance.FilterMetadata(read.Metadata, func(key, _ string) bool { return origin.Metadata.FindKey(key) < 0 })
		read.Metadata = arrow.NewMetadata(slices.Concat(origin.Metadata.Keys(), own.Keys()), slices.Concat(origin.Metadata.Values(), own.Values()))
	}
	parts := arrowbridge.PartsOf(read.Type)
	if len(parts) == 0 {
		return r.leaf(read, origin.Type)
	}
	layout, originParts := origin.Type, arrowbridge.PartsOf(origin.Type)
	if len(originParts) != len(parts) || shapeOf(layout) != shapeOf(read.Type) {
		layout, originParts = read.Type, make([]arrow.Field, len(parts))
	}
	for i := range parts {
		parts[i] = r.field(parts[i], originParts[i], inList || read.Type.ID() != arrow.STRUCT)
	}
	if !r.layouts {
		layout = read.Type
	}
	read.Type = arrowbridge.WithParts(layout, parts)
	return read
}

// shapeOf takes all kinds of list for one.
func shapeOf(t arrow.DataType) arrow.Type {
	if _, isList := t.(arrow.ListLikeType); isList && t.ID() != arrow.MAP {
		return arrow.LIST
	}
	return t.ID()
}

func (r *restorer) leaf(read arrow.Field, origin arrow.DataType) arrow.Field {
	switch r.file.footer.Schema.Column(r.leaves[0]).LogicalType().(type) {
	case schema.JSONLogicalType:
		read = arrowbridge.WithExtension(read, provenance.JSONExtension, "")
		read.Type = arrow.BinaryTypes.String
	case schema.EnumLogicalType:
		read.Type = arrow.BinaryTypes.String
	}
	unit, isInt96 := r.file.int96[r.leaves[0]]
	r.leaves = r.leaves[1:]
	if isInt96 && !r.layouts {
		return arrowbridge.WithInt96(read, unit)
	} else if isInt96 {
		read.Type = &arrow.TimestampType{Unit: unit}
	}
	switch t := origin.(type) {
	case nil:
	case *arrow.TimestampType:
		if stored, ok := read.Type.(*arrow.TimestampType); ok && stored.TimeZone != "" && t.TimeZone != "" {
			read.Type = &arrow.TimestampType{Unit: stored.Unit, TimeZone: t.TimeZone}
		}
	case *arrow.DictionaryType:
		if r.layouts && arrow.IsBinaryLike(read.Type.ID()) {
			read.Type = &arrow.DictionaryType{IndexType: t.IndexType, ValueType: read.Type, Ordered: t.Ordered}
		}
	case *arrow.DurationType:
		if r.layouts && read.Type.ID() == arrow.INT64 {
			read.Type = t
		}
	case arrow.BinaryDataType, arrow.DecimalType:
		if r.layouts && read.Type.ID() != arrow.FIXED_SIZE_BINARY && arrowbridge.NaturalType(t) == arrowbridge.NaturalType(read.Type) {
			read.Type = t
		}
	}
	return read
}

// takeVariants leaves each VARIANT a plain group, since arrow-go refuses those that DuckDB writes. It returns their first leaves.
func takeVariants(footer *metadata.FileMetaData) map[int]bool {
	variants, leaves := map[int]bool{}, 0
	for _, element := range footer.FileMetaData.Schema {
		if element.GetNumChildren() == 0 {
			leaves++
		} else if element.LogicalType != nil && element.LogicalType.IsSetVARIANT() {
			variants[leaves], element.LogicalType = true, nil
		}
	}
	return variants
}

// addLeafFacts adds what only Parquet knows of each leaf, and returns the leaves that come after these facts' own.
func (f *parquetFile) addLeafFacts(facts *provenance.Facts, leaves []int) []int {
	if len(facts.Parts) > 0 && len(facts.Parts[0].Parts) == 0 && f.variants[leaves[0]] {
		facts.Parquet = schema.VariantLogicalType{}
	}
	for i := range facts.Parts {
		leaves = f.addLeafFacts(&facts.Parts[i], leaves)
	}
	if len(facts.Parts) > 0 {
		return leaves
	}
	_, facts.IsInt96 = f.int96[leaves[0]]
	switch logical := f.footer.Schema.Column(leaves[0]).LogicalType().(type) {
	case schema.BSONLogicalType, schema.EnumLogicalType, schema.IntervalLogicalType, schema.TimeLogicalType:
		facts.Parquet = logical
	}
	if _, ok := facts.Arrow.Type.(*arrow.DictionaryType); ok {
		facts.Dictionaries = []provenance.Dictionary{func(add func([]byte), all bool) error { return f.readDictionary(leaves[0], add, all) }}
	}
	return leaves[countLeaves(facts.Arrow.Type):]
}

// countLeaves is more than 1 for native geometry.
func countLeaves(t arrow.DataType) (count int) {
	for _, field := range arrowbridge.FieldsOf(t) {
		count += countLeaves(field.Type)
	}
	return max(count, 1)
}

// readDictionary is the [provenance.Dictionary] of a leaf of byte arrays.
func (f *parquetFile) readDictionary(leaf int, add func(entry []byte), all bool) (err error) {
	defer explain(f.path, &err)
	s := &parquetScan{parquetFile: f, ctx: context.Background()}
	if err := s.open(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.file.Close()) }()
	for group := 0; group < len(f.footer.RowGroups) && (all || group == 0); group++ {
		if _, err := s.watch(group, leaf); err != nil {
			return damaged("%v", err)
		}
		pages, err := s.library.ParquetReader().RowGroup(group).GetColumnPageReader(leaf)
		if err != nil {
			return damaged("%v", err)
		}
		if !pages.Next() || pages.Page().Type() != file.PageTypeDictionaryPage {
			continue // a scan reports what is wrong with it
		}
		for data := pages.Page().Data(); len(data) >= 4; {
			end := 4 + int(binary.LittleEndian.Uint32(data))
			add(data[4:end])
			data = data[end:]
		}
	}
	return nil
}
