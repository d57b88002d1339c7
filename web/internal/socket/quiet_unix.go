//go:build unix && !(linux && (amd64 || arm64))

package socket

import (
	"errors"
	"syscall"
)

// Quiet reports, without waiting, that a socket is open and has nothing to
// read. Otherwise it may consume a byte.
func Quiet(fd uintptr) bool {
	var b [1]byte
	_, err := syscall.Read(int(fd), b[:])
	return errors.Is(err, syscall.EAGAIN)
}
