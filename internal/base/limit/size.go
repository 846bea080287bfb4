package limit

import "github.com/dustin/go-humanize"

// Size words a memory limit in the units in which it was probably given, so that 256MB does not come back as 244 MiB.
func Size(bytes int64) string {
	if bytes%1000 == 0 {
		return humanize.Bytes(uint64(bytes))
	}
	return humanize.IBytes(uint64(bytes))
}
