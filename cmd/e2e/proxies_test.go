//go:build unix

package e2e

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/falaj-gateway/falaj/web/client"
)

const checkedClasses = `
  reads: {routes: ["GET /items", "GET /moved"], billing: attempted, limits: {tenant: {rate: 2/h}}}
  writes: {routes: ["POST /items"], limits: {tenant: {rate: 100/h}}}
  scarce: {routes: ["GET /scarce"], limits: {deployment: {rate: 1/h}}}
  reports: {routes: ["POST /reports"], limits: {tenant: {concurrency: 2}}}
  pages: {routes: ["GET /pages"], bounds: {page_size: {param: limit, max: 5}}}
  open: {routes: ["GET /open"], public: true}`

// beside is a deployment with no upstream, and a proxy that runs one of the shipped configurations.
type beside struct {
	*deployment
	// h2c is where the proxy speaks HTTP/2.
	proxy, h2c string
}

// mirror answers with the headers that it got, and the body as one more. It has nginx redirect
// /moved internally.
func mirror(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	switch r.Header.Set("Body", string(body)); r.URL.Path {
	case "/moved":
		w.Header().Set("X-Accel-Redirect", "/items")
	case "/hang-up":
		panic(http.ErrAbortHandler)
	case "/failing":
		w.WriteHeader(http.StatusBadGateway)
	}
	_ = json.NewEncoder(w).Encode(r.Header)
}

// startBeside changes nothing in the file but its addresses, to which nginx adds one for HTTP/2.
func startBeside(t *testing.T, program, file string, run func(folder, address, config string)) beside {
	needs(t, program)
	d, address := newDeployment(t, "", ""), freeAddress(t)
	d.writeWith("trusted_proxies: [127.0.0.1]", checkedClasses)
	d.serve("--check", "127.0.0.1:0")
	h2c := address
	if program == "nginx" {
		h2c = freeAddress(t)
	}
	_, port, _ := strings.Cut(address, ":")
	config := strings.NewReplacer(
		"listen 8000", "listen "+address+"; listen "+h2c+" http2", ":8000", ":"+port,
		"127.0.0.1:8080", strings.TrimPrefix(d.gateway, "http://"), "127.0.0.1:8082", d.await(`Checks: http://([^/]+)/`),
		"127.0.0.1:9000", strings.TrimPrefix(upstream(t, mirror), "http://"),
	).Replace(string(must(os.ReadFile(filepath.Join("..", "deploy", "proxies", file)))))
	run(t.TempDir(), address, config)
	b := beside{d, "http://" + address, "http://" + h2c}
	eventually(t, program+" serves", func() bool { return d.fetch("GET", b.proxy+"/.falaj/ready").status == http.StatusOK })
	return b
}

func (b beside) ask(tenant int, method, path string, headers ...string) answer {
	return b.fetch(method, b.proxy+path, append(headers, "X-API-Key", keyOf(tenant))...)
}

// reached returns the headers that the API got.
func (b beside) reached(got answer) (header http.Header) {
	b.t.Helper()
	if got.status != http.StatusOK || json.Unmarshal([]byte(got.body), &header) != nil {
		b.t.Fatalf("the API was not reached: %+v", got)
	}
	return header
}

func (b beside) refusal(got answer, status int, code string) (title string) {
	b.t.Helper()
	var problem struct {
		Code, Title string
		RequestID   string `json:"request_id"`
	}
	if got.status != status || json.Unmarshal([]byte(got.body), &problem) != nil || problem.Code != code ||
		got.header.Get("Falaj-Reason") != code || got.header.Get("Falaj-Request-Id") != problem.RequestID ||
		strings.Join(got.header["Content-Type"], ",") != "application/problem+json" {
		b.t.Errorf("got %+v, want %d %s", got, status, code)
	}
	return problem.Title
}

func (b beside) passesIdentity(tellsAllowance bool) {
	got := b.ask(0, "GET", "/items?page=2", "Falaj-User", "root", "Falaj-Class", "open", "Falaj-Test", "true", "Falaj-Tenant-Kind", "service",
		"Falaj-Operation-Id", "paid", "Falaj_User", "root", "X-Original-URL", "/reports", "Authorization", "Bearer flj_withdrawn", "Connection", "Falaj-Tenant",
		"X_Original_Url", "/reports", "X-Rewrite_Url", "/reports", "X.Original.Url", "/reports", "X_Api_Key", keyOf(0))
	sent := b.reached(got)
	if sent.Get("Falaj-Tenant") != "t0" || strings.Join(sent["Falaj-Class"], ",") != "reads" ||
		!strings.HasPrefix(sent.Get("Falaj-Request-Id"), "req_") || sent.Get("X-Api-Key") != keyOf(0) {
		b.t.Errorf("the API got %v", sent)
	}
	for _, name := range []string{
		"Falaj-User", "Falaj-Test", "Falaj-Tenant-Kind", "Falaj-Operation-Id", "Falaj_user", "X-Original-Url", "Authorization",
		"X_original_url", "X-Rewrite_url", "X.original.url", "X_api_key",
	} {
		if sent[name] != nil {
			b.t.Errorf("the API got %s: %q", name, sent[name])
		}
	}
	if tellsAllowance && (got.header.Get("X-RateLimit-Remaining") != "1" || !strings.HasPrefix(got.header.Get("RateLimit"), `"reads";r=1`)) {
		b.t.Errorf("the caller got %v", got.header)
	}
	anonymous := b.fetch("GET", b.proxy+"/open", "Falaj-Tenant", "t0")
	if sent = b.reached(anonymous); sent["Falaj-Tenant"] != nil || anonymous.header["Ratelimit"] != nil {
		b.t.Errorf("for a caller with no key the API got %v, and the caller %v", sent, anonymous.header)
	}
}

func (b beside) relaysRefusals() {
	b.reached(b.ask(1, "GET", "/items"))
	b.reached(b.ask(1, "GET", "/items"))
	got := b.ask(1, "GET", "/items", "Accept-Language", "ar", "X-Forwarded-Uri", "/open", "X-Forwarded-Method", "POST")
	if title := b.refusal(got, 429, "rate_limited"); !strings.Contains(title, "حد") || got.header.Get("Content-Language") != "ar" ||
		len(got.header.Get("Retry-After")) != len("1800") || got.header.Get("X-RateLimit-Remaining") != "0" {
		b.t.Errorf("the refusal is %+v", got)
	}
	page := b.ask(1, "GET", "/items", "Sec-Fetch-Mode", "navigate")
	if page.status != 429 || !strings.HasPrefix(page.header.Get("Content-Type"), "text/html") || !strings.Contains(page.body, "Rate limit exceeded") {
		b.t.Errorf("a browser got %+v", page)
	}
	b.reached(b.ask(1, "POST", "/items"))

	b.reached(b.ask(2, "GET", "/scarce"))
	if got = b.ask(3, "GET", "/scarce"); b.refusal(got, 503, "capacity_exhausted") == "" || got.header.Get("Retry-After") == "" {
		b.t.Errorf("the refusal is %+v", got)
	}
	if got = b.fetch("GET", b.proxy+"/items"); b.refusal(got, 401, "unauthenticated") == "" || got.header.Get("WWW-Authenticate") != "Bearer" {
		b.t.Errorf("the refusal is %+v", got)
	}
	b.refusal(b.ask(2, "GET", "/items", "Falaj-Tenant", "t3"), 403, "tenant_mismatch")
	b.refusal(b.ask(2, "POST", "/reports"), 501, "not_enforceable")
	b.await(`classes\.reports\.limits\.tenant\.concurrency`)
}

func (b beside) keepsChecksToItself() {
	if got := b.ask(4, "GET", "/.falaj/limits"); got.status != http.StatusOK || !strings.Contains(got.body, `"t4"`) {
		b.t.Errorf("the caller's limits: %+v", got)
	}
	for _, path := range []string{"nginx", "traefik", "caddy", "envoy/items"} {
		if got := b.ask(4, "GET", "/.falaj/check/"+path, "X-Forwarded-Method", "GET", "X-Forwarded-Uri", "/items"); got.status != http.StatusNotFound {
			b.t.Errorf("a caller's own check at %s got %+v", path, got)
		}
	}
}

// letsNoBodyPastTheCheck sends bodies with a stated length and without, over HTTP/1.1 and HTTP/2.
func (b beside) letsNoBodyPastTheCheck() {
	const parameter = `{"limit":999}`
	keyed, preflight := []string{"X-API-Key", keyOf(7)}, []string{"Origin", "https://app.example.com", "Access-Control-Request-Method", "GET"}
	overH2 := &deployment{t: b.t, client: &http.Client{Transport: &http.Transport{Protocols: new(http.Protocols)}}}
	overH2.client.Transport.(*http.Transport).Protocols.SetUnencryptedHTTP2(true)
	defer overH2.client.CloseIdleConnections()
	for proxy, caller := range map[string]*deployment{b.proxy + "/pages": b.deployment, b.h2c + "/pages?h2": overH2} {
		b.reached(caller.fetch("GET", proxy, keyed...))
		b.reached(caller.fetch("OPTIONS", proxy, preflight...))
		b.refusal(caller.fetch("GET", proxy), 401, "unauthenticated")
		b.refusal(caller.fetch("GET", proxy, append(keyed, "Falaj-Tenant", "t3")...), 403, "tenant_mismatch")
		b.refusal(caller.send("GET", proxy, strings.NewReader(parameter), append(keyed, "X-Forwarded-Length", "0")...), 501, "not_enforceable")
		b.refusal(caller.send("OPTIONS", proxy, strings.NewReader(parameter), preflight...), 401, "unauthenticated")
		b.refusal(caller.fetch("OPTIONS", proxy, append(preflight, "Content-Type", "application/json")...), 401, "unauthenticated")
		for method, headers := range map[string][]string{"GET": keyed, "OPTIONS": preflight} {
			if got := caller.send(method, proxy, io.MultiReader(strings.NewReader(parameter)), headers...); got.status == 0 || strings.Contains(got.body, "999}") {
				b.t.Errorf("%s %s with a body of no stated length got %+v", method, proxy, got)
			}
		}
	}
	for _, method := range []string{"GET", "POST"} {
		if sent := b.reached(b.send(method, b.proxy+"/items", strings.NewReader(parameter), keyed...)); sent.Get("Body") != parameter {
			b.t.Errorf("of a %s that no body can cheat, the API got %v", method, sent)
		}
	}
}

func (b beside) letsClientsTellWhoFailed(marksAnswers bool) {
	post := func(path string) error {
		request := must(http.NewRequestWithContext(b.t.Context(), "POST", b.proxy+path, nil))
		request.Header.Set("X-API-Key", keyOf(7))
		response, err := (&client.Transport{Base: b.client.Transport}).RoundTrip(request)
		if err == nil {
			err = response.Body.Close()
		}
		return err
	}
	err := post("/hang-up")
	if failure, typed := errors.AsType[*client.Error](err); !typed || failure.Outcome != client.Unknown {
		b.t.Errorf("the proxy's own 502 gave %v, want an unknown outcome", err)
	}
	if err := post("/failing"); marksAnswers && err != nil {
		b.t.Errorf("the API's 502 gave %v, want the answer", err)
	}
}

func (b beside) behaves(tellsAllowance bool) {
	b.passesIdentity(tellsAllowance)
	b.relaysRefusals()
	b.keepsChecksToItself()
	b.letsNoBodyPastTheCheck()
	b.letsClientsTellWhoFailed(tellsAllowance)

	// Whether or not the proxy redirects internally, each of these is charged once.
	for range 2 {
		if sent := b.reached(b.ask(5, "GET", "/moved")); sent.Get("Falaj-Tenant") != "t5" {
			b.t.Errorf("after a redirect the API got %v", sent)
		}
	}
	b.refusal(b.ask(5, "GET", "/moved"), 429, "rate_limited")

	b.stop(syscall.SIGKILL)
	if got := b.ask(6, "GET", "/items"); got.status < http.StatusInternalServerError {
		b.t.Errorf("with Falaj gone the caller got %+v", got)
	}
}

func TestBesideNginx(t *testing.T) {
	t.Parallel()
	startBeside(t, "nginx", "nginx.conf", func(folder, _, config string) { runNginx(t, folder, config) }).behaves(true)
}

func TestBesideTraefik(t *testing.T) {
	t.Parallel()
	const file = "traefik-dynamic.yaml"
	startBeside(t, "traefik", file, func(folder, address, config string) {
		check(t, os.WriteFile(filepath.Join(folder, file), []byte(config), 0o600))
		// As the file says to, in its folder: there, Traefik would take a traefik.yaml for its static configuration.
		start(t, "sh", "-c", `cd "$0" && exec "$@"`, folder, needs(t, "traefik"), "--entrypoints.web.address="+address, "--providers.file.filename="+file,
			"--global.checknewversion=false", "--global.sendanonymoususage=false")
	}).behaves(false)
}

func TestBesideCaddy(t *testing.T) {
	t.Parallel()
	startBeside(t, "caddy", "Caddyfile", func(folder, _, config string) {
		path := filepath.Join(folder, "Caddyfile")
		check(t, os.WriteFile(path, []byte("{\nadmin off\ndefault_bind 127.0.0.1\nservers {\nprotocols h1 h2 h2c\n}\n}\n"+config), 0o600))
		start(t, "env", "XDG_CONFIG_HOME="+folder, "XDG_DATA_HOME="+folder, needs(t, "caddy"), "run", "--config", path)
	}).behaves(true)
}
