package accept

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"path/filepath"
	"sync"
	"time"

	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/forward"
	"github.com/falaj-gateway/falaj/web/internal/node"
)

// replica is a node that serves on loopback.
type replica struct {
	*node.Node
	*server
	stage     *stage
	forwarder *forward.Forwarder
}

// rehearsed returns a side's policy as the suite runs it. Every address leads to the stand-in, the
// bounds that run on real time are out of the way, and without a Redis to share nothing is global.
func (st *stage) rehearsed(s *side, tenants []policyrecord.TenantEntry) (*policyrecord.File, error) {
	settings, base, upstreams := s.policy.Settings.Clone(), "http://"+st.standIn.address, map[string]int{}
	set := func(path, text string) { settings[path] = policyrecord.Value{Text: text} }
	set("deployment.upstream", settings["deployment.upstream"].Text) // It is replaced even if there is none.
	for path, value := range maps.Clone(settings) {
		switch field, _ := policyrecord.FieldAt(path); {
		case path == "identity.jwt.jwks_url":
			set(path, fmt.Sprint(base, keysPath, s.index))
		case path == "identity.lookup.url":
			set(path, base+lookupPath)
		case field.Type == policyrecord.TypeStatusURL:
			set(path, base+"/{operation}")
		case field.Type == policyrecord.TypeURL, field.Type == policyrecord.TypeEndpoint:
			if upstreams[value.Text] == 0 { // Addresses that differ still do, since each has its own breaker.
				upstreams[value.Text] = len(upstreams) + 1
			}
			set(path, fmt.Sprint(base, upstreamPath, upstreams[value.Text]))
		}
	}
	for _, class := range s.classes {
		if len(class.Routes) > 0 || class.Name == policyrecord.DefaultClass {
			delete(settings, "classes."+class.Name+".bounds.duration")
			set("classes."+class.Name+".bounds.timeout", "1h")
		}
	}
	if st.GlobalRedis == "" {
		for _, path := range s.policy.CountsGlobally() {
			set(path, string(policyrecord.PerDeployment))
		}
	}
	set("deployment.approval", "none")
	policy, problems := policyrecord.Build(settings)
	if problems != nil {
		return nil, fmt.Errorf("the policy cannot be run with stand-ins: %w", problems)
	}
	return &policyrecord.File{Settings: policy.Settings, Policy: policy, Tenants: tenants}, nil
}

// rehearsedOverride is to an override what rehearsed is to a policy.
func (st *stage) rehearsedOverride(stated policyrecord.Limits) policyrecord.Limits {
	limits := maps.Clone(stated)
	for scope, l := range limits {
		if l.Counted == policyrecord.Global && st.GlobalRedis == "" {
			l.Counted = policyrecord.PerDeployment
			limits[scope] = l
		}
	}
	return limits
}

func (st *stage) namespaceOf(s *side) string { return fmt.Sprint(st.namespace, "-", s.index) }

// openReplica adds a replica to a side's deployment. The first is given the policy.
func (st *stage) openReplica(s *side, file *policyrecord.File) error {
	name := fmt.Sprint("replica-", s.index, "-", len(st.replicas[s.index]))
	options := node.Options{
		Data: filepath.Join(st.folder, name), Clock: st.clock, RequestClock: requestClock{st.clock}, Log: slog.New(slog.DiscardHandler),
		Redis: st.Redis, Postgres: st.Postgres, GlobalRedis: st.GlobalRedis, GlobalNamespace: st.namespace,
		Name: name, Version: st.Version, Scratch: true, TestClock: true, CounterFault: st.fault,
		StoreTimeout: defaultPatience, // A busy machine must not pass for an outage.
	}
	if st.Postgres != "" {
		options.Namespace = st.namespaceOf(s)
	}
	if len(st.replicas[s.index]) == 0 {
		options.Policy = node.Source{File: file, Name: "the acceptance suite"}
	}
	if st.sabotage.options != nil {
		st.sabotage.options(&options)
	}
	n, err := node.Open(st.ctx, options)
	if err != nil {
		return err
	}
	r := &replica{Node: n, stage: st, forwarder: forward.New(forward.Options{})}
	st.replicas[s.index] = append(st.replicas[s.index], r)
	if _, down := n.Stores.Counters.Outage(); down {
		return errors.New("a Redis does not answer: check that it runs, and --redis or --global-redis")
	}
	handler := n.Gateway.Wrap(r.forwarder)
	if st.sabotage.handler != nil {
		handler = st.sabotage.handler(n, handler)
	}
	r.server, err = listen(st.ctx, st.followed(handler))
	return err
}

func (st *stage) fault() error {
	if st.interrupted.Load() {
		return errors.New("the acceptance suite has interrupted it")
	}
	return nil
}

// followed tells a request's flight when the gateway has finished with it, and so has freed its slots.
func (st *stage) followed(gateway http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f := st.standIn.flightOf(r)
		if f == nil {
			return
		}
		defer signal(f.handled)
		if f.loseAnswer {
			gateway.ServeHTTP(lostAnswer{}, r)
			panic(http.ErrAbortHandler)
		}
		gateway.ServeHTTP(w, r)
	})
}

// lostAnswer is a ResponseWriter that sends nothing.
type lostAnswer http.Header

func (a lostAnswer) Header() http.Header          { return http.Header(a) }
func (lostAnswer) WriteHeader(int)                {}
func (lostAnswer) Write(data []byte) (int, error) { return len(data), nil }

// roundTrip sends a request to the replica. It returns once every other replica could see all that
// the request did.
func (r *replica) roundTrip(request *http.Request, f *flight) (*http.Response, error) {
	st := r.stage
	request = request.Clone(request.Context())
	request.URL.Host = r.address
	defer st.standIn.follow(request, f)()
	transport := st.transport
	if f.loseAnswer { // On a connection that had been used, net/http might send it again by itself.
		transport = &http.Transport{DisableKeepAlives: true}
	}
	response, err := transport.RoundTrip(request)
	if err == nil {
		var body []byte
		body, err = io.ReadAll(response.Body)
		_ = response.Body.Close()
		response.Body = io.NopCloser(bytes.NewReader(body))
	}
	if err == nil || f.loseAnswer {
		select {
		case <-f.handled:
		case <-request.Context().Done():
		}
	}
	r.Stores.Settle(st.clock.Now())
	if err != nil {
		return nil, err
	}
	return response, nil
}

func (r *replica) close() error {
	r.forwarder.Close()
	if r.server != nil {
		r.stop()
	}
	return r.Close()
}

// closeReplicas ignores what a node could not store, since that is about to be thrown away.
func (st *stage) closeReplicas() {
	var closing sync.WaitGroup
	for _, replicas := range st.replicas {
		for _, r := range replicas {
			closing.Go(func() { _ = r.close() })
		}
	}
	closing.Wait()
}

// eventually waits, in real time, for something that the nodes do by themselves.
func (st *stage) eventually(done func() bool) bool {
	ctx, cancel := context.WithTimeout(st.ctx, st.patience())
	defer cancel()
	for !done() {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(2 * time.Millisecond):
		}
	}
	return true
}

func keyOf(tenant string) string { return "acceptance-key-of-" + tenant }
