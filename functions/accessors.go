package functions

import "github.com/rhumb-geo/rhumb/registry"

func accessorsFamily() []registry.Function { return nil }
