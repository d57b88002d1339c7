reason.rate_limited: Rate limit reached
reason.concurrency_limited: Too many at once
reason.capacity_exhausted: Service at capacity
reason.admission_unavailable: "Store or identity source down"
reason.store_down: "Counter store down"
reason.ledger_down: "Ledger down"
reason.identity_down: "Identity source down"
reason.identity_throttled: "Too many unknown credentials"
reason.unauthenticated: "No valid credential"
reason.tenant_mismatch: "Another tenant's credential"
reason.tenant_suspended: Tenant suspended
reason.bad_request: Malformed request
reason.body_too_large: "Body too large"
reason.bounds_exceeded: "Too much in one request"
reason.upstream_failed: Upstream failed
reason.upstream_timeout: Upstream timed out
reason.response_too_large: "Answer too large"
reason.upstream_rate_limited: Upstream's own 429

rejections.lead: Who was refused, why and when.
rejections.ranges: Quick ranges
rejections.last.1h: Last hour
rejections.last.24h: Last 24 hours
rejections.last.7d: Last 7 days
rejections.last.30d: Last 30 days
rejections.tenant: Tenant
rejections.reason: Reason
rejections.class: Class
rejections.outcome: Outcome
rejections.from: From
rejections.to: To
rejections.all: All
rejections.when: When
rejections.requests: Requests
rejections.unverified: "Callers with no valid credential"
rejections.kind.refused: Refused
rejections.kind.observed: Would be refused
rejections.kind.late: Upstream 429 or failure
rejections.badge.observed: Observed only
rejections.badge.late: After admission
rejections.fallback: On a fallback
rejections.limit: "{{.Subject}}: {{.Amount}}"
rejections.explain: Explain
rejections.chart: Over time
rejections.by_reason: By reason
rejections.by_class: By class
rejections.by_tenant: By tenant
rejections.top_tenants: The top {{.Listed}} of {{.All}}.
rejections.more: Show more
rejections.episodes: Episodes
rejections.episodes_lead: Each row groups consecutive refusals that have the same cause, newest first.
rejections.empty: No refusals match in this period
rejections.widen: Look at the last 30 days
rejections.meant: Did you mean one of these?
rejections.retention: History goes back only to {{.Since}}. Nothing is known of the time before.
rejections.gaps:
  one: The record has a gap in this period, so counts may be too low.
  other: The record has {{.Count}} gaps in this period, so counts may be too low.
rejections.gap.crashed: "{{.When}}: the record is incomplete, because Falaj stopped without warning during that time."
rejections.gap.replica_crashed: "{{.When}}: the record of one replica is incomplete, because it stopped without warning or was cut off."
rejections.gap.overflowed: "{{.When}}: more arrived than memory could hold."
rejections.gap.restored: "{{.When}}: the record is missing, because a backup was restored."
rejections.gap.trimmed: "{{.When}}: deleted to keep history within its size."
rejections.export.button: Export CSV
rejections.export.gap: The record has a gap between these times, so counts may be too low.
rejections.export.cut: "This file is incomplete: it stops at {{.Max}} rows. Those left out lie between the times in this row. Export a shorter range, or add a filter."
rejections.export.failed: "This file is incomplete: history could not be read. Export it again."
rejections.error.unknown_code: That is not the code of a reason. Choose one such as rate_limited.
rejections.error.unknown_kind: The kind must be refused, observed or late.
rejections.error.bad_length: That length of time could not be read. Write it like 1h or 7d, up to 366 days.
rejections.error.backwards: The end is before the start. Choose a later end.
rejections.error.no_tenant: No tenant has this id.
error.rejections_cursor: That is not the cursor of a page. Start again from the first page.
error.rejections_filter: A filter could not be read, so nothing was listed.
reason.quota_exhausted: "Quota used up"
reason.budget_exhausted: "Budget used up"
reason.shared_budget: "Shared budget used up"
reason.test_key_refused: "Test key on a paid operation"
reason.model_not_priced: "Model has no price"
reason.idempotency_key_required: "No idempotency key"
reason.idempotency_key_reused: "Idempotency key reused"
reason.operation_in_progress: "Operation still running"
reason.operation_uncertain: "Operation uncertain"
reason.operation_completed: "Operation already done"
