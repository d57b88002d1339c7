package main

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// unmapProgram lets go of the program's own pages, most of which only the start
// needed. The system's cache keeps them while it has room, and each comes back when it is next used.
func unmapProgram() {
	listed, _ := os.ReadFile("/proc/self/smaps") // Without it, nothing is unmapped.
	var from, to uintptr
	var ofProgram bool
	self, _ := os.Executable()
	for line := range strings.Lines(string(listed)) {
		fields := strings.Fields(line)
		switch {
		case len(fields) < 2:
		case !strings.HasSuffix(fields[0], ":"):
			_, err := fmt.Sscanf(fields[0], "%x-%x", &from, &to)
			ofProgram = err == nil && !strings.Contains(fields[1], "w") && strings.HasSuffix(line, " "+self+"\n") && self != ""
		case fields[0] == "Anonymous:" || fields[0] == "Swap:": // Such pages differ from the file, as those that a loader relocates do.
			ofProgram = ofProgram && fields[1] == "0"
		case fields[0] == "VmFlags:" && ofProgram: // It is the last line about a mapping.
			_, _, _ = unix.Syscall(unix.SYS_MADVISE, from, to-from, unix.MADV_DONTNEED) // It is only advice.
		}
	}
}
