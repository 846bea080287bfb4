package gisfile

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/rhumb-geo/rhumb/internal/format/storage"
	"github.com/rhumb-geo/rhumb/internal/native/gdal"
)

// prepareShapefile finds what GDAL would pass over: parts that are missing or disagree, text in another code page, and long integers.
func (s *source) prepareShapefile(ctx context.Context) error {
	if s.Parts[".shx"] == nil {
		return errors.New("its .shx is missing; a Shapefile is a .shp with a .shx, a .dbf and a .prj beside it")
	}
	if s.Parts[".dbf"] == nil {
		s.warn("its .dbf is missing, so it has only geometry")
		return nil
	}
	var err error
	if s.dbf, err = readDBFHeader(ctx, s.Parts[".dbf"]); err != nil {
		return err
	}
	// GDAL would stop at the end of the shorter.
	const indexHeaderBytes, indexRecordBytes = 100, 8
	if shapes := (s.Parts[".shx"].Size() - indexHeaderBytes) / indexRecordBytes; shapes != s.dbf.records {
		return fmt.Errorf("its .shx lists %d shapes, but its .dbf has %d rows", max(shapes, 0), s.dbf.records)
	}
	if err := s.chooseCodePage(ctx); err != nil || !slices.ContainsFunc(s.dbf.fields, dbfField.isLongInteger) {
		return err
	}
	return s.keepLongIntegers(ctx, s.dbf.fields)
}

type dbfLayout struct {
	records, headerBytes, recordBytes int64
	fields                            []dbfField
}

type dbfField struct {
	_               [11]byte
	Type            byte
	_               [4]byte
	Width, Decimals byte
	_               [14]byte
}

// isLongInteger reports whether a field declares no fraction, and yet has so many digits that GDAL makes it a double.
func (f dbfField) isLongInteger() bool {
	return (f.Type == 'N' || f.Type == 'F') && f.Width > 18 && f.Decimals == 0
}

func readDBFHeader(ctx context.Context, dbf *storage.Local) (dbfLayout, error) {
	var header struct {
		_                        [4]byte
		Records                  uint32
		HeaderBytes, RecordBytes uint16
		_                        [20]byte
	}
	head, err := storage.Head(ctx, dbf, math.MaxUint16)
	if err != nil {
		return dbfLayout{}, err
	}
	start, err := binary.Decode(head, binary.LittleEndian, &header)
	if err != nil || int(header.HeaderBytes) < start || dbf.Size() < int64(header.HeaderBytes)+int64(header.Records)*int64(header.RecordBytes) {
		return dbfLayout{}, errors.New("its .dbf is damaged or cut short")
	}
	fields := make([]dbfField, (int(header.HeaderBytes)-start)/binary.Size(dbfField{}))
	_, err = binary.Decode(head[start:], binary.LittleEndian, fields)
	return dbfLayout{int64(header.Records), int64(header.HeaderBytes), int64(header.RecordBytes), fields}, err
}

// keepLongIntegers has GDAL choose integers' types by their values if doubles would round some.
// That is done for all such fields or for none, and some programs put fractions in them.
func (s *source) keepLongIntegers(ctx context.Context, fields []dbfField) error {
	const exact = 1 << 53
	var rounded string
	areWhole := true
	isLong := func(i int, _ arrow.Field) bool { return i < len(fields) && fields[i].isLongInteger() }
	err := s.surveyAttributes(ctx, isLong, func(name string, values arrow.Array) {
		numbers, ok := values.(*array.Float64)
		for row := 0; ok && row < numbers.Len(); row++ {
			if size := math.Abs(numbers.Value(row)); numbers.IsValid(row) {
				areWhole = areWhole && size == math.Trunc(size) && size <= math.MaxInt64
				if size >= exact {
					rounded = name
				}
			}
		}
	})
	switch {
	case rounded != "" && areWhole:
		s.openOptions = append(s.openOptions, "ADJUST_TYPE=YES")
	case rounded != "":
		s.warn("column " + rounded + " is read as double, which keeps only 15 or 16 digits")
	}
	return err
}

// surveyAttributes lends see all the values of a Shapefile's wanted attributes, and maybe of others.
func (s *source) surveyAttributes(ctx context.Context, isWanted func(int, arrow.Field) bool, see func(name string, values arrow.Array)) error {
	dataset, err := s.open()
	if err != nil {
		return err
	}
	defer dataset.Close()
	layer := dataset.Layers()[0]
	fields, err := layer.Fields(false)
	if err != nil {
		return err
	}
	selection := gdal.Selection{Key: true, Ignored: []string{gdal.GeometryField}}
	for i, field := range fields {
		if !gdal.IsGeometry(field) && !isWanted(i, field) && gdal.CanIgnore(field.Name, fields) {
			selection.Ignored = append(selection.Ignored, field.Name)
		}
	}
	return eachRecord(ctx, layer, selection, func(record arrow.RecordBatch) (bool, error) {
		for i, values := range record.Columns() {
			see(record.ColumnName(i), values)
		}
		return true, nil
	})
}
