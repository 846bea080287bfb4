// Package gdal is the binding to GDAL's vector interface, with only the drivers named here. It is loaded on first use.
//
// A [Dataset], with its layers and streams, is for one goroutine at a time.
package gdal

// #include "binding.h"
import "C"

import (
	"errors"
	"runtime"
	"strings"
	"sync"
	"unsafe"

	"github.com/rhumb-geo/rhumb/internal/native/library"
)

// Driver is a format, by GDAL's name for it.
type Driver string

// The drivers. None of them follows a reference to another file or to the network.
const (
	Shapefile  Driver = "ESRI Shapefile"
	GeoPackage Driver = "GPKG"
	FlatGeobuf Driver = "FlatGeobuf"
)

// Load loads GDAL, or says how to get it. [Open] and [Create] call it too.
func Load() error { return load() }

var load = sync.OnceValue(func() error {
	symbols := library.Symbols{}
	for i := C.int(0); ; i++ {
		var pointer unsafe.Pointer
		name := C.rhumbnative_gdal_symbol(i, &pointer)
		if name == nil {
			break
		}
		symbols[C.GoString(name)] = (**[0]byte)(pointer)
	}
	if err := library.GDAL.Resolve(symbols); err != nil {
		return err
	}
	// This copy of GDAL is rhumb's own, so its settings disturb no other.
	C.rhumbnative_gdal_take_reports()
	var t texts
	defer t.free()
	for key, value := range map[string]string{
		"GDAL_DATA": library.GDAL.Data("gdal"), "GDAL_PAM_ENABLED": "NO",
		"SPATIALITE_LOAD":        "NO",  // whose functions a GeoPackage's views could call
		"OGR_SQLITE_SYNCHRONOUS": "OFF", // only temporary files are written
		// The driver's own Arrow stream has wrong offsets after a NULL geometry, as of 3.13.
		"OGR_FLATGEOBUF_STREAM_BASE_IMPL": "YES",
	} {
		C.gdal_CPLSetConfigOption(t.one(key), t.one(value))
	}
	C.gdal_OSRSetPROJSearchPaths(t.list(library.GDAL.Data("proj")))
	C.gdal_OSRSetPROJEnableNetwork(0)
	C.gdal_RegisterOGRShape()
	C.gdal_RegisterOGRGeoPackage()
	C.gdal_RegisterOGRFlatGeobuf()
	return nil
})

// texts holds the C strings of one call.
type texts []unsafe.Pointer

func (t *texts) one(text string) *C.char {
	made := C.CString(text)
	*t = append(*t, unsafe.Pointer(made))
	return made
}

// list returns an array that ends in NULL.
func (t *texts) list(items ...string) **C.char {
	made := C.calloc(C.size_t(len(items)+1), C.size_t(unsafe.Sizeof(uintptr(0))))
	*t = append(*t, made)
	for i, item := range items {
		unsafe.Slice((**C.char)(made), len(items))[i] = t.one(item)
	}
	return (**C.char)(made)
}

func (t *texts) free() {
	for _, made := range *t {
		C.free(made)
	}
}

// Dataset is an open file, which must be closed.
type Dataset struct {
	handle C.handle
	warn   func(message string)
}

// call returns the first failure that GDAL reports during work, even if that claims success: a driver that
// cannot read a feature often reports it and goes on.
func (d *Dataset) call(work func(t *texts) (succeeded bool)) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var t texts
	defer t.free()
	report := new(C.report)
	var pinner runtime.Pinner
	pinner.Pin(report)
	defer pinner.Unpin()
	C.rhumbnative_gdal_report_to(report)
	defer C.rhumbnative_gdal_report_to(nil)
	succeeded := work(&t)
	tidy := func(message string) string { return strings.TrimRight(strings.ToValidUTF8(message, "?"), ". \n") }
	failure := tidy(C.GoString(&report.failure[0]))
	for warning := range strings.Lines(C.GoString(&report.warnings[0])) {
		d.warn(tidy(warning))
	}
	switch {
	case failure != "":
		return errors.New(failure)
	case !succeeded:
		return ErrUnexplained
	}
	return nil
}

// ErrUnexplained is a failure that came with no message, as for a file of another format.
var ErrUnexplained = errors.New("GDAL gives no reason")

// Open opens a file to read. The path must be absolute, so that GDAL takes none of it for an instruction.
// Options are a driver's, as KEY=VALUE. warn receives GDAL's warnings.
func Open(driver Driver, path string, warn func(message string), options ...string) (*Dataset, error) {
	const vector = 0x04
	return newDataset(warn, func(t *texts) C.handle {
		return C.gdal_GDALOpenEx(t.one(path), vector, t.list(string(driver)), t.list(options...), nil)
	})
}

// Create is [Open] for a new file, which is complete once Close has succeeded.
func Create(driver Driver, path string, warn func(message string)) (*Dataset, error) {
	return newDataset(warn, func(t *texts) C.handle {
		return C.gdal_GDALCreate(C.gdal_GDALGetDriverByName(t.one(string(driver))), t.one(path), 0, 0, 0, 0, nil)
	})
}

func newDataset(warn func(string), open func(*texts) C.handle) (*Dataset, error) {
	if err := load(); err != nil {
		return nil, err
	}
	d := &Dataset{warn: warn}
	err := d.call(func(t *texts) bool {
		d.handle = open(t)
		return d.handle != nil
	})
	if err != nil {
		_ = d.Close()
		return nil, err
	}
	return d, nil
}

// Close does nothing the second time.
func (d *Dataset) Close() error {
	handle := d.handle
	d.handle = nil
	return d.call(func(*texts) bool { return handle == nil || C.gdal_GDALClose(handle) == 0 })
}

// Layers returns the tables, which last as long as the dataset.
func (d *Dataset) Layers() (layers []Layer) {
	for i := range C.gdal_GDALDatasetGetLayerCount(d.handle) {
		layers = append(layers, Layer{d, C.gdal_GDALDatasetGetLayer(d.handle, i)})
	}
	return layers
}

// Texts runs a statement of a GeoPackage's SQLite, and returns the first value of each row.
func (d *Dataset) Texts(sql string) (values []string, err error) {
	err = d.call(func(t *texts) bool {
		result := C.gdal_GDALDatasetExecuteSQL(d.handle, t.one(sql), nil, nil)
		if result == nil {
			return false
		}
		defer C.gdal_GDALDatasetReleaseResultSet(d.handle, result)
		for row := C.gdal_OGR_L_GetNextFeature(result); row != nil; row = C.gdal_OGR_L_GetNextFeature(result) {
			values = append(values, C.GoString(C.gdal_OGR_F_GetFieldAsString(row, 0)))
			C.gdal_OGR_F_Destroy(row)
		}
		return true
	})
	return values, err
}
