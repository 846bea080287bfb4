// Package extra holds rhumb's additions to Presto's functions. A worker that must offer only what
// Presto does leaves it out; others add it with functions.Registry().With(extra.Functions()...).
package extra

import (
	"slices"

	"github.com/rhumb-geo/rhumb/functions/h3"
	"github.com/rhumb-geo/rhumb/functions/projection"
	"github.com/rhumb-geo/rhumb/registry"
)

// Functions returns the additions.
func Functions() []registry.Function {
	projections := projection.Functions()
	return slices.Concat(
		buildersFamily(),
		collectionsFamily(),
		planarPredicatesFamily(),
		operationsFamily(),
		concaveHullFamily(),
		hausdorffFamily(),
		circleFamily(),
		subdivideFamily(),
		geohashFamily(),
		h3.Functions(),
		formatsFamily(),
		nearestFamily(),
		geographyFamily(),
		projections,
		aliases(projections),
	)
}
