package servertest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

// Redis is a redis-server process on loopback, which ends with its test. It saves nothing unless
// told to SAVE.
type Redis struct {
	// URL is what --redis takes.
	URL  string
	Port int

	t         testing.TB
	dir       string
	arguments []string
	// login is what redis-cli needs to be let in.
	login   []string
	process *exec.Cmd
	exited  chan struct{}
}

// StartRedis starts a single server, with any further lines of redis.conf.
func StartRedis(t testing.TB, settings ...string) *Redis {
	t.Helper()
	r := newRedis(t)
	r.configure(settings...)
	return r
}

func newRedis(t testing.TB) *Redis {
	t.Helper()
	if _, err := exec.LookPath("redis-server"); err != nil {
		t.Skip("redis-server is not installed")
	}
	r := &Redis{t: t, dir: t.TempDir(), Port: redisPort(t)}
	r.URL = "redis://" + r.Address()
	t.Cleanup(r.Kill)
	return r
}

// redisPort finds a free port below the range that the kernel gives to outgoing connections, so
// that it is still free when a killed server starts again.
func redisPort(t testing.TB) int {
	t.Helper()
	for range 1000 {
		port := 10000 + int(time.Now().UnixNano()%20011)
		if listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port)); err == nil {
			listener.Close()
			return port
		}
	}
	t.Fatal("no free port")
	return 0
}

func (r *Redis) configure(settings ...string) {
	r.t.Helper()
	lines := append([]string{"bind 127.0.0.1", fmt.Sprint("port ", r.Port), `save ""`, "logfile redis.log"}, settings...)
	path := filepath.Join(r.dir, "redis.conf")
	if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o600); err != nil {
		r.t.Fatal(err)
	}
	r.arguments = append([]string{path}, r.arguments...)
	r.Start()
}

// Address is the host and port.
func (r *Redis) Address() string { return "127.0.0.1:" + strconv.Itoa(r.Port) }

// Start starts a killed server again, empty or from its last SAVE, and waits until it answers.
func (r *Redis) Start() {
	r.t.Helper()
	process, exited := exec.Command("redis-server", r.arguments...), make(chan struct{})
	process.Dir, process.SysProcAttr = r.dir, redisDiesWithParent()
	if err := process.Start(); err != nil {
		r.t.Fatal(err)
	}
	r.process, r.exited = process, exited
	go func() {
		defer close(exited)
		_ = process.Wait() // It only ever ends by being killed.
	}()
	r.Await("PONG", "PING")
}

// Kill ends the server as kill -9 does.
func (r *Redis) Kill() {
	if r.process != nil {
		_ = r.process.Process.Kill() // It may have ended already.
		<-r.exited
		r.process = nil
	}
}

// Restart kills the server and starts it again.
func (r *Redis) Restart() {
	r.t.Helper()
	r.Kill()
	r.Start()
}

// Flush empties the server and keeps its connections.
func (r *Redis) Flush() { r.Do("FLUSHALL") }

// Do runs a command and returns what redis-cli prints. An error from Redis fails the test.
func (r *Redis) Do(command ...string) string {
	r.t.Helper()
	answer, err := r.try(command)
	if err != nil {
		r.t.Fatalf("%v: %v: %s", command, err, answer)
	}
	return answer
}

func (r *Redis) try(command []string) (string, error) {
	arguments := append([]string{"-e", "-h", "127.0.0.1", "-p", strconv.Itoa(r.Port)}, r.login...)
	answer, err := exec.Command("redis-cli", append(arguments, command...)...).CombinedOutput()
	return strings.TrimSpace(string(answer)), err
}

// Await repeats a command until its answer contains want.
func (r *Redis) Await(want string, command ...string) {
	r.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(25 * time.Millisecond) {
		answer, _ := r.try(command) // A server that is not up yet is asked again.
		if strings.Contains(answer, want) {
			return
		}
		select {
		case <-r.exited:
		default:
			if time.Now().Before(deadline) {
				continue
			}
		}
		log, _ := os.ReadFile(filepath.Join(r.dir, "redis.log"))
		r.t.Fatalf("%v never answered %q, but %q\n%s", command, want, answer, log)
	}
}
