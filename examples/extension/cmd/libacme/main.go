// Command libacme is rhumb's C library with this module's functions. Build it with -buildmode=c-archive.
package main

import (
	"example.com/acme"

	"github.com/rhumb-geo/rhumb/capi"
)

func init() { capi.Serve(acme.Registry()) }

func main() {}
