limits.title: API limits
limits.lead: How much you can ask of this API, what its answers mean when a limit is reached, and when to try again.

limits.section.essentials: Essentials
limits.section.plans: Plans
limits.section.operations: Operations
limits.section.retrying: Retrying
limits.section.testing: Test keys
limits.section.headers: Headers
limits.section.codes: Response codes
limits.section.usage: "Quotas and budgets"
limits.section.paid: "Paid operations"
limits.section.idempotency: "Idempotency keys"

limits.essential.units: "Rates count units. A request spends its operation's weight from every rate that applies to it, and goes ahead only if all of them have room."
limits.essential.refused: "A request that is refused before it reaches the service spends nothing from any limit."
limits.essential.billed: "Each group of operations says which of its requests are billed. A billed request is one unit, whatever its weight, and a request that is refused before it reaches the service is never billed. What you pay is set by your agreement with us."
limits.essential.fixed: "These limits do not adapt to load: they are not lowered when the service is busy. A request for which the service has no room gets `503`."
limits.essential.deployments: "Each deployment of this API, such as a region, has an allowance of its own. What you use in one is not taken from another."
limits.essential.standing: "`GET /.falaj/limits`, with your usual credential, gives your own limits and what remains of them now, including any that were agreed for your account. It spends nothing."
limits.essential.deployments_shared: "Each deployment of this API, such as a region, has an allowance of its own, except for a limit that is marked as holding across all deployments."
limits.essential.usage: "`GET /.falaj/usage` gives what you have used in the current period. It spends nothing either."

limits.plans.lead: These limits are shared by all operations, and apply on top of each group's own.
limits.operations.lead: Operations come in groups. All the operations of a group share its limits, and one request is held to the bounds listed with them.

limits.column.plan: Plan
limits.column.limit: Limit
limits.column.counted: Counted for
limits.column.operation: Operation
limits.column.weight: Weight
limits.column.header: Header
limits.column.meaning: Meaning
limits.column.quota: "Quota of billed requests"
limits.column.budget: "Budget"
limits.column.model: "Model"

limits.who.all: All plans
limits.who.anonymous: No credential
limits.limit.closed: Not available
limits.limit.none: No limit here
limits.limit.per_instance: "{{.Amount}}, on each server"
limits.limit.global: "{{.Amount}}, across all deployments"
limits.counted.tenant: The whole account
limits.counted.user: Each user
limits.counted.key: Each API key
limits.counted.ip: Each network address
limits.counted.ip_everywhere: Each network address, across all operations
limits.counted.field: "Each value of {{.Name}}"

limits.route.plain: "{{.Match}}"
limits.route.host: "{{.Match}} on {{.Host}}"
limits.route.credential: "{{.Match}} with {{.Credential}}"
limits.route.host_credential: "{{.Match}} on {{.Host}} with {{.Credential}}"
limits.credential.key: an API key
limits.credential.jwt: a JWT
limits.credential.cookie: a session cookie

limits.class.default: "All other operations ({{.Name}})"
limits.class.unlimited: This group has no rate limit of its own.
limits.class.public: No credential is needed.
limits.class.exempt: "These operations spend nothing from a plan's quota, or from the limits that its operations share."
limits.class.retry: "Attempts at one request: at most {{.Attempts}} in all, within {{.Deadline}}."
limits.weigh.all_records: The weight is multiplied by the number of records.
limits.weigh.all_complexity: The weight is multiplied by the query's complexity.
limits.weigh.records: "The weight is multiplied by the number of records, divided by {{.Per}} and rounded up."
limits.weigh.complexity: "The weight is multiplied by the query's complexity, divided by {{.Per}} and rounded up."

limits.bound.body: "Request body: at most {{.Max}}, both as sent and once decompressed."
limits.bound.records: "Records in a request: at most {{.Max}}."
limits.bound.records_in: "Records in {{.Name}}: at most {{.Max}}."
limits.bound.files: "Files in a request: at most {{.Max}}."
limits.bound.file_size: "Each file: at most {{.Max}}."
limits.bound.page_size: "Page size ({{.Name}}): at most {{.Max}}."
limits.bound.depth: "GraphQL depth: at most {{.Max}}."
limits.bound.complexity: "GraphQL complexity: at most {{.Max}}. A field counts 1 plus the fields inside it, all times its page size, such as `first` or `limit`."
limits.bound.response: "Response: at most {{.Max}}."
limits.bound.duration: "The request and its whole response must end within {{.Max}}."
limits.bound.timeout: "A request times out if its response has not begun within {{.Max}}."

limits.retry.wait: "When an answer has `Retry-After`, wait that many seconds, and a little more at random. An earlier retry is refused again."
limits.retry.backoff: "After a `429` or `503` without it, wait about a second, and twice as long after each further refusal. Keep to the attempts and the time given for the operation."
limits.retry.never: "Do not repeat a request that got `400`, `401`, `403`, `413` or `422` until you have put the cause right."
limits.retry.unsure: "After a `502` or `504` the work may have been done. Repeat a read freely, but check before you repeat a change."
limits.retry.exhausted: "An answer with `X-Should-Retry: false` means that a quota or budget is used up. Do not retry in a loop; its `resets_at` says when there is more."

limits.testing.body: "An account's test keys share one low limit, {{.Rate}}, so that you can reach a `429` on purpose and try your retry logic. Each request counts as one, whatever its weight. Test keys spend nothing from the account's own limits. Their requests still reach the service, marked as tests, and are held to the same bounds."

limits.header.policy: "The limits that the request met: `q` units in `w` seconds, and `falaj-burst` where the most at once differs. A name that ends in `.slots` limits the requests in progress."
limits.header.standing: "For each of those limits, `r` is what remains and `t` the seconds until there is more."
limits.header.limit: The size of the rate that refused the request, or else of the one with least left.
limits.header.remaining: The units left in that rate.
limits.header.reset: When that rate has more or, on a refusal, when to retry, in Unix seconds.
limits.header.retry_after: The seconds to wait before a retry. It is sent only when the wait is known.
limits.header.reason: The code of a refusal, from the list below.
limits.header.request_id: The request's id. Quote it when you contact support.
limits.header.should_retry: "`false` when a quota or budget is used up, so that client libraries do not retry."
limits.header.cost: "The cost of a paid operation, where costs are published."
limits.header.budget: "What is left of your budget after a paid operation, where costs are published."
limits.header.replayed: "`true` on the stored answer to an earlier request with the same `Idempotency-Key`."

limits.codes.lead: "A refusal is `application/problem+json`. Programs should read its `code`. Its `title` and `detail` are for people, in Arabic or English according to `Accept-Language`."
limits.code.rate_limited: "One of your rates is used up; `scope` says which. Retry after `Retry-After`. If that header is absent, you have no allowance for the operation, and waiting will not help."
limits.code.concurrency_limited: You have as many requests in progress as you may. Retry when one of them has finished.
limits.code.capacity_exhausted: "The service is busy, or has spent what it may on such work for now. This is not one of your limits. Retry after `Retry-After` if it is given, and otherwise with growing waits."
limits.code.admission_unavailable: A fault on our side keeps us from checking your credential or your limits. Retry with growing waits, and keep your credential.
limits.code.bad_request: The path, method or body is malformed, or could be read in more than one way. Correct the request.
limits.code.unauthenticated: "The credential is missing, expired or not valid. Send a working one. An address that keeps failing may get `429` instead."
limits.code.tenant_mismatch: "The request has credentials of two accounts, or its `Falaj-Tenant` header does not name an account that its credential proves."
limits.code.tenant_suspended: The account is suspended. Contact support.
limits.code.body_too_large: The request's body is larger than the operation allows. Send less at a time.
limits.code.bounds_exceeded: "The request asks for more work than one request may; `bound` names what it exceeded. Split it, or ask for a smaller page."
limits.code.upstream_failed: The service could not be reached, or broke off its answer. The request spent its weight, and may have been carried out.
limits.code.response_too_large: The response was larger than the operation allows. The request spent its weight, and was carried out. Ask for less at a time. A response that has already begun is cut off instead.
limits.code.upstream_timeout: The service did not answer in time. The request spent its weight, and may still be running.
limits.code.quota_exhausted: "Your plan's quota for the period is used up. `resets_at` and `Retry-After` say when the next begins. For more before then, change your plan."
limits.code.budget_exhausted: "What is left of your budget does not cover the operation's estimate. `resets_at` says when the next period begins. Amounts that are held count too, so there may be room once they are settled."
limits.code.test_key_refused: "The operation costs real money, so a test key cannot call it. Use a live key."
limits.code.model_not_priced: "The request names no model, or one that is not served. Choose one that is listed with the operation."
limits.code.idempotency_key_required: "The operation needs an `Idempotency-Key` header. Send a new one for each piece of work."
limits.code.idempotency_key_reused: "The key was already used for a different request. Repeat that request exactly, or use a new key for new work."
limits.code.operation_in_progress: "The first request with this key has not finished. Retry a little later with the same key."
limits.code.operation_uncertain: "It is not yet known whether the first request with this key was carried out. A new key could do the work twice, so ask `GET /.falaj/operations/{id}` later."
limits.code.operation_completed: "The first request with this key is done, but its answer cannot be given again. Do not repeat it."

limits.console.tab: Page for callers
limits.console.title: A page of limits to publish
limits.console.lead: "It is written from the live policy, so download it again when limits change. It leaves out owners, notes, shared capacity and budgets, undisclosed costs, observed limits and overrides."
limits.console.language: Language
limits.console.english: English
limits.console.arabic: العربية
limits.console.plans: Plans to show
limits.console.classes: Classes to show
limits.console.classes_help: Untick a class whose routes are not for customers. One that none of the chosen plans may call is left out anyway.
limits.console.no_plan: Tick at least one plan.
limits.console.no_class: Tick at least one class.
limits.console.update: Update the preview
limits.console.html: Download HTML
limits.console.markdown: Download Markdown
limits.console.preview: Preview
limits.console.linked: "Refusals link to {{.URL}}. Publish the page there, and each link opens at its own code."
limits.console.unlinked: Once the page is published, enter where it is as the deployment's documentation address. Each refusal then links to the explanation of its code.
limits.usage.unlimited: "No limit"
limits.usage.soft: "{{.Quota}}, then counted as overage"
limits.usage.undisclosed_day: "A daily budget applies"
limits.usage.undisclosed_month: "A monthly budget applies"
limits.usage.quota: "A quota counts the billed requests of all operations together. Once it is used up they get `429 quota_exhausted`, unless your plan counts overage."
limits.usage.budget: "A budget bounds what your paid operations hold and spend together. One that does not fit gets `429 budget_exhausted`; free operations go on."
limits.usage.period: "A month is your account's billing period. A refusal's `resets_at` says when the next day or month begins."
limits.billing.attempted: "Billed: every request that is passed to the service, whatever comes of it."
limits.billing.accepted: "Billed: requests that are answered with a status below `400`."
limits.billing.completed: "Billed: requests that are answered with a `2xx`."
limits.billing.none: "These requests are not billed as units, and count against no quota."
limits.cost.undisclosed: "These are paid operations."
limits.cost.per_request: "Paid: a request holds {{.Amount}} until its cost is known."
limits.cost.per_record: "Paid: a request holds {{.Amount}} for each record until its cost is known."
limits.cost.tokens: "Paid, at the prices below for a million tokens. Until its cost is known, a request holds the price of its input and of the most output that it allows, so state a maximum."
limits.cost.least: "A request holds at least {{.Amount}}."
limits.cost.models: "Only these models are served. A name that ends in `*` stands for all that begin so."
limits.paid.held: "A paid operation holds an estimate before it is carried out, and is then charged its real cost, which may be more or less."
limits.paid.released: "The hold is released if the work surely did not happen."
limits.paid.uncertain: "After a timeout or a broken connection the outcome may be unknown. The amount then stays held until we have found out."
limits.paid.hang_up: "Hanging up does not cancel a paid operation, or its cost."
limits.paid.test_keys: "Test keys cannot call paid operations."
limits.idempotency.optional: "An `Idempotency-Key` is honoured."
limits.idempotency.required: "An `Idempotency-Key` is required."
limits.idempotency.key: "Where an operation takes an `Idempotency-Key`, send a new one, such as a UUID, for each piece of work, and the same one with each retry. The work is then carried out and billed at most once, whichever of your credentials the retry uses."
limits.idempotency.replay: "A retry gets the first answer again, with `Idempotent-Replayed: true`, or a `409` if there is none to give. A refusal by these limits is not kept, so retry it with the same key."
limits.idempotency.kept: "A key is remembered for 100 days. Its answer is kept for 24 hours, if it is at most 1 MiB."
limits.idempotency.ask: "`GET /.falaj/operations/{id}`, with the key as the id, says what became of an operation."

error.limits_plan_unknown: "The policy has no plan named {{.Name}}. Its plans are {{.Known}}."
error.limits_class_unknown: "The policy has no class named {{.Name}}. Its classes are {{.Known}}."
