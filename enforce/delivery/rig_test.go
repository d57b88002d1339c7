package delivery

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/store/bolt"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func operator() records.Actor { return records.Actor{Kind: records.ActorCLI} }

// disk is a real store that counts its use, and can fail.
type disk struct {
	*bolt.Records
	uses atomic.Int64
	// down refuses updates. unsure commits them, and says that it may not have.
	down, unsure atomic.Bool
}

func (d *disk) View(ctx context.Context, read func(records.Reader) error) error {
	d.uses.Add(1)
	return d.Records.View(ctx, read)
}

func (d *disk) Update(ctx context.Context, locks []string, change func(records.Tx) error) error {
	if d.uses.Add(1); d.down.Load() {
		return errors.New("no space left on device")
	}
	if err := d.Records.Update(ctx, locks, change); err != nil || !d.unsure.Load() {
		return err
	}
	return records.ErrOutcomeUnknown
}

// rig is a queue on real files, in a bubble whose clock moves only when all else waits. Nothing is
// dialled: answer plays the destinations.
type rig struct {
	*Queue
	t             *testing.T
	records, disk *disk
	bounds        Bounds
	began         time.Time

	mu     sync.Mutex
	answer func(context.Context, Attempt) Outcome
	sent   []Attempt
}

func timeline(t *testing.T, play func(*rig), adjust ...func(*Bounds)) {
	synctest.Test(t, func(t *testing.T) {
		open := func(name string) *disk {
			store := must(bolt.OpenRecords(filepath.Join(t.TempDir(), name)))
			store.SkipSync(true)
			t.Cleanup(func() { _ = store.Close() })
			return &disk{Records: store}
		}
		r := &rig{t: t, records: open("records.db"), disk: open("deliveries.db"), bounds: DefaultBounds(), began: time.Now()}
		for _, change := range adjust {
			change(&r.bounds)
		}
		r.answers(accept)
		r.Queue = r.instance(nil)
		t.Cleanup(r.checkBooks)
		play(r)
	})
}

func (r *rig) instance(leads func() bool) *Queue {
	q := must(Open(r.t.Context(), Options{
		Feed: records.NewFeed(r.records), Store: r.disk, Clock: clockwork.NewRealClock(), Log: slog.New(slog.DiscardHandler),
		Send: r.send, HasTenant: func(id string) bool { return id != "nobody" }, Leads: leads, Bounds: r.bounds,
	}))
	r.t.Cleanup(func() { _ = q.Close(context.Background()) })
	return q
}

func (r *rig) restart() {
	r.want(r.Close(r.t.Context()), "")
	r.Queue = r.instance(nil)
}

func (r *rig) send(ctx context.Context, a Attempt) Outcome {
	r.mu.Lock()
	answer := r.answer
	r.sent = append(r.sent, a)
	r.mu.Unlock()
	return answer(ctx, a)
}

func (r *rig) answers(answer func(context.Context, Attempt) Outcome) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answer = answer
}

func accept(context.Context, Attempt) Outcome { return Outcome{Status: 200} }
func refuse(context.Context, Attempt) Outcome { return Outcome{Status: 500, Cause: Refused} }

// byName lets a destination whose URL says "dead" time out, and accepts at any other.
func byName(ctx context.Context, a Attempt) Outcome {
	if !strings.Contains(a.URL, "dead") {
		return accept(ctx, a)
	}
	select {
	case <-ctx.Done():
	case <-time.After(15 * time.Second):
	}
	return Outcome{Cause: TimedOut}
}

func (r *rig) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func hook(name string) string { return "http://127.0.0.1:9/" + name }

// hand gives a tenant's destination that many deliveries, and returns the first's receipt.
func (r *rig) hand(tenant, name string, count int) (first Receipt) {
	for i := range count {
		receipt := must(r.Hand(r.t.Context(), operator(), Message{Tenant: tenant, URL: hook(name), Payload: fmt.Append(nil, i)}))
		if i == 0 {
			first = receipt
		}
	}
	synctest.Wait()
	return first
}

func (r *rig) sentTo(name string) []Attempt {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(r.sent), func(a Attempt) bool { return !strings.HasPrefix(a.URL, hook(name)) })
}

func (r *rig) wantSent(name string, count int) {
	r.t.Helper()
	if got := len(r.sentTo(name)); got != count {
		r.t.Fatalf("after %v, %d attempts went to %q, want %d", time.Since(r.began), got, name, count)
	}
}

func (r *rig) wantCounts(want Counts) {
	r.t.Helper()
	if got := must(r.Totals(r.t.Context())).Counts; got != want {
		r.t.Fatalf("after %v the counts are %+v, want %+v", time.Since(r.began), got, want)
	}
}

func (r *rig) report(id string) Report {
	return must(r.Report(r.t.Context(), must(r.Destination(r.t.Context(), id))))
}

func (r *rig) change(id string, settings Settings) *Destination {
	defer synctest.Wait()
	return must(r.Change(r.t.Context(), operator(), id, settings))
}

// want checks an error's code, which is empty for none.
func (r *rig) want(err error, code string) {
	r.t.Helper()
	if code == "" && err != nil || code != "" && !hasCode(err, code) {
		r.t.Errorf("got the error %v, want %q", err, code)
	}
}

func failure[T any](_ T, err error) error { return err }

func (r *rig) stored(prefix string) map[string]string {
	found := map[string]string{}
	r.want(r.disk.Records.View(context.Background(), func(reader records.Reader) error {
		return reader.Scan(records.Span{Prefix: prefix}, func(key string, value []byte) (bool, error) {
			found[key] = string(value)
			return true, nil
		})
	}), "")
	return found
}

// checkBooks works out every list and count afresh from the deliveries, and compares.
func (r *rig) checkBooks() {
	synctest.Wait()
	stored := r.stored("")
	expect := func(key string) {
		if _, found := stored[key]; !found {
			r.t.Errorf("%s is missing", key)
		}
		delete(stored, key)
	}
	var all Counts
	counts, bytes := map[string]*Counts{}, map[string]int64{}
	for key, value := range r.stored(deliveryPrefix) {
		d := must(records.Decode[Delivery](key, []byte(value)))
		to := DestinationOf(d.ID)
		if counts[to] == nil {
			counts[to] = new(Counts)
			expect(standingPrefix + to)
		}
		all.add(d.State, 1)
		counts[to].add(d.State, 1)
		for _, key := range append(d.listKeys(), key) {
			expect(key)
		}
		if d.State != Delivered {
			expect(d.entry().payloadKey())
			bytes[to] += d.Bytes
		}
	}
	for key, value := range r.stored(standingPrefix) {
		s, to := must(records.Decode[Standing](key, []byte(value))), strings.TrimPrefix(key, standingPrefix)
		if want := counts[to]; want == nil && s.Counts != (Counts{}) || want != nil && s.Counts != *want || s.HeldBytes != bytes[to] {
			r.t.Errorf("%s is %+v, want %+v and %d bytes", key, s, want, bytes[to])
		}
		if delete(stored, key); s.Waiting > 0 {
			expect(records.Numbered(callPrefix, s.Call))
		}
		if s.Troubled() {
			expect(troubledPrefix + to)
		}
	}
	if got := must(r.Totals(context.Background())).Counts; got != all {
		r.t.Errorf("the totals are %+v, want %+v", got, all)
	}
	if delete(stored, totalsKey); len(stored) > 0 {
		r.t.Errorf("these are left over: %v", stored)
	}
}
