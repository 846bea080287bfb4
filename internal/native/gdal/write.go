package gdal

// #include "binding.h"
import "C"

import (
	"fmt"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/cdata"

	"github.com/rhumb-geo/rhumb/types"
)

// GeometryType is what a layer declares of its geometry.
type GeometryType uint32

// NoGeometry is the type of a plain table.
const NoGeometry GeometryType = 100

// AnyGeometry holds every kind. In a GeoPackage it also allows Z and M.
const AnyGeometry GeometryType = 0

// TypeOf returns the type that holds all the kinds, with every dimension that any has.
func TypeOf(kinds types.KindSet) GeometryType {
	const withZ = 0x80000000
	numbers := map[types.Kind]GeometryType{
		types.Point: 1, types.LineString: 2, types.Polygon: 3,
		types.MultiPoint: 4, types.MultiLineString: 5, types.MultiPolygon: 6, types.GeometryCollection: 7,
	}
	number, count := AnyGeometry, 0
	for kind := range numbers {
		if kinds.Has(kind) {
			number, count = numbers[kind], count+1
		}
	}
	if count > 1 {
		number = AnyGeometry
	}
	if kinds.Dimensions() == types.XYZ {
		return number | withZ // GDAL's way from before ISO's thousands
	}
	return number + 1000*GeometryType(kinds.Dimensions())
}

// CreateLayer adds a table with these attributes. crs is any text that PROJ knows, or empty, and x comes first
// whatever it says. Options are a driver's, as KEY=VALUE.
func (d *Dataset) CreateLayer(name string, attributes []arrow.Field, geometry GeometryType, crs string, options ...string) (Layer, error) {
	layer := Layer{dataset: d}
	var system C.handle
	if crs != "" {
		system = C.gdal_OSRNewSpatialReference(nil)
		defer C.gdal_OSRRelease(system)
		const xFirst = 0
		C.gdal_OSRSetAxisMappingStrategy(system, xFirst)
		err := d.call(func(t *texts) bool {
			return C.gdal_OSRSetFromUserInputEx(system, t.one(crs), t.list("ALLOW_NETWORK_ACCESS=NO", "ALLOW_FILE_ACCESS=NO")) == 0
		})
		if err != nil {
			return layer, fmt.Errorf("the CRS %.60q is not understood: %w", crs, err)
		}
	}
	err := d.call(func(t *texts) bool {
		layer.handle = C.gdal_GDALDatasetCreateLayer(d.handle, t.one(name), system, C.unsigned(geometry), t.list(options...))
		return layer.handle != nil
	})
	for i := 0; i < len(attributes) && err == nil; i++ {
		err = layer.createField(attributes[i])
	}
	return layer, err
}

func (l Layer) createField(field arrow.Field) error {
	var schema cdata.CArrowSchema
	cdata.ExportArrowSchema(arrow.NewSchema([]arrow.Field{field}, nil), &schema)
	defer cdata.ReleaseCArrowSchema(&schema)
	return l.dataset.call(func(*texts) bool {
		return bool(C.gdal_OGR_L_CreateFieldFromArrowSchema(l.handle, C.only_child(unsafe.Pointer(&schema)), nil))
	})
}

// Write appends rows, whose buffers must be in C's memory. Attributes are matched by name, and a GeoArrow column of
// WKB is the geometry.
func (l Layer) Write(record arrow.RecordBatch) error {
	var schema cdata.CArrowSchema
	var batch cdata.CArrowArray
	cdata.ExportArrowRecordBatch(record, &batch, &schema)
	defer cdata.ReleaseCArrowSchema(&schema)
	defer cdata.ReleaseCArrowArray(&batch)
	return l.dataset.call(func(t *texts) bool {
		// No column is the key, not even one that has GDAL's usual name for it.
		options := t.list("FID=\x01", "IF_FIELD_NOT_PRESERVED=ERROR")
		return bool(C.gdal_OGR_L_WriteArrowBatch(l.handle, unsafe.Pointer(&schema), unsafe.Pointer(&batch), options))
	})
}

// Begin starts a GeoPackage's transaction, without which each row would be one.
func (d *Dataset) Begin() error {
	return d.call(func(*texts) bool { return C.gdal_GDALDatasetStartTransaction(d.handle, 0) == 0 })
}

// Commit ends the transaction.
func (d *Dataset) Commit() error {
	return d.call(func(*texts) bool { return C.gdal_GDALDatasetCommitTransaction(d.handle) == 0 })
}
