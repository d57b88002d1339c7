package replica

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/store/bolt"
)

// link is one replica's way to the store, which a test can cut.
type link struct {
	records.Store
	cut atomic.Bool
}

var errCut = errors.New("the link is cut")

func (l *link) View(ctx context.Context, read func(records.Reader) error) error {
	if l.cut.Load() {
		return errCut
	}
	return l.Store.View(ctx, read)
}

func (l *link) Update(ctx context.Context, locks []string, change func(records.Tx) error) error {
	if l.cut.Load() {
		return errCut
	}
	return l.Store.Update(ctx, locks, change)
}

type peer struct {
	*Roster
	link   *link
	clock  *clockwork.FakeClock
	frozen bool
}

// deployment beats for its replicas, one second at a time. Their clocks are years apart.
type deployment struct {
	*testing.T
	store records.Store
	peers []*peer
}

func newDeployment(t *testing.T) *deployment {
	store, err := bolt.OpenRecords(filepath.Join(t.TempDir(), "replicas.db"))
	if err != nil {
		t.Fatal(err)
	}
	store.SkipSync(true)
	t.Cleanup(func() { _ = store.Close() })
	return &deployment{T: t, store: store}
}

func (d *deployment) options(name, redis string) Options {
	return Options{
		Store: &link{Store: d.store}, Clock: clockwork.NewFakeClockAt(time.Date(2020+len(d.peers)*7%10, 1, 1, 0, 0, 0, 0, time.UTC)),
		Log: slog.New(slog.DiscardHandler), Run: fmt.Sprint(name, "-run"), Name: name, Setup: func() Setup { return Setup{"redis": redis} },
		Report: func() Report { return Report{PolicyVersion: 7} },
	}
}

func (d *deployment) join(name string) *peer {
	d.Helper()
	options := d.options(name, "one")
	roster, err := Join(d.Context(), options)
	if err != nil {
		d.Fatal(err)
	}
	roster.tasks.Stop()
	d.peers = append(d.peers, &peer{Roster: roster, link: options.Store.(*link), clock: options.Clock.(*clockwork.FakeClock)})
	return d.peers[len(d.peers)-1]
}

func (d *deployment) pass(seconds int) {
	d.Helper()
	for range seconds {
		for _, p := range d.peers {
			p.clock.Advance(time.Second)
		}
		for _, p := range d.peers {
			if !p.frozen {
				p.tick(d.Context())
			}
			if leaders := d.leaders(); len(leaders) > 1 {
				d.Fatalf("%v all lead", leaders)
			}
		}
	}
}

func (d *deployment) leaders() (names []string) {
	for _, p := range d.peers {
		if p.Leads() {
			names = append(names, p.options.Name)
		}
	}
	return names
}

func (d *deployment) expect(from *peer, want string) {
	d.Helper()
	members, _ := from.List(d.Context())
	got := fmt.Sprint(from.Count(), d.leaders())
	for _, m := range members {
		got += fmt.Sprint(" ", m.Name, ":", m.State)
		if from.Alive(m.Run) != (m.State == Live) || m.PolicyVersion != 7 || m.Self != (m.Run == from.options.Run) {
			d.Errorf("listed %+v, while Alive says %t", m, from.Alive(m.Run))
		}
	}
	if got != want {
		d.Fatalf("got %q, want %q", got, want)
	}
}

func (p *peer) leave(t *testing.T) {
	if p.frozen = true; p.Leave(t.Context()) != nil {
		t.Fatal("could not leave")
	}
}

func TestTheLeadPassesOnAfterADeathOrACleanStop(t *testing.T) {
	d := newDeployment(t)
	a, b, c := d.join("a"), d.join("b"), d.join("c")
	d.pass(1)
	d.expect(b, "3 [a] a:live b:live c:live")
	a.frozen = true
	d.pass(8)
	d.expect(c, "3 [] a:live b:live c:live")
	d.pass(1)
	d.expect(c, "2 [b] b:live c:live a:lost")
	a.frozen = false
	d.pass(1)
	d.expect(c, "3 [b] a:live b:live c:live")
	b.leave(t)
	d.pass(1)
	d.expect(c, "2 [a] a:live c:live b:left")
}

func TestAnOutageOfTheStoreLosesNobody(t *testing.T) {
	d := newDeployment(t)
	a, b := d.join("a"), d.join("b")
	b.link.cut.Store(true)
	d.pass(5)
	a.link.cut.Store(true)
	d.pass(60)
	d.expect(a, "2 [] a:live b:live")
	a.link.cut.Store(false)
	d.pass(8)
	d.expect(a, "2 [a] a:live b:live")
}

func TestAnUnknownRunIsAliveUntilTheNextReading(t *testing.T) {
	d := newDeployment(t)
	a := d.join("a")
	d.join("new")
	if !a.Alive("new-run") || !a.Alive("old-run") || !a.Alive("old-run") {
		t.Fatal("an unknown run was called dead at once")
	}
	d.pass(1)
	if !a.Alive("new-run") || a.Alive("old-run") {
		t.Fatal("a reading did not tell the new run from the old")
	}
}

func TestNeverTwoLeaders(t *testing.T) {
	d := newDeployment(t)
	for _, name := range strings.Fields("a b c") {
		d.join(name)
	}
	random, led := rand.New(rand.NewPCG(1, 1)), map[string]bool{}
	for range 100 {
		p := d.peers[random.IntN(3)]
		p.frozen = random.IntN(3) == 0
		p.link.cut.Store(random.IntN(4) == 0)
		d.pass(random.IntN(12))
		led[fmt.Sprint(d.leaders())] = true
	}
	if len(led) != 4 {
		t.Fatalf("only %v ever led", led)
	}
}

func TestOldRecordsArePruned(t *testing.T) {
	d := newDeployment(t)
	a := d.join("a")
	for n := range maxGone + 3 {
		d.join(fmt.Sprint("gone", n)).leave(t)
	}
	d.peers = d.peers[:1]
	d.pass(5)
	if members, _ := a.List(t.Context()); len(members) != 1+maxGone {
		t.Fatalf("%d records are kept", len(members))
	}
	d.pass(int(keepGone/time.Second) + maxGone)
	d.expect(a, "1 [a] a:live")
}

func TestAnotherSetupJoinsOnlyOnceTheOldOneIsGone(t *testing.T) {
	d := newDeployment(t)
	a := d.join("a")
	join := func() (*Roster, error) {
		options := d.options("b", "another")
		waiting, joined := context.WithCancel(t.Context())
		var roster *Roster
		var err error
		go func() {
			roster, err = Join(t.Context(), options)
			joined()
		}()
		for clock := options.Clock.(*clockwork.FakeClock); clock.BlockUntilContext(waiting, 1) == nil && waiting.Err() == nil; {
			d.pass(1)
			clock.Advance(time.Second)
		}
		return roster, err
	}
	_, err := join()
	if refused, ok := errors.AsType[*SetupError](err); !ok || refused.Other.Name != "a" {
		t.Fatalf("Join = %v, want a refusal that names a", err)
	}
	d.expect(a, "1 [a] a:live")
	a.frozen = true
	b, err := join()
	if err != nil || !b.Leads() || b.Alive("a-run") || b.Leave(t.Context()) != nil {
		t.Fatalf("after the crash of a, Join = %v", err)
	}
}

func TestASingleBinaryLeadsAndWritesNothing(t *testing.T) {
	d := newDeployment(t)
	alone := &peer{Roster: Alone(d.options("a", ""))}
	d.peers = append(d.peers, alone)
	d.expect(alone, "1 [a] a:live")
	alone.leave(t)
	if stored, err := records.Read(t.Context(), d.store, readMembers); len(stored) > 0 || err != nil || alone.Alive("earlier-run") {
		t.Fatalf("stored %v, %v", stored, err)
	}
}
