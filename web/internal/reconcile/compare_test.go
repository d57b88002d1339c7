package reconcile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/ledger"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/nodetest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type rig struct {
	*nodetest.Rig
	t          testing.TB
	acme, noor string
}

func open(t testing.TB) *rig {
	r := nodetest.Open(t, nodetest.ChargingPolicy)
	t.Cleanup(func() {
		if err := r.Ledger.Check(context.Background()); err != nil {
			t.Error(err)
		}
	})
	return &rig{r, t, r.AddTenant("acme", ""), r.AddTenant("noor", "")}
}

// compare checks the differences, written as "kind id ours theirs" in the order that they are shown.
func (r *rig) compare(file string, o Options, want ...string) Statement {
	r.t.Helper()
	s := must(Compare(r.t.Context(), r.Node, nodetest.Actor(), []byte(file), o))
	var got []string
	for _, kind := range Kinds() {
		for _, d := range must(Differences(r.t.Context(), r.Records, s, kind, records.PageRequest{})).Items {
			got = append(got, fmt.Sprint(kind, " ", cmp.Or(d.ID, d.Reference), " ", d.Ours, " ", d.Theirs))
		}
	}
	r.equal(strings.Join(got, "\n"), strings.Join(want, "\n"))
	return s
}

func (r *rig) equal(got, want any) {
	r.t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		r.t.Errorf("got\n%v\nwant\n%v", got, want)
	}
}

func (r *rig) standing(ids ...string) (all []string) {
	for _, id := range ids {
		o := must(r.Ledger.Operation(r.t.Context(), "acme", id))
		all = append(all, fmt.Sprint(o.State, " ", o.Cost))
	}
	return all
}

var today = Options{From: "2027-01-02", To: "2027-01-02"}

func TestCompareAndApply(t *testing.T) {
	r := open(t)
	for id, cost := range map[string]string{
		"same": "0.25", "rounded": "0.254", "parts": "0.50", "dearer": "0.25", "raced": "0.25", "free": "0.25", "unpriced": "0.25",
		"lost": nodetest.Lost, "queued": "pending", "absent": nodetest.Lost, "waiting": "pending",
	} {
		r.Charge(r.acme, "sms", id, cost, "")
	}
	r.Charge(r.acme, "calls", "another-provider", "1.00", "")
	const file = "operation_id,amount\nsame,0.25\nrounded,0.25\nparts,0.25\nparts,0.50\nparts,-0.25\ndearer,0.26\nraced,0.40\n" +
		"unpriced,\nlost,0.30\nqueued,0.20\nstranger,2\ninbound,0\n"
	s := r.compare(file, today, "unknown stranger 0.00 2.00", "not_charged free 0.25 0.00", "other_amount dearer 0.25 0.26", "other_amount raced 0.25 0.40",
		"open_charged lost 0.25 0.30", "open_charged queued 0.25 0.20", "open_absent absent 0.25 0.00", "undecided unpriced 0.25 0.00")
	r.equal([]any{s.Classes, s.Theirs, s.Ours, s.Agreed.Count, s.Matched}, "[[sms] 4.16 2.004 3 8]")
	ids := []string{"dearer", "raced", "lost", "queued", "absent"}
	r.equal(r.standing(ids...), "[settled 0.25 settled 0.25 uncertain 0.00 reserved 0.00 uncertain 0.00]")

	must(r.Ledger.Correct(t.Context(), nodetest.Actor(), "acme", "raced", 350_000, ledger.Resolution{}))
	r.Restart()
	var twice sync.WaitGroup
	for range 2 {
		twice.Go(func() {
			must(Apply(t.Context(), r.Node, nodetest.Actor(), s.Number, []Kind{OtherAmount, OpenCharged}, ""))
		})
	}
	twice.Wait()
	r.equal(r.standing(ids...), "[settled 0.26 settled 0.35 settled 0.30 settled 0.20 uncertain 0.00]")
	r.equal(must(Find(t.Context(), r.Records, s.Number)).Unresolved(), 5)
	r.equal(len(must(records.AuditLog(t.Context(), r.Records, "statement/1", records.PageRequest{})).Items), 2)

	r.equal(must(Apply(t.Context(), r.Node, nodetest.Actor(), s.Number, []Kind{OpenAbsent, OpenCharged}, "final")), Applied{Applied: 1})
	r.equal(r.standing("absent", "free"), "[released 0.00 settled 0.25]")
	if _, err := Apply(t.Context(), r.Node, nodetest.Actor(), s.Number, []Kind{NotCharged}, ""); !errors.Is(err, records.ErrInvalid) {
		t.Errorf("applying what was not charged gave %v", err)
	}
}

func TestIDsThatTenantsShare(t *testing.T) {
	r := open(t)
	r.Charge(r.acme, "sms", "1", nodetest.Lost, "")
	r.Charge(r.noor, "sms", "1", nodetest.Lost, "")
	r.Charge("", "otp", "1", "0.10", "")
	r.compare("operation_id,amount\n1,0.30", today, "ambiguous 1 0.00 0.30")
	anonymous := must(r.Ledger.Operations(t.Context(), ledger.Filter{Class: "otp"}, records.PageRequest{})).Items[0].ID
	r.compare("tenant,operation_id,amount\nNoor,1,0.30\n-,"+anonymous+",0.10", today, "open_charged 1 0.25 0.30", "open_absent 1 0.25 0.00")
}

func TestAbsenceNeedsAStatementThatCouldNameIt(t *testing.T) {
	r := open(t)
	r.Charge(r.acme, "sms", "answered", "0.25", "SM1")
	r.Charge(r.acme, "sms", "silent", nodetest.Lost, "")
	r.Charge(r.acme, "sms", "failed", nodetest.Lost, "SM3")
	s := r.compare("Sid,Price\nSM1,-0.25\nSM2,-0.25", today, "unknown SM2 0.00 0.25", "open_absent failed 0.25 0.00", "untraceable silent 0.25 0.00")
	must(Apply(t.Context(), r.Node, nodetest.Actor(), s.Number, []Kind{OpenAbsent}, ""))
	r.equal(r.standing("silent", "failed"), "[uncertain 0.00 released 0.00]")
}

func TestRangeAndClasses(t *testing.T) {
	r := open(t)
	for _, id := range []string{"before", "billed-late", "missing", "after"} {
		if r.Charge(r.acme, "sms", id, "0.25", ""); id != "before" {
			r.Time.Advance(24 * time.Hour)
		}
	}
	const file = "id,amount,date\nbilled-late,0.25,2027-01-03\n"
	r.compare(file, Options{}, "not_charged missing 0.25 0.00")
	s := r.compare(file+"later,1,2027-01-20", Options{To: "2027-01-04"}, "not_charged after 0.25 0.00", "not_charged missing 0.25 0.00")
	r.equal(s.Outside, 1)
	r.compare(file, Options{Classes: []string{"calls"}}, "unknown billed-late 0.00 0.25")
	for file, o := range map[string]Options{file: {Classes: []string{"sm"}}, "id,amount\na,1": {}} {
		if _, err := Compare(t.Context(), r.Node, nodetest.Actor(), []byte(file), o); !errors.Is(err, records.ErrInvalid) {
			t.Errorf("%v gave %v", o, err)
		}
	}
}

func TestWhatIsKept(t *testing.T) {
	r, file := open(t), "id,amount\n"
	for i := range 2*partSize + 1 {
		file += "=" + strconv.Itoa(i) + ",1\n"
	}
	s := must(Compare(t.Context(), r.Node, nodetest.Actor(), []byte(file), today))
	page := must(Differences(t.Context(), r.Records, s, Unknown, records.PageRequest{Cursor: "240", Limit: 1000}))
	r.equal([]any{len(page.Items), page.Items[0].Reference, page.Items[260].Reference, page.Next}, "[261 =240 =500 ]")
	var exported strings.Builder
	if err := must(ExportDifferences(t.Context(), r.Records, s, time.UTC))(&exported); err != nil || !strings.HasSuffix(exported.String(), "unknown,502,1,,,\"'=500\",,,,,1.00,SAR\r\n") {
		t.Errorf("%v: the export ends %q", err, exported.String()[exported.Len()-60:])
	}
	for range MaxStatements {
		must(Compare(t.Context(), r.Node, nodetest.Actor(), []byte("id,amount\na,1"), today))
	}
	for prefix, want := range map[string]int{statementPrefix: MaxStatements, partPrefix: MaxDetailed} {
		r.equal(len(must(records.Read(t.Context(), r.Records, func(in records.Reader) (records.Page[any], error) {
			return records.List(in, records.Span{Prefix: prefix}, records.PageRequest{Limit: 1000}, records.Decode[any])
		})).Items), want)
	}
}

func (r *rig) advice(class string) string {
	c := must(judge(r.t.Context(), r.Node, r.Publisher.Live().Policy, class))
	return fmt.Sprint(c.Advice, " ", c.Proposed)
}

func TestProposedEstimates(t *testing.T) {
	r := open(t)
	for i := range EnoughCosts {
		r.equal(r.advice("sms"), "too_few 0.00")
		id := strconv.Itoa(i)
		r.Charge(r.acme, "sms", id, "0.30"+id, "")
		r.Charge(r.noor, "calls", id, "0.40", "")
	}
	r.equal([]string{r.advice("sms"), r.advice("calls")}, "[raise 0.308 lower 0.40]")
	propose := func() (uint64, error) {
		draft, err := ProposeEstimate(t.Context(), r.Node, nodetest.Actor(), r.Catalogue.Printer(locales.English), "sms")
		return draft.ID, err
	}
	r.equal([]uint64{must(propose()), must(propose())}, "[1 1]")
	r.equal(r.Publisher.Live().Policy.Classes["sms"].Spend.Reserve, "0.25")
	must(r.Publisher.PublishDraft(t.Context(), nodetest.Actor(), 1, 1))
	if _, err := propose(); !errors.Is(err, records.ErrConflict) {
		t.Errorf("a second proposal gave %v", err)
	}
	for p95, want := range map[float64]Advice{1.2: ModelLow, 0.8: Fits, 0.1: ModelHigh} {
		r.equal(modelAdvice(ledger.Estimates{Ratio: ledger.Spread[float64]{P95: p95}}), want)
	}
}

func TestAProposalForEachRecordDoesNotCompound(t *testing.T) {
	r := open(t)
	r.Set("classes.calls.bounds.records.path", "to", "classes.calls.bounds.records.max", "9", "classes.calls.spend.per", "record")
	r.Upstream = func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Falaj-Cost", "4.50") }
	for range EnoughCosts {
		request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/calls", strings.NewReader(`{"to": [1, 2, 3]}`))
		request.Header = http.Header{"X-Api-Key": {r.acme}, "Content-Type": {"application/json"}}
		r.equal(r.Send(request).Code, http.StatusOK)
	}
	r.equal(r.advice("calls"), "raise 1.50")
	r.Set("classes.calls.spend.reserve", "1.50")
	r.equal(r.advice("calls"), "fits 0.00")
}

// BenchmarkStatement compares 100,000 lines with as many operations, and applies the first MaxApplied.
func BenchmarkStatement(b *testing.B) {
	const count, workers = 100_000, 500
	r := open(b)
	var reserving sync.WaitGroup
	for worker := range workers {
		reserving.Go(func() {
			for i := worker; i < count; i += workers {
				held := must(r.Ledger.Reserve(b.Context(), r.Time.Now(), &ledger.Request{Tenant: "acme", Key: "id-" + strconv.Itoa(i), Class: "sms", Paid: true, Estimate: 250_000}))
				r.Ledger.Conclude(r.Time.Now(), &held, ledger.Outcome{State: ledger.Settled, Cause: ledger.CostInHeader, Cost: 250_000})
			}
		})
	}
	file := []byte("id,amount,date\n")
	for i := range count {
		file = fmt.Appendf(file, "id-%d,%s,%s\n", i, policyrecord.Money(i), r.Time.Now().Add(time.Duration(i)*time.Second).Format(time.DateTime))
	}
	reserving.Wait()
	var s Statement
	b.Run("compare", func(b *testing.B) {
		for b.Loop() {
			s = must(Compare(b.Context(), r.Node, nodetest.Actor(), file, Options{}))
		}
	})
	b.Run("apply", func(b *testing.B) {
		for b.Loop() {
			r.equal(must(Apply(b.Context(), r.Node, nodetest.Actor(), s.Number, []Kind{OtherAmount}, "")).Applied, MaxApplied)
		}
	})
}

func TestADifferenceIsAppliedOnlyToTheOperationThatWasCompared(t *testing.T) {
	r := open(t)
	r.Charge(r.acme, "sms", "lost", nodetest.Lost, "")
	r.Charge(r.acme, "sms", "waiting", "pending", "")
	reserved := must(r.Ledger.Operation(t.Context(), "acme", "lost")).ReservedAt
	apply := func(kind Kind, id string, at time.Time) bool {
		return must(applyOne(t.Context(), r.Ledger, nodetest.Actor(), kind, Difference{Tenant: "acme", ID: id, ReservedAt: at, Theirs: 300_000}, ledger.Resolution{}))
	}
	r.equal([]bool{apply(OpenCharged, "lost", reserved.Add(-time.Hour)), apply(OpenAbsent, "waiting", reserved)}, "[false false]")
	r.equal(r.standing("lost", "waiting"), "[uncertain 0.00 reserved 0.00]")
	r.equal([]bool{apply(OpenAbsent, "lost", reserved), apply(OpenCharged, "waiting", reserved)}, "[true true]")
}
