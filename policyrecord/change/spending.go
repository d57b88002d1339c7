package change

import (
	"slices"

	"github.com/falaj-gateway/falaj/policyrecord"
)

// allowsMore compares two budgets or quotas. Across cycles, it is enough that one day or one month
// can hold more.
func allowsMore(was, is int64, wasPer, isPer policyrecord.Cycle) bool {
	const longestMonth = 31
	if wasPer == policyrecord.Monthly && isPer == policyrecord.Daily {
		return is > was/longestMonth
	}
	return is > was
}

func largerBudget(was, is string) bool {
	old, _ := policyrecord.ParseBudget(was)
	now, _ := policyrecord.ParseBudget(is)
	return allowsMore(int64(old.Amount), int64(now.Amount), old.Per, now.Per)
}

func largerQuota(was, is string) bool {
	old, _ := policyrecord.ParseQuota(was)
	now, _ := policyrecord.ParseQuota(is)
	return allowsMore(old.Units, now.Units, old.Per, now.Per)
}

func lowerAmount(was, is string) bool {
	old, _ := policyrecord.ParseMoney(was)
	now, _ := policyrecord.ParseMoney(is)
	return now < old
}

// lowerPrices judges each name that either table has, since a row that goes may leave its model
// to a cheaper prefix.
func lowerPrices(was, is []string) bool {
	table := func(items []string) *policyrecord.Spend {
		spend := &policyrecord.Spend{}
		for _, item := range items {
			spend.Models = append(spend.Models, policyrecord.SplitPriceRow(item).Price())
		}
		return spend
	}
	before, after := table(was), table(is)
	return len(is) == 0 || slices.ContainsFunc(slices.Concat(before.Models, after.Models), func(row policyrecord.ModelPrice) bool {
		old, now := before.Price(row.Model), after.Price(row.Model)
		return now != nil && (old == nil || now.Input < old.Input || now.Output < old.Output || now.MaxOutput < old.MaxOutput ||
			now.CacheRead < old.CacheRead || now.CacheWrite < old.CacheWrite || now.CacheWriteHour < old.CacheWriteHour)
	})
}

func moreStatuses(was, is []string) bool {
	before := policyrecord.Spend{ReleaseOn: policyrecord.StatusRanges(was)}
	for _, r := range policyrecord.StatusRanges(is) {
		for status := r.First; status <= r.Last; status++ {
			if !before.Releases(status) {
				return true
			}
		}
	}
	return false
}

// revalues reports whether amounts that are being spent come to mean another currency.
func revalues(before policyrecord.Settings) bool {
	for path := range before {
		if entry, _ := policyrecord.EntryOf(path); path == entry && before.IsOn(entry+".spend") {
			return !before["deployment.currency"].IsZero()
		}
	}
	return false
}
