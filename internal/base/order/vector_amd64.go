package order

import "golang.org/x/sys/cpu"

// compareMany does as many of the first rows as the processor can do at once, and returns their number.
func compareMany(a, b []int64, mask int64, out []int8) int {
	rows := len(a) &^ 7
	if rows == 0 || !cpu.X86.HasAVX2 {
		return 0
	}
	compareEights(&a[0], &b[0], mask, &out[0], rows)
	return rows
}

//go:noescape
func compareEights(a, b *int64, mask int64, out *int8, rows int)
