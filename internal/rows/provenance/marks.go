package provenance

import (
	"maps"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/rhumb-geo/rhumb/types"
)

// JSONExtension names the extension of text that is JSON.
const JSONExtension = "arrow.json"

// WithMark returns a field of a format other than Arrow's with one more entry of field metadata.
func WithMark(field types.Field, key, value string) types.Field {
	facts := Of(field).Optional()
	known := facts.Arrow.Metadata
	facts.SQL = field.Type
	facts.Arrow.Metadata = arrow.NewMetadata(slices.Concat(known.Keys(), []string{key}), slices.Concat(known.Values(), []string{value}))
	return With(field, facts)
}

// Mark returns an entry of the metadata that a field came with, or "".
func Mark(field types.Field, key string) string {
	value, _ := Of(field).Arrow.Metadata.GetValue(key)
	return value
}

// PrimaryGeometry returns the first geometry column that its file does not rank below another, or else the first
// of all, or -1.
func PrimaryGeometry(fields []types.Field) int {
	if i := slices.IndexFunc(fields, func(f types.Field) bool { return f.IsSpatial() && !Of(f).IsSecondary }); i >= 0 {
		return i
	}
	return slices.IndexFunc(fields, types.Field.IsSpatial)
}

const epochMember = "epoch"

// Epoch returns, as JSON, the date that GeoParquet gives to a column's coordinates, or "".
func Epoch(field types.Field) string { return string(Of(field).Geo[epochMember]) }

// WithEpoch returns a column of coordinates that date from an epoch. If that is empty, the field is as it was.
func WithEpoch(field types.Field, epoch string) types.Field {
	if epoch == "" {
		return field
	}
	facts, members := Of(field), Members{}
	maps.Copy(members, facts.Geo)
	facts.Geo, members[epochMember] = members, []byte(epoch)
	return With(field, facts)
}
