package bolt

import (
	"fmt"
	"os"

	"go.etcd.io/bbolt"
	"golang.org/x/sys/unix"
)

// mappedBytes is how much of its files the process has resident; zero if the system does not say.
func mappedBytes() int64 {
	var size, resident, shared int64
	if pages, err := os.ReadFile("/proc/self/statm"); err == nil {
		_, _ = fmt.Sscan(string(pages), &size, &resident, &shared)
	}
	return shared * int64(os.Getpagesize())
}

// unmapPages is safe beside readers: the map is of a file and read-only, so a page comes back as it was.
func unmapPages(tx *bbolt.Tx) {
	_, _, _ = unix.Syscall(unix.SYS_MADVISE, tx.DB().Info().Data, uintptr(tx.Size()), unix.MADV_DONTNEED) // It is only advice.
}
