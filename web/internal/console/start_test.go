package console

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/web/internal/browsertest"
)

// upstreamOnly is the policy that `falaj serve --upstream` starts with.
const upstreamOnly = `deployment: {upstream: "http://127.0.0.1:9000", mode: observe}`

// withGateway serves the site's gateway on loopback.
func withGateway(s *site) {
	gateway := httptest.NewServer(s.Gateway.Wrap(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.Upstream(w, r) })))
	s.t.Cleanup(gateway.Close)
	s.GatewayURL = gateway.URL
}

// terminal runs commands that a page offered, and returns what they print.
func (s *site) terminal(commands ...string) string {
	s.t.Helper()
	if _, err := exec.LookPath("curl"); err != nil {
		s.t.Skip("curl is not installed")
	}
	shell := exec.CommandContext(s.t.Context(), "sh", "-c", strings.Join(commands, "\n"))
	shell.Env = []string{"PATH=" + os.Getenv("PATH")}
	printed, err := shell.Output()
	if err != nil {
		s.t.Fatalf("%q: %v", commands, err)
	}
	return string(printed)
}

func TestBrowserFirstRun(t *testing.T) {
	for _, language := range locales.Languages() {
		t.Run(string(language), func(t *testing.T) {
			s, b := newSiteWith(t, upstreamOnly, withGateway), browsertest.Start(t)
			p := s.Catalogue.Printer(language)
			b.Visit(s.URL + must(s.Access.SetupLink(t.Context())).Path)
			b.Fill("[name=name]", "admin@example.com")
			fillNewPassword(b, goodPassword)
			b.Fill("[name=language]", string(language))
			b.Fill("[name=zone]", "Asia/Riyadh")
			b.Follow(mainButton)

			s.shows(b, "#paths", p.Text("start.paths.waiting", nil))
			b.Check("start-paths")
			b.Click("main code") // This selects it, as someone who copies it would.
			call := b.Text("main code")
			s.terminal(call+"v1/items/7", call+"v1/items/8", call+"v1/orders")
			b.WaitText("#paths", "GET /v1/orders")
			b.Follow("#paths .primary")
			b.Click(`[value="GET /v1/orders"]`)
			b.Check("start-class")
			b.Follow(mainButton)

			b.Follow(mainButton)
			b.Check("start-key")
			keyed := b.Text(".card > .copyable code")
			b.Follow(".card > .primary")
			s.shows(b, ".notice.warning", p.Count("start.enforce.keyless", 3, nil))
			b.Check("start-enforce")
			b.Follow(mainButton)

			if printed := s.terminal(keyed, b.Text("main code")); !strings.Contains(printed, "200\n429\n") {
				t.Fatalf("the commands print %s", printed)
			}
			b.WaitText("#refusal", p.Text("start.refusal.explain", nil))
			if done := browsertest.Eval[int](b, `document.querySelectorAll(".step-mark.done").length`); done != 6 {
				t.Errorf("%d steps show as done", done)
			}
			b.Check("start-refusal")
			if status := b.Follow("#refusal .primary"); status != http.StatusOK || b.Path() != "/explain?q=first-tenant" {
				t.Fatalf("the link leads to %s, with status %d", b.Path(), status)
			}
			s.shows(b, "main", "api")
			s.policyHas("classes.api.routes", "GET /v1/items/{id}\nGET /v1/orders", "deployment.timezone", "Asia/Riyadh")
		})
	}
}

func TestFirstRunFollowsTheRealState(t *testing.T) {
	s := newSiteWith(t, upstreamOnly)
	c := s.as("support", support)
	var key string
	for _, step := range []struct {
		name string
		do   func()
	}{
		{"zone", func() { s.Set("deployment.timezone", "UTC") }},
		{"paths", func() { s.Call("", http.MethodGet, "/v1/items/1") }},
		{"class", func() { s.Set("classes.reads.routes", "GET /v1/items/{id}", readsRate, "1/min") }},
		{"key", func() { key = s.AddTenant("acme", "") }},
		{"enforce", func() { s.Set("deployment.mode", "enforce") }},
		{"refusal", func() { s.policyCalls(key, 2) }},
	} {
		c.get("/start").goesTo("/start/" + step.name)
		c.get("/start/"+step.name).is(http.StatusOK).lacks(`action="/start`, "/explain?q=")
		step.do()
	}
	c.get("/start/refusal").is(http.StatusOK, `href="/explain?q=acme"`)
	c.get("/start/paths").is(http.StatusOK, "http://GATEWAY/", "Replace GATEWAY").lacks("/v1/items")
}

func TestFirstRunLeadsAnExistingAPIToItsKeysAndPublicPaths(t *testing.T) {
	c := newSiteWith(t, upstreamOnly).as("admin", admin)
	for step, target := range map[string]string{"/start/key": "/import", "/start/enforce": "/policy/new/classes"} {
		c.get(step).is(http.StatusOK, `href="`+target+`"`)
		c.get(target).is(http.StatusOK)
	}
}

func TestFirstRunKeepsWhatItRefuses(t *testing.T) {
	s := newSiteWith(t, upstreamOnly)
	s.Call("", http.MethodGet, "/v1/items/1")
	c := s.as("admin", admin)
	c.edit("/start/zone", "zone", "Riyadh").is(http.StatusUnprocessableEntity, `value="Riyadh"`).besideField("zone")
	c.edit("/start/key", "id", "شركة").is(http.StatusUnprocessableEntity, `value="شركة"`).besideField("id")
	refused := c.edit("/start/class", "name", "a b", "limits.tenant.rate", "", "routes", "items").
		is(http.StatusUnprocessableEntity, `value="GET /v1/items/{id}" checked`, "items</textarea>")
	for _, name := range []string{"name", "routes", "limits.tenant.rate"} {
		refused.besideField(name)
	}
	c.edit("/start/class", "path", "").is(http.StatusUnprocessableEntity).besideField("routes")
	if s.Publisher.Live().Number != 1 || s.Tenants.Len() != 0 {
		t.Error("a refused step changed something")
	}
	c.edit("/start/class").goesTo("/start")
	c.edit("/start/class", "routes", "GET /other").is(http.StatusUnprocessableEntity, "is taken")
	c.get("/start/refusal").is(http.StatusOK, "Finish the earlier steps")
}

func TestFirstRunCommandsKeepARouteAsText(t *testing.T) {
	s := newSiteWith(t, upstreamOnly, withGateway)
	called := make(chan string, 1)
	s.Upstream = func(_ http.ResponseWriter, r *http.Request) {
		called <- r.Method + " " + r.URL.Path + " " + r.Header.Get("Falaj-Class") + " " + r.Header.Get("Falaj-Tenant")
	}
	c := s.as("admin", admin)
	c.edit("/start/class", "routes", "DELETE /it's/$HOME/طلبات/{id}").goesTo("/start")
	c.edit("/start/key").is(http.StatusOK)
	again := c.edit("/start/key").is(http.StatusOK, "may change data")
	s.terminal(again.find(`data-copy-source>(API_KEY=[^<]*)`))
	if got := <-called; got != "DELETE /it's/$HOME/طلبات/1 api first-tenant" {
		t.Errorf("the command called %s", got)
	}
}

func TestSetupLeadsToTheOverviewOnceThereAreClasses(t *testing.T) {
	s := newSite(t)
	s.visitor().post(must(s.Access.SetupLink(t.Context())).Path, "name", "admin", "new_password", goodPassword, "repeat_password", goodPassword).goesTo("/")
}
