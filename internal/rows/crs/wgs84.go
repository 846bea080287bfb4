package crs

import (
	"cmp"
	"encoding/json"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A definition that comes from a .prj file or a PROJ string has no identifier. WGS 84 is then known by its parts.

// geographic is the parts of a geographic CRS that say what its coordinates mean.
type geographic struct {
	datum                        string
	semiMajor, inverseFlattening float64
	primeMeridian                float64
	radiansInUnits               []float64
	directions                   []string // of the axes
}

// datumNames are those of EPSG, ESRI and GDAL, with only their letters and digits. A datum that merely uses
// the ellipsoid, as "Unknown based on WGS 84 ellipsoid" does, may lie hundreds of metres away.
var datumNames = []string{"worldgeodeticsystem1984", "worldgeodeticsystem1984ensemble", "wgs84", "wgs1984", "dwgs1984", "dwgs84"}

func (g geographic) isWGS84() bool {
	name := strings.Join(patterns().word.FindAllString(strings.ToLower(g.datum), -1), "")
	slices.Sort(g.directions)
	// GRS 80's flattening differs by 5 parts in 10^9.
	return slices.Contains(datumNames, name) && g.semiMajor == 6378137 && near(g.inverseFlattening, 298.257223563, 1e-9) &&
		g.primeMeridian == 0 && slices.Equal(g.directions, []string{"east", "north"}) && len(g.radiansInUnits) > 0 &&
		!slices.ContainsFunc(g.radiansInUnits, func(radians float64) bool { return !isDegree(radians) })
}

// isDegree allows for files that round the degree to as few as 9 digits.
func isDegree(radians float64) bool { return near(radians, math.Pi/180, 1e-8) }

func near(value, want, tolerance float64) bool { return math.Abs(value/want-1) <= tolerance }

type projJSON struct {
	Components []projJSON
	Type       string
	Source     *projJSON  `json:"source_crs"`
	Datum      *projDatum `json:"datum"`
	Ensemble   *projDatum `json:"datum_ensemble"`
	System     struct {
		Axis []struct {
			Direction string
			Unit      any
		}
	} `json:"coordinate_system"`
}

type projDatum struct {
	Name      string
	Ellipsoid struct {
		SemiMajor         float64 `json:"semi_major_axis"`
		InverseFlattening float64 `json:"inverse_flattening"`
	}
	PrimeMeridian struct{ Longitude float64 } `json:"prime_meridian"`
}

func isWGS84PROJJSON(text string) bool {
	var crs projJSON
	if json.Unmarshal([]byte(text), &crs) != nil {
		return false
	}
	g, ok := crs.geographic()
	return ok && g.isWGS84()
}

func (crs projJSON) geographic() (_ geographic, ok bool) {
	if crs.Type == "BoundCRS" && crs.Source != nil { // as a TOWGS84 clause gives
		crs = *crs.Source
	}
	datum := cmp.Or(crs.Datum, crs.Ensemble)
	if datum == nil || crs.Type != "GeographicCRS" && crs.Type != "GeodeticCRS" {
		return geographic{}, false
	}
	g := geographic{
		datum: datum.Name, semiMajor: datum.Ellipsoid.SemiMajor, inverseFlattening: datum.Ellipsoid.InverseFlattening,
		primeMeridian: datum.PrimeMeridian.Longitude,
	}
	for _, axis := range crs.System.Axis {
		unit, _ := axis.Unit.(map[string]any)
		radians, _ := unit["conversion_factor"].(float64)
		if axis.Unit == "degree" {
			radians = math.Pi / 180
		}
		g.directions, g.radiansInUnits = append(g.directions, axis.Direction), append(g.radiansInUnits, radians)
	}
	return g, true
}

var patterns = sync.OnceValue(func() (p struct{ word, root, clause *regexp.Regexp }) {
	p.word = regexp.MustCompile(`[a-z0-9]+`)
	p.root = regexp.MustCompile(`(?i)^\s*(GEOGCS|GEOGCRS|GEODCRS|GEOGRAPHICCRS|GEODETICCRS)\s*[\[(]`)
	// A keyword, its name, and up to two numbers or words.
	p.clause = regexp.MustCompile(`(\w+)\s*[\[(]\s*"([^"]*)"(?:\s*,\s*([\w.+-]+)\s*(?:,\s*([\d.eE+-]+))?\s*[,\])])?`)
	return p
})

func isWGS84WKT(text string) bool {
	if !patterns().root.MatchString(text) {
		return false
	}
	var g geographic
	for _, clause := range patterns().clause.FindAllStringSubmatch(text, -1) {
		number, _ := strconv.ParseFloat(clause[3], 64)
		switch strings.ToUpper(clause[1]) {
		case "DATUM", "GEODETICDATUM", "TRF", "ENSEMBLE":
			g.datum = clause[2]
		case "SPHEROID", "ELLIPSOID":
			g.semiMajor = number
			g.inverseFlattening, _ = strconv.ParseFloat(clause[4], 64)
		case "PRIMEM", "PRIMEMERIDIAN":
			g.primeMeridian = number
		case "UNIT", "ANGLEUNIT":
			g.radiansInUnits = append(g.radiansInUnits, number)
		case "AXIS":
			g.directions = append(g.directions, strings.ToLower(clause[3]))
		case "BASEGEOGCRS", "BASEGEODCRS", "EXTENSION": // as of a rotated pole
			return false
		}
	}
	if g.directions == nil { // as in a .prj file
		g.directions = []string{"east", "north"}
	}
	return g.isWGS84()
}

func isWGS84PROJString(text string) bool {
	terms := slices.DeleteFunc(strings.Fields(text), func(term string) bool {
		return slices.Contains([]string{"+no_defs", "+type=crs", "+ellps=WGS84", "+towgs84=0,0,0"}, term)
	})
	slices.Sort(terms)
	return slices.Equal(terms, []string{"+datum=WGS84", "+proj=longlat"})
}
