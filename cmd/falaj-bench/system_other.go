//go:build !linux

package main

import (
	"errors"
	"fmt"
	"os/exec"
	"runtime"
)

var errNeedsLinux = errors.New("proxies are measured only on Linux, which can pin them to a core; give --parts decision,memory")

func allowedCores() ([]int, error)      { return nil, errNeedsLinux }
func usageOf([]*process) (usage, error) { return usage{}, errNeedsLinux }
func tieToParent(*exec.Cmd)             {}
func describeHardware() string          { return fmt.Sprintf("%d cores", runtime.NumCPU()) }
