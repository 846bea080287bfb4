// Command librhumb is the C library that `make lib` builds, and that capi/rhumb.h declares.
package main

import (
	"github.com/rhumb-geo/rhumb/capi"
	"github.com/rhumb-geo/rhumb/functions"
	"github.com/rhumb-geo/rhumb/functions/extra"
)

func init() { capi.Serve(functions.Registry().With(extra.Functions()...)) }

func main() {}
