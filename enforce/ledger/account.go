package ledger

import (
	"cmp"
	"encoding/binary"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/limit"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/enforce/varint"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// maxDays is how many days with operations an account tells apart. Its first also holds all
// that came before.
const maxDays = 64

// account is what a tenant, a class or the deployment holds and has spent.
type account struct {
	// days are in the order of their ends, and then of their currencies.
	days []day
	// monthStart and monthEnd, in Unix seconds, are a tenant's billing period at its last reservation.
	monthStart, monthEnd int64
	// recentKeys and recentBlocks are a tenant's additions to its index that are not filed yet.
	recentKeys   []recentKey
	recentBlocks []uint64
	changed      bool
}

// day is named by its end in Unix seconds, in the zone that the deployment had then. A day on
// which the currency changed is two.
type day struct {
	end         int64
	currency    string
	held, spent sum
}

// dayOf returns the place of the first day that comes no earlier.
func (a *account) dayOf(end int64, currency string) (at int, exact bool) {
	return slices.BinarySearchFunc(a.days, end, func(d day, end int64) int {
		return cmp.Or(cmp.Compare(d.end, end), cmp.Compare(d.currency, currency))
	})
}

// move adds to what is held and spent on a day.
func (a *account) move(end int64, currency string, held, spent policyrecord.Money) {
	at, exact := a.dayOf(end, currency)
	if merged := at == 0 && len(a.days) == maxDays; !exact && !merged {
		a.days = slices.Insert(a.days, at, day{end: end, currency: currency})
	}
	a.days[at].held.add(held)
	a.days[at].spent.add(spent)
	if len(a.days) > maxDays {
		a.days[1].held.addSum(a.days[0].held)
		a.days[1].spent.addSum(a.days[0].spent)
		a.days = a.days[1:]
	}
	a.changed = true
}

// allowance is a budget, or the lack of one, at some moment.
type allowance struct {
	budget   *policyrecord.Budget
	currency string
	// month is the billing period by the billing day now in force.
	month tenant.Period
	now   time.Time
}

func allowanceAt(now time.Time, deployment *policyrecord.Deployment, billingDay uint8, budget *policyrecord.Budget) allowance {
	return allowance{budget, deployment.Currency, tenant.BillingPeriod(now, deployment.Zone, int(billingDay)), now}
}

// SameCurrency says whether amounts in the two may be added. One that was never named is taken
// for any, so that naming it frees no budget.
func SameCurrency(a, b string) bool { return a == b || a == "" || b == "" }

// monthAt keeps the start of a month that is under way, so that a new billing day frees nothing
// before that day comes.
func (a *account) monthAt(of allowance) tenant.Period {
	if now := of.now.Unix(); now < a.monthStart || now >= a.monthEnd {
		return of.month
	}
	zone := of.month.Start.Location()
	return tenant.Period{Start: time.Unix(a.monthStart, 0).In(zone), End: time.Unix(min(a.monthEnd, of.month.End.Unix()), 0).In(zone)}
}

func (a *account) enterMonth(of allowance) {
	month := a.monthAt(of)
	a.monthStart, a.monthEnd = month.Start.Unix(), month.End.Unix()
}

// standing sums every day that ends after the period begins. That includes days beyond the
// period, which only a clock that stepped back can see, and which must not come free to it.
func (a *account) standing(of allowance) Standing {
	var held, spent sum
	period := a.monthAt(of)
	if of.budget != nil && of.budget.Per == policyrecord.Daily {
		period.Start, period.End = limit.Day(of.now, of.month.End.Location())
	}
	first, _ := a.dayOf(period.Start.Unix()+1, "")
	for _, d := range a.days[first:] {
		if SameCurrency(d.currency, of.currency) {
			held.addSum(d.held)
			spent.addSum(d.spent)
		}
	}
	return Standing{Budget: of.budget, Held: held.money(), Spent: spent.money(), ResetsAt: period.End}
}

func (a *account) affords(of allowance, estimate policyrecord.Money) bool {
	if of.budget == nil {
		return true
	}
	standing := a.standing(of)
	return of.budget.Amount > 0 && standing.Held+standing.Spent+estimate <= of.budget.Amount
}

// accountKeys are those of the tenant, the class and the deployment.
func accountKeys(tenant, class string) [3]string {
	return [...]string{tenantPrefix + tenant, classPrefix + class, deploymentKey}
}

func (a *account) encode() []byte {
	b := newRecord(20 + 20*len(a.days) + 20*len(a.recentKeys) + 4*len(a.recentBlocks))
	b = varint.Append(b, a.monthStart, a.monthEnd)
	b = binary.AppendUvarint(b, uint64(len(a.days)))
	var previous int64
	for _, d := range a.days {
		b = varint.AppendText(binary.AppendVarint(b, d.end-previous), d.currency)
		b, previous = appendSum(appendSum(b, d.held), d.spent), d.end
	}
	b = binary.AppendUvarint(b, uint64(len(a.recentKeys)))
	for _, recent := range a.recentKeys {
		b = binary.AppendUvarint(append(b, recent.digest[:]...), recent.number)
	}
	b = binary.AppendUvarint(b, uint64(len(a.recentBlocks)))
	for _, block := range a.recentBlocks {
		b = binary.AppendUvarint(b, block)
	}
	return b
}

func decodeAccount(key string, value []byte) (*account, error) {
	a := &account{}
	if value == nil {
		return a, nil
	}
	d := decode(key, value)
	a.monthStart, a.monthEnd = d.Signed(), d.Signed()
	var end int64
	a.days = make([]day, d.count())
	for i := range a.days {
		end += d.Signed()
		a.days[i] = day{end, d.text(), d.sum(), d.sum()}
	}
	a.recentKeys = withRoom[recentKey](d.count())
	for i := range a.recentKeys {
		d.fill(a.recentKeys[i].digest[:])
		a.recentKeys[i].number = d.Unsigned()
	}
	a.recentBlocks = withRoom[uint64](d.count())
	for i := range a.recentBlocks {
		a.recentBlocks[i] = d.Unsigned()
	}
	return a, d.err()
}

// withRoom makes a slice that takes one more item without being copied.
func withRoom[T any](length int) []T { return make([]T, length, length+1) }
