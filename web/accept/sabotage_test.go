package accept

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
	"github.com/falaj-gateway/falaj/web/internal/node"
)

const smallPolicy = `
deployment: {currency: SAR}
classes:
  reads:
    routes: [GET /items]
    limits: {tenant: {rate: 9/h}}
    outage: {ceiling: 7/min, for: 5m}
    objective: {p95: 300ms}
  reports:
    routes: [POST /reports]
    limits: {tenant: {rate: 5000/h, algorithm: fixed_window, concurrency: 2}}
    outage: {action: reject}
  sms:
    routes: [POST /sms]
    spend: {reserve: 0.25}
`

// request is one that has reached a node, and not yet its gateway.
type request struct {
	*http.Request
	node *node.Node
}

type wrapper = func(*node.Node, http.Handler) http.Handler

func before(do func(request)) wrapper {
	return func(n *node.Node, gateway http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			do(request{r, n})
			gateway.ServeHTTP(w, r)
		})
	}
}

func (r request) secret() string {
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ") + r.Header.Get("X-Api-Key")
}

func (r request) tenant() *tenant.Tenant {
	caller, _ := r.node.Tenants.Resolve(r.secret(), r.node.Clock.Now())
	return caller.Tenant
}

func (r request) refill() {
	_ = r.node.Gate.ResetAllowance(context.Background(), r.node.Clock.Now(), r.tenant())
}

// enforcing makes the gateway enforce something other than the record.
func enforcing(path, value string) sabotage {
	return sabotage{options: func(o *node.Options) {
		if o.Policy.File != nil {
			file := *o.Policy.File
			file.Settings = file.Settings.Clone()
			file.Settings[path], o.Policy.File = policyrecord.Value{Text: value}, &file
			if value == "" {
				delete(file.Settings, path)
			}
		}
	}}
}

type misnamed struct{ http.ResponseWriter }

func (w misnamed) WriteHeader(status int) {
	if w.Header().Get("Falaj-Reason") == "concurrency_limited" {
		w.Header().Set("Falaj-Reason", "rate_limited")
	}
	w.ResponseWriter.WriteHeader(status)
}

func misnaming(_ *node.Node, gateway http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { gateway.ServeHTTP(misnamed{w}, r) })
}

// blockingReads keeps every read waiting for as long as its caller does.
func blockingReads(r request) {
	if r.Method == http.MethodGet {
		<-r.Context().Done()
	}
}

// slowingReads has each read wait a second, on the clock on which the gateway makes requests wait.
func slowingReads() sabotage {
	var options *node.Options
	return sabotage{options: func(o *node.Options) { options = o }, handler: before(func(r request) {
		if r.Method == http.MethodGet {
			<-options.RequestClock.NewTimer(time.Second).Chan()
		}
	})}
}

// refillingAfterOutage gives a tenant that was seen in an outage its allowance back afterwards.
func refillingAfterOutage() wrapper {
	var seen sync.Map
	return before(func(r request) {
		if _, down := r.node.Stores.Counters.Outage(); down {
			seen.Store(r.secret(), true)
		} else if _, was := seen.LoadAndDelete(r.secret()); was {
			r.refill()
		}
	})
}

// oneGateway has the first node answer for all.
func oneGateway() wrapper {
	var first http.Handler
	return func(_ *node.Node, gateway http.Handler) http.Handler {
		if first == nil {
			first = gateway
		}
		return first
	}
}

func TestEachScenarioGoesRedWhenTheGatewayIsBroken(t *testing.T) {
	t.Parallel()
	var serial atomic.Int64
	for name, c := range map[string]struct {
		scenario evidence.ScenarioName
		finding  string
		sabotage sabotage
	}{
		"one request too many":     {evidence.Burst, "burst", enforcing("classes.reads.limits.tenant.burst", "10")},
		"one too few of thousands": {evidence.Burst, "window_end", enforcing("classes.reports.limits.tenant.rate", "4999/h")},
		"half of thousands":        {evidence.Burst, "preload", enforcing("classes.reports.limits.tenant.rate", "2500/h")},
		"a window of another zone": {evidence.Burst, "window_start", enforcing("deployment.timezone", "Asia/Kolkata")},
		"a refill that is early":   {evidence.Burst, "early", enforcing("classes.reads.limits.tenant.rate", "9/59min")},
		"a slot too many":          {evidence.Burst, "slots", enforcing("classes.reports.limits.tenant.concurrency", "3")},

		"reads that share the busy slots": {evidence.Isolation, "read", enforcing("deployment.limits.deployment.concurrency", "2")},
		"reads that wait":                 {evidence.Isolation, "objective", slowingReads()},
		"reads that hang":                 {evidence.Isolation, "unanswered", sabotage{handler: before(blockingReads), patience: time.Second}},
		"the wrong reason":                {evidence.Isolation, "strays", sabotage{handler: misnaming}},

		"an allowance for each language": {evidence.Rotation, "language", sabotage{handler: before(func(r request) {
			if r.Header.Get("Accept-Language") == "ar" {
				r.refill()
			}
		})}},
		"an allowance for each key": {evidence.Rotation, "credentials", sabotage{handler: before(func(r request) {
			if strings.HasPrefix(r.secret(), "flj_") {
				r.refill()
			}
		})}},

		"failing open":                 {evidence.Outage, "rejected", sabotage{options: func(o *node.Options) { o.CounterFault = nil }}},
		"a fallback with no ceiling":   {evidence.Outage, "fallback_late", enforcing("classes.reads.outage.ceiling", "")},
		"a fallback that outlasts":     {evidence.Outage, "expired", enforcing("classes.reads.outage.for", "6m")},
		"an allowance that comes back": {evidence.Outage, "recovered", sabotage{handler: refillingAfterOutage()}},

		"a key that is forgotten": {evidence.LostAnswer, "executions_answer", sabotage{handler: before(func(r request) {
			r.Header.Set("Idempotency-Key", number(serial.Add(1)))
		})}},
		"a hold of the wrong size": {evidence.LostAnswer, "charge_upstream", enforcing("classes.sms.spend.reserve", "0.50")},

		"counters that deployments share": {evidence.Deployments, "independent", sabotage{handler: oneGateway()}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c.sabotage.only = c.scenario
			run(t, smallPolicy, Options{sabotage: c.sabotage}).breaks(c.finding)
		})
	}
	t.Run("nothing", func(t *testing.T) {
		t.Parallel()
		run(t, smallPolicy, Options{}).holds().verdicts(allPassed)
	})
}

// breaks wants the one scenario of a run to have failed, on a finding with that code.
func (r result) breaks(code string) {
	r.t.Helper()
	s := r.Scenarios[0]
	if s.Verdict != evidence.Failed || r.Passed() || !slices.ContainsFunc(s.Findings, func(f evidence.Finding) bool { return f.Code == code && !f.Holds() }) {
		r.t.Errorf("%s has %s, and %s is not why: %v", s.Name, s.Verdict, code, r.words.Scenarios[0].Findings)
	}
}
