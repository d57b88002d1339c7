package enforce

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/policyrecord"
)

const (
	// maxTrialRows bounds a trial's tally. Tenants beyond it count in the totals only.
	maxTrialRows = 10_000
	// maxTrialCounters bounds each of a trial's pools. Beyond it, new callers count as admitted.
	maxTrialCounters = 1_000_000
)

// Trial runs a draft beside the live policy, on counters of its own, and tallies where the two
// disagree. It refuses and delays nothing, spends nothing real, and lives in memory only.
// It sees of a request's contents only what the live policy inspected.
type Trial struct {
	// Draft is the draft's id, and Revision the save that is being tried.
	Draft, Revision uint64
	Since           time.Time

	version *Version
	table   *limit.Table

	requests atomic.Int64

	mu    sync.Mutex
	total TrialCount
	rows  map[trialKey]*TrialCount
}

type trialKey struct{ tenant, class string }

// TrialCount is how often a draft and the live policy disagreed.
type TrialCount struct {
	// NewlyRefused were admitted, but the draft would refuse them. NewlyAdmitted is the reverse.
	NewlyRefused, NewlyAdmitted int64
}

// TrialRow is the count for one tenant in one of the draft's classes.
type TrialRow struct {
	Tenant, Class string
	TrialCount
}

// NewTrial begins a trial of a draft's policy. Its rates start full, and its quotas from the books.
func NewTrial(draft, revision uint64, policy *policyrecord.Policy, now time.Time) (*Trial, error) {
	version, err := Prepare(0, policy)
	if err != nil {
		return nil, err
	}
	return &Trial{
		Draft: draft, Revision: revision, Since: now, version: version, rows: map[trialKey]*TrialCount{},
		table: limit.NewTable(limit.PoolSizes{
			limit.Verified: maxTrialCounters, limit.Anonymous: maxTrialCounters, limit.Values: maxTrialCounters,
		}),
	}, nil
}

// Try makes a trial the one under way; nil ends it.
func (g *Gate) Try(trial *Trial) {
	if trial != nil && trial != g.Trial() { // The draft's classes adapt as the live ones do.
		g.bindGauges(trial.version)
	}
	g.trial.Store(trial)
	if tie := g.books.Load(); tie != nil && trial != nil && len(trial.version.quotas) > 0 {
		tie.quotas.ask(g.hashesOf(g.hasHardQuota), 1)
	}
}

// Trial returns the trial under way, or nil.
func (g *Gate) Trial() *Trial { return g.trial.Load() }

// Report returns how many requests both have decided, how often they disagreed, and for whom,
// the most newly refused first.
func (t *Trial) Report() (requests int64, total TrialCount, rows []TrialRow) {
	t.mu.Lock()
	total = t.total
	for key, count := range t.rows {
		rows = append(rows, TrialRow{key.tenant, key.class, *count})
	}
	t.mu.Unlock()
	slices.SortFunc(rows, TrialRow.Compare)
	return t.requests.Load(), total, rows
}

// Compare puts the most newly refused first.
func (r TrialRow) Compare(other TrialRow) int {
	return cmp.Or(cmp.Compare(other.NewlyRefused, r.NewlyRefused), cmp.Compare(other.NewlyAdmitted, r.NewlyAdmitted),
		cmp.Compare(r.Tenant, other.Tenant), cmp.Compare(r.Class, other.Class))
}

// Tidy frees the memory of idle counters. One goroutine calls it, every minute or so.
func (t *Trial) Tidy(now time.Time) {
	var unstored limit.Batch
	t.table.Collect(&unstored, 0)
	t.table.Settle(&unstored, true)
	t.table.Sweep(now)
}

// shadow decides a request that the live limits have decided. If it is running, its slots in the
// trial are held for as long as its real ones.
func (t *Trial) shadow(now time.Time, live *Request, ticket *Ticket, admitted bool) {
	if ticket.shadow == nil {
		ticket.shadow = new(Ticket)
	}
	request, shadow := *live, ticket.shadow
	request.Version = t.version
	matches, _ := classify(&request, shadow)
	shadow.begin(&request)
	shadow.bill(&request, matches)
	var unauthenticated Reason
	if request.Caller.Tenant == nil && !request.Preflight {
		unauthenticated, _ = t.version.Unverified(matches)
	}
	if unauthenticated == Admitted {
		gather(now, &request, matches, shadow)
		t.table.Take(now, &shadow.claim)
	}
	if ticket.trial = t; !admitted {
		ticket.finishTrial()
	}
	t.requests.Add(1)
	if admitted == (shadow.claim.Granted || shadow.claim.Full) {
		return
	}
	key := trialKey{class: matches[0].class.Name}
	if request.Caller.Tenant != nil {
		key.tenant = request.Caller.Tenant.ID
	}
	t.tally(key, admitted)
}

func (t *Trial) tally(key trialKey, newlyRefused bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	row := t.rows[key]
	if row == nil && len(t.rows) < maxTrialRows {
		row = new(TrialCount)
		t.rows[key] = row
	}
	for _, count := range [...]*TrialCount{&t.total, row} {
		switch {
		case count == nil:
		case newlyRefused:
			count.NewlyRefused++
		default:
			count.NewlyAdmitted++
		}
	}
}
