package geos

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnOlderLibraryThanTheHeaderIsRefused(t *testing.T) {
	assert.NoError(t, checkVersion("3.14.0", 3, 14))
	assert.NoError(t, checkVersion("3.15.0dev", 3, 14))
	assert.ErrorContains(t, checkVersion("3.11.1", 3, 14), "built for GEOS 3.14 but loaded 3.11.1")
	assert.Error(t, checkVersion("4.20.0", 3, 14))
}
