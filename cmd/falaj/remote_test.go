package main

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/jonboulle/clockwork"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/falaj-gateway/falaj/web/serve"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"falaj": main}) }

// TestRemoteCommands runs the scripts in testdata/remote. Each has $FALAJ_ADMIN_TOKEN, an upstream
// that says 200 at $UPSTREAM, and the commands below.
func TestRemoteCommands(t *testing.T) {
	upstream := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.Header.Get("Authorization"), scriptToken) {
			t.Errorf("the admin token reached the upstream, with %s %s", r.Method, r.URL)
		}
	}))
	t.Cleanup(upstream.Close)
	// hangUp stands for a dead server. A closed port would not do, since another test may take it.
	hangUp := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	t.Cleanup(hangUp.Close)
	testscript.Run(t, testscript.Params{
		Dir: "testdata/remote", RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("UPSTREAM", upstream.URL)
			env.Setenv("DEAD", hangUp.URL)
			env.Setenv(tokenVariable, scriptToken)
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			running := &scriptServer{}
			env.Values[scriptServerKey{}] = running
			env.Defer(func() { _ = running.stop() })
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"start": scriptStart, "stop-server": scriptStop, "replace": scriptReplace, "http": scriptHTTP, "capture": scriptCapture,
		},
	})
}

const scriptToken = "an-admin-token-for-tests"

type scriptServerKey struct{}

type scriptServer struct{ *serve.Server }

func (s *scriptServer) stop() (err error) {
	if s.Server != nil {
		err, s.Server = s.Stop(context.Background(), 0), nil
	}
	return err
}

// start [FILE] serves the folder data, and sets $FALAJ_URL, its bare $ADDRESS, and $GATEWAY.
func scriptStart(ts *testscript.TestScript, _ bool, args []string) {
	options := serve.Options{Listen: "127.0.0.1:0", Admin: "127.0.0.1:0"}
	options.Data, options.AdminToken = ts.MkAbs("data"), scriptToken
	options.Clock, options.Log = clockwork.NewRealClock(), slog.New(slog.DiscardHandler)
	if len(args) > 0 {
		file, err := loadPolicy(ts.MkAbs(args[0]))
		ts.Check(err)
		options.Policy = serve.Source{File: file, Name: args[0]}
	}
	server, err := serve.Start(context.Background(), options)
	ts.Check(err)
	ts.Value(scriptServerKey{}).(*scriptServer).Server = server
	ts.Setenv("FALAJ_URL", server.ConsoleURL)
	ts.Setenv("ADDRESS", strings.TrimPrefix(server.ConsoleURL, "http://"))
	ts.Setenv("GATEWAY", server.Node.GatewayURL)
}

func scriptStop(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(ts.Value(scriptServerKey{}).(*scriptServer).stop())
}

// replace FILE OLD NEW edits a file.
func scriptReplace(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s has no %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Replace(text, args[1], args[2], 1)), 0o600))
}

// http METHOD URL BEARER [FILE] makes a request, and writes the whole answer to stdout.
func scriptHTTP(ts *testscript.TestScript, _ bool, args []string) {
	var body io.Reader
	if len(args) > 3 {
		body = strings.NewReader(ts.ReadFile(args[3]))
	}
	request, err := http.NewRequest(args[0], args[1], body)
	ts.Check(err)
	request.Header.Set("Authorization", "Bearer "+args[2])
	response, err := http.DefaultClient.Do(request)
	ts.Check(err)
	defer response.Body.Close()
	ts.Check(response.Write(ts.Stdout()))
}

// capture NAME PATTERN sets a variable to the pattern's group in stdout.
func scriptCapture(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if match == nil {
		ts.Fatalf("stdout has no %s", args[1])
	}
	ts.Setenv(args[0], match[1])
}
