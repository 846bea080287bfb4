package gisfile

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/rhumb-geo/rhumb/internal/base/calendar"
	"github.com/rhumb-geo/rhumb/internal/native/gdal"
)

// These formats say of each time whether it has an offset, and SQL says it of a column.

// typeDateTimes gives each column of times a zone if its first value has an offset.
func (s *source) typeDateTimes(ctx context.Context, layer gdal.Layer, fields []arrow.Field) error {
	var wanted []int
	for i, c := range s.columns {
		if c.isDateTime {
			wanted, fields[i].Type = append(wanted, i), &arrow.TimestampType{Unit: arrow.Millisecond}
		}
	}
	if wanted == nil {
		return nil
	}
	isDecided, given := make([]bool, len(wanted)), s.given(wanted)
	return eachRecord(ctx, layer, s.selection(given), func(record arrow.RecordBatch) (bool, error) {
		for i, field := range wanted {
			texts := record.Column(slices.Index(given, field)).(*array.String)
			for row := 0; row < texts.Len() && !isDecided[i]; row++ {
				if stamp, ok := readDateTime(texts.Value(row)); ok {
					isDecided[i] = true
					if stamp.Form&calendar.HasOffset != 0 {
						fields[field].Type = &arrow.TimestampType{Unit: arrow.Millisecond, TimeZone: "UTC"}
					}
				}
			}
		}
		return slices.Contains(isDecided, false), nil
	})
}

func readDateTime(text string) (calendar.Stamp, bool) {
	stamp, ok := calendar.ReadStamp(text)
	return stamp, ok && stamp.Form&calendar.HasDate != 0
}

func (s *source) readDateTimes(field arrow.Field, texts *array.String) (arrow.Array, error) {
	kind := field.Type.(*arrow.TimestampType)
	times := array.NewTimestampBuilder(memory.NewGoAllocator(), kind)
	isMixed, isFiner := false, false
	for row := range texts.Len() {
		if texts.IsNull(row) {
			times.AppendNull()
			continue
		}
		stamp, ok := readDateTime(texts.Value(row))
		if !ok {
			return nil, fmt.Errorf("column %s has %.60q, which is no date and time", field.Name, texts.Value(row))
		}
		hasOffset := stamp.Form&calendar.HasOffset != 0
		isMixed, isFiner = isMixed || hasOffset != (kind.TimeZone != ""), isFiner || stamp.Nanos != 0
		times.Append(arrow.Timestamp(stamp.Instant()))
	}
	if isMixed {
		s.warn("column " + field.Name + " has times with and without an offset, and those without are taken as UTC")
	}
	if isFiner {
		s.warn("column " + field.Name + " has times finer than the format's milliseconds, which are cut to those")
	}
	return times.NewArray(), nil
}
