package types

// extendBox is extendBoxPortable on x and y at once, with instructions that every amd64 processor has.
//
//go:noescape
func extendBox(b *Box, xy []float64)
