package identity

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/policyrecord"
)

// madeUp has each of n addresses send a new credential in turn.
func madeUp(n int) func(int) *http.Request {
	return func(i int) *http.Request {
		return request(fmt.Sprintf("198.51.%d.%d", i%n/256, i%n%256), bearer(fmt.Sprint("made-up-", i)))
	}
}

func TestAnAddressThatGuessesIsThrottled(t *testing.T) {
	r := newRig(t)
	r.expect("acme", cookie("acme-cookie"))
	r.time.Advance(time.Minute)
	for i := range 30 {
		r.expectFrom(fmt.Sprintf("2001:db8::%d", i), "unverified", bearer(fmt.Sprint("made-up-", i)))
	}
	proof, outcome := r.verify(request("2001:db8::ffff", bearer("acme-key")))
	if outcome != Throttled || proof.Wait != 2*time.Second {
		t.Errorf("got %s for %s", outcome, proof.Wait)
	}
	r.expectLookups(31)
	r.expectFrom("2001:db8::1", "acme", cookie("acme-cookie"))
	r.expectFrom("2001:db8::1", "acme", r.acmeToken(r.issuer.First))
	r.expectFrom("2001:db8:0:1::1", "other", bearer("other-key"))

	r.time.Advance(proof.Wait - 1)
	r.expectFrom("2001:db8::1", "throttled", bearer("acme-key"))
	r.time.Advance(1)
	r.expectFrom("2001:db8::1", "acme", bearer("acme-key"))
}

func TestParallelGuessesGainLittle(t *testing.T) {
	r := newRig(t)
	got := r.crowd(500, madeUp(1))()
	if lookups := len(r.api.Calls()); lookups < 30 || lookups >= 30+addressSlots || got["throttled"] != 500-lookups {
		t.Errorf("%d lookups for %v", lookups, got)
	}
}

func TestOneAddressMayBringManyRealCustomersAtOnce(t *testing.T) {
	r := newRig(t)
	r.api.Answer(http.StatusOK, `{"tenant": "acme"}`)
	if got := r.crowd(300, madeUp(1))(); got["acme"] != 300 {
		t.Errorf("got %v", got)
	}
}

func TestAFloodFromManyAddressesLocksNobodyOut(t *testing.T) {
	r := newRig(t)
	r.expect("acme", bearer("acme-key"))
	r.time.Advance(time.Minute)
	flood := madeUp(100)
	for i := range 5000 {
		r.said(flood(i))
	}
	r.expectLookups(1 + 500)
	r.expect("other", bearer("other-key"))
	r.expectFrom("198.51.0.0", "acme", bearer("acme-key"))

	// With a new address for each guess, only regulars can be told from the flood.
	r.time.Advance(time.Minute)
	before, flood := len(r.api.Calls()), madeUp(2000)
	for i := range 2000 {
		r.said(flood(i))
	}
	r.expectLookups(before + 1000)
	r.expect("down", cookie("acme-cookie"))
	r.expect("acme", bearer("acme-key"))
}

func TestRegularsDoNotQueueBehindStrangers(t *testing.T) {
	r := newRig(t)
	r.expect("acme", bearer("acme-key"))
	r.time.Advance(time.Minute)
	release := r.api.Hold()
	flood := r.crowd(200, madeUp(10))
	r.untilFlights(200)
	r.until("the slots to fill", func() bool { return len(r.api.Calls()) >= 1+laneSlots })
	r.api.Hold()() // Later calls are answered.
	r.expectFrom("198.51.0.0", "acme", bearer("acme-key"))
	r.expectLookups(2 + laneSlots)
	release()
	if got := flood(); got["unverified"] != 200 {
		t.Errorf("the flood: %v", got)
	}
}

func TestCredentialsThatMakeTheAPIFailHurtOnlyTheirSender(t *testing.T) {
	r := newRig(t)
	r.api.Answer(http.StatusInternalServerError, "")
	flood := madeUp(1)
	for i := range 100 {
		if got := r.said(flood(i)); got != "down" {
			t.Fatalf("request %d: got %s", i, got)
		}
	}
	r.expectLookups(30)
	r.api.Recover()
	r.expect("acme", bearer("acme-key"))
}

func TestASilentSourceIsNotWaitedForByEveryone(t *testing.T) {
	r := newRig(t)
	r.configure(func(i *policyrecord.Identity) { i.JWT = nil })
	timers := func(n int) { t.Helper(); must(0, r.time.BlockUntilContext(t.Context(), n)) }
	release := r.api.Hold()
	first := r.crowd(addressSlots+2, madeUp(1))
	r.until("the calls", func() bool { return len(r.api.Calls()) == addressSlots })
	timers(addressSlots + 2)
	r.time.Advance(queueTimeout)
	r.untilFlights(addressSlots)
	r.time.Advance(sourceTimeout - queueTimeout)
	if got := first(); got["down"] != addressSlots+2 || r.Status()[0].LastFault.Code != FaultTimeout {
		t.Errorf("got %v, %+v", got, r.Status()[0].LastFault)
	}
	r.expect("down", bearer("acme-key"))
	r.expectLookups(addressSlots)

	r.time.Advance(trialGap)
	trial := r.crowd(1, func(int) *http.Request { return sent(bearer("acme-key")) })
	r.until("the trial", func() bool { return len(r.api.Calls()) == addressSlots+1 })
	timers(2)
	r.expect("down", bearer("other-key"))
	r.time.Advance(trialPatience)
	if got := trial(); got["down"] != 1 {
		t.Errorf("the trial's caller: %v", got)
	}
	release()
	r.untilFlights(0)
	r.expect("acme", bearer("acme-key"))
	r.expect("other", bearer("other-key"))
	r.expectLookups(addressSlots + 2)
}
