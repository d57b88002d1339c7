package ledger_test

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/falaj-gateway/falaj/enforce/ledger"
	"github.com/falaj-gateway/falaj/enforce/records"
)

func (r *rig) unavailable(ctx context.Context, request *ledger.Request) {
	r.t.Helper()
	if _, err := r.Reserve(ctx, r.clock.Now(), request); !errors.Is(err, ledger.ErrUnavailable) {
		r.t.Fatalf("the error is %v, want ErrUnavailable", err)
	}
}

func (r *rig) awaitState(id string, state ledger.State) {
	r.t.Helper()
	eventually(r.t, id+" is "+string(state), func() bool {
		o, _ := r.Operation(r.t.Context(), "acme", id)
		return o.State == state
	})
}

func TestAnUnconfirmedReservationIsReleased(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		r.disk.once(loseConfirmation)
		r.unavailable(t.Context(), sms("a", 5))
		since, down := r.Outage()
		equal(t, "the outage", down && since.Equal(start), true)
		r.expectStanding(5, 0)
		r.recover()
		r.awaitState("a", ledger.Released)
		r.perform(sms("a", 5), settled(5))
		r.expectReleased()
	})
}

func TestTheReleaseOfALostCommitSparesItsSuccessor(t *testing.T) {
	r := newRig(t, onBolt)
	second := r.open(nil)
	second.disk.once(loseCommit)
	if _, err := second.Reserve(t.Context(), start, sms("a", 5)); err == nil {
		t.Fatal("a reservation that was not stored was answered")
	}
	r.reserve(sms("a", 5), ledger.Granted)
	second.disk.mend()
	eventually(t, "the second is back", func() bool { _, down := second.Outage(); return !down })
	check(t, second.stop())
	r.expect("a", ledger.Reserved, "", 0)
}

func TestAStalledStoreCostsOneTimeout(t *testing.T) {
	r := newRig(t, onBolt)
	r.restart(func(o *ledger.Options) { o.Timeout = 20 * time.Millisecond })
	stalled := make(chan struct{})
	r.disk.always(func(commit, _ func() error) error { <-stalled; return commit() })
	r.unavailable(t.Context(), sms("a", 5))
	_, down := r.Outage()
	equal(t, "down", down, true)
	r.unavailable(t.Context(), sms("b", 5))
	close(stalled)
	r.recover()
	equal(t, "the operations", len(r.all(ledger.Filter{})), 0)
}

func TestAReservationThatCommitsAfterItsRefusalIsReleased(t *testing.T) {
	r, gone := newRig(t, onBolt), make(chan struct{})
	ctx, hangUp := context.WithCancel(t.Context())
	r.disk.always(func(commit, _ func() error) error {
		defer func() { hangUp(); <-gone }()
		return commit()
	})
	r.unavailable(ctx, sms("a", 5))
	_, down := r.Outage()
	equal(t, "down for a caller's hanging up", down, false)
	close(gone)
	r.awaitState("a", ledger.Released)
	r.expect("a", ledger.Released, ledger.Unsent, 0)
}

func TestAConclusionOutlastsAnOutage(t *testing.T) {
	r := newRig(t, onBolt)
	for i, fault := range []fault{failBefore, loseCommit, loseConfirmation} {
		reservation := r.reserve(sms(fmt.Sprint(i), 5), ledger.Granted)
		r.disk.once(fault)
		equal(t, "the standing", r.Conclude(start, reservation, settled(3)), reservation.Standing)
		r.recover()
		r.awaitState(reservation.ID, ledger.Settled)
		r.reserve(sms(reservation.ID, 5), ledger.Replay)
	}
	equal(t, "the usage", r.invoiced()["acme"], total{3, 9})
}

func TestACrashLeavesRunningWorkUncertain(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		r.reserve(sms("running", 5), ledger.Granted)
		r.perform(sms("queued", 6), pending)
		r.restart(nil)
		r.expect("running", ledger.Uncertain, ledger.Crashed, 0)
		r.expect("queued", ledger.Reserved, ledger.Pending, 0)
		r.expectStanding(11, 0)
		must(r.Release(t.Context(), admin, "acme", "running", noNote))
		r.expectReleased("running")
	})
}

func TestALiveRunIsGivenUpOnlyPastItsDeadline(t *testing.T) {
	r, request := newRig(t, onBolt), sms("slow", 5)
	request.Deadline = start.Add(time.Minute)
	reservation := r.reserve(request, ledger.Granted)
	leader := r.open(func(o *ledger.Options) { o.Alive, o.Leads = func(run string) bool { return run == r.run }, nil })
	r.clock.Advance(2 * time.Minute)
	leader.Upkeep(t.Context())
	r.expect("slow", ledger.Reserved, "", 0)
	r.clock.Advance(time.Minute)
	eventually(t, "it is given up", func() bool {
		r.clock.Advance(time.Second)
		return must(r.Backlog(t.Context())).Uncertain.Count == 1
	})
	r.Conclude(r.clock.Now(), reservation, settled(4))
	r.expect("slow", ledger.Settled, ledger.CostInHeader, 4)
	check(t, leader.stop())
}

// tamper replaces the value under the first key with a prefix, and returns the way back.
func (r *rig) tamper(prefix string, change func([]byte) []byte) (undo func()) {
	var key string
	var value []byte
	put := func(tx records.Tx, value []byte) error {
		if value == nil {
			return tx.Delete(key)
		}
		return tx.Put(key, value)
	}
	check(r.t, r.store.Update(r.t.Context(), nil, func(tx records.Tx) error {
		err := tx.Scan(records.Span{Prefix: prefix}, func(k string, v []byte) (bool, error) {
			key, value = k, append([]byte{}, v...)
			return false, nil
		})
		return errors.Join(err, put(tx, change(append([]byte{}, value...))))
	}))
	return func() {
		check(r.t, r.store.Update(r.t.Context(), nil, func(tx records.Tx) error { return put(tx, value) }))
	}
}

func TestCheckFindsWhatIsMissing(t *testing.T) {
	r := newRig(t, onBolt)
	r.performAll(40, func(i int) (*ledger.Request, ledger.Outcome) {
		return sms(fmt.Sprint(i), 5), []ledger.Outcome{settled(3), timedOut}[i%2]
	})
	tenantIndex := string(binary.BigEndian.AppendUint32(nil, uint32(xxhash.Sum64String("acme"))))
	for _, prefix := range []string{"Ac", "Ad", "Ah", "At", "La", "Lc", "Ls", "O", "R", "T" + tenantIndex + "k"} {
		undo := r.tamper(prefix, func([]byte) []byte { return nil })
		if r.Check(t.Context()) == nil {
			t.Errorf("the loss of a record under %q went unnoticed", prefix)
		}
		undo()
	}
	undo := r.tamper("Ad", func(account []byte) []byte { account[len(account)-3]++; return account })
	if err := r.Check(t.Context()); !errors.Is(err, ledger.ErrUnbalanced) {
		t.Errorf("a changed sum gave %v", err)
	}
	undo()
}

func TestADamagedRecordFailsOnlyItsOwnRequests(t *testing.T) {
	r := newRig(t, onBolt)
	r.perform(sms("a", 5), settled(5))
	defer r.tamper("Atacme", func(account []byte) []byte { return account[:4] })()
	r.unavailable(t.Context(), sms("b", 5))
	other := sms("b", 5)
	other.Tenant = "beta"
	r.reserve(other, ledger.Granted)
	if _, err := r.Standing(t.Context(), start, "acme", 0, nil); err == nil || !strings.Contains(err.Error(), "unreadable") {
		t.Fatalf("reading it gave %v", err)
	}
}

// remote counts the round trips that a store on a network would make for its updates.
type remote struct {
	records.Store
	most int
}

type remoteTx struct {
	records.Tx
	known map[string]bool
	trips int
}

func (r *remote) Update(ctx context.Context, locks []string, change func(records.Tx) error) error {
	return r.Store.Update(ctx, locks, func(tx records.Tx) error {
		counted := &remoteTx{Tx: tx, known: map[string]bool{}}
		defer func() { r.most = max(r.most, counted.trips) }()
		return change(counted)
	})
}

func (t *remoteTx) Prefetch(keys []string) error {
	before := len(t.known)
	for _, key := range keys {
		t.known[key] = true
	}
	t.trips += min(len(t.known)-before, 1)
	return nil
}

func (t *remoteTx) Get(key string) ([]byte, error) {
	_ = t.Prefetch([]string{key})
	return t.Tx.Get(key)
}

func (t *remoteTx) Scan(span records.Span, visit func(string, []byte) (bool, error)) error {
	t.trips++
	return t.Tx.Scan(span, visit)
}

func TestAGroupTakesThreeTripsAtMost(t *testing.T) {
	r, counter := newRig(t, onBolt), &remote{}
	r.restart(func(o *ledger.Options) { counter.Store, o.Store = o.Store, counter })
	request := func(i int) *ledger.Request {
		request := sms(fmt.Sprint(i), 5)
		request.Tenant, request.Class = fmt.Sprint("t", i%7), fmt.Sprint("c", i%50)
		return request
	}
	r.performAll(600, func(i int) (*ledger.Request, ledger.Outcome) {
		if i >= 300 {
			earlier := request(i - 300)
			must(r.Reserve(t.Context(), start, earlier))
			_, _ = r.Settle(t.Context(), worker, earlier.Tenant, earlier.Key, 4, noNote)
		}
		return request(i), pending
	})
	r.restart(nil)
	equal(t, "the most trips of an update", counter.most, 3)
}
