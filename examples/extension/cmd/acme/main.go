// Command acme is rhumb's command line with this module's functions.
package main

import (
	"example.com/acme"

	"github.com/rhumb-geo/rhumb/cli"
)

func main() { cli.Main(acme.Registry()) }
