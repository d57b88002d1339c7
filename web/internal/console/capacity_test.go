package console

import (
	"bytes"
	"html"
	"io"
	"mime/multipart"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/capacity"
	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
	"github.com/falaj-gateway/falaj/web/internal/browsertest"
	"github.com/falaj-gateway/falaj/web/internal/nodetest"
)

const readsCapacity = "/policy/capacity/classes/reads"

func (c *client) attachReport(name, content string) reply {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	must(0, form.WriteField("supports", "٩٠٠/s"))
	must(io.WriteString(must(form.CreateFormFile("report", name)), content))
	must(0, form.Close())
	response := must(c.http.Post(c.site.URL+readsCapacity, form.FormDataContentType(), &body))
	defer func() { _ = response.Body.Close() }()
	return reply{c.site.t, "an upload", response.StatusCode, response.Header, string(must(io.ReadAll(response.Body)))}.lacks(locales.MissingMark)
}

func TestEvidenceIsAddedAndWithdrawn(t *testing.T) {
	s := newSite(t)
	analyst, c := s.as("analyst", support), s.as("admin", admin)
	c.post(readsCapacity, "supports", "lots", "note", "Kept <here>").is(http.StatusUnprocessableEntity, "Kept &lt;here&gt;")
	c.post(readsCapacity, "supports", "9/s").is(http.StatusUnprocessableEntity, "say how it was shown", `value="9/s"`)
	c.attachReport("a", strings.Repeat("x", capacity.MaxAttachmentBytes+1)).is(http.StatusUnprocessableEntity, "larger than 5 MiB", "٩٠٠/s")
	c.attachReport("<b>.html", "<script>").goesTo(readsCapacity)
	c.post("/policy/capacity/deployment", "concurrency", "70", "note", "The pool.").goesTo("/policy/capacity/deployment")
	// One tenant on each plan: 5 a minute, and 10,000 an hour.
	analyst.get("/policy/capacity").is(http.StatusOK, "172 a minute", "54,000 a minute", "Covered", "All classes together")
	analyst.get(readsCapacity).is(http.StatusOK, "&lt;b&gt;.html", "900 a second").lacks("Withdraw", "Add evidence")
	if got := analyst.get(readsCapacity+"/evidence/1/report").is(http.StatusOK, "<script>").header; got.Get("Content-Type") != capacity.FileType ||
		!strings.HasPrefix(got.Get("Content-Disposition"), "attachment;") {
		t.Errorf("the report comes with %v", got)
	}
	c.post(readsCapacity + "/evidence/1/withdraw").goesTo(readsCapacity)
	c.get(readsCapacity).is(http.StatusOK, "No evidence")
	c.get("/audit?subject=capacity").is(http.StatusOK, "Evidence of capacity withdrawn", "900/s")
	c.get("/policy/capacity/classes/gone").is(http.StatusNotFound)
}

func TestEvidenceForADraftIsSetAgainstTheDraftsDemand(t *testing.T) {
	s := newSite(t)
	c := s.as("admin@example.com", admin)
	s.askToRaise(policyrecord.TwoPerson, "180/min") // It covers the 172 a minute that are live, and not the draft's 184.
	const draft, forDraft = "/policy/drafts/1", readsCapacity + "?draft=1"
	c.get(draft).is(http.StatusOK, `href="`+forDraft+`"`)
	c.get(forDraft).is(http.StatusOK, "184 a minute", `action="`+forDraft+`"`).lacks("Covered")
	c.get(readsCapacity+"?draft=9").is(http.StatusOK, "Covered").lacks("184 a minute")
	c.get("/policy/capacity/classes/new?draft=1").goesTo(draft + "/records")
	c.post(forDraft, "supports", "4/s", "note", "Load test.").goesTo(draft)
	c.get(draft).is(http.StatusOK, "Covered").lacks(forDraft)
}

func TestTheSuggestedProbeFitsTheClassAndItsDemand(t *testing.T) {
	s := newSite(t)
	c := s.as("admin@example.com", admin)
	suggests := func(page, want string) {
		t.Helper()
		c.get(page).is(http.StatusOK, html.EscapeString("falaj probe "+want+" --url "+s.URL))
	}
	suggests("/policy/capacity/classes/reports", "'STAGING_URL/v1/reports' --method POST --class reports --rate 5")

	s.Set("classes.reports.routes", "POST /v1/reports\nGET /v1/it's/{id} weight=2", "plans.pro.limits.tenant.rate", "", "plans.free.limits.tenant.rate", "",
		"classes.reports.limits.deployment.rate", "100/s", "classes.reports.limits.tenant.rate", "", "classes.reports.limits.tenant.algorithm", "", policyrecord.ApprovalPath, "evidence")
	suggests("/policy/capacity/classes/reports", "'STAGING_URL/v1/it%27s/{id}' --class reports --rate 60")
	suggests("/policy/capacity/classes/default", "'STAGING_URL/' --class default --rate 200")
	live := s.Publisher.Live()
	edit := publish.Edit{Base: live.Number, Settings: live.Settings.Clone()}
	edit.Settings["classes.reports.limits.deployment.rate"] = policyrecord.Value{Text: "1000/s"}
	if _, err := s.Publisher.Publish(t.Context(), operator, edit); err == nil {
		t.Fatal("the raise went live")
	}
	suggests("/policy/capacity/classes/reports?draft=1", "'STAGING_URL/v1/it%27s/{id}' --class reports --rate 600")
}

// serveReads sends three requests of weight 2 through the gateway, and one that the upstream refuses.
func (s *site) serveReads() {
	s.Set("classes.reads.objective.p95", "300ms")
	s.Peaks.Flush(s.t.Context())
	key := s.AddTenant("reader", "pro")
	for range 3 {
		s.Call(key, "GET", "/v1/items")
	}
	s.Upstream = http.NotFound
	s.Call(key, "GET", "/v1/items")
}

func TestTheGatewaysPeakOutlastsARestart(t *testing.T) {
	s := newSite(t)
	s.serveReads()
	s.Restart()
	s.clock.Advance(2 * time.Minute)
	if shown := must(s.SurveyCapacity(t.Context()))[0].Shown; len(shown) != 1 || shown[0].Supports.Rate.String() != "6/min" {
		t.Errorf("the evidence is %+v", shown)
	}
}

// tourCapacity goes on in a browser that an admin has signed in to.
func (s *site) tourCapacity(b *browsertest.Browser, p *locales.Printer) {
	s.serveReads()
	s.Peaks.Flush(s.t.Context())
	s.clock.Advance(2 * time.Minute)
	must(s.Capacity.AddProbe(s.t.Context(), nodetest.Actor(), capacity.Probe{
		Class: "reads", Target: "GET http://127.0.0.1:1/v1/items/1", Weight: 1, ObjectiveMillis: 300, Steps: []evidence.Step{
			{PerSecond: 1, Sent: 10, Millis: 10_000, P95Micros: 40_000, Held: true},
			{PerSecond: 2, Sent: 20, Millis: 10_000, P95Micros: 180_000, Held: true},
			{PerSecond: 3, Sent: 17, Millis: 10_000, P95Micros: 520_000},
		},
	}))
	b.Visit(s.URL + readsCapacity)
	s.shows(b, "main", p.Text("capacity.status.rate", nil))
	b.Check("capacity-class")
	b.Click(".evidence button[popovertarget]")
	b.Follow(".evidence form button.danger")
	if strings.Contains(b.Text("main"), p.Text("capacity.source.observed", nil)) {
		s.t.Error("the observed peak was not withdrawn")
	}
	b.Fill("[name=supports]", "20/s")
	b.Fill("[name=note]", "اختبار قاعدة البيانات")
	b.Follow("form[enctype] .primary")
	b.Visit(s.URL + "/policy/capacity")
	s.shows(b, "tbody", p.Text("capacity.status.supported", nil))
	b.Check("capacity")
}
