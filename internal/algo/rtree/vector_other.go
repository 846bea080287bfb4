//go:build !amd64

package rtree

func meets(n *node, b *box32) uint32 { return meetsPortable(n, b) }

func gaps(n *node, b *box32, limit float32, squares *[fanOut]float32) uint32 {
	return gapsPortable(n, b, limit, squares)
}
