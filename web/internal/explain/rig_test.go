package explain_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/web/internal/explain"
	"github.com/falaj-gateway/falaj/web/internal/node"
	"github.com/falaj-gateway/falaj/web/internal/nodetest"
)

const policy = `
deployment: {name: sa-riyadh, timezone: Asia/Riyadh, upstream: "http://127.0.0.1:9000"}
plans:
  tiny: {limits: {tenant: {rate: 2/h}}}
classes:
  reads:
    routes: ["GET /items/{id}", {match: GET /items, weight: 2}]
    limits: {tenant: {rate: 5/min}}
  search:
    routes: [GET /search]
    limits: {user: {rate: 1/h}}
  uploads:
    routes: [GET /uploads]
    limits: {key: {rate: 1/h}}
  shared:
    routes: [GET /shared]
    limits: {deployment: {rate: 4321/h, burst: 1}}
  reports:
    routes: [GET /reports]
    limits: {tenant: {rate: 100/min, concurrency: 1}}
    outage: {action: reject}
  exports:
    routes: [GET /exports]
    limits: {tenant: {concurrency: 1}}
  cached:
    routes: [GET /cached]
    limits: {tenant: {rate: 100/min}}
    outage: {action: fallback, ceiling: 1/min, for: 15m}
  closed:
    routes: [GET /closed]
    limits: {tenant: {rate: 0/min}}
  trial:
    routes: [GET /trial]
    mode: observe
    limits: {tenant: {rate: 1/h}}
  batch:
    routes: [POST /batch]
    limits: {tenant: {rate: 3/h}}
    bounds: {body: 2KB, records: {max: 3}}
    weigh: {by: records, per: 2}
  pages:
    routes: [GET /pages]
    bounds: {page_size: {param: limit, max: 50}, response: 1KB, duration: 20s}
  codes:
    routes: [GET /codes]
    limits: {field: {from: query.phone, rate: 1/h}}
  open:
    routes: [GET /open]
    public: true
    limits: {ip: {rate: 1/h}}
`

var admin = records.Actor{Kind: records.ActorUser, Name: "the-admin"}

// rig has the tenant acme, whose key is named backend. Its clock starts at 14:05 in Riyadh.
type rig struct {
	*nodetest.Rig
	t    testing.TB
	data string
	key  string
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newRig(t testing.TB) *rig {
	r := &rig{t: t}
	r.Rig = nodetest.Open(t, policy, func(o *node.Options) { r.data = o.Data })
	r.key = r.addTenant("acme", "Acme")
	return r
}

func (r *rig) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) addTenant(id, name string) (key string) {
	must(r.Tenants.Create(r.t.Context(), admin, tenant.Profile{ID: id, Name: name}))
	return r.AddKey(id, "")
}

func (r *rig) issue(spec tenant.KeySpec) (id, secret string) {
	key, secret, err := r.Tenants.IssueKey(r.t.Context(), admin, "acme", spec)
	r.check(err)
	return key.ID, secret
}

// call makes some requests, and returns the id of the last.
func (r *rig) call(times int, key, path string) (id string) {
	return r.callFrom("192.0.2.1", times, key, path)
}

func (r *rig) callFrom(address string, times int, key, path string) (id string) {
	for range times {
		request := r.Request(key, http.MethodGet, path)
		request.RemoteAddr = address + ":4000"
		id = r.Send(request).Header().Get("Falaj-Request-Id")
	}
	return id
}

func (r *rig) pass(d time.Duration) { r.Time.Advance(d) }

// worded is an answer with its English words.
type worded struct {
	*explain.Answer
	t           testing.TB
	staff, text string
}

// ask fails the test for an answer that lacks a message in either language.
func (r *rig) ask(text string) worded {
	r.t.Helper()
	question, err := explain.Read(r.t.Context(), r.Node, text, "")
	r.check(err)
	answer, err := explain.Ask(r.t.Context(), r.Node, question)
	r.check(err)
	w := worded{Answer: answer, t: r.t}
	for _, language := range []locales.Language{locales.Arabic, locales.English} {
		p := r.Catalogue.Printer(language)
		narrative := answer.Narrate(p)
		w.staff, w.text = narrative.Lead.Text(p), answer.Reply(p)
		for _, paragraph := range append(narrative.Details, narrative.Notes) {
			w.staff += "\n" + paragraph.Text(p)
		}
		if all := w.staff + "\n" + w.text; strings.Contains(all, locales.MissingMark) || strings.Contains(all, "<no value>") {
			r.t.Errorf("a message is incomplete in:\n%s", all)
		}
	}
	return w.neverReplies(admin.Name, "policy.yaml", "ersion")
}

func (w worded) is(outcome history.Outcome, sentences ...string) worded {
	w.t.Helper()
	if w.Outcome != outcome {
		w.t.Errorf("the outcome is %s, want %s", w.Outcome, outcome)
	}
	return w.holds(w.staff, sentences, true)
}

func (w worded) neverSays(texts ...string) worded {
	w.t.Helper()
	return w.holds(w.staff, texts, false)
}
func (w worded) replies(texts ...string) worded { w.t.Helper(); return w.holds(w.text, texts, true) }
func (w worded) neverReplies(texts ...string) worded {
	w.t.Helper()
	return w.holds(w.text, texts, false)
}

func (w worded) holds(whole string, texts []string, want bool) worded {
	w.t.Helper()
	for _, text := range texts {
		if strings.Contains(whole, text) != want {
			w.t.Errorf("%q is there: %t, in:\n%s", text, !want, whole)
		}
	}
	return w
}
