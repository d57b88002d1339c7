package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
)

// release is set by the linker for a release build.
var release string

type versionCommand struct {
	JSON bool `help:"Report as JSON."`
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return cmp.Or(release, info.Main.Version)
	}
	return release
}

func (c *versionCommand) Run() error {
	platform := runtime.GOOS + "/" + runtime.GOARCH
	if c.JSON {
		return printJSON(map[string]string{"version": version(), "go": runtime.Version(), "platform": platform})
	}
	fmt.Println("falaj", version(), runtime.Version(), platform)
	return nil
}
