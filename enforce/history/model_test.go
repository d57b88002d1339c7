package history_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/history"
)

// fact is one line of the model, which is a plain log of everything.
type fact struct {
	at                  time.Time
	tenant, class, user string
	kind                history.Kind
	code                enforce.Reason
	units               int64
}

type model struct {
	*rig
	random *rand.Rand
	facts  []fact
}

func pick[T any](m *model, options ...T) T { return options[m.random.IntN(len(options))] }

func TestAgainstAPlainLog(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			m := &model{rig: newRig(t, history.Options{}), random: rand.New(rand.NewPCG(seed, 1))}
			for range 120 {
				m.clock.Advance(time.Duration(m.random.Int64N(int64(pick(m, time.Second, time.Minute, 3*time.Minute, time.Hour, 8*time.Hour)))))
				m.arrive()
				m.upset()
				m.compare()
			}
			m.comparePreview()
		})
	}
}

func (m *model) arrive() {
	tenants := pick(m, 3, 3, 3, 600)
	// Some requests are recorded long after their time, when it has been rolled up or lost its minutes.
	at := m.clock.Now().Add(-pick(m, 0, 0, 0, 0, 90*time.Second, 3*time.Hour, 3*day))
	for range pick(m, 5, 80) + tenants/2 {
		d := refused(pick(m, "", fmt.Sprint("t", m.random.IntN(tenants)), fmt.Sprint("t", m.random.IntN(tenants))), "k")
		d.Class, d.User, d.Weight = pick(m, "reads", "writes"), fmt.Sprint("u", m.random.IntN(pick(m, 2, 30))), pick[int64](m, 1, 5)
		d.Reason = pick(m, enforce.RateLimited, enforce.RateLimited, enforce.CapacityExhausted)
		note := func(kind history.Kind, code enforce.Reason) {
			m.facts = append(m.facts, fact{at, d.Tenant, d.Class, d.User, kind, code, d.Weight})
		}
		kind := pick(m, history.Refused, history.Refused, history.Admitted, history.Admitted, history.Observed, history.Late)
		switch kind {
		case history.Refused:
			note(kind, d.Reason)
		case history.Observed:
			note(kind, d.Reason)
			observe(d)
		default:
			d.Reason, d.Cause = enforce.Admitted, nil
		}
		if m.Record(at, d); kind != history.Refused {
			note(history.Admitted, enforce.Admitted)
		}
		if kind == history.Late {
			d.Reason = enforce.UpstreamFailed
			m.RecordLate(at, d)
			note(kind, d.Reason)
		}
	}
}

func (m *model) upset() {
	switch m.random.IntN(12) {
	case 0:
		m.restart()
	case 1, 2:
		check(m.Tidy(m.ctx))
	case 3:
		m.disk.failing.Store(true)
	case 4:
		m.disk.unconfirmed.Store(true)
	case 5, 6, 7:
		m.disk.failing.Store(false)
		m.disk.unconfirmed.Store(false)
	}
	if m.random.IntN(2) == 0 {
		_ = m.Flush(m.ctx) // It fails whenever the disk does.
	}
}

func (m *model) sum(s history.Selection, user string) (traffic history.Traffic) {
	for i := range m.facts {
		f := &m.facts[i]
		if (s.Tenant != "" || s.Unverified) && f.tenant != s.Tenant || cmp.Or(s.Class, f.class) != f.class ||
			cmp.Or(s.Code, f.code) != f.code || cmp.Or(user, f.user) != f.user || f.at.Before(s.From) || !f.at.Before(s.To) {
			continue
		}
		*map[history.Kind]*int64{
			history.Admitted: &traffic.Admitted, history.Refused: &traffic.Refused, history.Observed: &traffic.Observed, history.Late: &traffic.Late,
		}[f.kind]++
		if f.kind == history.Admitted {
			traffic.Units += f.units
		}
	}
	return traffic
}

func (m *model) compare() {
	about := pick(m, m.facts...)
	moment := about.at.Truncate(time.Minute)
	reach := func() time.Duration { return time.Duration(m.random.IntN(pick(m, 2, 100, 5000))) * time.Minute }
	s := history.Selection{
		Class: pick(m, "", about.class), Code: pick(m, "", "", about.code),
		Range: history.Range{From: moment.Add(-reach()), To: moment.Add(reach() + time.Minute)},
	}
	if m.random.IntN(3) > 0 {
		s.Tenant, s.Unverified = about.tenant, about.tenant == ""
	}
	want := m.sum(s, "")
	m.compareTotals(s, want)

	subject := history.Subject{Tenant: s.Tenant, Unverified: s.Unverified}
	listed := m.list(history.Filter{Subject: subject, Class: s.Class, Code: s.Code, Range: s.Range})
	same(m.t, fmt.Sprint("listed for ", s), matched(listed), want.Refused+want.Observed+want.Late)
	if !slices.IsSortedFunc(listed, func(a, b history.Rejection) int { return cmp.Compare(b.ID, a.ID) }) {
		m.t.Fatal("the list is not newest first")
	}

	series := must(m.Series(m.ctx, s, 0))
	for _, point := range series.Points {
		if end := point.Start.Add(series.Step); !about.at.Before(point.Start) && about.at.Before(end) {
			step := s
			step.Range = history.Range{From: point.Start, To: slices.MinFunc([]time.Time{end, series.To}, time.Time.Compare)}
			same(m.t, fmt.Sprint("point of ", step), point.Traffic, m.sum(step, ""))
		}
	}

	subject.User, s.Class, s.Code = about.user, "", ""
	x, truth := must(m.Explain(m.ctx, subject, s.Range)), m.sum(s, about.user)
	denied := x.Outcome == history.NoRefusals || x.Outcome == history.NoTraffic
	if x.Traffic.Refused > truth.Refused || x.Exact && x.Traffic.Refused != truth.Refused || denied && truth.Refused+truth.Late > 0 {
		m.t.Fatalf("%+v in %v: %s with %+v, exact %v; really %+v", subject, s.Range, x.Outcome, x.Traffic, x.Exact, truth)
	}
}

// comparePreview proposes a rate of zero, for which the estimate is exact.
func (m *model) comparePreview() {
	limit := rate("reads", 0, time.Minute, 0)
	p := must(m.Preview(m.ctx, limits(), limits(limit), time.UTC))
	var want history.Estimate
	active := map[string]bool{}
	for _, f := range m.facts {
		if f.tenant != "" && !f.at.Before(p.From) && (f.kind == history.Admitted || f.kind == history.Refused && f.code == enforce.RateLimited) {
			active[f.tenant] = true
			if want.Requests++; f.kind == history.Refused {
				want.Live++
			}
			if f.class == limit.Class || f.kind == history.Refused {
				want.Proposed++
				want.ProposedMost++
			}
		}
	}
	same(m.t, "preview", []any{p.Estimate, p.Active}, []any{want, len(active)})
}

func (m *model) compareTotals(s history.Selection, want history.Traffic) {
	totals := must(m.Totals(m.ctx, s))
	if totals.Hourly {
		hours := s
		hours.Range = history.Range{From: s.From.Truncate(time.Hour), To: s.To.Add(time.Hour - 1).Truncate(time.Hour)}
		if most := m.sum(hours, ""); want.Admitted <= totals.Admitted && totals.Admitted <= most.Admitted {
			want.Admitted, want.Units = totals.Admitted, totals.Units
		}
	}
	same(m.t, fmt.Sprint("totals of ", s), totals.Traffic, want)
	for _, tally := range totals.Tenants[:min(len(totals.Tenants), 2)] {
		one := s
		one.Tenant, one.Unverified = tally.Name, tally.Name == ""
		same(m.t, fmt.Sprint("tenant ", one), tally.Count, m.sum(one, "").Refused)
	}
	if len(totals.Classes) > 0 && !totals.Hourly {
		s.Class = totals.Classes[0].Name
		same(m.t, fmt.Sprint("class ", s), totals.Classes[0].Traffic, m.sum(s, ""))
	}
	if len(totals.Reasons) > 0 && len(totals.Classes) == 1 {
		s.Code = enforce.Reason(totals.Reasons[0].Name)
		same(m.t, fmt.Sprint("reason ", s), totals.Reasons[0].Traffic, m.sum(s, ""))
	}
}
