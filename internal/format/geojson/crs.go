package geojson

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/rhumb-geo/rhumb/internal/format/render"
	"github.com/rhumb-geo/rhumb/internal/format/textfile"
	"github.com/rhumb-geo/rhumb/internal/rows/crs"
	"github.com/rhumb-geo/rhumb/types"
)

// RFC 7946 dropped the member "crs". GDAL still writes it on a collection, and PostGIS on a geometry.

const (
	crsURN = "urn:ogc:def:crs:"
	// noCRS is the member of a feature for which none can be assumed.
	noCRS = `"crs":null,`
	// sphericalEdges is rhumb's own member, for a geography.
	sphericalEdges = `"edges":"spherical",`
)

// withHeights names GeoJSON's own CRS with its third axis, which is what GDAL reports for a file that has Z.
var withHeights = []string{"EPSG:4979", "OGC:CRS84H"}

// crsMember has a name, or in the drafts before GeoJSON 1.0 a URN or one of EPSG's codes.
type crsMember struct {
	Type       string
	Properties struct {
		Name, URN string
		Code      json.Number
	}
}

// name is empty for a member that gives none.
func (m crsMember) name() string {
	if strings.EqualFold(m.Type, "EPSG") && m.Properties.Code != "" {
		return "EPSG:" + m.Properties.Code.String()
	}
	name := cmp.Or(m.Properties.Name, m.Properties.URN)
	if urn, ok := strings.CutPrefix(name, crsURN); ok && strings.Count(urn, ":") == 2 {
		parts := strings.Split(urn, ":") // authority, version, code
		return parts[0] + ":" + parts[2]
	}
	return name
}

// crsMemberOf names a CRS by its identifier, or else by its whole definition.
func crsMemberOf(declared string) string {
	if authority, code, ok := strings.Cut(crs.ID(declared), ":"); ok {
		declared = crsURN + authority + "::" + code
	}
	return `"crs":{"type":"name","properties":{"name":` + string(render.AppendQuoted(nil, declared)) + `}},`
}

// featureCRSs has the "crs" members of features and their geometries, as JSON, each with the offset of its first use.
// A feature that has a geometry and no such member counts under "".
type featureCRSs map[string]int64

func (found featureCRSs) add(f *feature) {
	member := f.crs
	if member == "" && strings.Contains(f.geometry, `"crs"`) {
		var geometry struct{ CRS *json.RawMessage }
		if json.Unmarshal([]byte(f.geometry), &geometry) == nil && geometry.CRS != nil {
			member = string(*geometry.CRS)
		}
	}
	if _, isKnown := found[member]; !isKnown && f.geometry != "" {
		found[strings.Clone(member)] = f.offset
	}
}

func (found featureCRSs) merge(other featureCRSs) {
	for member, offset := range other {
		if known, isKnown := found[member]; !isKnown || offset < known {
			found[member] = offset
		}
	}
}

// decide returns the one CRS of the features, given that of those that name none.
func (found featureCRSs) decide(inherited string) (string, error) {
	if _, isDenied := found["null"]; isDenied && crs.Same(inherited, types.CRS84) {
		inherited = ""
	}
	decided := inherited
	for i, text := range slices.SortedFunc(maps.Keys(found), func(a, b string) int { return cmp.Compare(found[a], found[b]) }) {
		var member crsMember
		_ = json.Unmarshal([]byte(text), &member) // anything else names none
		declared := member.name()
		if declared == "" || declared == "EPSG:0" { // which is Presto's word for none
			declared = inherited
		}
		if i > 0 && !crs.Same(decided, declared) {
			return "", textfile.ErrorAt(found[text], "this feature's CRS is %s, and an earlier one's is %s; a column has one CRS",
				crs.Name(declared), crs.Name(decided))
		}
		decided = declared
	}
	return decided, nil
}
