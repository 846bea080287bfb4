package rtree

import "golang.org/x/sys/cpu"

// useAVX is read by meets.
var useAVX = cpu.X86.HasAVX

// meets is meetsPortable on eight boxes at a time, where the processor can.
//
//go:noescape
func meets(n *node, b *box32) uint32
