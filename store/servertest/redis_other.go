//go:build !linux

package servertest

import "syscall"

func redisDiesWithParent() *syscall.SysProcAttr { return nil }
