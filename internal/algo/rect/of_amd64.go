package rect

// extend is extendPortable on x and y at once, with instructions that every amd64 processor has.
//
//go:noescape
func extend(b *Box, xy []float64)
