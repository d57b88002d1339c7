package main

import (
	"fmt"
	"os/exec"
	"runtime"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

func allowedCores() (cores []int, err error) {
	var allowed unix.CPUSet
	err = unix.SchedGetaffinity(0, &allowed)
	for core := 0; len(cores) < allowed.Count(); core++ {
		if allowed.IsSet(core) {
			cores = append(cores, core)
		}
	}
	return cores, err
}

// tieToParent has the kernel end a child even if this process is killed outright.
func tieToParent(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }

func usageOf(processes []*process) (total usage, err error) {
	for _, p := range processes {
		proc, err := procfs.NewProc(p.cmd.Process.Pid)
		if err != nil {
			return total, fmt.Errorf("%s has ended: %w", p.name, err)
		}
		stat, err := proc.Stat()
		if err != nil {
			return total, err
		}
		total.cpu += time.Duration(stat.CPUTime() * float64(time.Second))
		total.residentBytes += int64(stat.ResidentMemory())
	}
	return total, nil
}

// describeHardware leaves out what the kernel does not tell.
func describeHardware() string {
	text := fmt.Sprintf("%d cores", runtime.NumCPU())
	if proc, err := procfs.NewDefaultFS(); err == nil {
		if cpus, err := proc.CPUInfo(); err == nil && len(cpus) > 0 && cpus[0].ModelName != "" {
			text += " of " + cpus[0].ModelName
		}
		if memory, err := proc.Meminfo(); err == nil && memory.MemTotalBytes != nil {
			text += fmt.Sprintf(", %.0f GiB", float64(*memory.MemTotalBytes)/(1<<30))
		}
	}
	var kernel unix.Utsname
	if unix.Uname(&kernel) == nil {
		text += ", Linux " + unix.ByteSliceToString(kernel.Release[:])
	}
	return text
}
