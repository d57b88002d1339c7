package main

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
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

// keepToCore moves this program's threads, and so those that they start, to one core.
func keepToCore(core int) (release func(), err error) {
	var before, one unix.CPUSet
	one.Set(core)
	if err := unix.SchedGetaffinity(0, &before); err != nil {
		return nil, err
	}
	move := func(to *unix.CPUSet) error {
		threads, err := procfs.AllThreads(os.Getpid())
		for _, thread := range threads {
			_ = unix.SchedSetaffinity(thread.PID, to) // It may have ended.
		}
		return err
	}
	// One processor is for the goroutine that sleepUntil holds.
	processors := runtime.GOMAXPROCS(2)
	return func() {
		_ = move(&before) // The same call has worked once.
		runtime.GOMAXPROCS(processors)
	}, move(&one)
}

// sleepUntil is finer than Go's timers, which round up to a millisecond.
func sleepUntil(at time.Time) {
	for time.Until(at) > 0 {
		_ = unix.Nanosleep(new(unix.NsecToTimespec(int64(time.Until(at)))), nil) // If it is interrupted, it goes round.
	}
}

const (
	startProfile = syscall.SIGUSR1
	stopProfile  = syscall.SIGUSR2
	holdStill    = syscall.SIGSTOP
	goOn         = syscall.SIGCONT
)

// tieToParent has the kernel end a child even if this process is killed outright.
func tieToParent(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }

// ticksPerSecond is the unit of the times in /proc, on every platform that Go supports.
const ticksPerSecond = 100

// cpuOf is the CPU of usageOf to the nanosecond, but for workers that have ended. A nil process has none.
func cpuOf(processes ...*process) (each []time.Duration, err error) {
	all, err := procfs.AllProcs()
	each = make([]time.Duration, len(processes))
	for _, proc := range all {
		stat, err := proc.Stat()
		i := slices.IndexFunc(processes, func(p *process) bool {
			return p != nil && (p.cmd.Process.Pid == stat.PID || p.cmd.Process.Pid == stat.PPID)
		})
		var spent unix.Timespec
		if clock := int32(^proc.PID<<3 | 2); err == nil && i >= 0 && unix.ClockGettime(clock, &spent) == nil { // as clock_getcpuclockid makes it
			each[i] += time.Duration(spent.Nano()) + time.Duration(stat.CUTime+stat.CSTime)*time.Second/ticksPerSecond
		}
	}
	return each, err
}

func usageOf(processes []*process) (total usage, err error) {
	all, err := procfs.AllProcs()
	if err != nil {
		return total, err
	}
	for _, proc := range all {
		stat, err := proc.Stat()
		if err != nil || !slices.ContainsFunc(processes, func(p *process) bool { return p.cmd.Process.Pid == stat.PID || p.cmd.Process.Pid == stat.PPID }) {
			continue
		}
		total.cpu += time.Duration(int(stat.UTime+stat.STime)+stat.CUTime+stat.CSTime) * time.Second / ticksPerSecond
		total.residentBytes += int64(stat.ResidentMemory())
		if status, err := proc.NewStatus(); err == nil {
			total.peakBytes += int64(status.VmHWM)
		}
	}
	for _, p := range processes {
		select {
		case <-p.exited:
			return total, fmt.Errorf("%s has ended", p.name)
		default:
		}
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
