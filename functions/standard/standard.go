// Package standard holds the operators, casts and general functions of Presto that statements need
// around the geospatial ones.
package standard

import "github.com/rhumb-geo/rhumb/registry"

// Functions returns the declarations.
func Functions() []registry.Function { return nil }
