package tenant_test

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/store/bolt"
)

var admin = records.Actor{Kind: records.ActorUser, Name: "admin"}

const policyText = `
deployment: {upstream: "http://127.0.0.1:9000"}
plans: {free: {}, pro: {}}
classes:
  reads:
    routes: [{match: GET /items, weight: 5}]
    limits: {tenant: {rate: 600/min}}
  reports:
    routes: [POST /reports]
    plans: {pro: {tenant: {rate: 10/min}}}
`

// fixture is a directory on a real file, under a policy that does not change.
type fixture struct {
	*tenant.Directory
	t      testing.TB
	path   string
	clock  *clockwork.FakeClock
	policy *policyrecord.Policy
	store  *bolt.Records
	feed   *records.Feed
	// diskFails makes the store refuse writes while it is set.
	diskFails atomic.Bool
}

type failingStore struct {
	records.Store
	fails *atomic.Bool
}

func (s failingStore) Update(ctx context.Context, locks []string, change func(records.Tx) error) error {
	if s.fails.Load() {
		return errors.New("no space left on device")
	}
	return s.Store.Update(ctx, locks, change)
}

func seen(id, plan string) tenant.Seen { return tenant.Seen{ID: id, Plan: plan, Hash: tenant.Hash(id)} }

func newFixture(t testing.TB) *fixture { return newFixtureWith(t, policyText) }

func newFixtureWith(t testing.TB, policy string) *fixture {
	t.Helper()
	file, problems := policyrecord.Parse("policy.yaml", []byte(policy))
	f := &fixture{t: t, path: filepath.Join(t.TempDir(), "records.db")}
	f.ok(problems.Err())
	f.policy, f.clock = file.Policy, clockwork.NewFakeClockAt(time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC))
	f.reopen()
	t.Cleanup(func() { f.Close(); f.ok(f.store.Close()) })
	return f
}

func (f *fixture) ok(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) reopen() {
	f.t.Helper()
	var err error
	if f.Directory != nil {
		f.Close()
	}
	if f.store != nil {
		f.ok(f.store.Close())
	}
	f.store, err = bolt.OpenRecords(f.path)
	f.ok(err)
	f.feed = records.NewFeed(failingStore{f.store, &f.diskFails})
	f.Directory = f.follow(f.feed)
}

func (f *fixture) follow(feed *records.Feed) *tenant.Directory {
	f.t.Helper()
	d, err := tenant.Open(f.t.Context(), feed, f.clock, f.policyIn)
	f.ok(err)
	return d
}

func (f *fixture) policyIn(records.Reader) (*policyrecord.Policy, error) { return f.policy, nil }

func (f *fixture) put(profile tenant.Profile) {
	f.t.Helper()
	_, _, err := f.Put(f.t.Context(), admin, profile)
	f.ok(err)
}

// load adds many tenants in one commit.
func (f *fixture) load(entries []policyrecord.TenantEntry) {
	f.t.Helper()
	f.ok(f.feed.Update(f.t.Context(), admin, f.clock.Now(), func(c *records.Change) error {
		_, err := tenant.ApplyFile(c, f.policy, entries)
		return err
	}))
}

func (f *fixture) issueToAcme() (tenant.Key, string) {
	f.t.Helper()
	key, secret, err := f.IssueKey(f.t.Context(), admin, "acme", tenant.KeySpec{Name: "backend"})
	f.ok(err)
	return key, secret
}

func (f *fixture) importKey(id, secret string) (tenant.Key, error) {
	digest, err := tenant.DigestOf(secret)
	if err != nil {
		return tenant.Key{}, err
	}
	return f.ImportKey(f.t.Context(), admin, id, tenant.KeySpec{}, digest)
}

// expectOwner checks whose key a secret is now; an empty id means nobody's.
func (f *fixture) expectOwner(secret, id string) {
	f.t.Helper()
	caller, ok := f.Resolve(secret, f.clock.Now())
	if ok != (id != "") || ok && caller.Tenant != f.Tenant(id) || !ok && caller != (tenant.Caller{}) {
		f.t.Fatalf("Resolve = %+v, %t; want tenant %q", caller, ok, id)
	}
}

// refused checks an error's code, and that both languages can word it.
func (f *fixture) refused(err error, code string) {
	f.t.Helper()
	refusal, ok := errors.AsType[*records.Error](err)
	if !ok || refusal.Code != code {
		f.t.Fatalf("error %v, want %s", err, code)
	}
	f.worded(refusal.MessageKey(), refusal.Args)
}

var catalogue = sync.OnceValues(locales.Load)

func (f *fixture) worded(key string, args records.Args) {
	f.t.Helper()
	messages, err := catalogue()
	f.ok(err)
	for _, language := range locales.Languages() {
		if text := messages.Printer(language).Text(key, args); strings.Contains(text, locales.MissingMark) || strings.Contains(text, "<no value>") {
			f.t.Errorf("%s in %s reads %q", key, language, text)
		}
	}
}

// expectAudit checks a tenant's actions, oldest first, and that both languages can word them.
func (f *fixture) expectAudit(id string, want ...string) {
	f.t.Helper()
	page, err := records.AuditLog(f.t.Context(), f.store, tenant.Subject(id), records.PageRequest{})
	f.ok(err)
	var got []string
	for _, entry := range slices.Backward(page.Items) {
		got = append(got, entry.Action)
		f.worded(entry.MessageKey(), nil)
		f.worded(entry.Actor.MessageKey(), nil)
		for name := range entry.Detail {
			f.worded("audit.detail."+name, nil)
		}
	}
	if !slices.Equal(got, want) {
		f.t.Fatalf("audited %v, want %v", got, want)
	}
}
