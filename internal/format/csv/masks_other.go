//go:build !amd64

package csv

func fillMasks(special, nonDigits []uint64, data []byte, separator byte) {
	fillMasksPortable(special, nonDigits, data, separator)
}
