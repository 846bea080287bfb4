//go:build !amd64

package order

func compareMany(_, _ []int64, _ int64, _ []int8) int { return 0 }
