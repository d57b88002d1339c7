package api

import (
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/billing"
	"github.com/falaj-gateway/falaj/web/internal/explain"
)

type explanationView struct {
	Outcome string            `json:"outcome" enum:"refusals,no_refusals,no_traffic,observed,admitted,past_retention,gap,pending,inconclusive,ambiguous"`
	Answer  string            `json:"answer" doc:"In the language of Accept-Language, as are details and notes."`
	Details []string          `json:"details" nullable:"false"`
	Notes   string            `json:"notes"`
	Replies map[string]string `json:"replies" doc:"A text for the customer, by language. Empty if there is no one customer to write to."`

	ExplainedSubject
	RequestID     string    `json:"request_id,omitempty" doc:"This and the next seven are for a request id."`
	Time          time.Time `json:"time,omitzero"`
	Kind          string    `json:"kind,omitempty" enum:"admitted,refused,observed"`
	Code          string    `json:"code,omitempty"`
	Class         string    `json:"class,omitempty"`
	PolicyVersion uint64    `json:"policy_version,omitempty"`
	Remaining     *int64    `json:"remaining,omitempty" doc:"What this request found left of the rate that refused it."`
	RetryAfter    int64     `json:"retry_after,omitempty" doc:"In seconds."`

	From     time.Time            `json:"from,omitzero"`
	To       time.Time            `json:"to,omitzero"`
	Timezone string               `json:"timezone" doc:"The zone in which times were read, and are worded."`
	Counts   *explainedCountsView `json:"counts,omitempty" doc:"The subject's requests in the range. Absent for a request id."`

	Findings     []findingView       `json:"findings" nullable:"false" doc:"Refusals by cause, the largest first. For an admitted request, failures that it may have been among."`
	MoreFindings bool                `json:"more_findings"`
	Timeline     []timelineEntryView `json:"timeline" nullable:"false" doc:"Oldest first."`
	TimelineCut  bool                `json:"timeline_cut" doc:"Earlier entries were left out."`
	OtherTime    time.Time           `json:"other_time,omitzero" doc:"If nothing was refused, a time within a day when something was."`
	Choices      []ExplainedSubject  `json:"choices" nullable:"false" doc:"The subjects that an ambiguous text fits, or the tenants refused at an address."`
	MoreChoices  bool                `json:"more_choices"`
}

// ExplainedSubject is exported because huma describes only such embedded structs.
type ExplainedSubject struct {
	Query      string `json:"query,omitempty" doc:"The q that asks about exactly this subject."`
	Tenant     string `json:"tenant,omitempty"`
	TenantName string `json:"tenant_name,omitempty"`
	User       string `json:"user,omitempty"`
	Key        string `json:"key,omitempty" doc:"The key's id."`
	Address    string `json:"address,omitempty"`
}

type explainedCountsView struct {
	Admitted *int64 `json:"admitted,omitempty" doc:"Known only for a whole tenant; after 48 hours, only for whole hours."`
	Refused  int64  `json:"refused"`
	Observed int64  `json:"observed"`
	Late     int64  `json:"late" doc:"Admitted, and then failed or met the upstream's own 429."`
	Exact    bool   `json:"exact" doc:"If false, the counts are lower bounds."`
}

type findingView struct {
	Kind          string              `json:"kind" enum:"refused,observed,late"`
	Code          string              `json:"code"`
	Party         string              `json:"party" enum:"customer_limit,capacity,store,identity_source,upstream,request,setup"`
	Tenant        string              `json:"tenant,omitempty"`
	Class         string              `json:"class"`
	Limit         string              `json:"limit,omitempty" doc:"The name of the check that refused."`
	Bound         *boundView          `json:"bound,omitempty" doc:"The bound that was broken or, for a timeout, that may have been."`
	Budget        *shortfallView      `json:"budget,omitempty" doc:"The budget that refused, as the request of checked_at saw it."`
	ResetsAt      time.Time           `json:"resets_at,omitzero" doc:"The end of the period of the quota or budget that refused."`
	Adaptation    *adaptationView     `json:"adaptation,omitempty" doc:"For a class that adapts, how its limits stood at checked_at."`
	Fallback      bool                `json:"fallback"`
	Count         int64               `json:"count"`
	Exact         bool                `json:"exact"`
	First         time.Time           `json:"first"`
	Last          time.Time           `json:"last"`
	PolicyVersion uint64              `json:"policy_version"`
	Published     *versionView        `json:"published,omitempty"`
	Override      *auditEntryView     `json:"override,omitempty" doc:"The change that gave the tenant this limit."`
	CheckedAt     time.Time           `json:"checked_at" doc:"The arrival of the request whose checks are given."`
	Checks        []recordedCheckView `json:"checks" nullable:"false"`
	Routes        []findingTallyView  `json:"routes" nullable:"false"`
	Keys          []findingTallyView  `json:"keys" nullable:"false"`
	Users         []findingTallyView  `json:"users" nullable:"false"`
	Addresses     []findingTallyView  `json:"addresses" nullable:"false"`
	SpentByKey    []findingTallyView  `json:"spent_by_key,omitempty" nullable:"false" doc:"Units used of a tenant's limit, as lower bounds."`
	SpentByUser   []findingTallyView  `json:"spent_by_user,omitempty" nullable:"false"`
}

type findingTallyView struct {
	ID    string `json:"id"`
	Name  string `json:"name,omitempty"`
	Count int64  `json:"count"`
}

type recordedCheckView struct {
	Name        string             `json:"name"`
	Scope       string             `json:"scope,omitempty" enum:"tenant,user,key,ip,field,deployment"`
	Result      string             `json:"result" enum:"passed,over_rate,over_concurrency,over_bound,over_quota,over_budget,no_answer,not_enforceable"`
	Multiplier  float64            `json:"multiplier,omitempty" doc:"Present if load had raised or lowered the numbers."`
	Observed    bool               `json:"observed"`
	Rate        *tenantRateView    `json:"rate,omitempty"`
	Concurrency *tenantSlotsView   `json:"concurrency,omitempty"`
	Bound       *boundView         `json:"bound,omitempty"`
	Quota       *recordedQuotaView `json:"quota,omitempty"`
	WaitMillis  int64              `json:"wait_ms,omitempty"`
}

type recordedQuotaView struct {
	Limit     int64  `json:"limit"`
	Per       string `json:"per" enum:"day,month"`
	Remaining int64  `json:"remaining"`
}

type shortfallView struct {
	Level         string `json:"level" enum:"plan,class,deployment"`
	Amount        string `json:"amount"`
	Remaining     string `json:"remaining"`
	Estimate      string `json:"estimate"`
	Currency      string `json:"currency,omitempty"`
	HeldUncertain string `json:"held_uncertain,omitempty" doc:"What uncertain operations hold of it now, from the oldest 1,000."`
}

func viewShortfall(f *explain.Finding) *shortfallView {
	short := f.Shortfall()
	if short == nil {
		return nil
	}
	view := &shortfallView{
		Level: string(f.Check.Limit.Level), Currency: f.Currency, Amount: billing.AmountText(short.Budget, f.Currency),
		Remaining: billing.AmountText(short.Left, f.Currency), Estimate: billing.AmountText(short.Estimate, f.Currency),
	}
	if holds := f.Uncertain; holds != nil {
		view.HeldUncertain = billing.AmountText(holds.Held, holds.Currency)
	}
	return view
}

type boundView struct {
	Name string `json:"name" enum:"body,records,files,file_size,page_size,depth,complexity,response,duration"`
	Max  int64  `json:"max" doc:"A count, bytes or milliseconds."`
	Seen int64  `json:"seen,omitempty" doc:"A lower bound, since counting stops early."`
}

func viewBound(breach *policyrecord.Breach) *boundView {
	if breach == nil {
		return nil
	}
	return &boundView{string(breach.Bound), breach.Max, breach.Seen}
}

type timelineEntryView struct {
	Time    time.Time       `json:"time"`
	Kind    string          `json:"kind" enum:"refused,observed,late,policy,tenant,started,stopped,outage_began,outage_ended,unwritable,crashed,overflowed,trimmed,restored"`
	Until   time.Time       `json:"until,omitzero"`
	Gap     bool            `json:"gap,omitempty" doc:"Counts may be too low during this entry."`
	Replica string          `json:"replica,omitempty" doc:"The one replica that the event concerns."`
	Code    string          `json:"code,omitempty"`
	Count   int64           `json:"count,omitempty"`
	Policy  *versionView    `json:"policy,omitempty"`
	Changes []changeView    `json:"changes,omitempty" nullable:"false"`
	Audit   *auditEntryView `json:"audit,omitempty"`
}

// viewExplanation leaves the words to its caller.
func viewExplanation(a *explain.Answer) explanationView {
	view := explanationView{
		Outcome: string(a.Outcome), Replies: map[string]string{}, ExplainedSubject: viewExplainedSubject(a.Subject),
		From: a.From.UTC(), To: a.To.Truncate(time.Millisecond).UTC(), Timezone: a.Now.Location().String(),
		Findings: each(a.Findings, viewFinding), MoreFindings: a.More,
		Timeline: each(a.Timeline, viewTimelineEntry), TimelineCut: a.TimelineCut, OtherTime: a.OtherTime.UTC(),
		Choices: each(a.Choices, viewExplainedSubject), MoreChoices: a.MoreChoices,
	}
	switch r := a.Request; {
	case r != nil:
		view.RequestID, view.Time, view.Kind, view.Code = a.RequestID, r.At, string(r.Kind), string(r.Code)
		view.RetryAfter = int64(explain.RetryAfter(r.Wait) / time.Second)
		if r.Code == enforce.RateLimited {
			view.Remaining = &r.Remaining
		}
		if r.Episode != nil {
			view.Class, view.PolicyVersion = r.Episode.Class, r.Episode.Version
		}
	case a.Outcome != explain.Ambiguous && a.Outcome != history.PastRetention:
		view.Counts = &explainedCountsView{Refused: a.Traffic.Refused, Observed: a.Traffic.Observed, Late: a.Traffic.Late, Exact: a.Exact}
		if a.AdmittedKnown {
			view.Counts.Admitted = &a.Traffic.Admitted
		}
	}
	return view
}

func viewExplainedSubject(s explain.Subject) ExplainedSubject {
	view := ExplainedSubject{Query: s.Query(), User: s.User}
	if s.Tenant != nil {
		view.Tenant, view.TenantName = s.Tenant.ID, s.Tenant.Name
	}
	if s.Key != nil {
		view.Key = s.Key.ID
	}
	if s.Address.IsValid() {
		view.Address = s.Address.String()
	}
	return view
}

func viewFinding(f explain.Finding) findingView {
	tally := func(t history.Tally) findingTallyView { return findingTallyView{t.Name, f.KeyNames[t.Name], t.Count} }
	view := findingView{
		Kind: string(f.Kind), Code: string(f.Code), Party: string(f.Party), Tenant: f.Tenant, Class: f.Class, Limit: f.Limit,
		Bound: viewBound(f.Bound), Fallback: f.Fallback, Count: f.Count, Exact: f.Exact, First: f.First.UTC(), Last: f.Last.UTC(), PolicyVersion: f.Version,
		Override: (*auditEntryView)(f.Override), CheckedAt: f.Recorded.First.UTC(), Checks: each(f.Recorded.Checks, viewRecordedCheck),
		Budget: viewShortfall(&f), ResetsAt: f.ResetsAt().UTC(),
		Routes: each(f.Routes, tally), Keys: each(f.Keys, tally), Users: each(f.Users, tally), Addresses: each(f.Addresses, tally),
	}
	if view.Adaptation = viewAdaptation(f.Adaptation); f.Policy != nil {
		view.Published = new(viewVersion(*f.Policy))
	}
	if f.Spenders != nil {
		view.SpentByKey, view.SpentByUser = each(f.Spenders.Keys, tally), each(f.Spenders.Users, tally)
	}
	return view
}

func viewRecordedCheck(check enforce.Check) recordedCheckView {
	limit := check.Limit
	view := recordedCheckView{Name: limit.Name, Scope: string(limit.Scope), Result: "passed", Observed: limit.Observed, Multiplier: limit.Multiplier.Float(), WaitMillis: check.Wait.Milliseconds()}
	switch view.Bound = viewBound(explain.BreachIn(&check)); {
	case limit.IsBudget():
		view.Result = "over_budget"
	case check.OverRate && limit.Quota:
		view.Result = "over_quota"
	case check.OverRate:
		view.Result = "over_rate"
	case check.OverSlots:
		view.Result = "over_concurrency"
	case limit.Unenforceable() != "":
		view.Name, view.Result = limit.Unenforceable(), string(enforce.NotEnforceable)
	case view.Bound != nil:
		view.Result = "over_bound"
	case limit.Name == enforce.IdentityDown, limit.Name == enforce.LedgerDown:
		view.Result = "no_answer"
	}
	if quota := explain.QuotaIn(&check); quota != nil {
		view.Quota = &recordedQuotaView{quota.Units, string(quota.Per), check.Remaining}
	} else if limit.HasRate {
		view.Rate = &tenantRateView{
			Limit: limit.Rate.String(), Source: string(limit.RateFrom), Algorithm: string(limit.Algorithm),
			Burst: limit.Burst, BurstSource: string(limit.BurstFrom), Remaining: &check.Remaining,
		}
	}
	if limit.HasConcurrency {
		view.Concurrency = &tenantSlotsView{Limit: limit.Concurrency, Source: string(limit.ConcurrencyFrom), Busy: &check.Busy}
	}
	return view
}

func viewTimelineEntry(e explain.Entry) timelineEntryView {
	view := timelineEntryView{Time: e.At.UTC()}
	switch {
	case e.Spell != nil:
		view.Kind, view.Until, view.Code, view.Count = string(e.Spell.Kind), e.Spell.Last.UTC(), string(e.Spell.Code), e.Spell.Count
	case e.Policy != nil:
		view.Kind, view.Policy, view.Changes = "policy", new(viewVersion(*e.Policy)), each(e.Changes, viewChange)
	case e.Audit != nil:
		view.Kind, view.Audit = "tenant", (*auditEntryView)(e.Audit)
	default:
		view.Kind, view.Gap, view.Replica = string(e.Event.Kind), e.Event.Gap(), e.Event.Replica
		if e.Event.To.After(e.At) {
			view.Until = e.Event.To.UTC()
		}
	}
	return view
}
