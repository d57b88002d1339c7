//go:build linux && trial

package e2e

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

const (
	// A server that passes capMiB of resident memory is killed, and fails its trial.
	capMiB = 768
	// A flood is of more connections than the server has room for.
	room, flood = 4000, 6000
)

const overloadClasses = `
  reads: {routes: ["GET /items/{id}"]}
  public: {routes: ["GET /public/{rest...}"], public: true, limits: {ip: {rate: 10/h}}}
  imports: {routes: [POST /imports], bounds: {body: 1MiB, records: {path: items, max: 5}}}
  hung: {routes: [GET /hang/briefly], bounds: {timeout: 500ms}}
  bounded: {routes: [GET /endless/bounded], bounds: {response: 5MiB}}
  paid: {routes: [POST /endless/paid], spend: {reserve: 0.25, cost_path: cost, deadline: 2s}}`

// overloaded is a deployment in which tenant 0 and strangers misbehave, while tenant 1, at the same
// address, must get every answer.
type overloaded struct {
	*deployment
	mu   sync.Mutex
	seen map[string]int
}

func misbehavingService(w http.ResponseWriter, r *http.Request) {
	switch {
	case strings.HasPrefix(r.URL.Path, "/hang"):
		<-r.Context().Done()
	case r.URL.Path == "/endless/headers":
		c, _, _ := http.NewResponseController(w).Hijack()
		defer c.Close()
		_, _ = io.Copy(c, io.MultiReader(strings.NewReader("HTTP/1.1 200 OK\r\nLong: a"), endless{}))
	case strings.HasPrefix(r.URL.Path, "/endless"):
		_, _ = io.Copy(w, endless{})
	default:
		_, _ = io.Copy(io.Discard, r.Body)
	}
}

type endless struct{}

func (endless) Read(into []byte) (int, error) {
	for i := range into {
		into[i] = ' '
	}
	return len(into), nil
}

// overload runs a trial, and requires each of the outcomes that it names to have been seen.
func overload(t *testing.T, trial func(*overloaded), outcomes ...string) {
	api := upstream(t, misbehavingService)
	o := &overloaded{deployment: watched(newDeployment(t, api, "")), seen: map[string]int{}}
	o.writeWith(fmt.Sprintf("upstream: %q, trusted_proxies: [127.0.0.1/32]", api), overloadClasses)
	o.serve("--max-connections", fmt.Sprint(room))

	var watchers sync.WaitGroup
	var ended atomic.Bool
	var peakMiB, served int
	var slowest time.Duration
	watchers.Go(func() {
		for ; !ended.Load(); time.Sleep(10 * time.Millisecond) {
			if peakMiB = max(peakMiB, o.residentMiB()); peakMiB > capMiB {
				t.Errorf("the server took %d MiB", peakMiB)
				o.signal(syscall.SIGKILL)
				return
			}
		}
	})
	watchers.Go(func() {
		neighbour := *o.deployment
		neighbour.client = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: time.Minute}
		for last := false; !last; time.Sleep(20 * time.Millisecond) {
			began := time.Now()
			last = ended.Load()
			if got := neighbour.call(1, "GET", "/items/7"); got.status != http.StatusOK {
				t.Errorf("the other tenant got %d %s", got.status, got.body)
				return
			}
			served, slowest = served+1, max(slowest, time.Since(began))
		}
	})
	defer func() {
		ended.Store(true)
		watchers.Wait()
		t.Logf("%v; at most %d MiB; the other tenant had %d answers, the slowest in %v", o.seen, peakMiB, served, slowest.Round(time.Millisecond))
	}()
	trial(o)
	for _, outcome := range outcomes {
		if o.seen[outcome] == 0 {
			t.Errorf("nothing ended in %s", outcome)
		}
	}
}

func (o *overloaded) saw(outcome string, count int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.seen[strings.TrimSpace(outcome)] += count
}

func (o *overloaded) got(a answer) { o.saw(fmt.Sprint(a.status, " ", a.header.Get("Falaj-Reason")), 1) }

func (o *overloaded) dial(url string) net.Conn {
	c, err := net.Dial("tcp", strings.TrimPrefix(url, "http://"))
	check(o.t, err)
	o.t.Cleanup(func() { _ = c.Close() })
	return c
}

// hold opens connections that send some text and then nothing, and notes what has become of them.
func (o *overloaded) hold(url string, count int, text string) {
	held := make([]net.Conn, count)
	for i := range held {
		held[i] = o.dial(url)
		_, _ = io.WriteString(held[i], text) // It may have been closed already.
	}
	time.Sleep(2 * time.Second)
	var readers sync.WaitGroup
	for _, c := range held {
		readers.Go(func() {
			_ = c.SetReadDeadline(time.Now().Add(time.Second))
			o.readAnswer(bufio.NewReaderSize(c, 512))
		})
	}
	readers.Wait()
}

func (o *overloaded) readAnswer(from *bufio.Reader) (body io.ReadCloser) {
	_, err := from.Peek(1)
	if timeout, is := err.(net.Error); is && timeout.Timeout() { //nolint:errorlint // A socket's error is not wrapped.
		o.saw("open", 1)
		return nil
	}
	got, err := http.ReadResponse(from, nil)
	if err != nil {
		o.saw("closed", 1)
		return nil
	}
	o.got(answer{status: got.StatusCode, header: got.Header})
	return got.Body
}

func inParallel(callers, each int, call func(number int)) {
	var all sync.WaitGroup
	for caller := range callers {
		all.Go(func() {
			for i := range each {
				call(caller*each + i)
			}
		})
	}
	all.Wait()
}

// head is that of a request by tenant 0.
func head(line, more string) string {
	return line + " HTTP/1.1\r\nHost: api\r\nX-API-Key: " + keyOf(0) + "\r\n" + more + "\r\n"
}

func TestOverloadByConnections(t *testing.T) {
	var fields strings.Builder
	for i := range 6000 {
		fmt.Fprintf(&fields, "%x:\r\n", i)
	}
	for _, c := range [][3]string{
		{"idle", "", "closed"},
		{"slow headers", "GET / HTTP/1.1\r\nHost:", "closed"},
		{"long slow headers", "GET / HTTP/1.1\r\n" + fields.String(), "closed"},
		{"slow bodies", head("POST /upload", "Content-Length: 30000\r\n") + "begun", "closed"},
		{"slow inspected bodies", head("POST /imports", "Content-Length: 900000\r\n") + `{"items":`, "503 capacity_exhausted"},
		{"an upstream that hangs", head("GET /hang", ""), "503 capacity_exhausted"},
	} {
		t.Run(c[0], func(t *testing.T) { overload(t, func(o *overloaded) { o.hold(o.gateway, flood, c[1]) }, c[2]) })
	}
	t.Run("streams", func(t *testing.T) {
		overload(t, func(o *overloaded) {
			caller, transport := *o.deployment, &http.Transport{Protocols: new(http.Protocols)}
			transport.Protocols.SetUnencryptedHTTP2(true)
			caller.client = &http.Client{Transport: transport, Timeout: 8 * time.Second}
			inParallel(flood, 1, func(number int) {
				time.Sleep(time.Duration(number) * 300 * time.Microsecond)
				o.got(caller.call(0, "GET", "/hang"))
			})
		}, "503 capacity_exhausted")
	})
}

// Each request has a new key, address and path.
func TestOverloadByMadeUpNames(t *testing.T) {
	const callers, most, batch = 4, 3_000_000, 100
	overload(t, func(o *overloaded) {
		deadline := time.Now().Add(50 * time.Second)
		inParallel(callers, 1, func(caller int) {
			c := o.dial(o.gateway)
			answers := bufio.NewReader(c)
			for n := caller; n < most && time.Now().Before(deadline); {
				var requests []byte
				for i := 0; i < batch; i, n = i+1, n+callers {
					path := "other"
					if i == 0 {
						path = "public"
					}
					requests = fmt.Appendf(requests, "GET /%s/%d HTTP/1.1\r\nHost: api\r\nX-Forwarded-For: 10.%d.%d.%d\r\nX-API-Key: made-up-%[2]d\r\n\r\n",
						path, n, byte(n>>16), byte(n>>8), byte(n))
				}
				must(c.Write(requests))
				for range batch {
					body := o.readAnswer(answers)
					if body == nil {
						return
					}
					_ = body.Close()
				}
			}
		})
	}, "401 unauthenticated")
}

func TestOverloadByBodies(t *testing.T) {
	var bomb bytes.Buffer
	packer := gzip.NewWriter(&bomb)
	must(io.CopyN(packer, endless{}, 100<<20))
	check(t, packer.Close())
	post := func(body string, headers ...string) func(*overloaded) {
		return func(o *overloaded) {
			inParallel(32, 10, func(int) {
				o.got(o.send("POST", o.gateway+"/imports", strings.NewReader(body), append([]string{"X-API-Key", keyOf(0)}, headers...)...))
			})
		}
	}
	t.Run("900 MiB compressed", func(t *testing.T) {
		overload(t, post(strings.Repeat(bomb.String(), 9), "Content-Encoding", "gzip", "Content-Type", "application/json"), "413 body_too_large")
	})
	t.Run("deep JSON", func(t *testing.T) {
		overload(t, post(strings.Repeat(`{"a":`, 200_000), "Content-Type", "application/json"), "400 bad_request")
	})
}

func TestOverloadByAnswers(t *testing.T) {
	overload(t, func(o *overloaded) {
		inParallel(8, 1, func(int) {
			o.got(o.call(0, "GET", "/hang/briefly"))
			o.got(o.call(0, "GET", "/endless/headers"))
			if o.call(0, "GET", "/endless/bounded").body == io.ErrUnexpectedEOF.Error() {
				o.saw("broken off", 1)
			}
		})
		paid := o.dial(o.gateway)
		must(io.WriteString(paid, head("POST /endless/paid", "Idempotency-Key: left\r\n")))
		must(io.CopyN(io.Discard, paid, 10<<20))
		check(t, paid.Close())
		eventually(t, "an answer that nobody reads is given up", func() bool { return o.operation(0, "left").State == "uncertain" })
		o.hold(o.gateway, 50, head("GET /endless/unread", ""))
	}, "504 upstream_timeout", "502 upstream_failed", "broken off")
}

func TestOverloadOfTheAdminPort(t *testing.T) {
	aliases := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for level := 1; level < 20; level++ {
		aliases += fmt.Sprintf("a%d: &a%[1]d [%s]\n", level, strings.Repeat(fmt.Sprintf("*a%d, ", level-1), 9))
	}
	for _, c := range [][3]string{
		{"YAML aliases", aliases + "classes: {a: {routes: *a19}}", "application/yaml"},
		{"deep YAML", strings.Repeat("[", 1<<20-1), "application/yaml"},
		{"deep JSON", strings.Repeat(`{"a":`, 200_000), "application/json"},
	} {
		t.Run(c[0], func(t *testing.T) {
			overload(t, func(o *overloaded) {
				inParallel(8, 1, func(int) {
					o.got(o.send("PUT", o.console+"/api/v1/policy", strings.NewReader(c[1]), "Authorization", "Bearer "+adminToken, "Content-Type", c[2]))
				})
			}, "422")
		})
	}
	t.Run("endless uploads", func(t *testing.T) {
		overload(t, func(o *overloaded) {
			upload := func(path, headers string) {
				c := o.dial(o.console)
				go func() {
					_, _ = io.Copy(c, io.MultiReader(strings.NewReader(head("POST "+path, headers+"Content-Length: 100000000000\r\n")), endless{}))
				}()
				o.readAnswer(bufio.NewReader(c))
			}
			const form = "Content-Type: application/x-www-form-urlencoded\r\n"
			inParallel(100, 1, func(int) {
				upload("/sign-in", form)
				upload("/import", form)
				upload("/api/v1/tenants/import", "")
			})
			inParallel(8, 1, func(int) {
				upload("/api/v1/tenants/import", "Authorization: Bearer "+adminToken+"\r\nContent-Type: text/csv\r\n")
			})
		}, "413", "401", "303")
	})
	t.Run("sign-in flood", func(t *testing.T) {
		overload(t, func(o *overloaded) {
			inParallel(200, 10, func(number int) {
				form := strings.NewReader(fmt.Sprint("password=not-the-password&name=user", number))
				o.got(o.send("POST", o.console+"/sign-in", form, "Content-Type", "application/x-www-form-urlencoded"))
			})
		}, "429")
	})
	t.Run("idle", func(t *testing.T) {
		overload(t, func(o *overloaded) {
			o.hold(o.console, flood, "")
			o.api("GET /status", "")
		}, "closed")
	})
}
