package functions

import "github.com/rhumb-geo/rhumb/registry"

func overlaysFamily() []registry.Function { return nil }
