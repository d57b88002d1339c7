package delivery

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
)

func TestHandingOverIsIdempotent(t *testing.T) {
	timeline(t, func(r *rig) {
		message := Message{Tenant: "acme", URL: hook("a"), Reference: "order.1", Payload: []byte("1")}
		var callers sync.WaitGroup
		var added, fresh atomic.Int64
		for range 8 {
			callers.Go(func() {
				receipt := must(r.Hand(r.t.Context(), operator(), message))
				if receipt.Added {
					added.Add(1)
				}
				if !receipt.Repeated {
					fresh.Add(1)
				}
			})
		}
		callers.Wait()
		r.pass(day)
		repeat := must(r.Hand(r.t.Context(), operator(), message))
		if added.Load() != 1 || fresh.Load() != 1 || repeat.Delivery.State != Delivered || strings.Contains(repeat.Delivery.ID, ".") {
			r.t.Errorf("%d destinations and %d deliveries were made, and a repeat gives %+v", added.Load(), fresh.Load(), repeat)
		}
		message.Payload = []byte("2")
		r.want(failure(r.Hand(r.t.Context(), operator(), message)), referenceReused)
		message.Tenant = "other"
		must(r.Hand(r.t.Context(), operator(), message))
		for _, wording := range []string{"first", "second"} {
			r.want(r.Notify(r.t.Context(), Message{URL: "mailto:ops@localhost", Reference: "alert-1", Subject: wording, Payload: []byte(wording)}), "")
		}
		r.pass(time.Second)
		r.wantCounts(Counts{Delivered: 3})
	})
}

func TestBadMessagesAreRefusedAndLeaveNothing(t *testing.T) {
	timeline(t, func(r *rig) {
		to := must(r.Add(r.t.Context(), operator(), "acme", Settings{URL: new(hook("a"))}, ""))
		for _, c := range []struct {
			code    string
			message Message
		}{
			{"delivery_target", Message{}},
			{"delivery_target", Message{Destination: to.ID, URL: hook("a")}},
			{"destination_not_found", Message{Destination: "dst_none"}},
			{"destination_not_found", Message{Destination: to.ID, Tenant: "other"}},
			{"tenant_not_found", Message{Tenant: "nobody", URL: hook("b")}},
			{"payload_required", Message{URL: hook("b"), Payload: []byte{}}},
			{"payload_too_large", Message{URL: hook("b"), Payload: make([]byte, 256<<10+1)}},
			{"delivery_reference", Message{URL: hook("b"), Reference: strings.Repeat("x", 201)}},
			{"delivery_subject", Message{URL: hook("b"), Subject: "a\r\nBcc: b@localhost"}},
			{"delivery_content_type", Message{URL: hook("b"), ContentType: "json"}},
			{"delivery_content_type", Message{URL: hook("b"), ContentType: "a/b\r\nX: y"}},
			{"destination_url", Message{URL: "localhost/hook"}},
			{"destination_url", Message{URL: "ftp://localhost/"}},
			{"destination_url", Message{URL: "http://localhost:99999/"}},
			{"destination_url", Message{URL: "http://localhost/a b"}},
			{"destination_mailbox", Message{URL: "mailto:a@localhost,b@localhost"}},
			{"destination_mail_owner", Message{Tenant: "acme", URL: "mailto:a@localhost"}},
		} {
			if c.message.Payload == nil {
				c.message.Payload = []byte("1")
			}
			r.want(failure(r.Hand(r.t.Context(), operator(), c.message)), c.code)
		}
		r.wantCounts(Counts{})
		if all := must(r.Destinations(r.t.Context(), records.PageRequest{})).Items; len(all) != 1 {
			r.t.Errorf("there are %d destinations", len(all))
		}
	})
}

func TestAURLAsItIsPasted(t *testing.T) {
	for typed, want := range map[string]string{
		" \u200fHTTP://LocalHost#top\n":   "http://localhost/",
		"https://u:p@localhost/A%2Fb?x=1": "https://u:p@localhost/A%2Fb?x=1",
		"http://مثال.localhost:81/":       "http://xn--mgbh0fb.localhost:81/",
		"MAILTO:ops+falaj@localhost":      "mailto:ops+falaj@localhost",
	} {
		if got, err := cleanURL("", typed); got != want {
			t.Errorf("%q gives %q, %v; want %q", typed, got, err, want)
		}
	}
}

func TestBounds(t *testing.T) {
	timeline(t, func(r *rig) {
		r.answers(refuse)
		hand := func(name string, bytes int) error {
			return failure(r.Hand(r.t.Context(), operator(), Message{Tenant: "acme", URL: hook(name), Payload: make([]byte, bytes)}))
		}
		a := r.hand("acme", "a", 3).Destination
		r.want(hand("a", 1), "backlog_full")
		r.want(hand("b", 100), "")
		r.want(hand("b", 1), "backlog_full")
		r.want(hand("c", 1), "destinations_full")
		r.pass(4 * day)
		r.want(hand("a", 1), "backlog_full")
		must(r.MendAll(r.t.Context(), operator(), Discard, a.ID))
		r.want(hand("a", 1), "")
		r.want(r.Remove(r.t.Context(), operator(), a.ID), "")
		r.want(hand("c", 1), "")
	}, func(b *Bounds) { b.Held, b.HeldBytes, b.Destinations = 3, 100, 2 })
}

func TestRotationSignsWithBothForADayAndNoSecretIsAudited(t *testing.T) {
	timeline(t, func(r *rig) {
		const url = "http://user:hunter2@127.0.0.1:9/path-secret?query-secret"
		r.want(failure(r.Add(r.t.Context(), operator(), "acme", Settings{URL: new(url)}, "whsec_c2hvcnQ=")), "destination_secret")
		old := must(r.Add(r.t.Context(), operator(), "acme", Settings{URL: new(url)}, "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"))
		r.change(old.ID, Settings{URL: new(hook("second-secret"))})
		rotated := must(r.Rotate(r.t.Context(), operator(), old.ID))
		for i, want := range [][]string{{rotated.Secret, old.Secret}, {rotated.Secret}} {
			r.hand("acme", "second-secret", 1)
			if got := r.sentTo("second-secret")[i].Secrets; !slices.Equal(got, want) || rotated.Secret == old.Secret {
				r.t.Errorf("attempt %d is signed with %v, want %v", i, got, want)
			}
			r.pass(day)
		}
		log := must(records.AuditLog(r.t.Context(), r.records, Subject(old.ID), records.PageRequest{})).Items
		if text := fmt.Sprint(log); len(log) != 3 || strings.Contains(text, "secret") || strings.Contains(text, "whsec") || strings.Contains(text, "hunter2") {
			r.t.Errorf("the audit log is %s", text)
		}
	})
}

func TestPaceStaysWithinItsMaximum(t *testing.T) {
	timeline(t, func(r *rig) {
		id := r.hand("acme", "a", 1).Destination.ID
		if d := r.change(id, Settings{Pace: new("٢٠٠ per second")}); d.MaxPace.String() != "200/s" {
			r.t.Errorf("the maximum is %s", d.MaxPace)
		}
		if d := r.change(id, Settings{MaxPace: new("50/s")}); d.Pace.String() != "50/s" {
			r.t.Errorf("the pace is %s", d.Pace)
		}
		r.want(failure(r.Change(r.t.Context(), operator(), id, Settings{Pace: new("9/s"), MaxPace: new("8/s")})), "pace_above_max")
		for pace, code := range map[string]string{"51/s": "pace_above_max", "0/s": "pace_invalid", "1/day": "pace_invalid", "10": "pace_invalid"} {
			r.want(failure(r.SetOwnPace(r.t.Context(), "acme", id, pace)), code)
		}
		r.want(failure(r.SetOwnPace(r.t.Context(), "other", id, "50/s")), "destination_not_found")
		for i := range ownChangesAtOnce {
			must(r.SetOwnPace(r.t.Context(), "acme", id, fmt.Sprint(i+1, "/s")))
		}
		r.restart()
		must(r.SetOwnPace(r.t.Context(), "acme", id, "20/s"))
		tooSoon, refused := errors.AsType[*TooSoonError](failure(r.SetOwnPace(r.t.Context(), "acme", id, "1/s")))
		if !refused {
			r.t.Fatal("one more change was let through")
		}
		r.pass(tooSoon.Wait)
		must(r.SetOwnPace(r.t.Context(), "acme", id, "1/s"))
	})
}

func TestAllowedNetworksReachTheNextAttempt(t *testing.T) {
	timeline(t, func(r *rig) {
		must(r.Allow(r.t.Context(), operator(), " ١٢٧.0.0.9/8", "staging"))
		for text, code := range map[string]string{"127.0.0.0/8": "network_exists", "0.0.0.0/0": "network_too_wide", "office": "network_invalid"} {
			r.want(failure(r.Allow(r.t.Context(), operator(), text, "")), code)
		}
		r.hand("acme", "a", 2)
		r.want(r.Withdraw(r.t.Context(), operator(), "127.0.0.0/8"), "")
		r.want(r.Withdraw(r.t.Context(), operator(), "127.0.0.0/8"), "network_not_found")
		r.pass(time.Second)
		if sent := r.sentTo("a"); !slices.Equal(sent[0].Allowed, []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}) || sent[1].Allowed != nil {
			r.t.Errorf("the attempts were allowed %v, and then %v", sent[0].Allowed, sent[1].Allowed)
		}
	})
}
