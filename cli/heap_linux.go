package cli

import "golang.org/x/sys/unix"

func adviseHugePages(block []byte) {
	_ = unix.Madvise(block, unix.MADV_HUGEPAGE) // a kernel without them refuses, and is only slower
}
