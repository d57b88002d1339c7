package gateway

import (
	"encoding/json"
	"time"

	"github.com/puzpuzpuz/xsync/v4"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// wording keeps the sentences of refusals once they have been put together. Waits are rounded to
// a few hundred values, which bounds it; bounds and addresses come from policy versions.
type wording struct {
	catalogue *locales.Catalogue
	refusals  *xsync.Map[wordsKey, *words]
	addresses *xsync.Map[string, string]
}

type wordsKey struct {
	language locales.Language
	reason   enforce.Reason
	// variant picks the detail: the scope of the caller's limit, a bound, or a case of its own.
	variant string
	// most is a bound's maximum.
	most     int64
	waitUnit string
	wait     int64
}

type words struct {
	title, detail string
	// members is both as JSON, each after a comma.
	members string
}

func newWording(catalogue *locales.Catalogue) *wording {
	return &wording{catalogue, xsync.NewMap[wordsKey, *words](), xsync.NewMap[string, string]()}
}

func (w *wording) of(language locales.Language, d *enforce.Decision, fault string) *words {
	key := wordsKey{language: language, reason: d.Reason}
	if d.Reason == enforce.RateLimited || d.Reason == enforce.ConcurrencyLimited {
		key.variant = string(d.Cause.Limit.Scope)
		if limit := d.Cause.Limit; d.Cause.OverRate && d.Cause.Wait == 0 || !d.Cause.OverRate && limit.Concurrency == 0 {
			key.variant = "zero"
		} else if limit.Level == policyrecord.LevelPlan && d.Cause.OverRate && limit.Scope == policyrecord.ScopeTenant {
			key.variant = "plan"
		} else if limit.Level == policyrecord.LevelTest {
			key.variant = "test"
		}
	} else if d.Cause != nil && d.Cause.Limit.Bound != "" {
		key.variant, key.most = string(d.Cause.Limit.Bound), d.Cause.Limit.Burst
	} else if d.Reason == enforce.BadRequest {
		key.variant = fault
	} else if d.Reason == enforce.CapacityExhausted && d.Cause != nil && d.Cause.Limit.IsBudget() {
		key.variant = "budget"
	}
	key.waitUnit, key.wait = roundWait(d.Wait)
	found, _ := w.refusals.LoadOrCompute(key, func() (*words, bool) { return w.compose(key), false })
	return found
}

// roundWait gives a wait as a person would say it, rounded up.
func roundWait(wait time.Duration) (unit string, count int64) {
	const day = 24 * time.Hour
	size := day
	switch unit = "days"; {
	case wait <= 2*time.Minute:
		unit, size = "seconds", time.Second
	case wait <= 2*time.Hour:
		unit, size = "minutes", time.Minute
	case wait <= 2*day:
		unit, size = "hours", time.Hour
	}
	return unit, int64((wait + size - 1) / size)
}

func (w *wording) compose(key wordsKey) *words {
	printer, prefix := w.catalogue.Printer(key.language), "refusal."+string(key.reason)
	detailKey := prefix + ".detail"
	if key.variant != "" {
		detailKey += "_" + key.variant
	}
	composed := &words{title: printer.Text(prefix+".title", nil), detail: printer.Text(detailKey, locales.Args{"Most": printer.Number(key.most)})}
	if key.wait > 0 {
		composed.detail += " " + printer.Count("refusal.retry_"+key.waitUnit, key.wait, nil)
	}
	composed.members = `,"title":"` + escape(composed.title) + `","detail":"` + escape(composed.detail) + `"`
	return composed
}

// escaped returns an address as it stands between the quotes of a JSON string.
func (w *wording) escaped(address string) string {
	found, _ := w.addresses.LoadOrCompute(address, func() (string, bool) { return escape(address), false })
	return found
}

func escape(text string) string {
	quoted, _ := json.Marshal(text) // It cannot fail for a string.
	return string(quoted[1 : len(quoted)-1])
}
