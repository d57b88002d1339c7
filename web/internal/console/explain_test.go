package console

import (
	"bytes"
	"log/slog"
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/web/internal/browsertest"
)

// explainScene is what throttleNoor leaves to ask about.
type explainScene struct {
	requestID, keyID, secret string
}

// throttleNoor lowers a limit at 14:08, under which a busy job is refused from 14:12 to 14:15.
func (s *site) throttleNoor() (scene explainScene) {
	ctx, owner := s.t.Context(), records.Actor{Kind: records.ActorUser, Name: "owner@example.com"}
	must(s.Tenants.Create(ctx, owner, tenant.Profile{ID: "noor", Name: "مؤسسة النور للأغذية", Plan: "pro", Language: "ar"}))
	must(s.Tenants.Create(ctx, owner, tenant.Profile{ID: "noor-clinic", Name: "عيادات النور <b>"}))
	shop := s.AddKey("noor", "")
	for minute := 5; minute < 20; minute++ {
		switch minute {
		case 8:
			edit := publish.Edit{Base: 1, Settings: s.Publisher.Live().Settings.Clone(), Note: "Protect the database"}
			if problems := edit.Settings.Set("classes.reads.plans.pro.tenant.rate", "30/min"); problems != nil {
				s.t.Fatal(problems)
			}
			must(s.Publisher.Publish(ctx, owner, edit))
		case 11:
			key, secret, err := s.Tenants.IssueKey(ctx, owner, "noor", tenant.KeySpec{Name: "مزامنة المخزون"})
			scene.keyID, scene.secret = must(key, err).ID, secret
		}
		for range 6 + minute%5 {
			s.Call(shop, http.MethodGet, "/v1/items/7")
		}
		for i := 0; i < 30 && minute >= 12 && minute <= 15; i++ {
			scene.requestID = s.Call(scene.secret, http.MethodGet, "/v1/items").Header().Get("Falaj-Request-Id")
		}
		s.clock.Advance(time.Minute)
	}
	return scene
}

func TestExplainAnswersSupport(t *testing.T) {
	s := newSite(t)
	scene, c := s.throttleNoor(), s.as("desk", support)
	c.post("/explain", "q", "موسسه النور ١٤:١٣").goesTo("/explain?at=2027-01-02+14%3A13&q=noor")
	c.get("/explain?q=noor&at=14:13").is(http.StatusOK,
		"Between 14:12 and 14:15 on 2 Jan 2027", "<bdi>مؤسسة النور للأغذية</bdi>", "30 a minute", "by <bdi>owner@example.com</bdi>",
		"Before</span> <del>600 a minute", "Key issued", `href="/policy/versions/2"`, `href="/explain?at=2027-01-02+14%3A13&amp;q=`+scene.keyID)
	c.get("/explain?q="+scene.keyID).is(http.StatusOK, "from the key “<bdi>مزامنة المخزون</bdi>” of")
	c.get("/explain?q="+scene.requestID).is(http.StatusOK, "this request from", "Had room")
	c.get("/explain?q="+url.QueryEscape("النور")).is(http.StatusOK, "Several matches", "&lt;b&gt;", `href="/explain?q=noor-clinic"`).lacks("Copy reply")
	c.get("/explain?q=noor&at=2026-11-01").is(http.StatusOK, "Past retention").lacks(`class="chart"`)
	c.get("/explain?q=noor-clinic").is(http.StatusOK, "No traffic", "Copy reply")

	c.get("/explain?q="+scene.requestID[:50]).is(http.StatusUnprocessableEntity, "incomplete")
	c.post("/explain", "q", "nobody").is(http.StatusNotFound, "No tenant", `value="nobody"`)
	c.post("/explain", "q", "noor", "at", "teatime").is(http.StatusUnprocessableEntity, "not a time", `value="noor"`, `value="teatime"`)
}

func TestExplainKeepsASecretOutOfURLsPagesAndLogs(t *testing.T) {
	var log bytes.Buffer
	s := newSite(t, func(s *site) {
		s.Log = slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	})
	scene, c := s.throttleNoor(), s.as("desk", support)
	part := scene.secret[4:30]
	c.post("/explain", "q", "Authorization: Bearer "+scene.secret).goesTo("/explain?q=" + scene.keyID)
	c.get("/explain?q=" + scene.secret).goesTo("/explain?q=" + scene.keyID)
	c.get("/explain?q=" + scene.keyID).is(http.StatusOK)
	c.post("/explain", "q", scene.secret, "at", "teatime").is(http.StatusUnprocessableEntity).lacks(part)
	c.post("/explain", "q", "noor", "at", scene.secret).is(http.StatusUnprocessableEntity).lacks(part)
	c.post("/explain", "q", scene.secret[:30]).is(http.StatusNotFound, "No key has that secret", "not shown again").lacks(part)
	c.get("/explain?q=" + part).is(http.StatusNotFound).lacks(part)
	if bytes.Contains(log.Bytes(), []byte(part)) {
		t.Errorf("the log holds the secret: %s", &log)
	}
}

func TestBrowserExplain(t *testing.T) {
	inBothLanguages(t, func(s *site, b *browsertest.Browser, p *locales.Printer) {
		scene := s.throttleNoor()
		ask := func(text string) {
			b.Fill("[name=q]", text)
			b.Follow(".question .primary")
		}
		b.Visit(s.signInURL("desk@example.com", support, "/explain"))
		b.Check("explain-start")
		ask("النور ١٤:١٣")
		b.Check("explain-choice")
		b.Follow("#choices a")
		s.shows(b, ".answer", "14:12")
		s.shows(b, "#reply-en", "from your account were refused")
		s.shows(b, "#reply-ar", "من حسابكم")
		b.Check("explain")
		browsertest.Eval[bool](b, `navigator.clipboard.writeText = async (text) => { window.copied = text }; true`)
		b.Click("#reply-ar button")
		b.WaitText("#reply-ar button", p.Text("ui.copied", nil))
		if copied := browsertest.Eval[string](b, "window.copied"); copied != b.Text("#reply-ar p") {
			s.t.Errorf("copied %q", copied)
		}

		b.Scripts(false)
		ask(scene.secret)
		if want := "/explain?at=2027-01-02+14%3A13&q=" + scene.keyID; b.Path() != want {
			s.t.Errorf("a pasted key led to %s, want %s", b.Path(), want)
		}
		ask(`{"code": "rate_limited", "request_id": "` + scene.requestID + `"}`)
		s.shows(b, ".answer", "14:15:00")

		b.Scripts(true)
		s.breakBoundAndSource()
		b.Visit(s.URL + "/explain?q=acme")
		s.shows(b, "main", p.Text("explain.checks.bound", nil))
		b.Check("explain-bound")
		b.Visit(s.URL + "/rejections")
		b.Check("rejections-bound")
	})
}
