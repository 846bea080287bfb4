package columnfile

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"golang.org/x/text/transform"

	"github.com/rhumb-geo/rhumb/internal/base/nonfinite"
	"github.com/rhumb-geo/rhumb/internal/rows/provenance"
	"github.com/rhumb-geo/rhumb/types"
)

// geoMetadata is the value of a GeoParquet file's "geo" key.
type geoMetadata struct {
	Version       string                `json:"version"`
	PrimaryColumn string                `json:"primary_column"`
	Columns       map[string]*geoColumn `json:"columns"`
	// Others has the members that are other programs' own.
	Others provenance.Members `json:"-"`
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

	// Others has what only the source can say: see [provenance.Facts.Geo]. It yields to the members above.
	Others provenance.Members `json:"-"`

	// The rest are rhumb's own, which other readers pass over.

	// KindColumn names the column of true kinds beside a multi layout.
	KindColumn string `json:"rhumb:kind_column,omitempty"`
	// CRSText is a CRS for which there is no PROJJSON at hand.
	CRSText string `json:"rhumb:crs,omitempty"`
	// GroupTypes is GeometryTypes for each row group, which GeoParquet 1.1 has no other place for.
	GroupTypes [][]string `json:"rhumb:row_group_geometry_types,omitempty"`
}

func (g *geoMetadata) UnmarshalJSON(text []byte) (err error) {
	type plain geoMetadata
	g.Others, err = decodeWithOthers(text, (*plain)(g), "version", "primary_column", "columns", "creator", "schema_version")
	return err
}

func (c *geoColumn) UnmarshalJSON(text []byte) (err error) {
	type plain geoColumn
	c.Others, err = decodeWithOthers(text, (*plain)(c), "encoding", "geometry_types", "geometry_type", "crs", "bbox", "covering")
	return err
}

func (g *geoMetadata) MarshalJSON() ([]byte, error) {
	type plain geoMetadata
	return encodeWithOthers((*plain)(g), g.Others)
}

func (c *geoColumn) MarshalJSON() ([]byte, error) {
	type plain geoColumn
	return encodeWithOthers((*plain)(c), c.Others)
}

// decodeWithOthers returns the members that are neither rhumb's own nor among those that each writer derives anew.
func decodeWithOthers(text []byte, value any, derived ...string) (others provenance.Members, err error) {
	if err = json.Unmarshal(text, value); err == nil {
		err = json.Unmarshal(text, &others)
	}
	maps.DeleteFunc(others, func(name string, _ json.RawMessage) bool {
		return slices.Contains(derived, name) || strings.HasPrefix(name, "rhumb:")
	})
	return others, err
}

func encodeWithOthers(value any, others provenance.Members) ([]byte, error) {
	text, err := json.Marshal(value)
	if err != nil || len(others) == 0 {
		return text, err
	}
	return json.Marshal(withMembers(others, decodeOrZero[provenance.Members](text)))
}

// withMembers returns the members of both, which are not nil. Where they differ, those of later win.
func withMembers(earlier, later provenance.Members) provenance.Members {
	both := provenance.Members{}
	maps.Copy(both, earlier)
	maps.Copy(both, later)
	return both
}

func (g *geoMetadata) isCovering(name string) bool {
	for _, column := range g.Columns {
		if column.Covering != nil && slices.Index(column.Covering.Box["xmin"], name) == 0 {
			return true
		}
	}
	return false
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

// findGeoMetadata returns the zero value if there is none.
func findGeoMetadata(metadata arrow.Metadata) (geo geoMetadata, _ error) {
	text, ok := metadata.GetValue(geoKey)
	if !ok {
		return geo, nil
	}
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

func (c *geoColumn) sqlType() *types.Type {
	if c.Edges == "" || c.Edges == "planar" {
		return types.GeometryType
	}
	return types.SphericalGeographyType
}

func (c *geoColumn) extensionName() string { return "geoarrow." + strings.ToLower(c.Encoding) }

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
