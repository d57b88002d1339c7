//go:build !linux

package main

import (
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

var errNeedsLinux = errors.New("proxies are measured only on Linux, which can pin them to a core; give --parts decision,memory")

const (
	startProfile, stopProfile = syscall.Signal(0), syscall.Signal(0)
	holdStill, goOn           = syscall.Signal(0), syscall.Signal(0)
)

func keepToCore(int) (func(), error)             { return nil, errNeedsLinux }
func sleepUntil(time.Time)                       {}
func allowedCores() ([]int, error)               { return nil, errNeedsLinux }
func usageOf([]*process) (usage, error)          { return usage{}, errNeedsLinux }
func cpuOf(...*process) ([]time.Duration, error) { return nil, errNeedsLinux }
func tieToParent(*exec.Cmd)                      {}
func describeHardware() string                   { return fmt.Sprintf("%d cores", runtime.NumCPU()) }
