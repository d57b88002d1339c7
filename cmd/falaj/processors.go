package main

import (
	"os"
	"runtime"
)

// keepTwoProcessors is for a machine with one core. There Go would look at the network only between
// its 10 ms turns of background work, and would notice a blocked disk as late; the system shares
// the core between two threads much more finely.
func keepTwoProcessors() {
	if os.Getenv("GOMAXPROCS") == "" && runtime.GOMAXPROCS(0) == 1 {
		runtime.GOMAXPROCS(2)
	}
}
