package gisfile

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/rhumb-geo/rhumb/internal/format/storage"
	"github.com/rhumb-geo/rhumb/internal/native/gdal"
)

// checkShapefile finds what GDAL would pass over: parts that are missing or disagree, and text in no declared code page.
func (s *source) checkShapefile(ctx context.Context) error {
	if s.Parts[".shx"] == nil {
		return errors.New("its .shx is missing; a Shapefile is a .shp with a .shx, a .dbf and a .prj beside it")
	}
	if s.Parts[".dbf"] == nil {
		s.warn("its .dbf is missing, so it has only geometry")
		return nil
	}
	if err := checkRecords(ctx, s.Parts[".shx"], s.Parts[".dbf"]); err != nil {
		return err
	}
	dataset, err := s.open()
	if err != nil {
		return err
	}
	defer dataset.Close()
	layer := dataset.Layers()[0]
	if layer.Can("StringsAsUTF8") {
		return nil
	}
	isUTF8, err := holdsUTF8(ctx, layer)
	switch named := strings.TrimSpace(layer.Metadata("SHAPEFILE", "CPG_VALUE")); {
	case err != nil || isUTF8:
		return err
	case named != "":
		return fmt.Errorf("its text is not UTF-8, and the code page %.40q in its .cpg is unknown", named)
	}
	s.warn("it names no code page, so its text is read as Windows-1252; to choose another, write its name in a .cpg file beside it")
	s.openOptions = []string{"ENCODING=CP1252"}
	return nil
}

// checkRecords holds the attributes against the index of shapes. GDAL would stop at the end of the shorter.
func checkRecords(ctx context.Context, shx, dbf *storage.Local) error {
	var header struct {
		_                        [4]byte
		Records                  uint32
		HeaderBytes, RecordBytes uint16
	}
	head, err := storage.Head(ctx, dbf, binary.Size(header))
	if err != nil {
		return err
	}
	_, err = binary.Decode(head, binary.LittleEndian, &header)
	const indexHeaderBytes, indexRecordBytes = 100, 8
	switch records, shapes := int64(header.Records), (shx.Size()-indexHeaderBytes)/indexRecordBytes; {
	case err != nil || dbf.Size() < int64(header.HeaderBytes)+records*int64(header.RecordBytes):
		return errors.New("its .dbf is damaged or cut short")
	case records != shapes:
		return fmt.Errorf("its .shx lists %d shapes, but its .dbf has %d rows", max(shapes, 0), records)
	}
	return nil
}

// holdsUTF8 reads all the attributes. Text in another code page is hardly ever valid UTF-8, unless it is ASCII.
func holdsUTF8(ctx context.Context, layer gdal.Layer) (bool, error) {
	isUTF8 := true
	err := eachRecord(ctx, layer, gdal.Selection{Ignored: []string{gdal.GeometryField}}, func(record arrow.RecordBatch) (bool, error) {
		for i, values := range record.Columns() {
			isUTF8 = isUTF8 && utf8.ValidString(record.ColumnName(i))
			if texts, ok := values.(*array.String); ok {
				isUTF8 = isUTF8 && utf8.Valid(texts.ValueBytes())
			}
		}
		return isUTF8, nil
	})
	return isUTF8, err
}

// eachRecord lends a layer's batches to use, while that wants more.
func eachRecord(ctx context.Context, layer gdal.Layer, selection gdal.Selection, use func(arrow.RecordBatch) (more bool, err error)) error {
	stream, err := layer.Stream(selection)
	if err != nil {
		return err
	}
	defer stream.Close()
	for ctx.Err() == nil {
		record, err := stream.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return damaged(err)
		}
		more, err := use(record)
		record.Release()
		if !more || err != nil {
			return err
		}
	}
	return ctx.Err()
}
