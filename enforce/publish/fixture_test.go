package publish_test

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/capacity"
	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/store/bolt"
)

var (
	admin    = records.Actor{Kind: records.ActorUser, Name: "admin"}
	pipeline = records.Actor{Kind: records.ActorToken, Name: "ci"}
	server   = records.Actor{Kind: records.ActorFile, Name: "falaj.yaml"}
)

const (
	rate   = "classes.reads.limits.tenant.rate"
	burst  = "classes.reads.limits.tenant.burst"
	routes = "classes.reads.routes"
	owner  = "classes.reads.owner"
)

// startingFile writes <name> for the digest of the key "key-name".
const startingFile = `
deployment: {upstream: "http://127.0.0.1:9000", approval: none}
plans: {free: {}, pro: {}}
classes:
  reads:
    routes: [GET /items]
    limits: {tenant: {rate: 600/min, burst: 50}}
tenants:
  acme:
    name: Acme
    plan: pro
    keys: [{name: one, sha256: <one>}, {name: two, sha256: <two>}]
    overrides: {reads: {tenant: {burst: 5, concurrency: 4}}}
  beta: {plan: free, keys: [{name: three, sha256: <three>}]}
`

const betaEntry = "  beta: {plan: free, keys: [{name: three, sha256: <three>}]}\n"

// unsteady is a real store that reruns every update, as an engine may, and whose commits can fail.
type unsteady struct {
	*bolt.Records
	// failure, if set, is the result of every commit; stores says whether it is kept all the same.
	failure error
	stores  bool
}

func (u *unsteady) Update(ctx context.Context, locks []string, change func(records.Tx) error) error {
	undo := errors.New("undo")
	err := u.Records.Update(ctx, locks, func(tx records.Tx) error { return cmp.Or(change(tx), undo) })
	if u.failure != nil && !errors.Is(err, undo) {
		return err // It rolled itself back, so there is no commit to fail.
	}
	if u.failure == nil || u.stores {
		err = u.Records.Update(ctx, locks, change)
	}
	return cmp.Or(u.failure, err)
}

// instance is a publisher and a directory on one real file.
type instance struct {
	*publish.Publisher
	t       *testing.T
	path    string
	clock   *clockwork.FakeClock
	store   *unsteady
	tenants *tenant.Directory
	shelf   *capacity.Shelf
	setup   policyrecord.Setup
	// text is the server's file, if that is not startingFile.
	text string
}

func newInstance(t *testing.T) *instance {
	in := &instance{t: t, path: filepath.Join(t.TempDir(), "records.db"), store: &unsteady{}}
	in.clock = clockwork.NewFakeClockAt(time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC))
	in.open()
	t.Cleanup(func() { in.ok(in.store.Close()) })
	return in
}

// started returns an instance that has read startingFile.
func started(t *testing.T) *instance {
	in := newInstance(t)
	in.apply(server)
	return in
}

func (in *instance) open() {
	var err error
	in.store.Records, err = bolt.OpenRecords(in.path)
	in.ok(err)
	feed := records.NewFeed(in.store)
	in.setup.NeedsUpstream = true
	in.Publisher, err = publish.OpenOn(in.t.Context(), feed, in.clock, in.setup)
	in.ok(err)
	in.tenants, err = tenant.Open(in.t.Context(), feed, in.clock, in.PolicyIn)
	in.ok(err)
	in.tenants.GuardWith(in.Guard)
	in.TakeCensusWith(in.census)
	in.shelf = &capacity.Shelf{Feed: feed, Clock: in.clock, Policy: in.PolicyIn}
}

func (in *instance) census() capacity.Census {
	return capacity.TakeCensus(in.tenants.Glance(), 1, in.clock.Now())
}

// restart reads the server's file again, with edits as file takes them.
func (in *instance) restart(edits ...string) publish.Result {
	in.t.Helper()
	in.ok(in.store.Close())
	in.open()
	return in.apply(server, edits...)
}

func (in *instance) ok(err error) {
	if in.t.Helper(); err != nil {
		in.t.Fatal(err)
	}
}

// file parses startingFile after replacing pairs of old and new text.
func (in *instance) file(edits ...string) *policyrecord.File {
	in.t.Helper()
	text := regexp.MustCompile(`<\w+>`).ReplaceAllStringFunc(strings.NewReplacer(edits...).Replace(cmp.Or(in.text, startingFile)), func(name string) string {
		return fmt.Sprintf(`"%x"`, sha256.Sum256([]byte("key-"+strings.Trim(name, "<>"))))
	})
	file, problems := policyrecord.Parse("falaj.yaml", []byte(text))
	in.ok(problems.Err())
	return file
}

func (in *instance) apply(actor records.Actor, edits ...string) publish.Result {
	in.t.Helper()
	result, err := in.ApplyFile(in.t.Context(), actor, in.file(edits...))
	in.ok(err)
	return result
}

// edit starts from the live version and sets pairs of path and value; "-" removes a section.
func (in *instance) edit(pairs ...string) publish.Edit {
	in.t.Helper()
	live := in.Live()
	edit := publish.Edit{Base: live.Number, Settings: live.Settings.Clone()}
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] == "-" {
			edit.Settings.Remove(pairs[i])
		} else {
			in.ok(edit.Settings.Set(pairs[i], pairs[i+1]).Err())
		}
	}
	return edit
}

func (in *instance) publish(edit publish.Edit) error {
	_, err := in.Publish(in.t.Context(), admin, edit)
	return err
}

// expectLive checks the live version's number, and pairs of path and value.
func (in *instance) expectLive(number uint64, pairs ...string) {
	in.t.Helper()
	live := in.Live()
	if live.Number != number || !live.Policy.Settings.Equal(live.Settings) {
		in.t.Fatalf("version %d is live, want %d", live.Number, number)
	}
	for i := 0; i < len(pairs); i += 2 {
		if got := live.Settings[pairs[i]].String(); got != pairs[i+1] {
			in.t.Fatalf("%s is %q, want %q", pairs[i], got, pairs[i+1])
		}
	}
}

var catalogue = sync.OnceValues(locales.Load)

// refused checks an error's code, and returns its English message.
func (in *instance) refused(err error, code string) string {
	in.t.Helper()
	var refusal *records.Error
	if !errors.As(err, &refusal) || refusal.Code != code {
		in.t.Fatalf("error %v, want %s", err, code)
	}
	return in.english(refusal.MessageKey(), refusal.Args)
}

func (in *instance) english(key string, args records.Args) string {
	in.t.Helper()
	messages, err := catalogue()
	in.ok(err)
	text := messages.Printer(locales.English).Text(key, args)
	if strings.ContainsAny(text, locales.MissingMark+"<") {
		in.t.Fatalf("%s reads %q", key, text)
	}
	return text
}

// contents returns everything in the store.
func (in *instance) contents() string {
	var all strings.Builder
	in.ok(in.store.View(in.t.Context(), func(r records.Reader) error {
		return r.Scan(records.Span{}, func(key string, value []byte) (bool, error) {
			_, err := fmt.Fprintf(&all, "%q=%q\n", key, value)
			return true, err
		})
	}))
	return all.String()
}

func (in *instance) expectNoWrite(during func()) {
	in.t.Helper()
	before := in.contents()
	if during(); in.contents() != before {
		in.t.Fatal("the store changed")
	}
}
