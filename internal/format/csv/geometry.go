package csv

import (
	"fmt"

	"github.com/rhumb-geo/rhumb/internal/format/textfile"
)

// srids holds a column's first SRID, and the first that differs from it.
type srids struct{ first, other sridAt }

type sridAt struct {
	srid   int
	offset int64
}

func (s *srids) add(srid int, offset int64) {
	switch at := (sridAt{srid, offset}); {
	case srid <= 0: // unknown
	case s.first.srid == 0 || offset < s.first.offset && srid == s.first.srid:
		s.first = at
	case offset < s.first.offset:
		s.first, s.other = at, s.first
	case srid != s.first.srid && (s.other.srid == 0 || offset < s.other.offset):
		s.other = at
	}
}

func (s *srids) merge(other srids) {
	s.add(other.first.srid, other.first.offset)
	s.add(other.other.srid, other.other.offset)
}

func (s *srids) crs(column string) (string, error) {
	switch {
	case s.other.srid != 0:
		return "", textfile.ErrorAt(s.other.offset, "%s has the SRID %d here and %d above; a column has one CRS, so reproject them",
			textfile.Quote(column), s.other.srid, s.first.srid)
	case s.first.srid == 0:
		return "", nil
	}
	return fmt.Sprintf("EPSG:%d", s.first.srid), nil
}
