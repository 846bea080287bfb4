package functions

import "github.com/rhumb-geo/rhumb/registry"

func partitioningFamily() []registry.Function { return nil }
