// Package remote lets statements read https://, http:// and s3:// URLs. A program that does not import it links no client for them.
package remote

import (
	"github.com/rhumb-geo/rhumb"
	"github.com/rhumb-geo/rhumb/internal/format/objects"
	"github.com/rhumb-geo/rhumb/internal/format/storage"
)

// Network returns the value for [rhumb.Options.Network] that opens URLs. Whoever writes the statement can then reach any
// server that the process can, with the process's AWS credentials. docs/files.md has the settings.
func Network() rhumb.Network { return storage.NewNetwork(objects.Connect) }
