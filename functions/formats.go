package functions

import "github.com/rhumb-geo/rhumb/registry"

func formatsFamily() []registry.Function { return nil }
