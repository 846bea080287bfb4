package share

import (
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEachElementIsVisitedOnce(t *testing.T) {
	for _, threads := range []int{0, 1, 3} {
		for _, elements := range []int{0, 1, Stretch, 5*Stretch + 7} {
			visits := make([]int, elements)
			Stretches(WithThreads(t.Context(), threads), elements, func(start, end int) {
				for i := start; i < end; i++ {
					visits[i]++
				}
			})
			assert.Equal(t, slices.Repeat([]int{1}, elements), visits)
		}
	}
}

func TestAPanicReachesTheCaller(t *testing.T) {
	assert.PanicsWithValue(t, "broken", func() { Each(WithThreads(t.Context(), 4), 8, func(int) { panic("broken") }) })
}

func TestNothingIsDoneOnceTheContextIs(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	Each(WithThreads(ctx, 2), 8, func(int) { t.Error("work was called") })
}
