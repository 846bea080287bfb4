package functions

import "github.com/rhumb-geo/rhumb/registry"

func predicatesFamily() []registry.Function { return nil }
