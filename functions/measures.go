package functions

import "github.com/rhumb-geo/rhumb/registry"

func measuresFamily() []registry.Function { return nil }
