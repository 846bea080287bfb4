package cli

import (
	"github.com/spf13/cobra"

	"github.com/rhumb-geo/rhumb/registry"
)

func queryCommand(*registry.Registry) *cobra.Command { return &cobra.Command{Use: "query"} }
