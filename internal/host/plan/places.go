package plan

import (
	"slices"

	"github.com/rhumb-geo/rhumb/registry"
)

// Places returns where each of ids is among columns.
func Places(ids, columns []int) []int {
	place, places := placesIn(columns), make([]int, len(ids))
	for i, id := range ids {
		places[i] = place[id]
	}
	return places
}

// Bind returns e over batches of the given columns: each ID becomes its place among them.
func Bind(e *registry.Expr, columns []int) *registry.Expr {
	return e.Replace(func(part *registry.Expr) *registry.Expr {
		if part.Op != registry.OpColumn {
			return nil
		}
		return registry.Column(slices.Index(columns, part.Column), part.Type)
	})
}

func placesIn(columns []int) map[int]int {
	place := make(map[int]int, len(columns))
	for i, id := range columns {
		place[id] = i
	}
	return place
}
