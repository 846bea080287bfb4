package functions

import "github.com/rhumb-geo/rhumb/registry"

func sphericalFamily() []registry.Function { return nil }
