// Package branchless turns conditions into numbers, for tests that the processor would seldom predict.
package branchless

// Bit returns 1 or 0, and compiles to no branch.
func Bit(holds bool) uint32 {
	if holds {
		return 1
	}
	return 0
}
