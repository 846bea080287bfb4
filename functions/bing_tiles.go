package functions

import "github.com/rhumb-geo/rhumb/registry"

func bingTilesFamily() []registry.Function { return nil }
