// Command rhumb runs Presto's geospatial SQL on files.
package main

import (
	"github.com/rhumb-geo/rhumb/cli"
	"github.com/rhumb-geo/rhumb/functions"
	"github.com/rhumb-geo/rhumb/functions/extra"
)

func main() { cli.Main(functions.Registry().With(extra.Functions()...)) }
