package gateway

import (
	"bytes"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/views/refusal"
)

// discardTimeout bounds how long net/http may spend reading the unwanted body of a refused
// request, which it does before it sends the answer.
const discardTimeout = time.Second

// Status is the HTTP status of a refusal.
func Status(reason enforce.Reason) int {
	switch reason {
	case enforce.RateLimited, enforce.ConcurrencyLimited, enforce.UpstreamLimited, enforce.QuotaExhausted, enforce.BudgetExhausted, askedTooOften:
		return http.StatusTooManyRequests
	case enforce.Unauthenticated:
		return http.StatusUnauthorized
	case enforce.TenantMismatch, enforce.TenantSuspended, enforce.TestKeyRefused:
		return http.StatusForbidden
	case enforce.OperationInProgress, enforce.OperationUncertain, enforce.OperationCompleted:
		return http.StatusConflict
	case operationNotFound:
		return http.StatusNotFound
	case enforce.BadRequest, enforce.IdempotencyKeyRequired:
		return http.StatusBadRequest
	case enforce.BodyTooLarge:
		return http.StatusRequestEntityTooLarge
	case enforce.BoundsExceeded, enforce.IdempotencyKeyReused, enforce.ModelNotPriced:
		return http.StatusUnprocessableEntity
	case enforce.UpstreamFailed, enforce.ResponseTooLarge:
		return http.StatusBadGateway
	case enforce.NotEnforceable:
		return http.StatusNotImplemented
	case enforce.UpstreamTimeout:
		return http.StatusGatewayTimeout
	}
	return http.StatusServiceUnavailable
}

// refuse writes the decision as the answer.
func (x *exchange) refuse() {
	r, d, header := x.request, &x.decision, x.Header()
	x.answered = true
	if r.ContentLength != 0 {
		x.limitReading(time.Now().Add(discardTimeout))
	}
	language := x.language()
	words := x.gateway.wording.of(language, d, x.faultOfRequest())

	if x.id != "" {
		x.set(header, requestIDHeader, x.id)
	}
	x.set(header, reasonHeader, string(d.Reason))
	x.set(header, "Cache-Control", "no-store")
	x.set(header, "Content-Language", string(language))
	x.setRateHeaders(header)
	if d.Wait > 0 {
		x.set(header, "Retry-After", strconv.FormatInt(wholeSeconds(d.Wait), 10))
	}
	if !d.ResetsAt.IsZero() || x.mayBeCharged || d.Reason == enforce.OperationUncertain || d.Reason == enforce.OperationCompleted || d.Reason == enforce.NotEnforceable {
		x.set(header, shouldRetryHeader, "false")
	}
	if d.Reason == enforce.Unauthenticated {
		x.set(header, "Www-Authenticate", "Bearer")
	}
	shareRefusal(header, first(r.Header, "Origin"), x.asked.Version.Policy.Deployment.CORSOrigins)

	if isNavigation(r) {
		x.set(header, "Content-Type", "text/html; charset=utf-8")
		x.set(header, "Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'")
		x.buffer = x.appendPage(x.buffer[:0], language, words)
	} else {
		x.set(header, "Content-Type", "application/problem+json")
		x.buffer = x.appendProblem(x.buffer[:0], words)
	}
	x.ResponseWriter.WriteHeader(Status(d.Reason))
	_, _ = x.ResponseWriter.Write(x.buffer) // A caller who has left needs no answer.
}

// language is the one that the caller asks for, or else its tenant's.
func (x *exchange) language() locales.Language {
	language := locales.English
	if tenant := x.asked.Caller.Tenant; tenant != nil && tenant.Language != "" {
		language = locales.Language(tenant.Language)
	}
	return locales.Choose(first(x.request.Header, "Accept-Language"), language)
}

// faultOfRequest says what made a bad request of it, where that has words of its own.
func (x *exchange) faultOfRequest() string {
	switch {
	case x.badKey:
		return "key"
	case slices.ContainsFunc(x.asked.Findings, func(f enforce.Finding) bool { return f.Unreadable }):
		return "contents"
	}
	return ""
}

// isNavigation says whether a person will see the answer in a browser's window. Browsers send
// Sec-Fetch-Mode only to secure origins.
func isNavigation(r *http.Request) bool {
	if mode := first(r.Header, "Sec-Fetch-Mode"); mode != "" {
		return mode == "navigate"
	}
	return strings.HasPrefix(first(r.Header, "Accept"), "text/html,application/xhtml+xml")
}

func (x *exchange) appendPage(buffer []byte, language locales.Language, words *words) []byte {
	page := bytes.NewBuffer(buffer)
	_ = refusal.Page(refusal.View{ // Writing to memory fails only if the caller has left.
		Printer: x.gateway.wording.catalogue.Printer(language),
		Title:   words.title, Detail: words.detail, Code: string(x.decision.Reason), RequestID: x.id,
	}).Render(x.request.Context(), page)
	return page.Bytes()
}

// appendProblem writes an RFC 9457 problem. Refusals come in floods, so it is put together from
// parts that are escaped once, or that validation has kept free of anything to escape.
func (x *exchange) appendProblem(buffer []byte, words *words) []byte {
	d := &x.decision
	buffer = append(buffer, `{"type":"`...)
	if docs := x.asked.Version.Policy.Deployment.DocsURL; docs != "" {
		buffer = append(append(buffer, x.gateway.wording.escaped(docs)...), '#')
	} else {
		buffer = append(buffer, "urn:falaj:"...)
	}
	buffer = append(buffer, d.Reason...)
	buffer = appendParameter(buffer, `","status":`, int64(Status(d.Reason)))
	buffer = appendMember(buffer, `,"code":"`, string(d.Reason))
	buffer = append(buffer, words.members...)
	if d.Cause != nil && d.Cause.Limit.Scope != "" {
		buffer = appendMember(buffer, `,"scope":"`, string(d.Cause.Limit.Scope))
	}
	buffer = appendMember(buffer, `,"class":"`, d.Class)
	switch {
	case d.Cause == nil:
	case d.Cause.Limit.Bound != "":
		buffer = appendMember(buffer, `,"bound":"`, string(d.Cause.Limit.Bound))
		buffer = appendParameter(buffer, `,"limit":`, d.Cause.Limit.Burst)
	case usedUp(d.Reason) && d.Cause.Limit.HasRate:
		buffer = appendParameter(buffer, `,"limit":`, d.Cause.Limit.Rate.Units)
		buffer = appendParameter(buffer, `,"remaining":`, d.Cause.Remaining)
	case d.Reason == enforce.ConcurrencyLimited:
		buffer = appendParameter(buffer, `,"limit":`, d.Cause.Limit.Concurrency)
		buffer = append(buffer, `,"remaining":0`...)
	}
	if d.Wait > 0 {
		buffer = appendParameter(buffer, `,"retry_after":`, wholeSeconds(d.Wait))
	}
	if d.Reason == enforce.QuotaExhausted || d.Reason == enforce.BudgetExhausted {
		buffer = append(d.ResetsAt.UTC().AppendFormat(append(buffer, `,"resets_at":"`...), time.RFC3339), '"')
	}
	if d.Reason == operationNotFound {
		buffer = strconv.AppendBool(append(buffer, `,"protected":`...), x.protects())
	}
	buffer = appendParameter(buffer, `,"policy_version":`, int64(d.Version))
	if x.id != "" {
		buffer = appendMember(buffer, `,"request_id":"`, x.id)
	}
	return append(buffer, "}\n"...)
}

func appendMember(buffer []byte, opening, value string) []byte {
	return append(append(append(buffer, opening...), value...), '"')
}
