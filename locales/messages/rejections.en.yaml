reason.rate_limited: Rate limit reached
reason.concurrency_limited: Too many at once
reason.capacity_exhausted: Service at capacity
reason.admission_unavailable: Counter store down
reason.unauthenticated: No valid key
reason.tenant_mismatch: Another tenant's key
reason.tenant_suspended: Tenant suspended
reason.bad_request: Malformed request
reason.upstream_failed: Upstream failed
reason.upstream_timeout: Upstream timed out
reason.upstream_rate_limited: Upstream's own 429
