refusal.request_id: Request id, to quote to support
refusal.code: Code

refusal.rate_limited.title: Rate limit exceeded
refusal.rate_limited.detail_tenant: Your account has used its allowance for this kind of request.
refusal.rate_limited.detail_plan: Your account has used the request allowance of its plan.
refusal.rate_limited.detail_user: This user has used their request allowance.
refusal.rate_limited.detail_key: This API key has used its request allowance.
refusal.rate_limited.detail_ip: Too many requests have come from your network address.
refusal.rate_limited.detail_zero: You have no allowance for this kind of request, and waiting will not change that.
refusal.concurrency_limited.title: Too many requests at once
refusal.concurrency_limited.detail_tenant: Your account has as many requests running as it may. Try again when one has finished.
refusal.concurrency_limited.detail_user: This user has as many requests running as they may. Try again when one has finished.
refusal.concurrency_limited.detail_key: This API key has as many requests running as it may. Try again when one has finished.
refusal.concurrency_limited.detail_ip: Your network address has as many requests running as it may. Try again when one has finished.
refusal.concurrency_limited.detail_zero: You may not run this kind of request, and waiting will not change that.
refusal.capacity_exhausted.title: The service is busy
refusal.capacity_exhausted.detail: The service has no capacity for this request right now. It was not counted against your limits.
refusal.admission_unavailable.title: The service is temporarily unavailable
refusal.admission_unavailable.detail: A fault on our side keeps us from accepting this request right now. It was not counted against your limits.
refusal.unauthenticated.title: A valid credential is required
refusal.unauthenticated.detail: Send a working API key or token as a bearer in the Authorization header, or a key in the X-API-Key header, or sign in again.
refusal.tenant_mismatch.title: The credential is for another account
refusal.tenant_mismatch.detail: Send the credentials of one account only, and a test key by itself. If a credential is for several, name one of them in the Falaj-Tenant header.
refusal.tenant_suspended.title: This account is suspended
refusal.tenant_suspended.detail: Contact support to have it restored.
refusal.bad_request.title: The request could not be accepted
refusal.bad_request.detail: Send a well-formed path with no dot segments, one API key, at most one method override, placed early, and a complete body.
refusal.bad_request.detail_contents: The body or query cannot be read in one way only. Send complete, well-formed JSON, form data or GraphQL, in a common encoding, and give each value once.
refusal.upstream_failed.title: The service did not answer
refusal.upstream_failed.detail: The service could not be reached, or broke off its answer. Before repeating a change, check whether it was made.
refusal.upstream_timeout.title: The service took too long
refusal.upstream_timeout.detail: The service did not answer in time, and may still be working. Before repeating a change, check whether it was made.
refusal.rate_limited.detail_field: Too many requests have been made for this number or value.
refusal.rate_limited.detail_test: Your account's test keys have used their allowance. It is kept low so that you can try your retry logic, and is apart from your real one.
refusal.concurrency_limited.detail_field: A request for this number or value is still running. Try again when it has finished.
refusal.body_too_large.title: The request is too large
refusal.body_too_large.detail_body: "Send a smaller body. The most, in bytes, also once decompressed, is {{.Most}}."
refusal.bounds_exceeded.title: The request asks for too much at once
refusal.bounds_exceeded.detail_records: "Split the records over several requests. The most in one is {{.Most}}."
refusal.bounds_exceeded.detail_files: "Send fewer files. The most in one request is {{.Most}}."
refusal.bounds_exceeded.detail_file_size: "Send smaller files. The most for each, in bytes, is {{.Most}}."
refusal.bounds_exceeded.detail_page_size: "Ask for a smaller page, as a whole number. The most is {{.Most}}."
refusal.bounds_exceeded.detail_depth: "Nest the query less deeply. The greatest depth is {{.Most}}."
refusal.bounds_exceeded.detail_complexity: "Ask for fewer fields or smaller pages. The greatest complexity is {{.Most}}."
refusal.response_too_large.title: The answer is too large
refusal.response_too_large.detail: The service's answer was larger than it may send. Ask for less at once. Before repeating a change, check whether it was made.

refusal.retry_seconds:
  one: Try again in 1 second.
  other: Try again in {{.Count}} seconds.
refusal.retry_minutes:
  one: Try again in 1 minute.
  other: Try again in {{.Count}} minutes.
refusal.retry_hours:
  one: Try again in 1 hour.
  other: Try again in {{.Count}} hours.
refusal.retry_days:
  one: Try again in 1 day.
  other: Try again in {{.Count}} days.

refusal.quota_exhausted.title: The quota is used up
refusal.quota_exhausted.detail: Your account has used all the requests that its plan includes for this period.
refusal.budget_exhausted.title: The budget is used up
refusal.budget_exhausted.detail: What is left of your account's budget for this period does not cover this operation. It was not charged, and free operations still work.
refusal.capacity_exhausted.detail_budget: The service has reached its own spending limit for this kind of operation. You were not charged.
refusal.test_key_refused.title: A test key cannot run this operation
refusal.test_key_refused.detail: This operation costs money, so it needs a real key.
refusal.model_not_priced.title: This model is not offered
refusal.model_not_priced.detail: Name one of the models that the service offers, in the "model" member of a JSON body.
refusal.bad_request.detail_key: Send one Idempotency-Key header, of 1 to 255 printable ASCII characters.
refusal.idempotency_key_required.title: An idempotency key is required
refusal.idempotency_key_required.detail: Send an Idempotency-Key header with a new random value for each operation, and the same value when you retry it.
refusal.idempotency_key_reused.title: This idempotency key belongs to another request
refusal.idempotency_key_reused.detail: A retry must have the same method, path, query and body. Use a new key for a new operation.
refusal.operation_in_progress.title: The operation is still running
refusal.operation_in_progress.detail: An earlier request with this idempotency key has not finished. Send this one again, unchanged, in a moment.
refusal.operation_uncertain.title: The operation's outcome is unknown
refusal.operation_uncertain.detail: An earlier request with this idempotency key may have been carried out, so it is not sent again. Any amount stays held until it is reconciled. Do not repeat it under a new key.
refusal.operation_completed.title: The operation has already ended
refusal.operation_completed.detail: An earlier request with this idempotency key has ended, and its answer is not available. It is not sent again.
refusal.asked_too_often.title: Too many questions about your account
refusal.asked_too_often.detail: Your account has asked about its limits, usage or operations too often. Your other requests are not affected.
refusal.operation_not_found.title: No such operation
refusal.operation_not_found.detail: Your account has no operation with this id. A request may have run all the same, if its route ignores idempotency keys.
