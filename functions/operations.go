package functions

import "github.com/rhumb-geo/rhumb/registry"

func operationsFamily() []registry.Function { return nil }
