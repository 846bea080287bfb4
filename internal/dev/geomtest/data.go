// Package geomtest supplies tests with generated geometries and with the optional data folder.
package geomtest

import (
	"os"
	"path/filepath"
	"testing"
)

// DataPath returns a path inside the folder that RHUMB_TEST_DATA names, such as
// "data/provinces.parquet", and skips the test when the variable is not set.
func DataPath(tb testing.TB, name string) string {
	tb.Helper()
	root := os.Getenv("RHUMB_TEST_DATA")
	if root == "" {
		tb.Skipf("skipping: RHUMB_TEST_DATA does not name a folder that holds %s", name)
	}
	return filepath.Join(root, name)
}
