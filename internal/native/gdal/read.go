package gdal

// #include "binding.h"
import "C"

import (
	"errors"
	"io"
	"strings"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/cdata"

	"github.com/rhumb-geo/rhumb/types"
)

// Layer is a table of a [Dataset].
type Layer struct {
	dataset *Dataset
	handle  C.handle
}

// Name returns the table's name.
func (l Layer) Name() string { return C.GoString(C.gdal_OGR_L_GetName(l.handle)) }

// KeyColumn returns the name under which the file stores the features' numbers, or "".
func (l Layer) KeyColumn() string { return C.GoString(C.gdal_OGR_L_GetFIDColumn(l.handle)) }

// GeometryColumn returns the name under which the file stores the geometry, or "".
func (l Layer) GeometryColumn() string { return C.GoString(C.gdal_OGR_L_GetGeometryColumn(l.handle)) }

// Can reports whether the layer has one of GDAL's capabilities, such as "FastSpatialFilter".
func (l Layer) Can(capability string) bool {
	var t texts
	defer t.free()
	return C.gdal_OGR_L_TestCapability(l.handle, t.one(capability)) != 0
}

// Metadata returns an item, or "".
func (l Layer) Metadata(domain, key string) string {
	var t texts
	defer t.free()
	return C.GoString(C.gdal_GDALGetMetadataItem(l.handle, t.one(key), t.one(domain)))
}

// Rows returns the number of features that the file declares, or else counts them.
func (l Layer) Rows() (rows int64, err error) {
	err = l.dataset.call(func(*texts) bool {
		rows = int64(C.gdal_OGR_L_GetFeatureCount(l.handle, 1))
		return rows >= 0
	})
	return rows, err
}

// Extent returns the box that the file declares, if it does.
func (l Layer) Extent() (types.Box, bool) {
	var sides [4]C.double
	isKnown := C.gdal_OGR_L_GetExtent(l.handle, &sides[0], 0) == 0
	return types.Box{XMin: float64(sides[0]), XMax: float64(sides[1]), YMin: float64(sides[2]), YMax: float64(sides[3])}, isKnown
}

// CRS returns PROJJSON, or "" if the layer has no CRS.
func (l Layer) CRS() (projJSON string, err error) {
	err = l.dataset.call(func(t *texts) bool {
		crs := C.gdal_OGR_L_GetSpatialRef(l.handle)
		// These are GeoPackage's placeholders.
		if crs == nil || strings.HasPrefix(strings.ToLower(C.GoString(C.gdal_OSRGetName(crs))), "undefined ") {
			return true
		}
		var text *C.char
		status := C.gdal_OSRExportToPROJJSON(crs, &text, t.list("MULTILINE=NO"))
		projJSON = C.GoString(text)
		C.gdal_VSIFree(unsafe.Pointer(text))
		return status == 0
	})
	return projJSON, err
}

// Selection is the part of a layer that a stream reads.
type Selection struct {
	// Ignored names the columns that are left out, and may have [GeometryField].
	Ignored []string
	// Key asks for the features' numbers, as the first column.
	Key bool
	// Box, if not nil, leaves out the features that share no point with it.
	Box *types.Box
	// Condition, if not empty, is SQL that the features must satisfy.
	Condition string
}

// GeometryField stands for the geometry column, whatever it is called.
const GeometryField = "OGR_GEOMETRY"

// CanIgnore reports whether [Selection.Ignored] can name an attribute. GDAL takes the first whose name is alike, and has words of its own.
func CanIgnore(name string, all []arrow.Field) bool {
	alike := 0
	for _, other := range all {
		if !IsGeometry(other) && strings.EqualFold(other.Name, name) {
			alike++
		}
	}
	return alike == 1 && !strings.EqualFold(name, GeometryField) && !strings.EqualFold(name, "OGR_STYLE")
}

// Fields returns the schema of a [Stream] that ignores nothing.
func (l Layer) Fields(withKey bool) ([]arrow.Field, error) {
	stream, err := l.Stream(Selection{Key: withKey})
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	return stream.Schema.Fields(), nil
}

// Stream is a pass over a layer. It must be closed before its dataset, and before the layer's next.
type Stream struct {
	// Schema has the key, the attributes and the geometry, as WKB, in this order. Times with a date are text
	// that may end in an offset, and are marked by [IsDateTime].
	Schema  *arrow.Schema
	dataset *Dataset
	stream  *C.stream
}

// IsDateTime reports whether a field of a [Stream] holds times with a date.
func IsDateTime(field arrow.Field) bool {
	kind, _ := field.Metadata.GetValue("GDAL:OGR:type")
	return kind == "DateTime"
}

// IsGeometry reports whether a field of a [Stream] is the geometry.
func IsGeometry(field arrow.Field) bool {
	extension, _ := field.Metadata.GetValue("ARROW:extension:name")
	return extension == "ogc.wkb"
}

// Stream starts a pass.
func (l Layer) Stream(selection Selection) (*Stream, error) {
	s := &Stream{dataset: l.dataset, stream: (*C.stream)(C.calloc(1, C.sizeof_stream))}
	var schema cdata.CArrowSchema
	err := l.dataset.call(func(t *texts) bool {
		if box := selection.Box; box != nil {
			C.gdal_OGR_L_SetSpatialFilterRect(l.handle, C.double(box.XMin), C.double(box.YMin), C.double(box.XMax), C.double(box.YMax))
		}
		key := "INCLUDE_FID=NO"
		if selection.Key {
			key = "INCLUDE_FID=YES"
		}
		// As Arrow's timestamps, times would lose their offsets.
		options := t.list(key, "DATETIME_AS_STRING=YES", "MAX_FEATURES_IN_BATCH=8192")
		return C.gdal_OGR_L_SetIgnoredFields(l.handle, t.list(selection.Ignored...)) == 0 &&
			(selection.Condition == "" || C.gdal_OGR_L_SetAttributeFilter(l.handle, t.one(selection.Condition)) == 0) &&
			bool(C.gdal_OGR_L_GetArrowStream(l.handle, unsafe.Pointer(s.stream), options)) &&
			C.stream_schema(s.stream, unsafe.Pointer(&schema)) == 0
	})
	if err == nil {
		s.Schema, err = cdata.ImportCArrowSchema(&schema)
	}
	if err != nil {
		cdata.ReleaseCArrowSchema(&schema)
		s.Close()
		return nil, err
	}
	return s, nil
}

// Next returns a batch in GDAL's memory, which the caller must release, or io.EOF.
func (s *Stream) Next() (arrow.RecordBatch, error) {
	var batch cdata.CArrowArray
	err := s.dataset.call(func(*texts) bool { return C.stream_next(s.stream, unsafe.Pointer(&batch)) == 0 })
	if errors.Is(err, ErrUnexplained) && C.stream_error(s.stream) != nil {
		err = errors.New(C.GoString(C.stream_error(s.stream)))
	}
	switch {
	case err != nil:
		cdata.ReleaseCArrowArray(&batch)
		return nil, err
	case bool(C.array_is_released(unsafe.Pointer(&batch))):
		return nil, io.EOF
	}
	return cdata.ImportCRecordBatchWithSchema(&batch, s.Schema)
}

// Close ends the pass.
func (s *Stream) Close() {
	C.stream_release(s.stream)
	C.free(unsafe.Pointer(s.stream))
}
