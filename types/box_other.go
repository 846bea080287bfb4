//go:build !amd64

package types

func extendBox(b *Box, xy []float64) { extendBoxPortable(b, xy) }
