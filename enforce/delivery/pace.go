package delivery

import (
	"context"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// ActorTenant is a customer who changed something through the gateway.
const ActorTenant records.ActorKind = "tenant"

const (
	// ownChangesPrefix holds, for a tenant, when its allowance of changes is whole again.
	ownChangesPrefix = "webhook/own-changes/"
	// A tenant may make ownChangesAtOnce changes, and then one every ownChangeEvery. Each is
	// audited, so they must not come as fast as requests can.
	ownChangesAtOnce = 20
	ownChangeEvery   = 5 * time.Minute
)

func defaultPace() policyrecord.Rate    { return policyrecord.Rate{Units: 10, Period: time.Second} }
func defaultMaxPace() policyrecord.Rate { return policyrecord.Rate{Units: 100, Period: time.Second} }

// interval is the time from one attempt to the next.
func (d *Destination) interval() time.Duration { return d.Pace.Period / time.Duration(d.Pace.Units) }

func parsePace(text, code string) (policyrecord.Rate, error) {
	slowest, fastest := policyrecord.Rate{Units: 1, Period: time.Hour}, policyrecord.Rate{Units: 1000, Period: time.Second}
	pace, problems := policyrecord.ParseRate(text)
	if problems != nil || slowest.Faster(pace) || pace.Faster(fastest) {
		return pace, records.Invalid(code, records.Args{"Min": slowest.String(), "Max": fastest.String()})
	}
	return pace, nil
}

func (d *Destination) errAboveMax() error {
	return records.Invalid("pace_above_max", records.Args{"Max": d.MaxPace.String()})
}

// applyPaces moves whichever of the two is not stated, if the other would pass it.
func (d *Destination) applyPaces(pace, most *string) (err error) {
	if pace != nil {
		if d.Pace, err = parsePace(*pace, "pace_invalid"); err != nil {
			return err
		}
	}
	if most != nil {
		if d.MaxPace, err = parsePace(*most, "max_pace_invalid"); err != nil {
			return err
		}
	}
	switch {
	case !d.Pace.Faster(d.MaxPace):
	case most == nil:
		d.MaxPace = d.Pace
	case pace == nil:
		d.Pace = d.MaxPace
	default:
		return d.errAboveMax()
	}
	return nil
}

// TooSoonError refuses a tenant that has made too many changes.
type TooSoonError struct{ Wait time.Duration }

func (e *TooSoonError) Error() string { return "too many changes: wait " + e.Wait.String() }

// SetOwnPace is a tenant's change to a destination of its own. Another's does not exist for it.
func (q *Queue) SetOwnPace(ctx context.Context, tenant, id, text string) (*Destination, error) {
	pace, err := parsePace(text, "pace_invalid")
	if err != nil {
		return nil, err
	}
	key, now := ownerKey(ownChangesPrefix, tenant), q.now()
	// check returns when the allowance would be whole after the change, and zero if nothing changes.
	check := func(r records.Reader, d *Destination) (time.Time, error) {
		switch {
		case d.ID == "": // It was removed just now.
			return time.Time{}, ErrNoDestination()
		case d.Pace == pace:
			return time.Time{}, nil
		case pace.Faster(d.MaxPace):
			return time.Time{}, d.errAboveMax()
		}
		whole, _, err := records.Get[time.Time](r, key)
		whole = later(whole, now).Add(ownChangeEvery)
		if wait := whole.Sub(now) - ownChangesAtOnce*ownChangeEvery; wait > 0 {
			err = &TooSoonError{wait}
		}
		return whole, err
	}
	d := q.known.find(id)
	if d == nil || d.Tenant != tenant {
		return nil, ErrNoDestination()
	}
	// A first look keeps a flood of refused changes away from the lock that all audited changes take.
	whole, err := records.Read(ctx, q.options.Feed.Store(), func(r records.Reader) (_ time.Time, err error) {
		stored, _, err := records.Get[Destination](r, destinationPrefix+id)
		if d = &stored; err != nil {
			return time.Time{}, err
		}
		return check(r, d)
	})
	if err != nil || whole.IsZero() {
		return d, err
	}
	return q.edit(ctx, records.Actor{Kind: ActorTenant, Name: tenant}, id, func(c *records.Change, d *Destination) error {
		whole, err := check(c, d)
		if err != nil || whole.IsZero() {
			return err
		}
		if err := records.Put(c, key, whole); err != nil {
			return err
		}
		old := *d
		d.Pace = pace
		return d.saveChanges(c, &old)
	})
}
