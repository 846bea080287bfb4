package functions

import "github.com/rhumb-geo/rhumb/registry"

func distancesFamily() []registry.Function { return nil }
