//go:build !amd64

package rect

func extend(b *Box, xy []float64) { extendPortable(b, xy) }
