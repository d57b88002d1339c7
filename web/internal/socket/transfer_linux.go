//go:build linux && (amd64 || arm64)

package socket

import (
	"io"
	"net"
	"os"
	"syscall"
	"unsafe"
)

// A socket of the runtime's never blocks, so these calls need not tell the scheduler that they
// might. Unlike read and write, they also pass by the kernel's checks for files.

// call is one transfer's arguments and result, kept between transfers so that none allocates.
type call struct {
	tcp   *net.TCPConn
	p     []byte
	n     int
	errno syscall.Errno
}

func once(trap, fd uintptr, p []byte, flags uintptr) (int, syscall.Errno) {
	for {
		n, _, errno := syscall.RawSyscall6(trap, fd, uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)), flags, 0, 0)
		if errno == 0 {
			return int(n), 0
		} else if errno != syscall.EINTR {
			return 0, errno
		}
	}
}

// result words a failure as the net package does, since net/http tells errors apart by their Op.
func (c *call) result(op string, waitErr error) (int, error) {
	c.p = nil
	if failed, ok := waitErr.(*net.OpError); ok { //nolint:errorlint // RawConn wraps nothing further.
		failed.Op = op
	}
	if waitErr != nil || c.errno == 0 {
		return c.n, waitErr
	}
	return c.n, &net.OpError{Op: op, Net: "tcp", Source: c.tcp.LocalAddr(), Addr: c.tcp.RemoteAddr(), Err: os.NewSyscallError(op, c.errno)}
}

func reader(tcp *net.TCPConn) func([]byte) (int, error) {
	raw, _ := tcp.SyscallConn() // It fails only for a nil connection.
	c := &call{tcp: tcp}
	receive := func(fd uintptr) bool {
		c.n, c.errno = once(syscall.SYS_RECVFROM, fd, c.p, 0)
		return c.errno != syscall.EAGAIN
	}
	return func(p []byte) (int, error) {
		if len(p) == 0 {
			return 0, nil
		}
		c.p, c.n = p, 0
		n, err := c.result("read", raw.Read(receive))
		if n == 0 && err == nil {
			err = io.EOF
		}
		return n, err
	}
}

func writer(tcp *net.TCPConn) func([]byte) (int, error) {
	raw, _ := tcp.SyscallConn()
	c := &call{tcp: tcp}
	send := func(fd uintptr) bool {
		for c.errno = 0; c.errno == 0 && c.n < len(c.p); {
			var n int
			n, c.errno = once(syscall.SYS_SENDTO, fd, c.p[c.n:], syscall.MSG_NOSIGNAL)
			c.n += n
		}
		return c.errno != syscall.EAGAIN
	}
	return func(p []byte) (int, error) {
		c.p, c.n = p, 0
		return c.result("write", raw.Write(send))
	}
}

// Quiet reports, without waiting, that a socket is open and has nothing to read. Otherwise it may
// consume a byte.
func Quiet(fd uintptr) bool {
	var b [1]byte
	_, errno := once(syscall.SYS_RECVFROM, fd, b[:], 0)
	return errno == syscall.EAGAIN
}
