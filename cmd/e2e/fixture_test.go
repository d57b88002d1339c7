//go:build unix

package e2e

import (
	"archive/zip"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/store"
	"github.com/falaj-gateway/falaj/store/format"
	"github.com/falaj-gateway/falaj/store/servertest"
	"github.com/falaj-gateway/falaj/web/offline"
	"github.com/falaj-gateway/falaj/web/serve"
)

var remake = flag.Bool("remake", false, "make the newest format's fixture again; never once that format is released")

const (
	fixtureToken    = "the-admin-token-of-the-fixture"
	fixturePassword = "a password for the fixture"
	// A fixture's folder has a zip of a data folder and its backup, and the testimony.
	fixtureZip, fixtureBackup, fixtureTestimony = "data.zip", "falaj.backup", "testimony.json"
)

// testimony is what the binary that made a fixture said of it. Its secrets open nothing else.
type testimony struct {
	Made time.Time
	// Key and Token were issued, Session is a cookie's value, and Once marks a form that was sent.
	Key, Token, Session, Once string
	// Join and Import are pages of the console that wait to be used.
	Join, Import string
	// Answers is by the path of an API call.
	Answers map[string]any
}

func fixtureOf(number int) string { return filepath.Join("testdata", fmt.Sprint("format-", number)) }

func unpackFixture(t *testing.T, number int) (data string, said testimony) {
	archive, err := zip.OpenReader(filepath.Join(fixtureOf(number), fixtureZip))
	check(t, err)
	defer archive.Close()
	data = filepath.Join(t.TempDir(), "data")
	check(t, os.CopyFS(data, archive))
	check(t, json.Unmarshal(must(os.ReadFile(filepath.Join(fixtureOf(number), fixtureTestimony))), &said))
	return data, said
}

// serveAt runs what the binary does, but on a clock of the test's own.
func serveAt(t *testing.T, clock clockwork.Clock, options serve.Options) (*serve.Server, *deployment) {
	options.Listen, options.Admin, options.AdminToken = "127.0.0.1:0", "127.0.0.1:0", fixtureToken
	options.Clock, options.Log, options.StoreTimeout = clock, slog.New(slog.NewTextHandler(t.Output(), nil)), time.Minute
	server, err := serve.Start(t.Context(), options)
	check(t, err)
	return server, &deployment{t: t, gateway: server.Node.GatewayURL, console: server.ConsoleURL, client: unredirected()}
}

func unredirected() *http.Client {
	return &http.Client{
		Transport:     &http.Transport{DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

func TestEveryFormatsFixtureIsReadWhole(t *testing.T) {
	newest := format.Released().Newest()
	if *remake {
		makeFixture(t, fixtureOf(newest))
	}
	t.Run("kinds", func(t *testing.T) {
		data, _ := unpackFixture(t, newest)
		checkEveryKindIsIn(t, data)
	})
	for number := 1; number <= newest; number++ {
		t.Run(fmt.Sprint(number, "/folder"), func(t *testing.T) {
			var options serve.Options
			data, said := unpackFixture(t, number)
			options.Data = data
			said.verify(t, options)
		})
		t.Run(fmt.Sprint(number, "/backup on PostgreSQL and Redis"), func(t *testing.T) {
			var options serve.Options
			data, said := unpackFixture(t, number)
			options.Data, options.Postgres, options.Redis, options.TestClock = t.TempDir(), servertest.PostgresURL(t), servertest.StartRedis(t).URL, true
			_, err := offline.Restore(t.Context(), store.Options{
				Postgres: options.Postgres, Redis: options.Redis, TestClock: true, Timeout: time.Minute,
				Clock: clockwork.NewFakeClockAt(said.Made), Log: slog.New(slog.DiscardHandler),
			}, store.RestoreRequest{Path: filepath.Join(data, fixtureBackup), Moved: true})
			check(t, err)
			said.verify(t, options)
		})
	}
}

// verify opens a fixture at the moment when it was made, so that nothing in it has expired.
func (said testimony) verify(t *testing.T, options serve.Options) {
	server, d := serveAt(t, clockwork.NewFakeClockAt(said.Made), options)
	defer func() { check(t, server.Stop(context.WithoutCancel(t.Context()), 0)) }()
	for _, path := range slices.Sorted(maps.Keys(said.Answers)) {
		got := d.ask("GET", path, "")
		if list, _ := got.(map[string]any); options.Postgres != "" && (path == "/restores" || strings.HasPrefix(path, "/audit")) {
			list["items"] = list["items"].([]any)[1:] // The latest is this restore.
		}
		compareAnswers(t, path, said.Answers[path], got)
	}
	if gaps := field(d.ask("GET", "/rejections", ""), "gaps"); !strings.Contains(gaps, "restored") {
		t.Errorf("history's gaps are %s", gaps)
	}
	said.verifyAccess(t, d)
	if pruned := d.fetch("GET", d.console+"/api/v1/usage?month="+said.Made.Add(-fixtureAge).Format("2006-01"), "Authorization", "Bearer "+fixtureToken); !strings.Contains(pruned.body, "usage_pruned") {
		t.Errorf("a pruned month gives %s", pruned.body)
	}
	said.verifyAdmission(t, server)
}

// compareAnswers lets an answer gain fields, and nothing else.
func compareAnswers(t *testing.T, path string, want, got any) {
	switch want := want.(type) {
	case map[string]any:
		fields, _ := got.(map[string]any)
		for name, value := range want {
			compareAnswers(t, path+" "+name, value, fields[name])
		}
	case []any:
		items, _ := got.([]any)
		if len(items) != len(want) {
			t.Errorf("%s has %d items, and had %d", path, len(items), len(want))
			return
		}
		for i := range want {
			compareAnswers(t, fmt.Sprint(path, " ", i), want[i], items[i])
		}
	default:
		if got != want {
			t.Errorf("%s is %v, and was %v", path, got, want)
		}
	}
}

// verifyAccess uses the records that no call shows whole.
func (said testimony) verifyAccess(t *testing.T, d *deployment) {
	for what, c := range map[string]struct {
		got  answer
		want int
	}{
		"the token":        {d.fetch("GET", d.console+"/api/v1/tenants", "Authorization", "Bearer "+said.Token), http.StatusOK},
		"the password":     {d.postForm("/sign-in", "", url.Values{"name": {"owner"}, "password": {fixturePassword}}), http.StatusSeeOther},
		"the invitation":   {d.fetch("GET", d.console+said.Join), http.StatusOK},
		"the import":       {d.fetch("GET", d.console+said.Import, "Cookie", d.cookie(said.Session)), http.StatusOK},
		"the form, resent": {d.postForm("/access/tokens", said.Session, tokenForm(said.Once)), http.StatusConflict},
	} {
		if c.got.status != c.want {
			t.Errorf("%s gives %d, want %d", what, c.got.status, c.want)
		}
	}
}

// verifyAdmission goes round the forwarder, since the policy's upstream is long gone.
func (said testimony) verifyAdmission(t *testing.T, server *serve.Server) {
	gateway := server.Node.Gateway.Wrap(http.HandlerFunc(ok))
	send := func(key, method, path, id string) *httptest.ResponseRecorder {
		request, answer := httptest.NewRequestWithContext(t.Context(), method, path, nil), httptest.NewRecorder()
		if request.Header.Set("X-API-Key", key); id != "" {
			request.Header.Set("Idempotency-Key", id)
		}
		gateway.ServeHTTP(answer, request)
		return answer
	}
	for _, algorithm := range fixtureAlgorithms {
		if last, over := send(said.Key, "GET", "/"+algorithm, ""), send(said.Key, "GET", "/"+algorithm, ""); last.Code != http.StatusOK || over.Code != http.StatusTooManyRequests {
			t.Errorf("a %s that had one request left gives %d and %d", algorithm, last.Code, over.Code)
		}
	}
	for _, id := range []string{"sent-0", fmt.Sprint("sent-", fixtureCharges-1)} {
		if again := send(keyOf(0), "POST", "/sms", id); again.Header().Get("Idempotent-Replayed") != "true" || again.Body.String() != fixtureReply {
			t.Errorf("a repeat of %s gives %d %s", id, again.Code, again.Body)
		}
	}
	if revoked := send(keyOf(3), "GET", "/items", ""); revoked.Code != http.StatusUnauthorized {
		t.Errorf("a revoked key gives %d", revoked.Code)
	}
}

// ask makes a call that must succeed, and returns its JSON, or else its text.
func (d *deployment) ask(method, path, body string) (decoded any) {
	d.t.Helper()
	got := d.send(method, d.console+"/api/v1"+path, strings.NewReader(body), "Authorization", "Bearer "+fixtureToken)
	if got.status/100 != 2 {
		d.t.Fatalf("%s %s gives %d %s", method, path, got.status, got.body)
	}
	if json.Unmarshal([]byte(got.body), &decoded) != nil {
		return got.body
	}
	return decoded
}

func (d *deployment) cookie(session string) string {
	return "falaj_session_" + must(url.Parse(d.console)).Port() + "=" + session
}

func (d *deployment) postForm(path, session string, form url.Values) answer {
	return d.send("POST", d.console+path, strings.NewReader(form.Encode()), "Cookie", d.cookie(session), "Content-Type", "application/x-www-form-urlencoded")
}

func tokenForm(once string) url.Values {
	return url.Values{"name": {"dashboard"}, "role": {"support"}, "once": {once}}
}
