//go:build !amd64

package rtree

func meets(n *node, b *box32) uint32 { return meetsPortable(n, b) }
