package arrowbridge

import (
	"iter"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/rhumb-geo/rhumb/internal/rows/provenance"
	"github.com/rhumb-geo/rhumb/types"
)

// NoteDictionaries tells the provenance of a table's fields where their dictionaries are, at any depth.
// The records are only read if a writer needs those.
func NoteDictionaries(fields []types.Field, records iter.Seq2[arrow.RecordBatch, error]) {
	for i, field := range fields {
		column := func(record arrow.RecordBatch) arrow.ArrayData { return record.Column(i).Data() }
		fields[i] = provenance.With(field, withDictionaries(provenance.Of(field), records, column))
	}
}

func withDictionaries(
	facts provenance.Facts, records iter.Seq2[arrow.RecordBatch, error], find func(arrow.RecordBatch) arrow.ArrayData,
) provenance.Facts {
	if _, ok := facts.Arrow.Type.(*arrow.DictionaryType); ok {
		facts.Dictionaries = []provenance.Dictionary{func(add func(entry []byte), all bool) (err error) {
			defer recoverDamage(&err)
			for record, err := range records {
				if err == nil {
					err = addEntries(SpanOf(find(record).Dictionary()), add)
				}
				if err != nil || !all {
					return err
				}
			}
			return nil
		}}
		return facts
	}
	facts.Parts = slices.Clone(facts.Parts)
	for i := 0; i < len(facts.Parts) && provenance.StorageOf(facts.Arrow.Type) == facts.Arrow.Type; i++ {
		facts.Parts[i] = withDictionaries(facts.Parts[i], records, func(record arrow.RecordBatch) arrow.ArrayData {
			if facts.SQL.IsMap() {
				return find(record).Children()[0].Children()[i]
			}
			return find(record).Children()[i]
		})
	}
	return facts
}

func addEntries(s Span, add func(entry []byte)) error {
	if err := s.checkSize(); err != nil || s.Length == 0 {
		return err
	}
	values := s.Binaries()
	for slot := range s.Length {
		if s.IsNull(slot) {
			continue
		}
		value, err := values.At(int32(slot))
		if err != nil {
			return err
		}
		add(value)
	}
	return nil
}
