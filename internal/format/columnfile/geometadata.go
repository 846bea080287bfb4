package columnfile

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/transform"

	"github.com/rhumb-geo/rhumb/internal/base/nonfinite"
	"github.com/rhumb-geo/rhumb/types"
)

// geoMetadata is the value of a GeoParquet file's "geo" key.
type geoMetadata struct {
	Version       string                `json:"version"`
	PrimaryColumn string                `json:"primary_column"`
	Columns       map[string]*geoColumn `json:"columns"`
}

const geoKey = "geo"

type geoColumn struct {
	Encoding      string   `json:"encoding"`
	GeometryTypes []string `json:"geometry_types"`
	// CRS is PROJJSON. It is absent for OGC:CRS84, and null when unknown.
	CRS      json.RawMessage `json:"crs,omitempty"`
	Edges    string          `json:"edges,omitempty"`
	Box      declaredBox     `json:"bbox,omitempty"`
	Covering *covering       `json:"covering,omitempty"`

	// The rest are rhumb's own, which other readers pass over.

	// KindColumn names the column of true kinds beside a multi layout.
	KindColumn string `json:"rhumb:kind_column,omitempty"`
	// CRSText is a CRS for which there is no PROJJSON at hand.
	CRSText string `json:"rhumb:crs,omitempty"`
	// GroupTypes is GeometryTypes for each row group, which GeoParquet 1.1 has no other place for.
	GroupTypes [][]string `json:"rhumb:row_group_geometry_types,omitempty"`
}

// covering gives the paths of the columns that hold each row's box, under "xmin", "ymin", "xmax" and "ymax".
type covering struct {
	Box map[string][]string `json:"bbox"`
}

// declaredBox has the least value of each axis, and then the greatest.
type declaredBox []*float64

// An extent and a covering only speed up scans, so one that makes no sense is taken as absent.

func (b *declaredBox) UnmarshalJSON(text []byte) error {
	*b = decodeOrZero[[]*float64](text)
	return nil
}

func (c *covering) UnmarshalJSON(text []byte) error {
	type plain covering
	*c = covering(decodeOrZero[plain](text))
	return nil
}

func decodeOrZero[T any](text []byte) (value T) {
	if json.Unmarshal(text, &value) != nil {
		return *new(T)
	}
	return value
}

var boxSides = [4]string{"xmin", "ymin", "xmax", "ymax"}

const wkbEncoding = "WKB"

func parseGeoMetadata(text string) (geoMetadata, error) {
	var geo geoMetadata
	text, _, _ = transform.String(new(nonfinite.Quoter), text) // which takes any text
	if err := json.Unmarshal([]byte(text), &geo); err != nil {
		return geo, fmt.Errorf("bad GeoParquet metadata: %w", err)
	}
	if major, _, _ := strings.Cut(geo.Version, "."); major != "" && major != "0" && major != "1" && major != "2" {
		return geo, types.Errorf(types.NotSupported, "GeoParquet version %.40q is not supported", geo.Version)
	}
	for name, column := range geo.Columns {
		if column == nil {
			return geo, fmt.Errorf("bad GeoParquet metadata: column %s is null", name)
		}
		if _, native := column.nativeKind(); !native && !strings.EqualFold(column.Encoding, wkbEncoding) {
			return geo, types.Errorf(types.NotSupported, "column %s: the encoding %.40q is unknown", name, column.Encoding)
		}
	}
	return geo, nil
}

func (c *geoColumn) nativeKind() (types.Kind, bool) {
	for kind := range types.GeometryCollection {
		if strings.EqualFold(c.Encoding, kind.String()) {
			return kind, true
		}
	}
	return 0, false
}

func (c *geoColumn) crs() string {
	var text string
	switch {
	case c.CRSText != "":
		return c.CRSText
	case len(c.CRS) == 0:
		return types.CRS84
	case json.Unmarshal(c.CRS, &text) == nil: // null, or the WKT of versions before 1.0
		return text
	default:
		return string(c.CRS)
	}
}

func (c *geoColumn) kinds() types.KindSet {
	var kinds types.KindSet
	names := c.GeometryTypes
	if len(names) == 0 {
		names = slices.Concat(c.GroupTypes...) // which can name M
	}
	for _, name := range names {
		kind, ok := kindsByName()[strings.ToLower(name)]
		if !ok {
			return 0
		}
		kinds |= kind
	}
	if kinds.Has(types.GeometryCollection) {
		kinds |= types.NestedCollections // the metadata does not say
	}
	return kinds
}

var kindsByName = sync.OnceValue(func() map[string]types.KindSet {
	byName := map[string]types.KindSet{}
	for kind, dimensions := range (^types.KindSet(0)).All {
		one := types.KindsOf(kind).In(dimensions)
		byName[strings.ToLower(one.String())] = one
	}
	return byName
})

// extent returns the declared box, whose XMin is past its XMax if it wraps around the antimeridian.
func (c *geoColumn) extent() (types.Box, bool) {
	half := len(c.Box) / 2
	if len(c.Box)%2 != 0 || half < 2 || slices.Contains(c.Box, nil) {
		return types.Box{}, false
	}
	return types.Box{XMin: *c.Box[0], YMin: *c.Box[1], XMax: *c.Box[half], YMax: *c.Box[half+1]}, true
}
