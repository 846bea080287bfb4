package rtree

import "golang.org/x/sys/cpu"

var useAVX = cpu.X86.HasAVX //nolint:unused // the assembly reads it

// meets is meetsPortable on eight boxes at a time, where the processor can.
//
//go:noescape
func meets(n *node, b *box32) uint32

// gaps is gapsPortable in the same way.
//
//go:noescape
func gaps(n *node, b *box32, limit float32, squares *[fanOut]float32) uint32
