// Package geostest makes tests fail when they leave GEOS objects behind.
package geostest

import (
	"fmt"
	"os"
	"testing"

	"github.com/rhumb-geo/rhumb/geos"
)

// Main runs a package's tests, and fails them if a GEOS context or geometry is left.
// Use it as `func TestMain(m *testing.M) { geostest.Main(m) }`.
func Main(m *testing.M) {
	status := m.Run()
	if live := geos.Live(); live != 0 && status == 0 {
		fmt.Fprintf(os.Stderr, "FAIL: %d GEOS objects are still live: a context, env or evaluator was not closed\n", live)
		status = 1
	}
	os.Exit(status)
}

// Context returns a context that is closed with the test, which must have freed all its geometries.
func Context(tb testing.TB) *geos.Context {
	tb.Helper()
	c, err := geos.NewContext()
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		if live := c.Live(); live != 0 {
			tb.Errorf("%d GEOS geometries were not freed", live)
		}
		c.Close()
	})
	return c
}
