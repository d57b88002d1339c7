package servertest

import "syscall"

// redisDiesWithParent covers a test that is killed or times out, and so runs no cleanup.
func redisDiesWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
