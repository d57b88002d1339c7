package demo

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/ledger"
	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/node"
)

const (
	day  = 24 * time.Hour
	week = 7 * day
)

// past plays the script through a real gateway on a clock of its own, so that the console's
// history is what the gateway decided, not figures written into it.
type past struct {
	*node.Node
	clock     *playClock
	cast      *cast
	diskFails atomic.Bool
	// strained is set while the sample API answers reads slowly.
	strained bool
	// calls is what remains of the minute being played.
	calls []call
}

// playClock moves with every call, but fires its timers only when it is advanced. The node's
// background work then runs every few hours of the past, not every second.
type playClock struct {
	*clockwork.FakeClock
	playedNanos atomic.Int64
}

func (c *playClock) Now() time.Time {
	return time.Unix(0, max(c.playedNanos.Load(), c.FakeClock.Now().UnixNano()))
}

func (c *playClock) Since(t time.Time) time.Duration { return c.Now().Sub(t) }
func (c *playClock) advanceTo(t time.Time)           { c.Advance(t.Sub(c.FakeClock.Now())) }

// playPast fills the data folder with the week that ends now.
func playPast(ctx context.Context, options node.Options) (_ *cast, err error) {
	end := options.Clock.Now()
	lastMinute := end.Truncate(time.Minute)
	p := &past{clock: &playClock{FakeClock: clockwork.NewFakeClockAt(lastMinute.Add(-week))}}
	options.Clock, options.Log = p.clock, slog.New(slog.DiscardHandler)
	options.StoreFault = func() error {
		if p.diskFails.Load() {
			return errors.New("a sample disk failure")
		}
		return nil
	}
	if p.Node, err = node.Open(ctx, options); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, p.Close()) }()
	if p.cast, err = newCast(ctx, p.Node, billingDay(lastMinute, p.Publisher.Live().Policy.Deployment.Zone)); err != nil {
		return nil, err
	}
	happenings, once := p.happenings(), messages()
	for ago := week; ago >= 0; ago -= time.Minute {
		start := lastMinute.Add(-ago)
		if err = p.closeDay(ctx, start); err != nil {
			return nil, err
		}
		if happening := happenings[ago]; happening != nil || ago%(2*time.Hour) == 0 {
			p.clock.advanceTo(start)
			if err = p.History.Flush(ctx); err == nil && happening != nil {
				err = happening(ctx)
			}
			if err != nil {
				return nil, err
			}
		}
		for _, m := range once[ago] {
			p.calls = append(p.calls, call{p.cast.callers[m.tenant][0], start, http.MethodPost, smsPath, messageTo(m.to)})
		}
		p.calls = slices.DeleteFunc(append(p.calls, p.cast.minute(start)...), func(c call) bool { return c.at.After(end) })
		p.playRush(ctx, start, ago)
		p.playCrowd(start, ago)
		if err = p.playTrouble(ctx, start, ago); err != nil {
			return nil, err
		}
		p.playUntil(ctx, end)
	}
	p.clock.advanceTo(end)
	return p.cast, errors.Join(p.Usage.Fold(ctx), p.Alerts.Evaluate(ctx), p.History.Tidy(ctx))
}

// playUntil sends the minute's calls that come before a moment. A report plays those that arrive
// while it runs, and so holds its slot through them.
func (p *past) playUntil(ctx context.Context, end time.Time) {
	for len(p.calls) > 0 && !p.calls[0].at.After(end) {
		next := p.calls[0]
		p.calls = p.calls[1:]
		request, err := next.request(ctx, "")
		if err != nil {
			continue
		}
		request.RemoteAddr = "127.0.0.1:1"
		p.clock.playedNanos.Store(next.at.UnixNano())
		p.Gateway.Wrap(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if p.strained {
				p.clock.playedNanos.Add(int64(strainedAnswer))
			}
			switch next.path {
			case smsPath:
				sendMessage(w, r)
			case chatPath:
				streamChat(w, r)
			case busyPath:
				w.WriteHeader(http.StatusTooManyRequests)
			case "/v1/reports":
				p.playUntil(ctx, next.at.Add(reportTakes))
			}
		})).ServeHTTP(httptest.NewRecorder(), request)
	}
}

// happenings is what the admin and the disk did, by how long ago.
func (p *past) happenings() map[time.Duration]func(context.Context) error {
	const proRate, searchRate = "classes.reads.plans.pro.tenant.rate", "classes.search.limits.tenant.rate"
	return map[time.Duration]func(context.Context) error{
		5*day + 3*time.Hour: func(ctx context.Context) error {
			return p.publish(ctx, proRate, "90/min", "Catalogue imports kept running into the limit.")
		},
		3*day + 20*time.Minute: func(context.Context) error { return p.setDisk(true) },
		3*day + 8*time.Minute:  func(context.Context) error { return p.setDisk(false) },
		2 * day: func(ctx context.Context) error {
			return p.Tenants.SetOverride(ctx, admin(), reporter, tenant.Override{
				Class: "reports", Reason: "Year-end reporting.", Expires: p.clock.Now().Add(week),
				Limits: policyrecord.Limits{policyrecord.ScopeTenant: {Concurrency: new(int64(4))}},
			})
		},
		2*day + 4*time.Hour + 50*time.Minute: func(ctx context.Context) error {
			return p.settleOpen(ctx, records.Actor{Kind: records.ActorToken, Name: "sample-ci"}, reporter, ledger.Reserved, 18_480_000, "")
		},
		day: func(ctx context.Context) error {
			return p.settleOpen(ctx, admin(), overQuota, ledger.Uncertain, 220_000, "The provider's log shows that it was sent.")
		},
		20 * time.Hour: func(ctx context.Context) error {
			return p.publish(ctx, searchRate, "30/min", "Observing a looser search limit.")
		},
		14 * time.Hour: func(ctx context.Context) error { // A downgrade waits for the period's end.
			_, _, err := p.Tenants.Put(ctx, admin(), tenant.Profile{ID: downgrader, Name: p.Tenants.Tenant(downgrader).Name, Plan: "trial"})
			return err
		},
		9 * time.Hour: func(ctx context.Context) error {
			return p.Tenants.Suspend(ctx, admin(), overdue, "The trial has ended.")
		},
		4 * time.Hour: func(ctx context.Context) error {
			return p.publish(ctx, policyrecord.ApprovalPath, string(policyrecord.WithEvidence), "No more raises without proof.")
		},
		3 * time.Hour: p.compareStatement,
		time.Hour:     p.askForTooMuch,
		6 * day:       p.noteCapacity,
		2 * time.Hour: func(ctx context.Context) error {
			edit, err := p.edit("classes.reads.limits.tenant.rate", "10/min", "Give trial accounts more room.")
			if err != nil {
				return err
			}
			draft, err := p.Publisher.SaveDraft(ctx, admin(), publish.Draft{Base: edit.Base, Settings: edit.Settings, Note: edit.Note})
			if err != nil {
				return err
			}
			return p.Publisher.StartTrial(ctx, admin(), draft.ID)
		},
	}
}

func (p *past) edit(path, value, note string) (publish.Edit, error) {
	live := p.Publisher.Live()
	edit := publish.Edit{Base: live.Number, Settings: live.Settings.Clone(), Note: note}
	return edit, edit.Settings.Set(path, value).Err()
}

func (p *past) publish(ctx context.Context, path, value, note string) error {
	edit, err := p.edit(path, value, note)
	if err == nil {
		_, err = p.Publisher.Publish(ctx, admin(), edit)
	}
	return err
}

// setDisk breaks or mends the counters' disk, and waits for the store, which runs in real time,
// to notice.
func (p *past) setDisk(fails bool) error {
	p.diskFails.Store(fails)
	p.Gate.Enforce(p.Gate.Live()) // makes the store write
	for range 5000 {
		_, ledgerDown := p.Ledger.Outage() // It finds out only if a paid call comes meanwhile.
		if down := p.Gate.Outage(p.clock.Now()) != nil; down == fails && (fails || !ledgerDown) {
			return nil
		}
		time.Sleep(2 * time.Millisecond)
	}
	return errors.New("the sample outage did not take place")
}
