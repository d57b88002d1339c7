//go:build falaj_profile && unix

package main

import (
	"errors"
	"log"
	"os"
	"os/signal"
	"runtime/pprof"
	"syscall"
)

// The benchmark builds with this tag to gather profiles, so that a release needs no way to give one.
// The CPU is profiled from each SIGUSR1 to the next SIGUSR2, into the folder that FALAJ_PROFILES names.
func init() {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, syscall.SIGUSR1, syscall.SIGUSR2)
	go func() {
		for got := range signals {
			if got != syscall.SIGUSR1 {
				continue
			}
			if err := profileUntil(signals); err != nil {
				log.Print("no profile was written: ", err)
			}
		}
	}()
}

// profileUntil gives the file its ending only when it is whole.
func profileUntil(stop <-chan os.Signal) error {
	file, err := os.CreateTemp(os.Getenv("FALAJ_PROFILES"), "cpu-")
	if err != nil {
		return err
	}
	if err := pprof.StartCPUProfile(file); err != nil {
		return errors.Join(err, file.Close())
	}
	<-stop
	pprof.StopCPUProfile()
	return errors.Join(file.Close(), os.Rename(file.Name(), file.Name()+".pprof"))
}
