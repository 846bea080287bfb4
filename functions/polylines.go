package functions

import "github.com/rhumb-geo/rhumb/registry"

func polylinesFamily() []registry.Function { return nil }
