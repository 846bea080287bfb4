package types

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// CRS84 names longitude and latitude in degrees on WGS 84.
const CRS84 = "OGC:CRS84"

// CheckCRS returns an error that names both columns and their CRSs if these are known and differ.
func CheckCRS(a, b Field) error {
	if a.CRS == "" || b.CRS == "" || SameCRS(a.CRS, b.CRS) {
		return nil
	}
	return Errorf(InvalidFunctionArgument,
		"columns %s and %s have different coordinate reference systems, %s and %s: reproject one of them first",
		a.Name, b.Name, CRSName(a.CRS), CRSName(b.CRS))
}

// SameCRS reports whether two values of [Field.CRS] have the same identifier, or without one the same
// definition. EPSG:4326 equals OGC:CRS84, since files hold longitude first in both.
func SameCRS(a, b string) bool { return a == b || parseCRS(a).key() == parseCRS(b).key() }

// CRSName returns a short name for a value of [Field.CRS], such as "EPSG:32618".
func CRSName(crs string) string {
	parsed := parseCRS(crs)
	switch {
	case crs == "":
		return "unknown"
	case parsed.id != "":
		return parsed.id
	default:
		return fmt.Sprintf("custom %.60q", cmp.Or(parsed.name, crs))
	}
}

type crsIdentity struct{ id, name, definition string }

func (c crsIdentity) key() string {
	// A bare SRID is taken as EPSG's code, which it is in PostGIS and in Iceberg.
	id := strings.Replace(c.id, "SRID:", "EPSG:", 1)
	if id == "EPSG:4326" {
		return CRS84
	}
	return cmp.Or(id, c.definition)
}

// The forms of text that give an authority and a code: plain or as a URN, and as WKT's last clause.
var crsIdentifiers = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		regexp.MustCompile(`(?i)^(?:urn:ogc:def:crs:)?(\w+):(?:[\d.]*:)?(\w+)$`),
		regexp.MustCompile(`\b(?:ID|AUTHORITY)\[\s*"(\w+)"\s*,\s*"?(\w+)"?\s*\]\s*\]$`),
	}
})

func parseCRS(crs string) crsIdentity {
	var object map[string]any
	decoder := json.NewDecoder(strings.NewReader(crs))
	decoder.UseNumber()
	if decoder.Decode(&object) == nil {
		return parsePROJJSON(object)
	}
	for _, form := range crsIdentifiers() {
		if match := form.FindStringSubmatch(strings.TrimSpace(crs)); match != nil {
			return crsIdentity{id: strings.ToUpper(match[1] + ":" + match[2])}
		}
	}
	return crsIdentity{definition: crs}
}

func parsePROJJSON(object map[string]any) crsIdentity {
	id, _ := object["id"].(map[string]any)
	if ids, _ := object["ids"].([]any); len(ids) > 0 {
		id, _ = ids[0].(map[string]any)
	}
	if id["authority"] != nil && id["code"] != nil {
		return crsIdentity{id: strings.ToUpper(fmt.Sprint(id["authority"], ":", id["code"]))}
	}
	delete(object, "$schema")
	sortAxes(object)
	name, _ := object["name"].(string)
	return crsIdentity{name: name, definition: fmt.Sprint(object)} // maps print in order of key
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
