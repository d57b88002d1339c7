package gateway

import (
	"net/http"
	"strconv"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
)

// Header names, in net/http's canonical form.
const (
	requestIDHeader = "Falaj-Request-Id"
	tenantHeader    = "Falaj-Tenant"
	userHeader      = "Falaj-User"
	classHeader     = "Falaj-Class"
	kindHeader      = "Falaj-Tenant-Kind"
	testHeader      = "Falaj-Test"
	reasonHeader    = "Falaj-Reason"

	operationHeader   = "Falaj-Operation-Id"
	costHeader        = "Falaj-Cost"
	referenceHeader   = "Falaj-Reference"
	budgetHeader      = "Falaj-Budget-Remaining"
	replayedHeader    = "Idempotent-Replayed"
	shouldRetryHeader = "X-Should-Retry"

	policyHeader    = "Ratelimit-Policy"
	standingHeader  = "Ratelimit"
	limitHeader     = "X-Ratelimit-Limit"
	remainingHeader = "X-Ratelimit-Remaining"
	resetHeader     = "X-Ratelimit-Reset"
)

func hasRateHeaders(header http.Header) bool {
	return header[standingHeader] != nil || header[remainingHeader] != nil
}

// told says whether the caller hears of a check. A client that paces itself by an observed limit
// would be enforcing it.
func told(check *enforce.Check) bool { return check.Limit.Own() && !check.Limit.Observed }

// wholeSeconds rounds up, so that a caller who waits that long is never early.
func wholeSeconds(d time.Duration) int64 { return int64((d + time.Second - 1) / time.Second) }

func usedUp(reason enforce.Reason) bool {
	return reason == enforce.RateLimited || reason == enforce.QuotaExhausted
}

// tightest is the rate that refused the request or, failing that, the one with least left.
func tightest(d *enforce.Decision) (found *enforce.Check) {
	if usedUp(d.Reason) && d.Cause.Limit.HasRate {
		return d.Cause
	}
	for i := range d.Checks {
		check := &d.Checks[i]
		if told(check) && check.Limit.HasRate && (found == nil || check.Remaining < found.Remaining ||
			check.Remaining == found.Remaining && check.Reset > found.Reset) {
			found = check
		}
	}
	return found
}

// setRateHeaders writes RateLimit-Policy and RateLimit as in draft 10 of the IETF's RateLimit
// header fields, and the X-RateLimit trio. All five values share one allocation.
func (x *exchange) setRateHeaders(header http.Header) {
	d := &x.decision
	var ends [5]int
	buffer := appendPolicies(x.buffer[:0], d.Checks)
	if ends[0] = len(buffer); ends[0] == 0 {
		return
	}
	buffer = appendStandings(buffer, d.Checks)
	ends[1] = len(buffer)
	fields := 2
	if check := tightest(d); check != nil {
		more := check.Reset
		if usedUp(d.Reason) { // Some clients retry by this header and no other.
			more = max(more, d.Wait)
		}
		reset := x.arrived.Add(more + time.Second - 1).Unix()
		for _, number := range [...]int64{check.Limit.Rate.Units, check.Remaining, reset} {
			buffer = strconv.AppendInt(buffer, number, 10)
			ends[fields] = len(buffer)
			fields++
		}
	}
	x.buffer = buffer
	names := [...]string{policyHeader, standingHeader, limitHeader, remainingHeader, resetHeader}
	values, from := string(buffer), 0
	for i, end := range ends[:fields] {
		x.set(header, names[i], values[from:end])
		from = end
	}
}

// slotsSuffix names the concurrency half of a limit, which is a policy of its own on the wire.
const slotsSuffix = ".slots"

// appendItem opens a list member. Limit names are ASCII with no quote or backslash.
func appendItem(buffer []byte, listStart int, name, suffix string) []byte {
	if len(buffer) > listStart {
		buffer = append(buffer, ", "...)
	}
	buffer = append(append(append(buffer, '"'), name...), suffix...)
	return append(buffer, '"')
}

func appendParameter(buffer []byte, prefix string, value int64) []byte {
	return strconv.AppendInt(append(buffer, prefix...), value, 10)
}

func appendPolicies(buffer []byte, checks []enforce.Check) []byte {
	start := len(buffer)
	for i := range checks {
		if !told(&checks[i]) {
			continue
		}
		limit := checks[i].Limit
		if limit.HasRate {
			buffer = appendParameter(appendItem(buffer, start, limit.Name, ""), ";q=", limit.Rate.Units)
			if limit.Rate.Period%time.Second == 0 { // The field has no way to say a fraction.
				buffer = appendParameter(buffer, ";w=", wholeSeconds(limit.Rate.Period))
			}
			if limit.Burst != limit.Rate.Units {
				buffer = appendParameter(buffer, ";falaj-burst=", limit.Burst)
			}
		}
		if limit.HasConcurrency {
			buffer = appendParameter(appendItem(buffer, start, limit.Name, slotsSuffix), ";q=", limit.Concurrency)
			buffer = append(buffer, `;qu="concurrent-requests"`...)
		}
	}
	return buffer
}

func appendStandings(buffer []byte, checks []enforce.Check) []byte {
	start := len(buffer)
	for i := range checks {
		check := &checks[i]
		if !told(check) {
			continue
		}
		if check.Limit.HasRate {
			buffer = appendParameter(appendItem(buffer, start, check.Limit.Name, ""), ";r=", check.Remaining)
			if check.Reset > 0 {
				buffer = appendParameter(buffer, ";t=", wholeSeconds(check.Reset))
			}
		}
		if check.Limit.HasConcurrency {
			buffer = appendItem(buffer, start, check.Limit.Name, slotsSuffix)
			buffer = appendParameter(buffer, ";r=", max(0, check.Limit.Concurrency-check.Busy))
		}
	}
	return buffer
}
