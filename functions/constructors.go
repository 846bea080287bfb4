package functions

import "github.com/rhumb-geo/rhumb/registry"

func constructorsFamily() []registry.Function { return nil }
