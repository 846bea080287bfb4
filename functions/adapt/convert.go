package adapt

import (
	"errors"

	"github.com/twpayne/go-geos"

	rhumbgeos "github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// ToGEOS returns a copy of g in the context, with the same winding and empty members. The caller
// destroys it. It refuses an ordinate that is NaN or beyond 1e100, on which GEOS may never end.
//
// [serde.ToGeom] and [serde.FromGeom] convert to and from go-geom.
func ToGEOS(context *geos.Context, g types.Geometry) (*geos.Geom, error) {
	if err := rhumbgeos.CheckOrdinates(g); err != nil {
		return nil, err
	}
	const bytesPerVertex, headerRoom = 16, 64 // a guess at the capacity: append grows it for many parts
	return context.NewGeomFromWKB(serde.AppendExactWKB(make([]byte, 0, headerRoom+bytesPerVertex*g.NumVertices()), g.Flat()))
}

// FromGEOS copies g into the arena, without its Z, M and SRID, and leaves g to the caller. A LinearRing
// becomes a LineString, and a multi-geometry loses its empty members. It refuses nil and a curve.
// g must not have been destroyed: go-geos cannot tell, and GEOS would crash the process.
func FromGEOS(arena *types.Arena, g *geos.Geom) (types.Geometry, error) {
	if g == nil {
		return types.Geometry{}, errors.New("the go-geos geometry is nil, as it is after GEOS has failed")
	}
	return serde.ReadWKB(arena, g.ToWKB())
}
