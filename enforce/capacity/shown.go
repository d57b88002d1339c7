package capacity

import (
	"cmp"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
)

// Lifetime is how long stored evidence and an observed peak count.
const Lifetime = 90 * 24 * time.Hour

// Where things are in the store.
const (
	countKey       = "count/capacity"
	evidencePrefix = "capacity-evidence/" // + id: a stored
	peakPrefix     = "capacity-peak/"     // + class: a peaks
	filePrefix     = "capacity-file/"     // + digest: an attachment's content
	keptPrefix     = "capacity-kept/"     // + digest: present if the content is kept for good
)

// stored is a note or a probe. Only a probe has terms.
type stored struct {
	evidence.Capacity
	Terms *terms `json:"terms,omitempty"`
}

func (s stored) expired(now time.Time) bool { return !now.Before(s.At.Add(Lifetime)) }

func allStored(r records.Reader) (all []stored, err error) {
	err = records.Each(r, records.Span{Prefix: evidencePrefix, Reverse: true}, func(_ string, s stored) error {
		all = append(all, s)
		return nil
	})
	return all, err
}

// InForce returns all the evidence that counts now for a policy, by class and the deployment's
// first: the policy's own, the observed peak, and then what was added, the newest first.
func InForce(r records.Reader, now time.Time, policy *policyrecord.Policy) ([]evidence.Capacity, error) {
	return inForce(r, now, policy, policy)
}

func inForce(r records.Reader, now time.Time, live, policy *policyrecord.Policy) ([]evidence.Capacity, error) {
	shown := recorded(nil, Deployment, policy.Deployment.Evidence)
	for name, class := range policy.Classes {
		shown = recorded(shown, name, class.Evidence)
	}
	counts := func(name string, under *terms) bool {
		class := policy.Classes[name]
		return name == Deployment || class != nil && (under == nil || under.holdFor(cmp.Or(live.Classes[name], class), class))
	}
	err := records.Each(r, records.Span{Prefix: peakPrefix}, func(key string, p peaks) error {
		if peak, seen := p.highest(key[len(peakPrefix):], now); seen && counts(peak.Class, &p.Terms) {
			shown = append(shown, peak)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	added, err := allStored(r)
	for _, s := range added {
		if !s.expired(now) && counts(s.Class, s.Terms) {
			shown = append(shown, s.Capacity)
		}
	}
	slices.SortStableFunc(shown, func(a, b evidence.Capacity) int { return cmp.Compare(a.Class, b.Class) })
	return shown, err
}

func recorded(shown []evidence.Capacity, class string, stated policyrecord.Evidence) []evidence.Capacity {
	if !stated.IsStated() {
		return shown
	}
	return append(shown, evidence.Capacity{
		Class: class, Source: evidence.Recorded, Note: stated.Note, Supports: evidence.Load{Rate: stated.Supports, Concurrency: stated.Concurrency},
	})
}
