package cli

import (
	"github.com/spf13/cobra"
)

func infoCommand() *cobra.Command { return &cobra.Command{Use: "info"} }
