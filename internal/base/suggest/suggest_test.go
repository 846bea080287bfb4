package suggest

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNearest(t *testing.T) {
	long := strings.Repeat("x", longestName)
	candidates := []string{"names", "Name", "game", "größe", long}
	for name, want := range map[string]int{
		"NAME": 1, "came": 1, "namess": 0, "grösse": 3, "height": -1, long[1:]: 4, long + "x": -1,
	} {
		assert.Equal(t, want, Nearest(name, candidates, 2), name)
	}
}
