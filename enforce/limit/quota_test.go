package limit

import (
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/policyrecord"
)

func monthly(t testing.TB, units int64, day uint8) *Rule {
	return NewQuotaRule(1, policyrecord.Quota{Units: units, Per: policyrecord.Monthly}, day, zone(t, "America/New_York"))
}

func amend(table *Table, now time.Time, amendment Amendment) {
	amendment.Key = Key{owner, 1}
	table.Amend(now, []Amendment{amendment})
}

func TestMonthlyQuotaEndsOnTheBillingDay(t *testing.T) {
	table, rule, now := NewTable(DefaultPoolSizes()), monthly(t, 2, 31), epoch
	for _, text := range []string{"2027-01-31T05:00:00Z", "2027-02-28T05:00:00Z", "2027-03-31T04:00:00Z", "2027-04-30T04:00:00Z"} {
		end, _ := time.Parse(time.RFC3339, text)
		take(table, now, rule, 2)
		if got := take(table, now, rule, 1).Checks[0].Wait; got != end.Sub(now) {
			t.Errorf("refused until %v, want %v", now.Add(got), end)
		}
		wantRemaining(t, table, end.Add(-time.Microsecond), rule, 0)
		wantRemaining(t, table, end, rule, 2)
		now = end
	}
}

func TestQuotaKeepsItsUseThroughChanges(t *testing.T) {
	table, ten, five := NewTable(DefaultPoolSizes()), monthly(t, 10, 1), monthly(t, 5, 20)
	take(table, epoch, ten, 7)
	last := take(table, epoch, ten, 1)
	retune(table, epoch, five)
	table.Refund(epoch, last)
	table.Reset(epoch, owner)
	amend(table, epoch, Amendment{Rule: five, At: epoch, Returned: 2})
	wantRemaining(t, table, epoch, five, 0)
	amend(table, epoch, Amendment{Rule: five, At: epoch, Returned: 1})
	wantRemaining(t, table, epoch, five, 1)
	wantRemaining(t, table, epoch, ten, 6)
	wantRemaining(t, table, epoch.AddDate(0, 0, 16), five, 5)
}

func TestAmendTouchesOnlyTheWindowThatIsMeant(t *testing.T) {
	table, rule, later := NewTable(DefaultPoolSizes()), monthly(t, 10, 1), epoch.AddDate(0, 1, 0)
	for _, step := range []struct {
		now  time.Time
		with Amendment
		want int64
	}{
		{epoch, Amendment{At: epoch, Returned: 3}, 10},
		{epoch, Amendment{At: epoch, AtLeast: 4}, 6},
		{epoch, Amendment{At: epoch, AtLeast: 2}, 6},
		{epoch, Amendment{At: epoch, AtLeast: 12}, 0},
		{epoch, Amendment{At: epoch, Returned: 3}, 1},
		{later, Amendment{At: epoch, AtLeast: 9}, 10},
		{later, Amendment{At: later, AtLeast: 5}, 5},
		{later, Amendment{At: epoch, Returned: 1}, 5},
		{later, Amendment{At: later, Returned: 9}, 10},
	} {
		step.with.Rule = rule
		amend(table, step.now, step.with)
		wantRemaining(t, table, step.now, rule, step.want)
	}
}

func TestRehearsalSpendsAQuota(t *testing.T) {
	table, rule := NewTable(DefaultPoolSizes()), monthly(t, 1, 1)
	claim := &Claim{Owner: owner, Rehearsal: true, WouldRefuse: true, Checks: []Check{{Item: 1, Rule: rule, Cost: 1}}}
	table.Take(epoch, claim)
	wantRemaining(t, table, epoch, rule, 0)
}
