package history

import (
	"time"

	"github.com/falaj-gateway/falaj/policyrecord"
)

// Rehearsal runs one tenant's minutes through its rates, as a Preview does.
type Rehearsal struct {
	// Evenly and AtOnce are how many Requests the rates refuse or observe, if each minute's are
	// spread over it, and if they all come in one instant.
	Requests, Evenly, AtOnce int64

	evenly, atOnce []meter
	offsetMinutes  int64
}

// NewRehearsal meters the tenant's rates among the limits. Fixed windows are aligned to now's zone.
func NewRehearsal(limits []policyrecord.Effective, now time.Time) *Rehearsal {
	_, offset := now.Zone()
	rates := tenantRates(limits)
	return &Rehearsal{evenly: addMeters(nil, rates, false), atOnce: addMeters(nil, rates, true), offsetMinutes: int64(offset / 60)}
}

// Add takes a minute that is no earlier than the last.
func (r *Rehearsal) Add(c *Count) {
	over := func(meters []meter) int64 {
		refused, observed := spend(meters, c.Start.Unix()/60+r.offsetMinutes, c)
		return refused + observed
	}
	r.Requests, r.Evenly, r.AtOnce = r.Requests+c.Requests, r.Evenly+over(r.evenly), r.AtOnce+over(r.atOnce)
}
