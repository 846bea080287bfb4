// Package functions holds Presto's geospatial SQL functions, a file for each family.
package functions

import (
	"slices"

	"github.com/rhumb-geo/rhumb/functions/standard"
	"github.com/rhumb-geo/rhumb/internal/base/private"
	"github.com/rhumb-geo/rhumb/registry"
)

// Package extra borrows these declarations, to give them other engines' names.
func init() { private.Lend("functions.formatsFamily", formatsFamily) }

// Registry returns Presto's and Velox's geospatial functions, with the operators, casts and general
// functions that statements need around them. It has none of rhumb's additions.
func Registry() *registry.Registry { return registry.New(standard.Functions(), geospatial()) }

func geospatial() []registry.Function {
	return slices.Concat(
		constructorsFamily(),
		formatsFamily(),
		accessorsFamily(),
		measuresFamily(),
		predicatesFamily(),
		distancesFamily(),
		hullsFamily(),
		operationsFamily(),
		overlaysFamily(),
		bingTilesFamily(),
		sphericalFamily(),
		polylinesFamily(),
		s2CellsFamily(),
		partitioningFamily(),
	)
}
