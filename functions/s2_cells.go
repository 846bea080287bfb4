package functions

import "github.com/rhumb-geo/rhumb/registry"

func s2CellsFamily() []registry.Function { return nil }
