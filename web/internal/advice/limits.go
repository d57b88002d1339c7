package advice

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// What a suggestion needs. The traffic must also span the limit's own period.
const (
	EnoughTenants = 3
	// EnoughMinutes is summed over the tenants.
	EnoughMinutes = 100
	EnoughSpan    = time.Hour
)

const (
	// floodTimes is how far above the median tenant one that is mostly refused counts as a flood.
	floodTimes = 10
	// mostSpan is what a daily rate needs. A quiet night may leave the first hours of a day empty.
	mostSpan = 18 * time.Hour
	// named bounds the tenants that a suggestion names.
	named = 5
)

// Verdict says what to do about a limit.
type Verdict string

// The verdicts.
const (
	Raise Verdict = "raise"
	Lower Verdict = "lower"
	// Set is for a class with no rate for each tenant.
	Set Verdict = "set"
	// Harsh stands for Lower or Set where demand comes in bursts that lie above the p95.
	Harsh     Verdict = "harsh"
	Fits      Verdict = "fits"
	TooLittle Verdict = "too_little"
	// TooLong is for a rate whose period is longer than the day that is read.
	TooLong Verdict = "too_long"
)

// Limits has a suggestion for each class and plan with traffic, and one for each class with none.
type Limits struct {
	history.Range
	// Version is that of the policy with the present limits.
	Version     uint64
	Suggestions []Suggestion
}

// Suggestion is a rate for each tenant of a plan in a class.
type Suggestion struct {
	// Plan is empty for tenants on none, whose rate is the class's own.
	Class, Plan string
	Verdict     Verdict
	// Present has no rate if the class has none.
	Present policyrecord.Effective
	// Active tenants called the class. Sampled of them were read, and Floods of those set aside.
	Active, Sampled, Floods int
	// Minutes sums the active minutes of the rest.
	Minutes int64
	// Needs is the time that the traffic must span.
	Needs time.Duration
	// Requests and Refused are the sampled tenants', as recorded.
	Requests, Refused int64

	// The rest is set only if there is enough data. P95 is in units for each Window.
	Window    time.Duration
	P95       int64
	Suggested policyrecord.Effective
	// StillRefused is how many sampled tenants the suggested rate refuses however their requests
	// came within each minute, and MaybeRefused how many more if those came all at once.
	StillRefused, MaybeRefused int
	// NewlyRefused is how many more of Requests it refuses, at the least.
	NewlyRefused int64
	// Worst names some of StillRefused, the most refused first.
	Worst []Refused
}

// Refused is how many of a tenant's requests a suggested rate would have refused, at the least.
type Refused struct {
	Tenant            string
	Requests, Refused int64
}

// Changes reports whether there is a draft to make.
func (g *Suggestion) Changes() bool {
	return g.Suggested.HasRate && g.Verdict != Fits
}

// Limits suggests twice the p95 of the last day's demand.
func (a *Adviser) Limits(ctx context.Context) (Limits, error) {
	return a.limits.get(ctx, a.node, (*study).limits)
}

func (s *study) limits(ctx context.Context) (Limits, error) {
	cohorts, span, err := s.cohorts(ctx)
	limits := Limits{Range: span, Version: s.version}
	for _, name := range s.policy.ClassNames() {
		class, called := s.policy.Classes[name], false
		for _, plan := range append(s.policy.PlanNames(), "") {
			c := cohorts[classPlan{name, plan}]
			if c == nil && plan == "" && !called && !class.Public && name != policyrecord.DefaultClass {
				c = &cohort{}
			}
			if c == nil {
				continue
			}
			called = true
			// A rate of zero closes the class to the plan on purpose.
			if present, has := s.tenantRate(class, plan, policyrecord.LevelClass); !has || present.Rate.Units > 0 {
				limits.Suggestions = append(limits.Suggestions, s.suggest(Suggestion{Class: name, Plan: plan, Present: present}, c, span))
			}
		}
	}
	return limits, err
}

func (s *study) suggest(g Suggestion, c *cohort, span history.Range) Suggestion {
	shape := g.Present
	if !shape.HasRate {
		shape = policyrecord.Effective{
			Level: policyrecord.LevelClass, Class: g.Class, Scope: policyrecord.ScopeTenant,
			HasRate: true, Rate: policyrecord.Rate{Period: time.Minute}, Algorithm: policyrecord.TokenBucket,
		}
	}
	window := (shape.Rate.Period + time.Minute - 1).Truncate(time.Minute)
	counted := withoutFloods(c.sampled, span.To)
	g.Active, g.Sampled, g.Floods, g.Needs = c.active, len(c.sampled), len(c.sampled)-len(counted), min(max(EnoughSpan, window), mostSpan)
	for _, d := range c.sampled {
		g.Requests, g.Refused = g.Requests+d.requests, g.Refused+d.refused
	}
	for _, d := range counted {
		g.Minutes += int64(len(d.minutes))
	}
	switch {
	case window > day:
		g.Verdict = TooLong
		return g
	case len(counted) < EnoughTenants || g.Minutes < EnoughMinutes || span.To.Sub(span.From) < g.Needs:
		g.Verdict = TooLittle
		return g
	}
	g.Window, g.P95 = window, p95(counted, window, span.To)
	wanted := int64(math.Ceil(2 * float64(g.P95) * float64(shape.Rate.Period) / float64(window)))
	g.Suggested = resized(shape, wanted, p95(counted, time.Minute, span.To), s.policy.Classes[g.Class].Heaviest())
	switch present, suggested := g.Present.Rate.Units, g.Suggested.Rate.Units; {
	case !g.Present.HasRate:
		g.Verdict = Set
	case present < wanted:
		g.Verdict = Raise
	case present > suggested+suggested/4:
		g.Verdict = Lower
	default:
		g.Verdict, g.Suggested = Fits, g.Present
	}
	if g.rehearse(c.sampled, s.now); (g.Verdict == Lower || g.Verdict == Set) && 20*g.NewlyRefused > g.Requests {
		g.Verdict = Harsh
	}
	return g
}

func (g *Suggestion) rehearse(tenants []*demand, now time.Time) {
	for _, d := range tenants {
		r := d.rehearse(g.Suggested, now)
		if least := min(r.Evenly, r.AtOnce); least > 0 {
			g.Worst = append(g.Worst, Refused{d.tenant.ID, r.Requests, least})
			g.NewlyRefused += max(0, least-d.refused)
		} else if max(r.Evenly, r.AtOnce) > 0 {
			g.MaybeRefused++
		}
	}
	slices.SortFunc(g.Worst, func(a, b Refused) int {
		return cmp.Or(cmp.Compare(b.Refused, a.Refused), cmp.Compare(a.Tenant, b.Tenant))
	})
	g.StillRefused, g.Worst = len(g.Worst), g.Worst[:min(len(g.Worst), named)]
}

func busyOfEach(tenants []*demand, window time.Duration, end time.Time) []int64 {
	busy := make([]int64, len(tenants))
	for i, d := range tenants {
		busy[i] = d.busy(window, end)
	}
	slices.Sort(busy)
	return busy
}

// p95 gives each tenant one voice. Among fewer than twenty it would be the highest, which one tenant
// could then choose, so the next is taken.
func p95(tenants []*demand, window time.Duration, end time.Time) int64 {
	return busyOfEach(tenants, window, end)[min(rank95(len(tenants)), len(tenants)-2)]
}

// withoutFloods goes by refusals as well as size, since a large customer is no flood.
func withoutFloods(tenants []*demand, end time.Time) []*demand {
	busy := busyOfEach(tenants, time.Minute, end)
	return slices.DeleteFunc(slices.Clone(tenants), func(d *demand) bool {
		return 2*d.refused > d.requests && d.busy(time.Minute, end) > floodTimes*busy[(len(busy)-1)/2]
	})
}

// resized gives a limit a new count in its own period. History does not say how requests came within
// a minute, so what may be spent at once never shrinks below a busy minute, or one heavy request.
func resized(limit policyrecord.Effective, wanted, busyMinute, heaviest int64) policyrecord.Effective {
	units, atOnce := roundUp(wanted), max(heaviest, min(limit.Burst, roundUp(busyMinute)))
	if limit.Algorithm.IsWindow() {
		units = max(units, atOnce)
	}
	burst := units
	if limit.Burst != limit.Rate.Units { // It goes on holding as many seconds of the rate.
		burst = roundUp(int64(math.Ceil(float64(limit.Burst) * float64(units) / float64(limit.Rate.Units))))
	}
	limit.Rate.Units, limit.Burst = units, max(burst, atOnce)
	return limit
}

// roundUp leaves a number up to ten alone, and takes a larger one to the next that a person would choose.
func roundUp(n int64) int64 {
	if n <= 10 {
		return n
	}
	for scale := int64(1); scale < policyrecord.MaxUnits/10; scale *= 10 {
		for _, step := range [...]int64{12, 15, 20, 25, 30, 40, 50, 60, 80, 100} {
			if step*scale >= n {
				return step * scale
			}
		}
	}
	return policyrecord.MaxUnits
}

// Propose saves a draft with one suggestion, and a note in the printer's language. If there is such
// a draft already, it returns that one.
func (a *Adviser) Propose(ctx context.Context, actor records.Actor, p *locales.Printer, class, plan string) (publish.Draft, error) {
	limits, err := a.Limits(ctx)
	if err != nil {
		return publish.Draft{}, err
	}
	at := slices.IndexFunc(limits.Suggestions, func(g Suggestion) bool { return g.Class == class && g.Plan == plan && g.Changes() })
	if at < 0 {
		return publish.Draft{}, records.Conflict("advice_no_suggestion", nil)
	}
	base, err := a.node.Publisher.Version(ctx, limits.Version)
	if err != nil {
		return publish.Draft{}, err
	}
	draft := publish.Draft{Base: limits.Version, Settings: base.Settings.Clone(), Note: p.Text("advice.draft_note", locales.Args{"Class": class})}
	if err := limits.Suggestions[at].writeTo(draft.Settings); err != nil {
		return publish.Draft{}, err
	}
	drafts, err := a.node.Publisher.Drafts(ctx)
	if err != nil {
		return publish.Draft{}, err
	}
	if at := slices.IndexFunc(drafts, func(d publish.Draft) bool { return d.Base == draft.Base && d.Settings.Equal(draft.Settings) }); at >= 0 {
		return drafts[at], nil
	}
	return a.node.Publisher.SaveDraft(ctx, actor, draft)
}

func (g *Suggestion) writeTo(settings policyrecord.Settings) error {
	own := "classes." + g.Class + ".limits.tenant."
	section := own
	if g.Plan != "" {
		section = "classes." + g.Class + ".plans." + g.Plan + ".tenant."
	}
	limit := g.Suggested
	problems := settings.Set(section+"rate", limit.Rate.String())
	stated := !settings[own+"burst"].IsZero() || !settings[section+"burst"].IsZero()
	if !limit.Algorithm.IsWindow() && (stated || limit.Burst != limit.Rate.Units) {
		problems = append(problems, settings.Set(section+"burst", strconv.FormatInt(limit.Burst, 10))...)
	}
	return problems.Err()
}
