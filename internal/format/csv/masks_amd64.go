package csv

// fillMasks is fillMasksPortable on 16 bytes at a time, with instructions that every amd64 processor has.
//
//go:noescape
func fillMasks(special, nonDigits []uint64, data []byte, separator byte)
