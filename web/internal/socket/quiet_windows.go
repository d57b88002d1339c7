package socket

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

var wsaPoll = windows.NewLazySystemDLL("ws2_32.dll").NewProc("WSAPoll")

// Quiet reports, without waiting, that a socket is open and has nothing to read.
func Quiet(fd uintptr) bool {
	const pollReadNormal = 0x0100 // a hang-up or an error is reported unasked
	poll := struct {
		fd               uintptr
		events, happened int16
	}{fd: fd, events: pollReadNormal}
	ready, _, _ := wsaPoll.Call(uintptr(unsafe.Pointer(&poll)), 1, 0)
	return int32(ready) == 0
}
