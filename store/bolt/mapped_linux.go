package bolt

import (
	"os"
	"strconv"
	"strings"
	"sync"

	"go.etcd.io/bbolt"
	"golang.org/x/sys/unix"
)

// memoryFigures stays open, since opening it would cost more than the sixty reads between two looks.
var memoryFigures = sync.OnceValues(func() (*os.File, error) { return os.Open("/proc/self/statm") })

// mappedBytes is how much of its files the process has resident; zero if the system does not say.
func mappedBytes() int64 {
	file, err := memoryFigures()
	if err != nil {
		return 0
	}
	var text [128]byte
	length, _ := file.ReadAt(text[:], 0) // It always meets the end.
	pages := strings.Fields(string(text[:length]))
	if len(pages) < 3 {
		return 0
	}
	shared, _ := strconv.ParseInt(pages[2], 10, 64)
	return shared * int64(os.Getpagesize())
}

// unmapPages is safe beside readers: the map is of a file and read-only, so a page comes back as it was.
func unmapPages(tx *bbolt.Tx) {
	_, _, _ = unix.Syscall(unix.SYS_MADVISE, tx.DB().Info().Data, uintptr(tx.Size()), unix.MADV_DONTNEED) // It is only advice.
}
