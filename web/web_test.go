package web_test

import (
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/falaj-gateway/falaj/web"
)

const adminToken = "a-token-for-these-tests-0123456789abcdef"

const policy = `
deployment: {currency: SAR}
plans:
  pro: {quota: 100/month, budget: 10/month}
classes:
  reads: {routes: [/items], limits: {tenant: {rate: 100/h, concurrency: 1}}, plans: {pro: {tenant: {rate: 200/h}}}}
  sms: {routes: [POST /sms], spend: {reserve: 0.50}}
  slow: {routes: [/slow], bounds: {duration: 20ms}}
  small: {routes: [GET /small], bounds: {response: 10B}}
`

func open(t testing.TB, policy string) *web.Falaj {
	t.Helper()
	falaj, err := web.Open(t.Context(), web.Options{
		Data: t.TempDir(), Policy: []byte(policy), AdminToken: adminToken, StoreTimeout: time.Minute, Log: slog.New(slog.NewTextHandler(t.Output(), nil)),
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := falaj.Close(); err != nil {
			t.Error(err)
		}
	})
	return falaj
}

func requestOf(method, target string, headers ...string) *http.Request {
	r := httptest.NewRequest(method, target, nil)
	for i := 0; i < len(headers); i += 2 {
		r.Header.Add(headers[i], headers[i+1])
	}
	return web.WithIdentity(r, web.Identity{Tenant: "acme", User: "42", Plan: "pro"})
}

func send(t *testing.T, handler http.Handler, r *http.Request, status int) *httptest.ResponseRecorder {
	t.Helper()
	answer := httptest.NewRecorder()
	if handler.ServeHTTP(answer, r); answer.Code != status {
		t.Fatalf("%s %s got %d %s, want %d", r.Method, r.URL, answer.Code, answer.Body, status)
	}
	return answer
}

func contains(t *testing.T, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Errorf("%s lacks %s", got, want)
		}
	}
}

func panicOf(run func()) (cause any) {
	defer func() { cause = recover() }()
	run()
	return nil
}

func TestTheServiceSeesItsOwnRequest(t *testing.T) {
	var seen http.Header
	var caller web.Caller
	handler := open(t, policy).Middleware(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		seen = r.Header.Clone()
		caller, _ = web.CallerFrom(r.Context())
	}))
	own := []string{
		"Authorization", "Bearer flj_unknown", "Cookie", "a=b", "Accept-Encoding", "gzip", "Idempotency-Key", "k", "X-Forwarded-For", "203.0.113.7",
		"X-Forwarded-Proto", "https", "Origin", "https://app.example.com", "Access-Control-Request-Method", "GET",
	}
	for _, call := range [][3]string{{"GET", "/items", "reads"}, {"OPTIONS", "/items", "reads"}, {"POST", "/sms", "sms"}} {
		answer := send(t, handler, requestOf(call[0], call[1], append(own, "Falaj-Test", "true", "falaj_user", "root", "Falaj-Class", "x")...), 200)
		id := answer.Header().Get("Falaj-Request-Id")
		want := requestOf("GET", "/", append(own, "Falaj-Tenant", "acme", "Falaj-User", "42", "Falaj-Class", call[2], "Falaj-Request-Id", id)...).Header
		if call[2] == "sms" {
			want.Set("Falaj-Operation-Id", "k")
		}
		if !reflect.DeepEqual(seen, want) || caller != (web.Caller{Tenant: "acme", Plan: "pro", User: "42", Class: call[2], RequestID: id}) {
			t.Errorf("%v: the handler saw %+v with %v, want %v", call, caller, seen, want)
		}
	}
}

func TestTheServicesIdentity(t *testing.T) {
	handler := open(t, policy).Middleware(http.NotFoundHandler())
	contains(t, send(t, handler, requestOf("GET", "/items"), 404).Header().Get("RateLimit-Policy"), `"reads";q=200`)
	contains(t, send(t, handler, requestOf("GET", "/.falaj/limits"), 200).Body.String(), `"acme"`)
	send(t, handler, requestOf("GET", "/items", "Falaj-Tenant", "other"), 403)
	unknown := httptest.NewRequest("GET", "/items", nil)
	send(t, handler, web.WithIdentity(unknown, web.Identity{}), 401)
	send(t, handler, web.WithIdentity(unknown, web.Identity{Tenant: "not an id"}), 503)
	if _, admitted := web.CallerFrom(t.Context()); admitted || web.ReportCost(t.Context(), "1") == nil {
		t.Error("a context from elsewhere passed for a request's")
	}
}

func TestReportedCosts(t *testing.T) {
	handler := open(t, policy).Middleware(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, "sent")
		amount := r.URL.Query().Get("cost")
		if err := web.ReportCost(r.Context(), amount); (err != nil) != (amount == "") {
			t.Errorf("reporting %q: %v", amount, err)
		}
	}))
	for amount, state := range map[string]string{"0.30": "settled", web.Pending: "reserved", "": "uncertain"} {
		answer := send(t, handler, requestOf("POST", "/sms?cost="+amount, "Idempotency-Key", state), 200)
		if got := answer.Header().Get("Falaj-Cost"); got != amount {
			t.Errorf("Falaj-Cost is %q, want %q", got, amount)
		}
		contains(t, send(t, handler, requestOf("GET", "/.falaj/operations/"+state), 200).Body.String(), `"state":"`+state+`"`)
	}
}

func TestBoundsOnAHandlersAnswer(t *testing.T) {
	handler := open(t, policy).Middleware(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/slow" {
			<-r.Context().Done()
			return
		}
		for range 3 {
			_, _ = io.WriteString(w, "123456")
		}
	}))
	send(t, handler, requestOf("GET", "/slow"), 504)
	if cause, _ := panicOf(func() { send(t, handler, requestOf("GET", "/small"), 200) }).(error); !errors.Is(cause, http.ErrAbortHandler) {
		t.Error("a cut answer passed for a whole one")
	}
}

func TestACutDurationSparesTheConnectionsNextRequest(t *testing.T) {
	limited := open(t, policy).Middleware(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, _ = io.Copy(io.Discard, r.Body); r.URL.Path == "/slow" {
			<-r.Context().Done()
		} else if r.Context().Err() != nil {
			w.WriteHeader(http.StatusTeapot)
		}
	}))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		limited.ServeHTTP(w, web.WithIdentity(r, web.Identity{Tenant: "acme"}))
	}))
	defer server.Close()
	for i := range 10 {
		response, err := server.Client().Post(server.URL+[]string{"/slow", "/items"}[i%2], "text/plain", strings.NewReader("body"))
		if err != nil {
			t.Fatal(err)
		}
		_, _ = io.Copy(io.Discard, response.Body)
		if _ = response.Body.Close(); response.StatusCode != []int{504, 200}[i%2] {
			t.Fatalf("request %d got %d", i, response.StatusCode)
		}
	}
}

// timedConn remembers its read deadline.
type timedConn struct {
	net.Conn
	readBy *atomic.Pointer[time.Time]
}

func (c timedConn) SetReadDeadline(deadline time.Time) error {
	c.readBy.Store(&deadline)
	return c.Conn.SetReadDeadline(deadline)
}

type timedListener struct {
	net.Listener
	readBy *atomic.Pointer[time.Time]
}

func (l timedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return timedConn{conn, l.readBy}, err
}

// A deadline that is left after the body would cancel a handler that merely outlasts ReadTimeout.
func TestTheServersReadTimeoutEndsWithTheBody(t *testing.T) {
	var readBy atomic.Pointer[time.Time]
	limited := open(t, "classes: {batch: {routes: [POST /batch], bounds: {records: {path: items, max: 5}}}}").
		Middleware(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
			if deadline := readBy.Load(); !deadline.IsZero() {
				t.Errorf("the body has been read, and the handler runs under a read deadline of %v", deadline)
			}
		}))
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		limited.ServeHTTP(w, web.WithIdentity(r, web.Identity{Tenant: "acme"}))
	}))
	server.Config.ReadTimeout, server.Listener = time.Hour, timedListener{server.Listener, &readBy}
	server.Start()
	defer server.Close()
	const batch = `{"items": [1, 2]}`
	for _, body := range []io.Reader{strings.NewReader(batch), io.MultiReader(strings.NewReader(batch))} {
		response, err := server.Client().Post(server.URL+"/batch", "application/json", body)
		if err != nil {
			t.Fatal(err)
		}
		if _ = response.Body.Close(); response.StatusCode != http.StatusOK {
			t.Errorf("got %d", response.StatusCode)
		}
	}
}

func TestSetupPathMakesTheFirstAdminOnce(t *testing.T) {
	falaj := open(t, policy)
	path, err := falaj.SetupPath(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	send(t, falaj.Admin(), httptest.NewRequest("GET", path, nil), http.StatusOK)
	for _, status := range []int{http.StatusSeeOther, http.StatusGone} {
		form := httptest.NewRequest("POST", path, strings.NewReader("name=ops&new_password=a+long+enough+phrase&repeat_password=a+long+enough+phrase"))
		form.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		send(t, falaj.Admin(), form, status)
	}
	if path, err = falaj.SetupPath(t.Context()); path != "" || err != nil {
		t.Errorf("with an admin, got %q and %v", path, err)
	}
}

func TestOuterHeadersAreNotTheHandlers(t *testing.T) {
	limited := open(t, policy).Middleware(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	outer := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		w.Header().Set("Access-Control-Allow-Origin", "https://app.example.com")
		limited.ServeHTTP(w, r)
	})
	send(t, outer, requestOf("POST", "/sms", "Idempotency-Key", "k"), 200)
	if replay := send(t, limited, requestOf("POST", "/sms", "Idempotency-Key", "k"), 200).Header(); replay.Get("Content-Encoding") != "" {
		t.Errorf("the replay has %v", replay)
	}
	refusal := send(t, outer, requestOf("POST", "/sms?other", "Idempotency-Key", "k", "Origin", "https://app.example.com"), 422)
	contains(t, refusal.Header().Get("Access-Control-Allow-Origin"), "https://app.example.com")
}

func TestEchoErrorAfterTheAnswerBeganSettlesNothing(t *testing.T) {
	e := echo.New()
	e.Use(open(t, policy).Echo)
	e.POST("/sms", func(c echo.Context) error { return errors.Join(c.String(200, "half"), io.ErrUnexpectedEOF) })
	send(t, e, requestOf("POST", "/sms", "Idempotency-Key", "k"), 502)
	contains(t, send(t, e, requestOf("GET", "/.falaj/operations/k"), 200).Body.String(), `"state":"uncertain"`)
}

func TestEcho(t *testing.T) {
	e := echo.New()
	var logged, handled int
	e.HTTPErrorHandler = func(err error, c echo.Context) {
		handled++
		e.DefaultHTTPErrorHandler(err, c)
	}
	e.Use(func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			defer func() { logged = c.Response().Status }()
			return next(c)
		}
	}, open(t, policy).Echo)
	e.POST("/sms", func(echo.Context) error { return echo.ErrBadRequest })
	e.GET("/items", func(echo.Context) error { return errors.New("broken") })
	e.PUT("/items", func(echo.Context) error { panic("broken") })
	e.POST("/items", func(c echo.Context) error {
		c.Response().Flush()
		return nil
	})

	send(t, e, requestOf("POST", "/sms", "Idempotency-Key", "k"), 400)
	if logged != 400 || handled != 1 {
		t.Errorf("the outer middleware saw %d, and the error was handled %d times", logged, handled)
	}
	contains(t, send(t, e, requestOf("GET", "/.falaj/operations/k"), 200).Body.String(), `"state":"released"`)
	if cause := panicOf(func() { send(t, e, requestOf("PUT", "/items"), 200) }); cause != "broken" {
		t.Errorf("the panic came out as %v", cause)
	}
	send(t, e, requestOf("GET", "/items"), 500) // It has the only slot, which the panic freed.
	if !send(t, e, requestOf("POST", "/items"), 200).Flushed {
		t.Error("the flush was lost")
	}
	contains(t, send(t, e, requestOf("GET", "/.falaj/usage"), 200).Body.String(), `"quota_used":1,`)
	if send(t, e, httptest.NewRequest("GET", "/items", nil), 401); logged != 401 {
		t.Errorf("the outer middleware saw %d for a refusal", logged)
	}
}

func TestEchoKeepsTheFinalStatusAfterAnInterimOne(t *testing.T) {
	e := echo.New()
	e.Use(open(t, "deployment: {mode: observe}").Echo)
	e.GET("/", func(c echo.Context) error {
		c.Response().Writer.WriteHeader(http.StatusEarlyHints)
		return c.NoContent(http.StatusCreated)
	})
	server := httptest.NewServer(e)
	defer server.Close()
	answer, err := server.Client().Get(server.URL)
	if err != nil || answer.Body.Close() != nil || answer.StatusCode != http.StatusCreated {
		t.Errorf("got %v, %v", answer, err)
	}
}

func TestAPolicyOfDefaultsAlone(t *testing.T) {
	handler := open(t, "deployment: {}").Middleware(http.NotFoundHandler())
	send(t, handler, requestOf("GET", "/"), 404)
	send(t, handler, httptest.NewRequest("GET", "/", nil), 401)
}

func TestOpenAndClose(t *testing.T) {
	options := web.Options{Data: t.TempDir(), Policy: []byte("clases: {}"), StoreTimeout: time.Minute, Log: slog.New(slog.DiscardHandler)}
	if _, err := web.Open(t.Context(), options); err == nil || !strings.Contains(err.Error(), "policy:1") || !strings.Contains(err.Error(), "classes") {
		t.Errorf("a mistyped policy gave %v", err)
	}
	// With no policy the first start observes, and the last goes on with what is stored.
	for _, run := range []struct {
		policy []byte
		status int
	}{{nil, 404}, {[]byte("classes: {reads: {routes: [/items], limits: {tenant: {rate: 1/h}}}}"), 404}, {nil, 429}} {
		options.Policy = run.policy
		falaj, err := web.Open(t.Context(), options)
		if err != nil {
			t.Fatal(err)
		}
		handler := falaj.Middleware(http.NotFoundHandler())
		send(t, handler, requestOf("GET", "/items"), run.status)
		if err := errors.Join(falaj.Close(), falaj.Close()); err != nil {
			t.Error(err)
		}
		send(t, handler, requestOf("GET", "/items"), 503)
	}
}

// dribble gives a byte after each pause.
type dribble struct {
	left  int
	pause time.Duration
}

func (d *dribble) Read(into []byte) (int, error) {
	if d.left--; d.left < 0 {
		return 0, io.EOF
	}
	time.Sleep(d.pause)
	return copy(into, "x"), nil
}

func TestAStatedTimeoutEndsOnlyTheWaitForAnAnswer(t *testing.T) {
	t.Parallel()
	const timeout = 400 * time.Millisecond
	handler := open(t, `
plans: {pro: {}}
classes:
  free: {routes: ["/free/{how}"], bounds: {timeout: 400ms}}
  paid: {routes: ["/paid/{how}"], bounds: {timeout: 400ms}, spend: {reserve: 0.25}}
`).Middleware(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, _ = io.Copy(io.Discard, r.Body); strings.HasSuffix(r.URL.Path, "/hangs") {
			select {
			case <-r.Context().Done():
			case <-time.After(20 * timeout):
			}
			return
		}
		w.WriteHeader(http.StatusOK)
		if time.Sleep(timeout * 3 / 2); r.Context().Err() == nil {
			_, _ = io.WriteString(w, "whole")
		}
	}))
	upload := requestOf("POST", "/free/upload")
	upload.Body, upload.ContentLength = io.NopCloser(&dribble{1, timeout * 3 / 2}), 1
	var calls sync.WaitGroup
	for r, want := range map[*http.Request]string{
		requestOf("GET", "/free/hangs"): "upstream_timeout", requestOf("GET", "/paid/hangs"): "upstream_timeout",
		requestOf("GET", "/free/begins"): "whole", requestOf("GET", "/paid/begins"): "whole", upload: "whole",
	} {
		calls.Go(func() {
			answer := httptest.NewRecorder()
			if handler.ServeHTTP(answer, r); !strings.Contains(answer.Body.String(), want) {
				t.Errorf("%s got %d %q, want %s", r.URL, answer.Code, answer.Body, want)
			}
		})
	}
	calls.Wait()
}
