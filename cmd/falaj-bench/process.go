package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// program is something to run, and how to ask it for its version.
type program struct{ path, versionFlag string }

var (
	taskset     = program{"taskset", ""}
	wrk         = program{"wrk", "-v"}
	nginx       = program{"nginx", "-v"}
	haproxy     = program{"haproxy", "-v"}
	traefik     = program{"traefik", "version"}
	redisServer = program{"redis-server", "--version"}
)

var errNotInstalled = errors.New("is not installed")

var versionNumber = regexp.MustCompile(`\d+(\.\d+)+`)

func (p program) version(ctx context.Context) string {
	said, _ := exec.CommandContext(ctx, p.path, p.versionFlag).CombinedOutput() // wrk answers, then fails.
	return cmp.Or(string(versionNumber.Find(said)), "unknown")
}

// pinned runs a command on some cores, listed as for taskset. It inherits only the PATH, so that no setting of the
// caller's, such as GOGC, changes what is measured.
func pinned(ctx context.Context, cores string, command ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, taskset.path, append([]string{"-c", cores}, command...)...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH")}
	tieToParent(cmd)
	return cmd
}

// process is a server that a rig started. None has workers that outlive its ending.
type process struct {
	name, log string
	cmd       *exec.Cmd
	ending    os.Signal
	exited    chan struct{}
}

const startTimeout = time.Minute

// start runs a server, and returns once it listens on address.
func (r *rig) start(ctx context.Context, cores, address string, command []string) (*process, error) {
	if r.unwritten != nil {
		return nil, r.unwritten
	}
	log, err := os.CreateTemp(r.dir, "*.log")
	if err != nil {
		return nil, err
	}
	defer log.Close()
	p := &process{name: filepath.Base(command[0]), log: log.Name(), cmd: pinned(ctx, cores, command...), ending: os.Kill, exited: make(chan struct{})}
	p.cmd.Stdout, p.cmd.Stderr = log, log
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	r.started = append(r.started, p)
	go func() {
		_ = p.cmd.Wait() // A server only ever ends by failing or by being killed.
		close(p.exited)
	}()
	for deadline := time.Now().Add(startTimeout); time.Now().Before(deadline) && pause(ctx, 20*time.Millisecond) == nil; {
		select {
		case <-p.exited:
			return nil, errors.Join(fmt.Errorf("%s ended at once", p.name), r.lastWords())
		default:
		}
		if conn, err := net.DialTimeout("tcp", address, time.Second); err == nil {
			return p, conn.Close()
		}
	}
	return nil, errors.Join(fmt.Errorf("%s did not start to listen", p.name), r.lastWords())
}

func (r *rig) stop() {
	for _, p := range slices.Backward(r.started) {
		_ = p.cmd.Process.Signal(p.ending) // It fails only for one that has ended.
		<-p.exited
	}
	_ = os.RemoveAll(r.dir) // Else it goes with the scratch folder.
}

// stopAll passes over those that are nil.
func stopAll(rigs []*rig) {
	for _, r := range rigs {
		if r != nil {
			r.stop()
		}
	}
}

// lastWords is the end of the newest process's log, to explain a failure; nil if it said nothing.
func (r *rig) lastWords() error {
	p := r.started[len(r.started)-1]
	log, err := os.ReadFile(p.log)
	if err != nil || len(log) == 0 {
		return err
	}
	return fmt.Errorf("%s's log ends: %s", p.name, strings.TrimSpace(string(log[max(0, len(log)-400):])))
}

// freeAddresses finds distinct loopback addresses that nothing listens on.
func freeAddresses(addresses ...*string) error {
	for _, address := range addresses {
		port, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return err
		}
		defer port.Close()
		*address = port.Addr().String()
	}
	return nil
}

func pause(ctx context.Context, length time.Duration) error {
	select {
	case <-time.After(length):
	case <-ctx.Done():
	}
	return ctx.Err()
}

// usage is what some processes and their workers have spent so far, in the kernel too, and what they hold now and held at most.
type usage struct {
	cpu                      time.Duration
	residentBytes, peakBytes int64
}
