package provenance

import (
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/rhumb-geo/rhumb/types"
)

// Merge returns the facts of values that come from a or from b, once both have been cast to the SQL type t.
func Merge(a, b Facts, t *types.Type) Facts {
	switch {
	case a.SQL == types.Unknown:
		return b.Optional()
	case b.SQL == types.Unknown:
		return a.Optional()
	}
	merged := Facts{SQL: t, Required: a.Required && b.Required, Times: a.Times.Union(b.Times), IsInt96: a.IsInt96 || b.IsInt96}
	merged.Arrow = arrow.Field{Name: a.Arrow.Name, Nullable: a.Arrow.Nullable || b.Arrow.Nullable || a.SQL == nil || b.SQL == nil}
	for i, part := range t.Parts() {
		merged.Parts = append(merged.Parts, Merge(a.Part(i), b.Part(i), part))
	}
	merged.Geo, merged.IsSecondary, merged.Table = sharedMembers(a.Geo, b.Geo), a.IsSecondary && b.IsSecondary, SharedTable(a.Table, b.Table)
	if a.Arrow.Type == nil || b.Arrow.Type == nil {
		// Only text is marked with an extension and has no Arrow type, and a cast cannot have made that of anything else.
		merged.Arrow.Metadata = sharedMetadata(a.Arrow.Metadata, b.Arrow.Metadata, t == types.Varchar)
		return merged
	}
	isKept := a.SQL.Equal(t) && b.SQL.Equal(t) && arrow.TypeEqual(a.Arrow.Type, b.Arrow.Type) &&
		extensionOf(a) == extensionOf(b)
	switch {
	case isKept, len(merged.Parts) > 0 && sameLayout(a.Arrow.Type, b.Arrow.Type):
		merged.Arrow.Type = a.Arrow.Type
	case extensionOf(a) == "" && extensionOf(b) == "":
		merged.Arrow.Type = widerLeaf(a.Arrow.Type, b.Arrow.Type)
	}
	merged.Arrow.Metadata = sharedMetadata(a.Arrow.Metadata, b.Arrow.Metadata, isKept)
	merged.Dictionaries = slices.Concat(a.Dictionaries, b.Dictionaries)
	if isKept && a.Parquet != nil && b.Parquet != nil && a.Parquet.Equals(b.Parquet) {
		merged.Parquet = a.Parquet
	}
	return merged
}

// The keys of field metadata that hold an extension which the program has not registered.
const (
	extensionPrefix      = "ARROW:extension:"
	ExtensionNameKey     = extensionPrefix + "name"
	ExtensionMetadataKey = extensionPrefix + "metadata"
)

// TypeKey is the key of Arrow field metadata that names a logical type, such as "BingTile". The
// array holds the physical values. For Geometry and SphericalGeography these are Presto's bytes.
const TypeKey = "rhumb:type"

func extensionOf(f Facts) string {
	name, _ := f.Arrow.Metadata.GetValue(ExtensionNameKey)
	metadata, _ := f.Arrow.Metadata.GetValue(ExtensionMetadataKey)
	return name + metadata
}

// IsAboutType reports whether a key of field metadata says how to read the values, and so goes with their type.
func IsAboutType(key string) bool { return key == TypeKey || strings.HasPrefix(key, extensionPrefix) }

// FilterMetadata returns the entries that keep wants.
func FilterMetadata(metadata arrow.Metadata, keep func(key, value string) bool) arrow.Metadata {
	var keys, values []string
	for i, key := range metadata.Keys() {
		if value := metadata.Values()[i]; keep(key, value) {
			keys, values = append(keys, key), append(values, value)
		}
	}
	return arrow.NewMetadata(keys, values)
}

func sharedMetadata(a, b arrow.Metadata, withType bool) arrow.Metadata {
	return FilterMetadata(a, func(key, value string) bool {
		other, ok := b.GetValue(key)
		return ok && other == value && (withType || !IsAboutType(key))
	})
}

// sameLayout compares two nested types but for their children.
func sameLayout(a, b arrow.DataType) bool {
	switch a := a.(type) {
	case *arrow.FixedSizeListType:
		b, ok := b.(*arrow.FixedSizeListType)
		return ok && a.Len() == b.Len()
	case *arrow.MapType, *arrow.StructType, arrow.UnionType:
		return false // the usual layout serves, and claims no order of keys
	default:
		return a.ID() == b.ID() && StorageOf(a) == a
	}
}

// widerLeaf returns a type for the values of two that differ, or nil where the SQL type's usual one serves.
func widerLeaf(a, b arrow.DataType) arrow.DataType {
	switch a := a.(type) {
	case *arrow.TimestampType:
		if b, ok := b.(*arrow.TimestampType); ok && a.TimeZone == b.TimeZone {
			return &arrow.TimestampType{Unit: max(a.Unit, b.Unit), TimeZone: a.TimeZone}
		}
	case *arrow.DictionaryType:
		if b, ok := b.(*arrow.DictionaryType); ok && arrow.TypeEqual(a.ValueType, b.ValueType) {
			return &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: a.ValueType}
		}
	case arrow.FixedWidthDataType:
		if arrow.IsUnsignedInteger(a.ID()) && arrow.IsUnsignedInteger(b.ID()) {
			return slices.MaxFunc([]arrow.FixedWidthDataType{a, b.(arrow.FixedWidthDataType)},
				func(x, y arrow.FixedWidthDataType) int { return x.BitWidth() - y.BitWidth() })
		}
	}
	return nil
}

// Stack is [Merge] for whole columns of which one table is made. Durations, which SQL has as numbers of their
// unit, get the finer unit, and the caller multiplies each column by its [Factor].
func Stack(a, b Facts, t *types.Type) (Facts, error) {
	stacked := Merge(a, b, t)
	if x, y := durationOf(a), durationOf(b); x != nil && y != nil && x.Unit != y.Unit {
		stacked.Arrow.Type = &arrow.DurationType{Unit: max(x.Unit, y.Unit)}
	}
	return stacked, checkNestedDurations(a, b)
}

// Factor returns what a column's numbers are multiplied by to be in the unit that [Stack] chose.
func Factor(column, stacked Facts) int64 {
	if from, to := durationOf(column), durationOf(stacked); from != nil && to != nil {
		return int64(from.Unit.Multiplier() / to.Unit.Multiplier())
	}
	return 1
}

func durationOf(f Facts) *arrow.DurationType {
	duration, _ := StorageOf(f.Arrow.Type).(*arrow.DurationType)
	return duration
}

// CheckUnits fails if there are durations of different units, whose numbers cannot be compared or added as they are.
func CheckUnits(all []Facts) error {
	var first Facts
	for _, facts := range all {
		switch x, y := durationOf(first), durationOf(facts); {
		case x == nil:
			first = facts
		case y != nil && x.Unit != y.Unit:
			return types.Errorf(types.SyntaxError, "%s is a %s and %s is a %s; multiply the coarser by %d",
				first.Arrow.Name, x, facts.Arrow.Name, y, max(Factor(first, facts), Factor(facts, first)))
		}
	}
	return nil
}

func checkNestedDurations(a, b Facts) error {
	for i, part := range a.Parts {
		if x, y := durationOf(part), durationOf(b.Part(i)); x != nil && y != nil && x.Unit != y.Unit {
			return fmt.Errorf("one holds %s, and the other %s", x, y)
		}
		if err := checkNestedDurations(part, b.Part(i)); err != nil {
			return err
		}
	}
	return nil
}
