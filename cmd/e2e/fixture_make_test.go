//go:build unix

package e2e

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/serve"
)

const (
	fixtureClasses = `  reads:
    routes: [GET /items]
    limits: {tenant: {rate: 5/day}, user: {rate: 4/day}}
    objective: {p95: 10s}
    adaptive: {interval: 1h, min: 0.9, signals: {cpu: {high: 85, low: 65}}}
  token_bucket: {routes: [GET /token_bucket], limits: {tenant: {rate: 3/day}}}
  fixed_window: {routes: [GET /fixed_window], limits: {tenant: {rate: 3/day, algorithm: fixed_window}}}
  sliding_window: {routes: [GET /sliding_window], limits: {tenant: {rate: 3/day, algorithm: sliding_window}}}
  status: {routes: [GET /status]}
  sms: {routes: [POST /sms], spend: {reserve: 0.25, budget: 500.00/day}}
  imports: {background: true, limits: {tenant: {rate: %d/day, concurrency: 1}}}
plans: {free: {quota: 100/month, budget: 1.00/month}, pro: {quota: 20000/month, budget: 200.00/month}}`
	// fixtureCharges is enough for a tenant's first idempotency keys to be filed, and its last not.
	fixtureCharges = 20
	fixtureReply   = "sent"
	// A fixture's deployment began fixtureAge before it was made, and was busy fixturePast before.
	fixtureAge, fixturePast = 900 * 24 * time.Hour, 4 * 24 * time.Hour
)

var (
	fixtureAlgorithms = []string{"token_bucket", "fixed_window", "sliding_window"}
	// worded are the fields whose text is a message of the release that answers.
	worded = strings.Fields("title detail advice text message summary headline answer notes")
	// unstored has, by the start of a call's path, the other fields that no fixture fixes. A backup has no slots.
	unstored = map[string][]string{
		"/requests/": {"details", "replies", "timeline", "to"}, "/policy/trial": {"since", "requests"}, "/releases/1": {"points"}, "/tenants/t0/limits": {"busy"},
		"/rejections": {"gaps"}, "/traffic": {"gaps"}, // The last crash adds one.
	}
)

// maker has the built binary write a record of every kind.
type maker struct {
	*deployment
	testimony
	upstream string
	// asked are the calls whose answers are kept, beyond those that need no id.
	asked []string
}

func makeFixture(t *testing.T, folder string) {
	m := &maker{upstream: upstream(t, fixtureUpstream)}
	m.deployment = newDeployment(t, m.upstream, "")
	m.client, m.env = unredirected(), []string{"FALAJ_ADMIN_TOKEN=" + fixtureToken}
	m.writePolicy(100)
	m.playPast()
	m.serve()
	m.makeAccess()
	m.makeTenants()
	m.makeWebhooks()
	m.makeEvidence()
	m.stop(syscall.SIGKILL) // A crash and a restore leave records of their own.
	m.falaj("backup", m.config+".backup", "--data", m.data)
	m.falaj("restore", m.config+".backup", "--data", m.data, "--replace", "--forget", "ledger")
	m.serveWith("--upstream", m.upstream)
	m.ask("POST", "/restores/"+field(m.ask("GET", "/restores", ""), "items", 0, "id")+"/acknowledge", "")
	m.makeTraffic()
	m.makeSpending()
	m.makeDrafts()
	m.stop(syscall.SIGTERM)
	m.testify()
	m.pack(folder)
}

// fixtureUpstream is the API and, under /hooks/, the tenants' receivers, which answer the status that follows.
func fixtureUpstream(w http.ResponseWriter, r *http.Request) {
	switch id := r.Header.Get("Idempotency-Key"); {
	case r.URL.Path == "/hooks/410":
		w.WriteHeader(http.StatusGone)
	case r.URL.Path == "/hooks/503":
		w.Header().Set("Retry-After", "3600")
		w.WriteHeader(http.StatusServiceUnavailable)
	case strings.HasPrefix(id, "lost"):
		w.WriteHeader(http.StatusBadGateway)
	case id == "refused":
		w.WriteHeader(http.StatusBadRequest)
	case strings.HasPrefix(id, "pending"):
		w.Header().Set("Falaj-Cost", "pending")
	case id != "":
		w.Header().Set("Falaj-Cost", "0.20")
		w.Header().Set("Falaj-Reference", "SM-"+id)
		_, _ = io.WriteString(w, fixtureReply)
	}
}

// field follows names and places into decoded JSON.
func field(value any, path ...any) string {
	for _, step := range path {
		if place, is := step.(int); is {
			value = value.([]any)[place]
		} else {
			value = value.(map[string]any)[step.(string)]
		}
	}
	return fmt.Sprint(value)
}

func (m *maker) writePolicy(imports int) {
	// It is about noon in this zone, so that no day ends while the fixture is made.
	zone := fmt.Sprintf("Etc/GMT%+d", time.Now().UTC().Hour()-12)
	m.writeWith(fmt.Sprintf("name: fixture, upstream: %q, timezone: %s, currency: SAR, approval: two_person", m.upstream, zone), fmt.Sprintf(fixtureClasses, imports))
}

func (m *maker) falaj(arguments ...string) {
	m.t.Helper()
	if p := start(m.t, "env", slices.Concat(m.env, []string{"FALAJ_URL=" + m.console, binary}, arguments)...); p.wait() != 0 {
		m.t.Fatalf("%v failed: %s", arguments, p.output())
	}
}

func (d *deployment) charge(tenant int, id string) {
	d.fetch("POST", d.gateway+"/sms", "X-API-Key", keyOf(tenant), "Idempotency-Key", id)
}

// playPast makes what takes days: pruned records, a closed period, a peak, a step, and history by the hour
// and the day. The binary's clock cannot be set, so this part runs its code in the test.
func (m *maker) playPast() {
	t, clock := m.t, clockwork.NewFakeClockAt(time.Now().Add(-fixtureAge))
	var options serve.Options
	file, problems := policyrecord.Parse("policy.yaml", must(os.ReadFile(m.config)))
	check(t, problems.Err())
	options.Data, options.Policy = m.data, serve.Source{File: file, Name: "policy.yaml"}
	server, d := serveAt(t, clock, options)
	n, goTo := server.Node, func(ago time.Duration) { clock.Advance(time.Since(clock.Now()) - ago) }
	d.charge(7, "long-ago")
	for i := range 102 { // The latest hundred versions are never pruned.
		d.ask("PUT", "/policy/inventory/note", fmt.Sprintf(`{"route": "GET /items", "note": "Note %d"}`, i))
	}
	check(t, n.Usage.Fold(t.Context()))
	goTo(fixturePast)
	eventually(t, "old records are pruned", func() bool { return field(d.ask("GET", "/audit?subject=policy", ""), "items") == "[]" })

	d.ask("PUT", "/tenants/t1", fmt.Sprintf(`{"name": "شركة أكمي", "plan": "free", "billing_day": %d}`, time.Now().UTC().AddDate(0, 0, -2).Day()))
	for _, id := range []string{"first", "second", "third", "lost-late"} {
		d.charge(1, id)
	}
	d.admits(5, 30, 1, "GET", "/items")
	for range 3 {
		clock.Advance(time.Minute)
		check(t, errors.Join(n.History.Flush(t.Context()), n.Usage.Fold(t.Context()), n.Alerts.Evaluate(t.Context())))
		n.Peaks.Flush(t.Context())
	}
	goTo(90 * time.Minute)
	n.Adapter.Round(t.Context())
	clock.Advance(time.Hour - time.Second)
	d.ask("PUT", "/signals/cpu", `{"value": 90}`)
	clock.Advance(time.Second)
	n.Adapter.Round(t.Context())
	goTo(0)
	check(t, errors.Join(n.History.Tidy(t.Context()), n.Usage.Fold(t.Context()), n.Alerts.Evaluate(t.Context()), server.Stop(t.Context(), 0)))
}

func (m *maker) makeAccess() {
	joined := m.postForm(field(m.ask("POST", "/users", `{"name": "owner", "role": "admin"}`), "path"), "",
		url.Values{"new_password": {fixturePassword}, "repeat_password": {fixturePassword}})
	m.Session = must(http.ParseSetCookie(joined.header.Get("Set-Cookie"))).Value
	m.Join = field(m.ask("POST", "/users", `{"name": "helpdesk", "role": "support"}`), "path")
	m.Token = field(m.ask("POST", "/tokens", `{"name": "billing", "role": "support"}`), "secret")
	m.Once = time.Now().UTC().Format("20060102") + "FIXTURE"
	m.postForm("/access/tokens", m.Session, tokenForm(m.Once))
}

func (m *maker) makeTenants() {
	m.ask("PUT", "/tenants/t2", `{"plan": "pro", "language": "ar", "contact": "billing@localhost"}`)
	m.ask("PUT", "/tenants/t2", `{"plan": "free"}`)
	m.ask("PUT", "/tenants/t2/overrides/reads", `{"limits": {"tenant": {"rate": "2/day"}}, "reason": "A runaway script"}`)
	m.Key = field(m.ask("POST", "/tenants/t0/keys", `{"name": "mobile", "user": "app"}`), "secret")
	m.call(3, "GET", "/items")
	m.ask("DELETE", "/tenants/t3/keys/"+field(m.ask("GET", "/tenants/t3/keys", ""), "items", 0, "id"), "")
	m.ask("POST", "/tenants/t4/keys/"+field(m.ask("GET", "/tenants/t4/keys", ""), "items", 0, "id")+"/rotate", `{}`)
	m.ask("POST", "/tenants/t5/suspend", `{"reason": "Unpaid"}`)

	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	must(io.WriteString(must(form.CreateFormFile("file", "tenants.csv")), "id,name,plan\nglobex,Globex,pro\n"))
	check(m.t, form.Close())
	m.Import = m.send("POST", m.console+"/import", &body, "Cookie", m.cookie(m.Session), "Content-Type", form.FormDataContentType()).header.Get("Location")
}

func (m *maker) makeWebhooks() {
	m.ask("POST", "/webhook-networks", `{"network": "127.0.0.1"}`)
	m.ask("POST", "/alerts/channels", `{"format": "webhook", "target": "`+m.upstream+`/hooks/200"}`)
	for _, status := range []string{"200", "410", "503"} {
		handed := m.ask("POST", "/deliveries", fmt.Sprintf(`{"tenant": "t0", "url": "%s/hooks/%s", "reference": "order-1", "payload": {"order": 1}}`, m.upstream, status))
		path := "/deliveries/" + field(handed, "id")
		eventually(m.t, "a webhook is attempted", func() bool { return field(m.ask("GET", path, ""), "attempts") != "0" })
		m.send("PUT", m.gateway+"/.falaj/webhooks/"+field(handed, "destination"), strings.NewReader(`{"pace": "2/s"}`), "X-API-Key", keyOf(0))
		m.asked = append(m.asked, path, "/deliveries?state=waiting&destination="+field(handed, "destination"))
	}
	// Whoever opens the fixture must send nothing to a port that is by then another's.
	m.ask("POST", "/webhook-networks", `{"network": "10.255.255.0/24", "note": "Staging"}`)
	m.ask("DELETE", "/webhook-networks?network=127.0.0.1", "")
}

func (m *maker) makeEvidence() {
	m.ask("POST", "/capacity/notes", `{"supports": "900/s", "note": "A made-up load test"}`)
	report := m.ask("POST", "/capacity/reports?name=load.txt&class=imports&supports=50/s&concurrency=100", "A made-up report.\n")
	m.ask("POST", "/releases", `{"name": "إصدار أول", "note": "For the audit"}`)
	m.asked = append(m.asked, "/capacity/evidence/"+field(report, "id")+"/report")
}

func (m *maker) makeTraffic() {
	for _, algorithm := range fixtureAlgorithms {
		m.admits(2, 2, 0, "GET", "/"+algorithm)
	}
	m.admits(1, 1, 2, "GET", "/unrouted/7")
	m.admits(2, 4, 2, "GET", "/items")
	m.asked = append(m.asked, "/requests/"+m.call(2, "GET", "/items").header.Get("Falaj-Request-Id"))
	m.fetch("GET", m.gateway+"/items", "X-API-Key", "a-key-that-nobody-has")
	m.ask("POST", "/tenants/t0/admissions", `{"class": "imports", "units": 10, "worker": "nightly", "lease_seconds": 3600}`)
	m.ask("PUT", "/signals/cpu", `{"value": 95}`)
	m.postForm("/sign-in", "", url.Values{"name": {"helpdesk"}, "password": {"a wrong guess"}})
	m.ask("PUT", "/alerts/rules/quota", `{"threshold": 90}`)
}

func (m *maker) makeSpending() {
	for i := range fixtureCharges {
		m.charge(0, fmt.Sprint("sent-", i))
	}
	for _, id := range []string{"lost", "pending", "pending-too", "refused"} {
		m.charge(0, id)
	}
	m.ask("POST", "/tenants/t1/operations/lost-late/settle", `{"amount": "0.30", "note": "On the statement"}`)
	m.ask("GET", "/usage.json", "") // It files that adjustment.
	today := time.Now().UTC()
	m.ask("POST", "/statements?name=provider.csv&from="+today.AddDate(0, 0, -1).Format(time.DateOnly)+"&to="+today.AddDate(0, 0, 1).Format(time.DateOnly),
		"reference,amount\nSM-sent-0,0.20\nSM-sent-1,0.35\nSM-unknown,0.20\n")
}

// makeDrafts leaves two emergencies in force, a file's raise held and approved, and a draft on trial.
func (m *maker) makeDrafts() {
	m.ask("PUT", "/tenants/t7/overrides/imports?emergency=A+migration", `{"limits": {"tenant": {"concurrency": 2}}, "reason": "A migration"}`)
	m.writePolicy(200)
	m.falaj("apply", m.config, "--emergency", "A launch")
	m.writePolicy(300)
	held := "/policy/drafts/" + field(m.ask("POST", "/policy/apply", string(must(os.ReadFile(m.config)))), "draft")
	m.postForm(held+"/approve", m.Session, url.Values{"subject": {field(m.ask("GET", held+"/approval", ""), "subject")}})
	if field(m.ask("GET", held+"/approval", ""), "approvals") == "<nil>" {
		m.t.Fatal("the draft was not approved")
	}
	tried := field(m.ask("POST", "/policy/inventory/routes", `{"route": "GET /unrouted/{id}", "class": "reads"}`), "id")
	m.ask("PUT", "/policy/trial", `{"draft": `+tried+`}`)
	m.asked = append(m.asked, held, held+"/approval", "/policy/drafts/"+tried)
}

// testify asks a new process, which knows only what is stored. It then crashes, which leaves usage in the journal.
func (m *maker) testify() {
	m.serveWith()
	m.Answers = map[string]any{"/policy/inventory": m.ask("GET", "/policy/inventory", "")} // A crash loses its latest counts.
	m.admits(1, 1, 6, "GET", "/status")
	m.ask("POST", "/tenants/t0/operations/pending-too/settle", `{"amount": "0.10"}`)
	time.Sleep(3 * time.Second) // Nothing tells when unpaid units and history have been stored, which is once a second.
	now := time.Now().UTC()
	span := "?from=" + now.Add(-2*fixturePast).Format(time.RFC3339) + "&to=" + now.Add(time.Hour).Format(time.RFC3339)
	for _, path := range slices.Concat(m.asked, strings.Fields(`
		/policy?tenants=true /policy/versions?limit=3 /policy/versions/1 /policy/versions/104 /policy/drafts /policy/emergencies /policy/suite /policy/trial
		/policy/inventory/unrouted /capacity /releases /releases/1 /releases/key /restores /audit?limit=1000
		/users /tokens /tenants /tenants/t2 /tenants/t0/keys /tenants/t3/keys /tenants/t4/keys /tenants/t0/limits /tenants/t2/limits
		/tenants/t0/usage /tenants/t6/usage /tenants/t1/usage/periods /operations /spending /statements/1 /statements/1/differences.csv
		/destinations /destinations?troubled=true /deliveries /deliveries?state=delivered /deliveries/totals /webhook-networks
		/alerts /alerts/resolved /alerts/rules /alerts/channels /leases /signals /multipliers /multipliers/reads/steps`),
		[]string{"/rejections" + span, "/rejections/totals" + span, "/traffic" + span, "/tenants/t1/usage/adjustments?month=" + field(m.ask("GET", "/tenants/t1/usage/periods", ""), "items", 0, "month")}) {
		m.Answers[path] = m.ask("GET", path, "")
		dropUnstored(path, m.Answers[path])
	}
	m.stop(syscall.SIGKILL)
	m.Made = time.Now().UTC()
}

func dropUnstored(path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for name, each := range value {
			_, isText := each.(string)
			drop := isText && slices.Contains(worded, name)
			for start, names := range unstored {
				drop = drop || strings.HasPrefix(path, start) && slices.Contains(names, name)
			}
			if dropUnstored(path, each); drop {
				delete(value, name)
			}
		}
	case []any:
		for _, each := range value {
			dropUnstored(path, each)
		}
	}
}

// pack backs up a copy, since a backup is audited in the store that it reads.
func (m *maker) pack(folder string) {
	t, copied := m.t, m.t.TempDir()
	check(t, os.CopyFS(copied, os.DirFS(m.data)))
	m.falaj("backup", filepath.Join(m.data, fixtureBackup), "--data", copied)
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	check(t, errors.Join(archive.AddFS(os.DirFS(m.data)), archive.Close(), os.MkdirAll(folder, 0o750)))
	check(t, os.WriteFile(filepath.Join(folder, fixtureZip), packed.Bytes(), 0o600))
	check(t, os.WriteFile(filepath.Join(folder, fixtureTestimony), append(must(json.MarshalIndent(m.testimony, "", "")), '\n'), 0o600))
}
