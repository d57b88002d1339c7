//go:build unix

package e2e

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/falaj-gateway/falaj/web/client"
)

const clientClasses = `
  paced: {routes: [/paced], limits: {tenant: {rate: 1/2s}}}
  burst: {routes: ["/burst/{id}"], limits: {tenant: {rate: 50/s}}}
  paid: {routes: [POST /paid], spend: {reserve: 0.25}}
  shapes:
    routes: [/shapes]
    limits: {tenant: {rate: 60/h, burst: 5, concurrency: 2}, key: {rate: 3/1500ms}}
plans:
  metered: {quota: 100/day}`

// callers is a gateway, and a folder with the npm packages and the packed client installed.
type callers struct {
	*deployment
	folder string
	// runs counts the API's requests by tenant and path.
	runs sync.Map
}

func TestClients(t *testing.T) {
	t.Parallel()
	needs(t, "curl")
	needs(t, "node")
	needs(t, "npm")
	c := &callers{folder: t.TempDir()}
	c.install(t)
	c.deployment = newDeployment(t, upstream(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "run ", c.runsOf(r.Header.Get("Falaj-Tenant"), r.URL.Path).Add(1))
	}), clientClasses)
	policy := strings.Replace(string(must(os.ReadFile(c.config))), "t7: {", "t7: {plan: metered, ", 1)
	check(t, os.WriteFile(c.config, []byte(policy), 0o600))
	c.serve()

	// These mostly wait, so they run together however few processors there are.
	var tests sync.WaitGroup
	for name, test := range map[string]func(*testing.T){
		"curl": c.withCurl, "go-retryablehttp": c.withRetryableHTTP, "got": c.withGot,
		"structured fields": c.readFields, "lost answers": c.loseAnswers,
		"Go burst": c.burstInGo, "TypeScript burst": c.burstInTypeScript,
	} {
		tests.Go(func() { t.Run(name, test) })
	}
	tests.Wait()
}

func (c *callers) runsOf(tenant, path string) *atomic.Int64 {
	runs, _ := c.runs.LoadOrStore(tenant+path, new(atomic.Int64))
	return runs.(*atomic.Int64)
}

func (c *callers) run(t *testing.T, program string, arguments ...string) string {
	t.Helper()
	var complaints strings.Builder
	command := exec.CommandContext(t.Context(), program, arguments...)
	command.Dir, command.Stderr = c.folder, &complaints
	said, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v: %s%s", command, err, said, &complaints)
	}
	return strings.TrimSpace(string(said))
}

// install packs a copy of the client, which finds its compiler in the folder above it.
func (c *callers) install(t *testing.T) {
	const source = "../../web/client/typescript/"
	check(t, os.CopyFS(c.folder, os.DirFS("testdata/clients")))
	check(t, os.CopyFS(filepath.Join(c.folder, "client", "src"), os.DirFS(source+"src")))
	for _, name := range []string{"package.json", "tsconfig.json", "README.md", "LICENSE"} {
		check(t, os.WriteFile(filepath.Join(c.folder, "client", name), must(os.ReadFile(source+name)), 0o600))
	}
	install := []string{"install", "--prefer-offline", "--ignore-scripts", "--no-audit"}
	c.run(t, "npm", install...)
	tarball := c.run(t, "npm", "pack", "--silent", "./client")
	c.run(t, "npm", append(install, "./"+tarball)...)
	for _, name := range []string{"README.md", "LICENSE"} {
		_, err := os.Stat(filepath.Join(c.folder, "node_modules", "falaj-client", name))
		check(t, err)
	}
	c.run(t, "node_modules/.bin/tsc", "--noEmit", "--strict", "--skipDefaultLibCheck", "--module", "nodenext", "typed.ts")
}

// watched puts a proxy before the gateway, whose edit sees each answer and may lose it.
func (c *callers) watched(t *testing.T, edit func(*http.Response) error) string {
	return upstream(t, (&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(must(url.Parse(c.gateway))) }, Transport: c.client.Transport,
		ModifyResponse: edit,
		ErrorHandler:   func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
	}).ServeHTTP)
}

// waitsItsTurn has a client's first attempt find the rate used up. One that came back early would
// be refused again.
func (c *callers) waitsItsTurn(t *testing.T, tenant int, get func(url string) (status string)) {
	var first sync.Once
	var statuses []int
	var mu sync.Mutex
	proxy := httputil.NewSingleHostReverseProxy(must(url.Parse(c.gateway)))
	proxy.ModifyResponse = func(answer *http.Response) error {
		statuses = append(statuses, answer.StatusCode)
		return nil
	}
	status := get(upstream(t, func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		first.Do(func() { c.call(tenant, "GET", "/paced") })
		proxy.ServeHTTP(w, r)
	}) + "/paced")
	mu.Lock()
	defer mu.Unlock()
	if status != "200" || !slices.Equal(statuses, []int{429, 200}) {
		t.Errorf("the client ended with %s, after the answers %v", status, statuses)
	}
}

func (c *callers) withCurl(t *testing.T) {
	c.waitsItsTurn(t, 0, func(url string) string {
		return c.run(t, "curl", "--retry", "3", "-sS", "-o", "curl.out", "-w", "%{http_code}", "-H", "X-API-Key: "+keyOf(0), url)
	})
}

func (c *callers) withGot(t *testing.T) {
	c.waitsItsTurn(t, 1, func(url string) string { return c.run(t, "node", "call.js", "got", url, keyOf(1)) })
}

func (c *callers) withRetryableHTTP(t *testing.T) {
	c.waitsItsTurn(t, 2, func(url string) string {
		request := must(retryablehttp.NewRequest("GET", url, nil))
		request.Header.Set("X-API-Key", keyOf(2))
		answer, err := retryablehttp.NewClient().Do(request)
		check(t, err)
		defer answer.Body.Close()
		return fmt.Sprint(answer.StatusCode)
	})
}

func (c *callers) readFields(t *testing.T) {
	got := c.run(t, "node", "call.js", "fields", c.gateway+"/shapes", keyOf(7))
	for _, want := range []string{
		`["shapes",{"q":60,"w":3600,"falaj-burst":5}]`, `["shapes",{"r":4,"t":60}]`,
		`["shapes.slots",{"q":2,"qu":"concurrent-requests"}]`, `["shapes.slots",{"r":1}]`,
		`["shapes.key",{"q":3}]`, `["shapes.key",{"r":2,"t":1}]`,
		`["plan.quota",{"q":100,"w":86400}]`, `["plan.quota",{"r":99,"t":`,
	} {
		if !strings.Contains(got, want) {
			t.Errorf("%s is not in %s", want, got)
		}
	}
}

func sendInGo(through http.RoundTripper, method, url, key string, body io.Reader) string {
	request := must(http.NewRequest(method, url, body))
	request.Header.Set("X-API-Key", key)
	answer, err := (&http.Client{Transport: through}).Do(request)
	if failure, is := errors.AsType[*client.Error](err); is {
		return string(failure.Outcome)
	}
	defer answer.Body.Close()
	return string(must(io.ReadAll(answer.Body)))
}

func (c *callers) loseAnswers(t *testing.T) {
	for tenant, write := range map[int]func(url, key string) string{
		3: func(url, key string) string {
			return sendInGo(&client.Transport{}, "POST", url, key, strings.NewReader("Hello"))
		},
		4: func(url, key string) string { return c.run(t, "node", "call.js", "write", url, key) },
	} {
		for path, want := range map[string]string{"/paid": "run 1", "/unprotected": "unknown"} {
			var lost atomic.Bool
			got := write(c.watched(t, func(*http.Response) error {
				if !lost.Swap(true) {
					return io.ErrUnexpectedEOF
				}
				return nil
			})+path, keyOf(tenant))
			if runs := c.runsOf(fmt.Sprint("t", tenant), path).Load(); got != want || runs != 1 {
				t.Errorf("t%d's %s ended in %q after %d runs, want %q after one", tenant, path, got, runs, want)
			}
		}
	}
}

// burst logs the time, which a busy machine stretches. The clients' own tests bound it, on a fake clock.
func (c *callers) burst(t *testing.T, send func(url string) (took string)) {
	var refusals, admitted atomic.Int64
	took := send(c.watched(t, func(answer *http.Response) error {
		if answer.StatusCode == http.StatusOK {
			admitted.Add(1)
		} else {
			refusals.Add(1)
		}
		return nil
	}) + "/burst/")
	if t.Logf("%d refusals in %s", refusals.Load(), took); admitted.Load() != 500 || refusals.Load() > 50 {
		t.Errorf("%d of 500 calls were admitted, after %d refusals", admitted.Load(), refusals.Load())
	}
}

func (c *callers) burstInGo(t *testing.T) {
	c.burst(t, func(url string) string {
		transport, began := &client.Transport{}, time.Now()
		var calls sync.WaitGroup
		for i := range 500 {
			calls.Go(func() { sendInGo(transport, "GET", fmt.Sprint(url, i), keyOf(5), nil) })
		}
		calls.Wait()
		return time.Since(began).Round(time.Millisecond).String()
	})
}

func (c *callers) burstInTypeScript(t *testing.T) {
	c.burst(t, func(url string) string { return c.run(t, "node", "call.js", "burst", url, keyOf(6)) })
}
