package enforce

import "time"

// judge finds the reason in the enforced checks, or in the observed ones. The wait is the longest
// among their rates, and is given only if a rate is the cause and waiting can help.
func judge(checks []Check, observed bool) (reason Reason, cause *Check, wait time.Duration) {
	best, hopeless := 0, false
	for i := range checks {
		check := &checks[i]
		if check.Limit.Observed != observed || !check.OverRate && !check.OverSlots {
			continue
		}
		wait = max(wait, check.Wait)
		hopeless = hopeless || check.OverRate && check.Wait == 0
		checkReason, rank := check.reason()
		if rank > best || rank == best && cause.Wait != 0 && (check.Wait == 0 || check.Wait > cause.Wait) {
			reason, cause, best = checkReason, check, rank
		}
	}
	if cause == nil || hopeless || !cause.OverRate || cause.Limit.Ceiling {
		wait = 0
	}
	return reason, cause, wait
}

// reason ranks the caller's own limits above ours, a quota above the rates that it outlasts, and
// rates, which have a wait, above slots.
func (c *Check) reason() (reason Reason, rank int) {
	switch own := c.Limit.Own(); {
	case c.Limit.Quota:
		return QuotaExhausted, 6
	case own && c.OverRate:
		return RateLimited, 5
	case own:
		return ConcurrencyLimited, 4
	case c.Limit.Ceiling:
		return AdmissionUnavailable, 3
	case c.OverRate:
		return CapacityExhausted, 2
	}
	return CapacityExhausted, 1
}
