//go:build unix

package forward

import (
	"errors"
	"syscall"
)

// quiet reports, without waiting, that a socket is open and has nothing to
// read. Otherwise it may consume a byte.
func quiet(fd uintptr) bool {
	var b [1]byte
	_, err := syscall.Read(int(fd), b[:])
	return errors.Is(err, syscall.EAGAIN)
}
