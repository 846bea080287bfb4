package functions

import "github.com/rhumb-geo/rhumb/registry"

func hullsFamily() []registry.Function { return nil }
