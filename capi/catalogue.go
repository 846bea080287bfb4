package capi

// #include "binding.h"
import "C"

import (
	"strings"

	"github.com/rhumb-geo/rhumb/internal/host/listing"
)

//export rhumb_catalogue
func rhumb_catalogue(format C.int32_t, json **C.char) *C.rhumb_error {
	return withSettings(func(s *settings) error {
		if json == nil {
			return missing("json")
		}
		write := listing.WriteJSON
		switch format {
		case C.RHUMB_CATALOGUE_JSON:
		case C.RHUMB_CATALOGUE_SIDECAR:
			write = listing.WriteSidecar
		case C.RHUMB_CATALOGUE_ENGINE:
			write = listing.WriteForEngine
		default:
			return misuse("format is %d: use RHUMB_CATALOGUE_JSON, RHUMB_CATALOGUE_SIDECAR or RHUMB_CATALOGUE_ENGINE", format)
		}
		var text strings.Builder
		if err := write(&text, listing.Entries(s.functions, listing.Geospatial)); err != nil {
			return err
		}
		exportText(text.String(), json)
		return nil
	})
}
