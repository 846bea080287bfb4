// Command rhumb runs Presto's geospatial SQL on files.
package main

import (
	"github.com/rhumb-geo/rhumb/cli"
	"github.com/rhumb-geo/rhumb/functions"
)

func main() { cli.Main(functions.Registry()) }
