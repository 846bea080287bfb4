package csv

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"github.com/rhumb-geo/rhumb/internal/rows/crs"
	"github.com/rhumb-geo/rhumb/types"
)

// A CRS of EPSG's goes before each value, as EWKT has it. What EWKT cannot say goes after the column's name, as in
// `shape [edges=spherical]` or `shape [crs=ESRI:54009]`. Longitude and latitude on WGS 84 are plain WKT.

// headingOf returns a field's cell in the header, and what goes before each of its values.
func headingOf(field types.Field) (heading, prefix string) {
	var notes []string
	if field.Type == types.SphericalGeographyType {
		notes = append(notes, "edges=spherical")
	}
	if field.IsSpatial() && field.CRS != "" && !crs.Same(field.CRS, types.CRS84) {
		if code, ok := strings.CutPrefix(crs.ID(field.CRS), "EPSG:"); ok {
			prefix = "SRID=" + code + ";"
		} else {
			notes = append(notes, "crs="+strings.Join(strings.Fields(cmp.Or(crs.ID(field.CRS), field.CRS)), " "))
		}
	}
	if notes == nil {
		return field.Name, prefix
	}
	return field.Name + " [" + strings.Join(notes, " ") + "]", prefix
}

var notedHeading = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^(.*?) \[(?:(edges=spherical)|(edges=spherical )?crs=(.+))\]$`)
})

// withHeading undoes headingOf for a field that is named by its whole heading.
func withHeading(field types.Field) types.Field {
	if field.Type != types.GeometryType && field.Type != types.Unknown || !strings.HasSuffix(field.Name, "]") {
		return field
	}
	parts := notedHeading().FindStringSubmatch(field.Name)
	if parts == nil {
		return field
	}
	field.Name, field.Type, field.CRS = parts[1], types.GeometryType, cmp.Or(field.CRS, parts[4])
	if parts[2]+parts[3] != "" {
		field.Type = types.SphericalGeographyType
	}
	return field
}
