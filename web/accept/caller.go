package accept

import (
	"bytes"
	"crypto/rand"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"sync/atomic"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/gateway"
)

// caller is a tenant in a role, and the suite's account of what it may still do.
type caller struct {
	*role
	*play
	tenant   string
	replicas []*replica
	turn     atomic.Int64
	// all has every meter but the ceiling, and enforced those that may refuse the next request.
	all, enforced meters
	// rejected is set while the record has the class reject everything.
	rejected bool
	// proof has the credential, and anything else that a trial adds to each request.
	proof http.Header
	// strays counts answers with another status, reason or class than the record gives.
	strays atomic.Int64
	// held ends the requests and slots that the caller holds.
	held []func()
}

// answer is what became of a request. The zero value is for one that got none.
type answer struct {
	admitted bool
	refusal
}

func (p *play) newCaller(r *role, tenant string, replicas []*replica) *caller {
	c := &caller{role: r, play: p, tenant: tenant, replicas: replicas, all: r.meters()}
	if slices.ContainsFunc(c.all, isPerInstance) { // Its account is then that of one replica.
		c.replicas = replicas[:1]
	}
	for _, m := range c.all {
		p.bind(m, c)
	}
	c.enforced, c.proof = c.all.where(isEnforced), c.proofBy(r.credential)
	return c
}

func isPerInstance(m *meter) bool { return m.Counted == policyrecord.PerInstance }

func bearer(secret string) http.Header { return http.Header{"Authorization": {"Bearer " + secret}} }

func (c *caller) proofBy(kind policyrecord.Credential) http.Header {
	switch kind {
	case policyrecord.CredentialKey:
		return bearer(keyOf(c.tenant))
	case policyrecord.CredentialCookie:
		return http.Header{"Cookie": {c.policy.Identity.Lookup.Cookies[0] + "=" + lookupPrefix + c.tenant}}
	case policyrecord.CredentialJWT:
		token, err := c.standIn.issuers[c.index].token(c.now(), c.tenant)
		c.must(err)
		return bearer(token)
	}
	return http.Header{}
}

// must ends the run if the suite's own work has failed.
func (c *caller) must(err error) {
	if err != nil && c.ctx.Err() == nil {
		c.abort(err)
	}
}

func (c *caller) now() time.Time { return c.clock.Now() }

// nextReplica takes the replicas in turn.
func (c *caller) nextReplica() *replica {
	return c.replicas[c.turn.Add(1)%int64(len(c.replicas))]
}

// request returns the caller's request, under an operation id unless that is empty and none is required.
func (c *caller) request(operation string) *http.Request {
	request, _ := http.NewRequestWithContext(c.ctx, c.method, "http://"+c.host, bytes.NewReader(c.body)) // The record has vouched for both.
	path, _ := url.PathUnescape(c.path)
	request.URL.Path, request.URL.RawPath, request.URL.RawQuery = path, c.path, c.query
	request.Header = c.header.Clone()
	for name, values := range c.proof {
		request.Header[name] = values
	}
	if operation == "" && c.class.Idempotency == policyrecord.IdempotencyRequired {
		operation = rand.Text()
	}
	if operation != "" {
		request.Header.Set("Idempotency-Key", operation)
	}
	return request
}

// send sends one request, and charges no meter. A held one that is admitted stays in the upstream,
// and keeps its slots, until release. Only requests that are not held may be sent in parallel.
func (c *caller) send(hold bool) answer {
	if c.worker {
		return c.work("", hold)
	}
	f := newFlight(c.price)
	if !hold {
		return c.await(c.launch(c.request(""), f), nil)
	}
	f.release = make(chan struct{})
	answered := c.launch(c.request(""), f)
	got := c.await(answered, f.arrived)
	if got.admitted {
		c.held = append(c.held, func() {
			close(f.release)
			c.await(answered, nil)
		})
	}
	return got
}

func (c *caller) launch(request *http.Request, f *flight) <-chan answer {
	answered, to := make(chan answer, 1), c.nextReplica()
	c.running.Go(func() {
		response, err := to.roundTrip(request, f) //nolint:bodyclose // It has been read and closed.
		if err != nil {
			answered <- answer{}
			return
		}
		got := answer{f.executions.Load() > 0, refusal{response.StatusCode, response.Header.Get("Falaj-Reason")}}
		if got.admitted && !f.loseUpstream && (got.status != http.StatusOK || f.class.Load() != c.class.Name) {
			c.strays.Add(1)
		}
		answered <- got
	})
	return answered
}

// await waits for an answer, or for its request to arrive at the upstream.
func (c *caller) await(answered <-chan answer, arrived <-chan struct{}) (got answer) {
	patience := time.NewTimer(c.patience())
	defer patience.Stop()
	select {
	case got = <-answered:
	case <-arrived:
		got.admitted = true
	case <-patience.C:
	}
	if got == (answer{}) && c.ctx.Err() == nil {
		c.unanswered.Add(1)
		c.stop()
	}
	if slices.Contains([]string{"bad_request", "body_too_large", "bounds_exceeded", "model_not_priced"}, got.code) && !got.admitted {
		c.giveUp(got.code)
	}
	return got
}

// giveUp leaves the trial out, since the suite's request is not one that the class takes.
func (c *caller) giveUp(reason string) {
	why := c.remark("unfit", nil)
	why.Args["Reason"] = reason
	c.unfit.Store(&why)
}

// work asks as a worker does, through the call that the admin API makes for it.
func (c *caller) work(operation string, hold bool) answer {
	at := c.nextReplica()
	work := gateway.Work{
		Tenant: at.Tenants.Tenant(c.tenant), Work: enforce.Work{Class: c.class.Name, Units: 1}, User: c.tenant,
		Term: time.Hour, Operation: operation, Language: locales.English,
	}
	if c.class.Spend != nil {
		work.Amount = &c.price
	}
	if operation == "" && (c.class.Spend != nil || c.class.Idempotency == policyrecord.IdempotencyRequired) {
		work.Operation = rand.Text()
	}
	got, err := at.Gateway.Admit(c.ctx, &work)
	if invalid, is := errors.AsType[*records.Error](err); is {
		c.giveUp(invalid.Code)
	} else {
		c.must(err)
	}
	finish := func() {
		if got.Lease != nil {
			c.must(at.Leases.Release(c.ctx, c.tenant, got.Lease.ID))
		}
		at.Stores.Settle(c.now())
	}
	switch {
	case err != nil:
		return answer{}
	case got.Reason != enforce.Admitted:
		finish()
		return answer{refusal: refusal{gateway.Status(got.Reason), string(got.Reason)}}
	case hold:
		c.held = append(c.held, finish)
	default:
		finish()
	}
	return answer{admitted: true}
}

// release ends all that the caller holds.
func (c *caller) release() {
	for _, end := range c.held {
		end()
	}
	c.held = nil
}
