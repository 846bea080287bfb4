package columnfile

import (
	"github.com/rhumb-geo/rhumb/internal/algo/sphere"
	"github.com/rhumb-geo/rhumb/internal/rows/provenance"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// A geography's ring encloses its smaller side, however it winds. A file that declares its orientation can mean the larger.

func windsOnSphere(field types.Field) bool {
	return field.Type == types.SphericalGeographyType && provenance.Of(field).Geo.Text("orientation") == "counterclockwise"
}

// findInsideOut appends the rows that have a shell with more than a hemisphere on its left.
func findInsideOut(failures []serde.ArrowRowError, name string, column *types.Column) []serde.ArrowRowError {
	for row := range int32(column.Len()) {
		if !column.IsNull(row) && isInsideOut(types.At[types.Geometry](column, row)) {
			failures = append(failures, serde.ArrowRowError{Row: row, Err: types.Errorf(types.NotSupported,
				"column %s: by the declared counterclockwise orientation a polygon covers more than a hemisphere, which a geography "+
					"cannot; cut it into smaller parts, or mend its winding", name)})
		}
	}
	return failures
}

func isInsideOut(g types.Geometry) bool {
	const roundingSquareMetres = 1 // within which a ring is flat, and has no winding
	for leaf := range g.Leaves {
		for i := range leaf.NumPolygons() {
			if shell, end := leaf.Rings(i); shell < end && sphere.SignedArea(leaf.Path(shell)) < -roundingSquareMetres {
				return true
			}
		}
	}
	return false
}
