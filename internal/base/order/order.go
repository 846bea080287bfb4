// Package order compares runs of integers side by side.
package order

// Compare sets out[i] to -1, 0 or 1 as a[i] is below, equal to or above b[i], leaving out their lowest
// bits. b and out are at least as long as a.
func Compare(a, b []int64, lowBits uint8, out []int8) {
	mask := int64(-1) << lowBits
	done := compareMany(a, b[:len(a)], mask, out[:len(a)])
	comparePortable(a[done:], b[done:], mask, out[done:])
}

func comparePortable(a, b []int64, mask int64, out []int8) {
	b, out = b[:len(a)], out[:len(a)]
	for i := range a {
		var below, above int8
		if a[i]&mask < b[i]&mask {
			below = 1
		}
		if a[i]&mask > b[i]&mask {
			above = 1
		}
		out[i] = above - below
	}
}
