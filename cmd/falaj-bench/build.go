package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

const (
	falajPackage = "github.com/falaj-gateway/falaj/cmd/falaj"
	// profileTag adds to Falaj the code that writes profiles, which no release has.
	profileTag = "falaj_profile"
)

func goCommand(ctx context.Context, args ...string) error {
	command := exec.CommandContext(ctx, "go", args...)
	command.Env = append(os.Environ(), "CGO_ENABLED=0")
	_, err := command.Output() // It keeps what goes to standard error.
	if failed, is := errors.AsType[*exec.ExitError](err); is {
		err = fmt.Errorf("go %s: %w: %s", args[0], err, failed.Stderr)
	}
	return err
}

// buildFalaj builds the binary as a release does.
func (b *bench) buildFalaj(ctx context.Context) error {
	binary, tags := filepath.Join(b.scratch, falajName), ""
	if b.Profile != "" {
		tags = profileTag
	}
	b.say("building falaj")
	if err := goCommand(ctx, "build", "-trimpath", "-ldflags=-s -w", "-tags="+tags, "-o", binary, falajPackage); err != nil {
		return fmt.Errorf("falaj cannot be built; run this in a clone of its repository: %w", err)
	}
	b.Binary = binary
	return nil
}

// profile has Falaj profile itself until the function that it returns is called, if the run gathers profiles.
func (r *rig) profile() (stop func()) {
	if r.profiles == "" || !r.contender.ours {
		return func() {}
	}
	// A signal fails only for a process that has ended, which the round reports.
	_ = r.server.cmd.Process.Signal(startProfile)
	return func() {
		_ = r.server.cmd.Process.Signal(stopProfile)
		time.Sleep(settle)
	}
}

// mergeProfiles joins the profiles of all rounds in one file.
func (b *bench) mergeProfiles(ctx context.Context) error {
	rounds, _ := filepath.Glob(filepath.Join(b.scratch, "*.pprof")) // A pattern that is wrong finds none.
	if len(rounds) == 0 {
		return errors.New("no round left a profile; give --parts proxy, and no --binary unless it was built with -tags=" + profileTag)
	}
	return goCommand(ctx, append([]string{"tool", "pprof", "-proto", "-symbolize=none", "-output", b.Profile}, rounds...)...)
}
