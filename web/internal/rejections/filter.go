package rejections

import (
	"regexp"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// Reasons lists the codes that a filter can name.
func Reasons() []enforce.Reason {
	return []enforce.Reason{
		enforce.RateLimited, enforce.ConcurrencyLimited, enforce.CapacityExhausted, enforce.AdmissionUnavailable,
		enforce.Unauthenticated, enforce.TenantMismatch, enforce.TenantSuspended, enforce.BadRequest,
		enforce.BodyTooLarge, enforce.BoundsExceeded, enforce.NotEnforceable,
		enforce.QuotaExhausted, enforce.BudgetExhausted, enforce.TestKeyRefused, enforce.ModelNotPriced,
		enforce.IdempotencyKeyRequired, enforce.IdempotencyKeyReused,
		enforce.OperationInProgress, enforce.OperationUncertain, enforce.OperationCompleted,
		enforce.UpstreamUnavailable, enforce.UpstreamLimited, enforce.UpstreamFailed, enforce.UpstreamTimeout, enforce.ResponseTooLarge,
	}
}

// Kinds lists the kinds of episode.
func Kinds() []history.Kind { return []history.Kind{history.Refused, history.Observed, history.Late} }

// Params is a filter as a URL has it. An empty field matches everything.
type Params struct {
	Tenant string
	// Unverified selects the callers who proved no tenant. Tenant comes before it.
	Unverified        bool
	Class, Code, Kind string
	// From and To are in any form of locales.ParseTime. Last, such as "24h", counts back from
	// now, and applies only without them.
	From, To, Last string
}

// ParamError says which parameter of a URL could not be used.
type ParamError struct {
	Param string
	// MessageKey names a message without arguments.
	MessageKey string
}

func (e *ParamError) Error() string { return e.Param + ": " + e.MessageKey }

// Select reads the parameters, with times in now's zone. The error is a *ParamError.
func (p Params) Select(now time.Time) (history.Selection, error) {
	s := history.Selection{
		Tenant: locales.Typed(p.Tenant), Class: locales.Typed(p.Class),
		Code: enforce.Reason(locales.Typed(p.Code)), Kind: history.Kind(locales.Typed(p.Kind)),
	}
	s.Unverified = p.Unverified && s.Tenant == ""
	if s.Code != "" && !slices.Contains(Reasons(), s.Code) {
		return s, &ParamError{"code", "rejections.error.unknown_code"}
	}
	if s.Kind != "" && !slices.Contains(Kinds(), s.Kind) {
		return s, &ParamError{"kind", "rejections.error.unknown_kind"}
	}
	var err error
	if from, to := locales.Typed(p.From), locales.Typed(p.To); from != "" || to != "" {
		s.Range, err = between(from, to, now)
	} else if p.Last != "" {
		length, problems := policyrecord.ParseDuration(p.Last)
		if problems != nil {
			return s, &ParamError{"last", "rejections.error.bad_length"}
		}
		s.Range = Last(length, now)
	}
	return s, err
}

// Last is the range of that length, in whole minutes, that ends with the minute of now.
func Last(length time.Duration, now time.Time) history.Range {
	to := now.Truncate(time.Minute).Add(time.Minute)
	return history.Range{From: to.Add(-length).Truncate(time.Minute), To: to}
}

// lostPlus finds an offset whose plus sign was not escaped in a URL, and so arrived as a space.
var lostPlus = regexp.MustCompile(`(T\d\d:\d\d(?::[\d.]+)?) (\d\d:\d\d)$`)

func parseTime(param, text string, now time.Time) (locales.Span, error) {
	span, err := locales.ParseTime(lostPlus.ReplaceAllString(text, "$1+$2"), now)
	if err != nil {
		return span, &ParamError{param, err.Error()}
	}
	return span, nil
}

func between(from, to string, now time.Time) (r history.Range, err error) {
	var start, end locales.Span
	if from != "" {
		if start, err = parseTime("from", from, now); err != nil {
			return r, err
		}
		r.From = start.From.Truncate(time.Minute)
		// An end with no date is its first occurrence from the start on.
		now = start.From.AddDate(0, 0, 1).Add(-time.Second)
	}
	if to == "" {
		return r, nil
	}
	if end, err = parseTime("to", to, now); err != nil {
		return r, err
	}
	// A day or a minute is included. An exact moment is not, so that a program can read
	// consecutive ranges without counting anything twice.
	if end.To.Sub(end.From) == time.Second && end.From.After(start.From) {
		end.To = end.From
	}
	if !end.To.After(start.From) {
		return r, &ParamError{"to", "rejections.error.backwards"}
	}
	r.To = end.To.Add(time.Minute - 1).Truncate(time.Minute)
	return r, nil
}
