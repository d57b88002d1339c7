//go:build unix

package serve

import (
	"math"
	"syscall"
)

// mostFiles is how many files the process may open. Go has raised that as far as it can.
func mostFiles() int {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		return math.MaxInt32
	}
	return int(min(limit.Cur, math.MaxInt32))
}
