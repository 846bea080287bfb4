// Package crs names and compares coordinate reference systems, in any form that [types.Field.CRS] holds.
package crs

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rhumb-geo/rhumb/types"
)

// The names of columns of coordinates, in lower case and by preference.
var (
	LongitudeNames = []string{"longitude", "lon", "lng", "long"}
	LatitudeNames  = []string{"latitude", "lat"}
)

const mismatch = "have different coordinate reference systems"

// Check returns an error if the CRSs of two columns are known and differ. It names both, and shows the call that mends it.
func Check(a, b types.Field) error {
	if a.CRS == "" || b.CRS == "" || Same(a.CRS, b.CRS) {
		return nil
	}
	// Distances mean more in a projection than in degrees.
	moved, target := b, ID(a.CRS)
	if other := ID(b.CRS); other != "" && (target == "" || IsDegrees(a.CRS) && !IsDegrees(b.CRS)) {
		moved, target = a, other
	}
	mend := "reproject one of them first, as in " + transformCall(moved.Name, target)
	if target == "" {
		mend = "reproject them first, as in " + transformCall(a.Name, types.CRS84) + " and " + transformCall(b.Name, types.CRS84)
	}
	return types.Errorf(types.InvalidFunctionArgument, "columns %s and %s %s, %s and %s: %s",
		a.Name, b.Name, mismatch, Name(a.CRS), Name(b.CRS), mend)
}

// CheckDegrees is [Check] for a column that is given to a function of longitude and latitude.
func CheckDegrees(function string, column types.Field) error {
	if column.CRS == "" || IsDegrees(column.CRS) {
		return nil
	}
	return types.Errorf(types.InvalidFunctionArgument,
		"column %s and the longitude and latitude that %s takes %s, %s and %s: reproject it first, as in %s",
		column.Name, function, mismatch, Name(column.CRS), types.CRS84, transformCall(column.Name, types.CRS84))
}

func transformCall(geometry, id string) string {
	if id == types.CRS84 {
		id = "EPSG:4326"
	}
	if code, ok := strings.CutPrefix(id, "EPSG:"); ok {
		return fmt.Sprintf("ST_Transform(%s, %s)", geometry, code)
	}
	return fmt.Sprintf("ST_Transform(%s, '%s')", geometry, id)
}

// Same reports whether two values of [types.Field.CRS] have the same identifier, or without one the same
// definition. EPSG:4326 equals OGC:CRS84, since files hold longitude first in both, and so does any
// definition of longitude and latitude in degrees on the WGS 84 datum. The [Authority] judges what these rules leave apart.
func Same(a, b string) bool {
	return a == b || parse(a).key() == parse(b).key() || a != "" && b != "" && areEquivalent(a, b)
}

// Name returns a short name for a value of [types.Field.CRS], such as "EPSG:32618".
func Name(crs string) string {
	parsed := parse(crs)
	switch {
	case crs == "":
		return "unknown"
	case parsed.id != "":
		return parsed.id
	case ID(crs) != "":
		return ID(crs)
	default:
		return fmt.Sprintf("custom %.60q", cmp.Or(parsed.name, crs))
	}
}

type identity struct{ id, name, definition string }

func (c identity) key() string {
	// A bare SRID is taken as EPSG's code, which it is in PostGIS and in Iceberg.
	id := strings.Replace(c.id, "SRID:", "EPSG:", 1)
	if id == "EPSG:4326" {
		return types.CRS84
	}
	return cmp.Or(id, c.definition)
}

// The forms of text that give an authority and a code: plain, as a URN or URL, and as WKT's last clause.
var identifiers = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		regexp.MustCompile(`(?i)^(?:urn:ogc:def:crs:)?(\w+):(?:[\d.]*:)?(\w+)$`),
		regexp.MustCompile(`^https?://www\.opengis\.net/def/crs/(\w+)/[\d.]+/(\w+)$`),
		regexp.MustCompile(`\b(?:ID|AUTHORITY)\[\s*"(\w+)"\s*,\s*"?(\w+)"?\s*\]\s*\]$`),
	}
})

func parse(crs string) identity {
	var object map[string]any
	decoder := json.NewDecoder(strings.NewReader(crs))
	decoder.UseNumber()
	if decoder.Decode(&object) == nil {
		return parsePROJJSON(object, crs)
	}
	for _, form := range identifiers() {
		if match := form.FindStringSubmatch(strings.TrimSpace(crs)); match != nil {
			return identity{id: strings.ToUpper(match[1] + ":" + match[2])}
		}
	}
	if isWGS84WKT(crs) || isWGS84PROJString(crs) {
		return identity{id: types.CRS84}
	}
	return identity{definition: crs}
}

func parsePROJJSON(object map[string]any, text string) identity {
	id, _ := object["id"].(map[string]any)
	if ids, _ := object["ids"].([]any); len(ids) > 0 {
		id, _ = ids[0].(map[string]any)
	}
	if id["authority"] != nil && id["code"] != nil {
		return identity{id: strings.ToUpper(fmt.Sprint(id["authority"], ":", id["code"]))}
	}
	if isWGS84PROJJSON(text) {
		return identity{id: types.CRS84}
	}
	delete(object, "$schema")
	sortAxes(object)
	name, _ := object["name"].(string)
	return identity{name: name, definition: fmt.Sprint(object)} // maps print in order of key
}

// sortAxes takes the order of axes out of a definition, since files hold x first whatever it says.
func sortAxes(object map[string]any) {
	for key, value := range object {
		if inner, ok := value.(map[string]any); ok {
			sortAxes(inner)
		} else if axes, ok := value.([]any); ok && key == "axis" {
			slices.SortFunc(axes, func(a, b any) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
		}
	}
}
