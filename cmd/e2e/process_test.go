//go:build unix

// Package e2e tests the built falaj binary as an operator runs it, on loopback.
package e2e

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

var binary string

func TestMain(m *testing.M) {
	folder, err := os.MkdirTemp("", "falaj-e2e-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(folder)
	binary = filepath.Join(folder, "falaj")
	if output, err := exec.Command("go", "build", "-o", binary, "github.com/falaj-gateway/falaj/cmd/falaj").CombinedOutput(); err != nil {
		panic(string(output))
	}
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func needs(t *testing.T, program string) string {
	t.Helper()
	for _, name := range []string{program, "/usr/sbin/" + program} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Skipf("%s is not installed", program)
	return ""
}

// eventually waits for what another process does in real time.
func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	poll, deadline := time.NewTicker(5*time.Millisecond), time.After(time.Minute)
	defer poll.Stop()
	for !done() {
		select {
		case <-poll.C:
		case <-deadline:
			t.Fatal("timed out waiting until ", what)
		}
	}
}

// process is a child whose output comes through a pipe, so that it can log while its disk fails.
type process struct {
	t      *testing.T
	cmd    *exec.Cmd
	exited chan struct{}

	mu      sync.Mutex
	printed bytes.Buffer
}

func start(t *testing.T, program string, arguments ...string) *process {
	t.Helper()
	p := &process{t: t, cmd: exec.Command(program, arguments...), exited: make(chan struct{})}
	p.cmd.Stdout, p.cmd.Stderr = p, p
	p.cmd.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	check(t, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait()
		close(p.exited)
	}()
	t.Cleanup(func() {
		p.stop(syscall.SIGKILL)
		if strings.Contains(p.output(), "DATA RACE") || strings.Contains(p.output(), "panic") {
			t.Error("the process raced or panicked")
		}
		if t.Failed() {
			t.Logf("%s printed:\n%s", p.cmd, p.output())
		}
	})
	return p
}

func (p *process) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.printed.Write(data)
}

func (p *process) output() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.printed.String()
}

// await returns the last group of a pattern, once the process has printed it.
func (p *process) await(pattern string) string {
	p.t.Helper()
	var match []string
	eventually(p.t, "the process prints "+pattern, func() bool {
		var exited bool
		select {
		case <-p.exited:
			exited = true
		default:
		}
		if match = regexp.MustCompile(pattern).FindStringSubmatch(p.output()); match == nil && exited {
			p.t.Fatalf("the process ended without printing %s", pattern)
		}
		return match != nil
	})
	return match[len(match)-1]
}

func (p *process) signal(signal syscall.Signal) { _ = p.cmd.Process.Signal(signal) }

func (p *process) wait() (status int) {
	<-p.exited
	return p.cmd.ProcessState.ExitCode()
}

func (p *process) stop(signal syscall.Signal) (status int) {
	p.signal(signal)
	return p.wait()
}

// deployment is a policy file and a data folder, and the process that serves them.
type deployment struct {
	*process
	t                *testing.T
	config, data     string
	gateway, console string
	client           *http.Client
	// env is added to the environment of the process.
	env []string
}

// newDeployment writes a policy with the tenants t0 to t7, whose keys are keyOf their number.
func newDeployment(t *testing.T, upstream, classes string) *deployment {
	folder := t.TempDir()
	d := &deployment{t: t, config: filepath.Join(folder, "policy.yaml"), data: filepath.Join(folder, "data")}
	d.client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}}
	t.Cleanup(d.client.CloseIdleConnections)
	d.write(upstream, classes)
	return d
}

func keyOf(tenant int) string { return fmt.Sprint("sk_existing_secret_", tenant) }

func (d *deployment) write(upstream, classes string) {
	d.writeWith(fmt.Sprintf("upstream: %q, approval: none", upstream), classes)
}

func (d *deployment) writeWith(settings, classes string) {
	policy := fmt.Sprintf("deployment: {%s}\nclasses:\n%s\ntenants:\n", settings, classes)
	for tenant := range 8 {
		policy += fmt.Sprintf("  t%d: {keys: [{name: backend, sha256: \"%x\"}]}\n", tenant, sha256.Sum256([]byte(keyOf(tenant))))
	}
	check(d.t, os.WriteFile(d.config, []byte(policy), 0o600))
}

// launch gives the store a long timeout, so that a busy machine does not pass for an outage.
func (d *deployment) launch(flags ...string) *process {
	usual := []string{"serve", "--data", d.data, "--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0", "--store-timeout", "1m"}
	return start(d.t, "env", slices.Concat(d.env, []string{binary}, usual, flags)...)
}

func (d *deployment) serve(flags ...string) *deployment {
	d.t.Helper()
	return d.serveWith(append([]string{"--config", d.config}, flags...)...)
}

func (d *deployment) serveWith(flags ...string) *deployment {
	d.t.Helper()
	d.process = d.launch(flags...)
	d.awaitPorts()
	return d
}

func (d *deployment) awaitPorts() {
	d.t.Helper()
	d.gateway, d.console = d.await(`Gateway: (\S+),`), d.await(`Console: (\S+)\n`)
}

type answer struct {
	status int
	header http.Header
	body   string
}

func (d *deployment) fetch(method, url string, headers ...string) answer {
	return d.send(method, url, nil, headers...)
}

// send returns the status zero if there was no whole answer.
func (d *deployment) send(method, url string, content io.Reader, headers ...string) answer {
	request := must(http.NewRequestWithContext(d.t.Context(), method, url, content))
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := d.client.Do(request)
	if err != nil {
		return answer{body: err.Error()}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return answer{body: err.Error()}
	}
	return answer{response.StatusCode, response.Header, string(body)}
}

func (d *deployment) call(tenant int, method, path string) answer {
	return d.fetch(method, d.gateway+path, "X-API-Key", keyOf(tenant))
}

func (d *deployment) admits(want, tries, tenant int, method, path string) {
	d.t.Helper()
	got := 0
	for range tries {
		if d.call(tenant, method, path).status == http.StatusOK {
			got++
		}
	}
	if got != want {
		d.t.Fatalf("%d of %d calls to %s were admitted, want %d", got, tries, path, want)
	}
}

func upstream(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

func ok(http.ResponseWriter, *http.Request) {}
