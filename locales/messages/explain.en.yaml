explain.lead: Find out why a request was refused, and what to tell the customer.
explain.form.subject: Request id, tenant, user, key or address
explain.form.example: acme 14:05
explain.form.time: Time
explain.form.zone: "In {{.Zone}}"
explain.form.submit: Explain
explain.form.withheld: What you typed is not shown again, in case it was a secret.
explain.start.title: What you can ask
explain.start.request: A request id
explain.start.request_help: The surest way. Paste it alone, or with the header or the error that it came in.
explain.start.tenant: A tenant
explain.start.tenant_help: Its id, or a part of its name in any spelling.
explain.start.key: A key
explain.start.key_help: Its id, or the key itself, which is neither stored nor shown.
explain.start.member: A user or an address
explain.start.member_help: Alone, or after the id of its tenant.
explain.start.time: And when
explain.start.time_help: A time, a date or both, in either box. With none, the last hour is searched, and then the last day.
explain.start.browse: Browse recent refusals

explain.title.answer: Answer
explain.title.reply: Reply to the customer
explain.title.reply_help: Holds nothing about other tenants, your staff or your capacity.
explain.title.choose: Choose one
explain.title.tenants_at_address: Tenants refused at this address
explain.title.tenants_at_address_help: Several customers can share an address. Open one for a reply that is theirs alone.
explain.title.chart: Traffic
explain.title.chart_tenant: "All requests from {{.Tenant}}"
explain.title.chart_unverified: "All requests from callers with no valid credential"
explain.title.timeline: Timeline
explain.copy_reply: Copy reply
explain.language.en: In English
explain.language.ar: In Arabic
explain.link.tenant: Open the tenant
explain.link.whole_day: Look at the whole day
explain.link.other_time: Look at that time
explain.more_choices: There are more. Type more of the name.

explain.badge.refusals: Refused
explain.badge.failed: Failed after admission
explain.badge.no_refusals: No refusals
explain.badge.no_traffic: No traffic
explain.badge.past_retention: Past retention
explain.badge.gap: Gap in the record
explain.badge.pending: Details to come
explain.badge.inconclusive: Inconclusive
explain.badge.observed: Observed only
explain.badge.admitted: Admitted
explain.badge.ambiguous: Several matches
explain.badge.unknown: Not found
explain.party.customer_limit: The customer's limit
explain.party.capacity: Our capacity
explain.party.store: Our store
explain.party.identity_source: "The identity source"
explain.party.upstream: The upstream
explain.party.request: The request itself

explain.checks.title: Checks
explain.checks.recorded: "The numbers are those recorded for the request of {{.Time}}, which opened a run of these."
explain.checks.none: No limit was checked for these requests.
explain.checks.limit: Limit
explain.checks.source: Set by
explain.checks.left: Left
explain.checks.busy: In progress
explain.checks.result: Result
explain.checks.of: "{{.Value}} of {{.Max}}"
explain.checks.ceiling: Fallback ceiling
explain.checks.bound: "Bound on one request"
explain.checks.passed: Had room
explain.checks.refused: Refused
explain.checks.observed: Would refuse
explain.checks.wait: "Room again in {{.Wait}}"
explain.facts.class: Class
explain.facts.version: Policy version
explain.facts.routes: Affected, by route
explain.facts.keys: Affected, by key
explain.facts.users: Affected, by user
explain.facts.addresses: Affected, by address
explain.facts.spent_keys: Allowance used, by key
explain.facts.spent_users: Allowance used, by user

explain.timeline.cut: Earlier entries are left out. The audit log has every change.
explain.timeline.policy: "{{.Version}} went live."
explain.timeline.version: "Policy version {{.Number}}"
explain.timeline.more_changes:
  one: And 1 more change.
  other: And {{.Count}} more changes.
explain.timeline.until: "Until {{.Time}}"
explain.timeline.refused:
  one: 1 request was refused.
  other: "{{.Count}} requests were refused."
explain.timeline.late:
  one: 1 request failed after admission.
  other: "{{.Count}} requests failed after admission."
explain.timeline.observed:
  one: 1 request would have been refused.
  other: "{{.Count}} requests would have been refused."
explain.event.started: Falaj started.
explain.event.stopped: Falaj was stopped.
explain.event.outage_began: The counter store went down, and each class fell back or refused, as its outage policy says.
explain.event.outage_ended: The counter store came back, and fallbacks ended.
explain.event.unwritable: History could not be written to disk, and waited in memory.
explain.event.crashed: "The record is incomplete between {{.From}} and {{.To}}, because Falaj stopped without warning at some point in that time."
explain.event.overflowed: "The record is incomplete between {{.From}} and {{.To}}, because history ran out of memory."
explain.event.restored: "The record between {{.From}} and {{.To}} is missing, because a backup was restored."
explain.event.trimmed: "The record between {{.From}} and {{.To}} was deleted, because history reached its size cap."
explain.replica_event.started: "The replica {{.Replica}} started."
explain.replica_event.stopped: "The replica {{.Replica}} was stopped, and its record is whole."
explain.replica_event.outage_began: "The replica {{.Replica}} lost the counter store, and there each class fell back or refused, as its outage policy says."
explain.replica_event.outage_ended: "The replica {{.Replica}} reached the counter store again, and its fallbacks ended."
explain.replica_event.unwritable: "The replica {{.Replica}} could not write its history, which waited in memory."
explain.replica_event.crashed: "The record of the replica {{.Replica}} is incomplete between {{.From}} and {{.To}}, because it stopped without warning or was cut off."
explain.replica_event.overflowed: "The record of the replica {{.Replica}} is incomplete between {{.From}} and {{.To}}, because its history ran out of memory."

explain.when.instant: "At {{.From}} on {{.Date}}"
explain.when.day: "Between {{.From}} and {{.To}} on {{.Date}}"
explain.when.days: "Between {{.From}} on {{.Date}} and {{.To}} on {{.ToDate}}"
explain.gap_between: "between {{.From}} and {{.To}}{{if .Date}} on {{.Date}}{{end}}"
explain.who.key: "the key {{.Name}}"
explain.who.user: "the user {{.Name}}"
explain.who.address: "the address {{.Name}}"
explain.who.unverified: "callers with no valid credential"
explain.who.of_tenant: "{{.Member}} of {{.Tenant}}"
explain.quoted: "“{{.Name}}”"
explain.key_with_id: "“{{.Name}}” ({{.ID}})"
explain.list.last: "{{.First}} and {{.Rest}}"
explain.list.more: "{{.First}}, {{.Rest}}"
explain.by.user: "by {{.Name}}"
explain.by.token: "with the API token {{.Name}}"
explain.by.file: "from the file {{.Name}}"
explain.by.cli: from the command line
explain.by.system: by Falaj itself
explain.zone: "Times are in {{.Zone}}."

explain.count.refused:
  one: "{{.When}}, {{if .AtLeast}}at least {{end}}1 request from {{.Who}} was refused."
  other: "{{.When}}, {{if .AtLeast}}at least {{end}}{{.Count}} requests from {{.Who}} were refused."
explain.count.late:
  one: "{{.When}}, {{if .AtLeast}}at least {{end}}1 request from {{.Who}} was admitted and then failed."
  other: "{{.When}}, {{if .AtLeast}}at least {{end}}{{.Count}} requests from {{.Who}} were admitted and then failed."
explain.count.observed:
  one: "{{.When}}, {{if .AtLeast}}at least {{end}}1 request from {{.Who}} would have been refused, but observe mode let it through."
  other: "{{.When}}, {{if .AtLeast}}at least {{end}}{{.Count}} requests from {{.Who}} would have been refused, but observe mode let them through."
explain.by_cause: The causes follow, the largest first.
explain.cause.class_limit: "The cause was the customer's own limit in the class {{.Class}}: {{.Limit}}."
explain.cause.plan_limit: "The cause was the customer's own limit, set by its plan: {{.Limit}}."
explain.cause.address_limit: "The cause was the caller's own limit, which counts by address: {{.Limit}}."
explain.cause.test_limit: "The cause was the low limit that test keys have, which is apart from the customer's real allowance: {{.Limit}}."
explain.cause.field_limit: "The cause was a limit in the class {{.Class}} on requests that carry the same value, such as one phone number: {{.Limit}}. The value itself is never recorded."
explain.cause.shared_limit: "The cause was our capacity, not the customer's limit. A limit that everyone shares was full: {{.Limit}}."
explain.cause.capacity_exhausted: "The cause was our capacity, not the customer's limit. There was no room to inspect another request's body, or for another counter."
explain.cause.admission_unavailable: "The cause was our store, not the customer's limit. The counter store was down, and the class {{.Class}} had no fallback, or its fallback had run out."
explain.cause.ceiling: "The cause was our store, not the customer's limit. The counter store was down, so the class {{.Class}} was held to its fallback ceiling: {{.Limit}}."
explain.cause.identity_down: "The cause was the identity source, not the customer's limit. It gave no answer, so the token or cookie could not be checked."
explain.cause.identity_throttled: "The cause was too many unknown credentials from one address, not a tenant's limit. Falaj stopped asking the identity source about that address's new credentials for a while."
explain.cause.upstream_rate_limited: The cause was the upstream's own 429, which Falaj passed on unchanged.
explain.cause.upstream_failed: The cause was the upstream, which could not be reached or broke off its answer. The caller got a 502.
explain.cause.upstream_timeout: The cause was the upstream, which did not answer in time. The caller got a 504.
explain.cause.duration: "The cause was the upstream, which did not begin its answer in time, or did not finish it within the bound of the class {{.Class}}. The caller got a 504, or an answer that was cut short."
explain.cause.response_too_large: "The cause was the upstream's answer, which was larger than the class {{.Class}} allows. The caller got a 502, or an answer that was cut short."
explain.cause.body_too_large: "The cause was a body larger than the class {{.Class}} allows, not a rate."
explain.cause.bounds_exceeded: "The cause was more work in one request than the class {{.Class}} allows, not a rate."
explain.cause.unauthenticated: "The cause was a key, token or cookie that was missing, unknown, expired or revoked, not a limit."
explain.cause.tenant_mismatch: "The cause was not a limit: the credentials and the Falaj-Tenant header did not settle on one tenant, or a test key came beside a real credential."
explain.cause.tenant_suspended: The cause was the tenant's suspension, not a limit.
explain.cause.bad_request: "The cause was the form of the request, not a limit: a malformed path or method, or a body that is broken or can be read in more than one way, so that its work cannot be counted."
explain.cause.abandoned: The cause was the request itself, which was malformed or which the caller broke off.
explain.bound.body: "A body may be at most {{.Max}}."
explain.bound.records: "The most records in one request is {{.Max}}."
explain.bound.files: "The most files in one request is {{.Max}}."
explain.bound.file_size: "A file may be at most {{.Max}}."
explain.bound.page_size: "The largest page size is {{.Max}}."
explain.bound.depth: "The greatest depth of a query is {{.Max}}."
explain.bound.complexity: "The greatest complexity of a query is {{.Max}}."
explain.bound.response: "An answer may be at most {{.Max}}."
explain.bound.duration: "A request and its answer may take at most {{.Max}}."
explain.bound.seen: "The request that was recorded had at least {{.Seen}}."
explain.bound.unreadable: "The request that was recorded gave a value that could not be read as a number within it."
explain.used_by.key:
  one: "It was being used up by the key {{.Names}}."
  other: "The keys that used most of it were {{.Names}}, in that order."
explain.used_by.user:
  one: "The only user on record as using it was {{.Names}}."
  other: "The users who used most of it were {{.Names}}, in that order."
explain.reached_by.key:
  one: "The key {{.Names}} reached it."
  other: "The keys {{.Names}} reached it most often."
explain.reached_by.user:
  one: "The user {{.Names}} reached it."
  other: "The users {{.Names}} reached it most often."
explain.reached_by.address:
  one: "The address {{.Names}} reached it."
  other: "The addresses {{.Names}} reached it most often."
explain.weight: "Each request to {{.Route}} counts as {{.Weight}}."
explain.weighed_by.records: "A request counts for more the more records it holds."
explain.weighed_by.complexity: "A query counts for more the more complex it is."
explain.fallback: The counter store was down then, and the class was in fallback.
explain.override: "The limit came from an override for this tenant, set {{.By}} on {{.Time}}."
explain.version: "Policy version {{.Version}} was in force, published {{.By}} on {{.Time}}."
explain.version_lost: "Policy version {{.Version}} was in force, but is no longer in the records."

explain.ambiguous: That fits more than one tenant or user. Which one do you mean?
explain.all_admitted:
  one: "{{.When}}, {{.Who}} sent 1 request, and it was admitted."
  other: "{{.When}}, {{.Who}} sent {{.Count}} requests, and all were admitted."
explain.outcome.no_refusals: "{{.When}}, no request from {{.Who}} was refused."
explain.outcome.observed: "{{.When}}, no request from {{.Who}} was refused. Observe mode recorded what would have been."
explain.outcome.no_traffic: "{{.When}}, no request from {{.Who}} reached this deployment, so none was refused."
explain.outcome.past_retention: "{{.When}}, requests from {{.Who}} may or may not have been refused: that is further back than history is kept."
explain.outcome.gap: "{{.When}}, no refusal of {{.Who}} is on record, but the record has a gap then, so there may have been some."
explain.outcome.partial_gap: "{{.When}}, no refusal of {{.Who}} is on record. The record has a gap {{.Gaps}}, so there may have been some then. Nothing was refused at any other time."
explain.outcome.unseen: "{{.When}}, no refusal names {{.Who}}."
explain.outcome.inconclusive: "{{.When}}, no refusal names {{.Who}}, but more callers were refused than the record can name. A request id would settle it."
explain.unseen.key: "Admitted requests are not counted by key, so the record does not show whether it sent any then."
explain.unseen.user: "Admitted requests are not counted by user, and Falaj keeps no list of users, so a mistyped id gets this same answer. Check its spelling."
explain.unseen.address: "Admitted requests are not counted by address, so the record does not show whether any came from there."
explain.key_unused: "This key has never been used."
explain.key_last_used: "This key was last used on {{.Time}}."
explain.key_ended: "This key stopped working on {{.Time}}. Any request made with it since got a 401, and is recorded under its address alone."
explain.other_time: "There were refusals on {{.Time}}. The customer's clock may be in another zone."
explain.request.refused: "{{.When}}, this request{{if .Who}} from {{.Who}}{{end}} was refused."
explain.request.admitted: "{{.When}}, this request was admitted: no limit refused it."
explain.request.observed: "{{.When}}, this request{{if .Who}} from {{.Who}}{{end}} was admitted, but only because of observe mode."
explain.request.reason: "Its id gives the reason: {{.Reason}}."
explain.request.wait: "The caller was told to try again in {{.Wait}}."
explain.request.among: That request was not the only one.
explain.request.passed_on: Falaj passed it on, and recorded no failure that it could have been part of. Its answer came from the upstream.
explain.request.possibly: Requests of the same caller and route were failing at that moment, so it may be one of those below.
explain.request.past_retention: Nothing more is known, because it is further back than history is kept.
explain.request.gap: Nothing more is known, because the record has a gap then.
explain.request.pending: Another replica answered it, and has not written the details yet. Ask again in a few seconds.
explain.note.searched: "Searched: {{.Range}}."
explain.note.unattributed: "A request with a missing or wrong credential belongs to no tenant. To find one, ask for its request id or its address."
explain.note.more: There were more runs of refusals than are shown. Name a shorter time to see the rest.
explain.note.clipped: The earlier part of that time is further back than history is kept.
explain.note.gap: "The record has a gap {{.Gaps}}, so counts may be too low."

explain.reply.greeting: Thank you for getting in touch. Here is what our records show.
explain.reply.your_account: your account
explain.reply.that_user: "the user that you asked about"
explain.reply.count.late:
  one: "{{.When}}, {{if .AtLeast}}at least {{end}}1 request from {{.Who}} could not be completed."
  other: "{{.When}}, {{if .AtLeast}}at least {{end}}{{.Count}} requests from {{.Who}} could not be completed."
explain.reply.routes:
  one: "This affected {{.Names}}."
  other: "This affected {{.Names}} most."
explain.reply.limit.tenant: "Your account had reached its limit for {{if .AllKinds}}all requests together{{else}}this kind of request{{end}}: {{.Limit}}."
explain.reply.limit.user: "The cause was the limit that each user has for {{if .AllKinds}}all requests together{{else}}this kind of request{{end}}: {{.Limit}}."
explain.reply.limit.key: "The cause was the limit that each API key has for {{if .AllKinds}}all requests together{{else}}this kind of request{{end}}: {{.Limit}}."
explain.reply.limit.ip: "The cause was the limit that each network address has for {{if .AllKinds}}requests with no valid credential{{else}}this kind of request{{end}}: {{.Limit}}."
explain.reply.limit.field: "The cause was the limit on requests of this kind for any one value, such as one phone number: {{.Limit}}. We do not record the value."
explain.reply.limit.test: "Your test keys had reached the limit that they share: {{.Limit}}."
explain.reply.cause.rate_limited: A limit on the rate of your requests had been reached.
explain.reply.cause.concurrency_limited: A limit on how many of your requests may run at once had been reached.
explain.reply.cause.capacity_exhausted: Our service was too busy at the time. You had not gone over your limits, and nothing refused was counted against them.
explain.reply.cause.admission_unavailable: The cause was a fault on our side. You had not gone over your limits, and nothing refused was counted against them.
explain.reply.cause.identity_down: "We could not check who was calling, because of a fault on our side. It does not mean that your credentials are wrong, and nothing refused was counted against your limits."
explain.reply.cause.identity_throttled: "Too many credentials that we did not recognise had come from the same network address."
explain.reply.cause.upstream_rate_limited: Your account's limits were not the cause. The service that does the work was asking callers to slow down, with status 429.
explain.reply.cause.upstream_failed: Our service did not answer, or broke off its answer. That was a fault on our side.
explain.reply.cause.upstream_timeout: Our service took too long to answer. That was a fault on our side.
explain.reply.cause.duration: "Our service did not answer, or did not finish its answer, in the time allowed."
explain.reply.cause.response_too_large: "The answer was larger than we can send for this kind of request."
explain.reply.cause.body_too_large: "The body was larger than this kind of request allows."
explain.reply.cause.bounds_exceeded: "More was asked for at once than this kind of request allows."
explain.reply.cause.unauthenticated: "No valid credential was sent. The key, token or sign-in was missing, mistyped or no longer active."
explain.reply.cause.tenant_mismatch: The credentials that were sent did not point to one account, or mixed a test key with a real credential.
explain.reply.cause.tenant_suspended: Your account was suspended at the time.
explain.reply.cause.bad_request: "We could not read the path, the method or the body that was sent, or it could be read in more than one way."
explain.reply.cause.abandoned: What was sent was malformed, or the connection closed before we could answer.
explain.reply.advice.rate_limited: To stay within the limit, spread your requests out. After a 429, wait for the seconds given in the Retry-After header before you try again. If you need a higher limit, please let us know.
explain.reply.advice.concurrency_limited: To stay within the limit, let a request finish before you start the next. One that you cancel may go on counting until its work ends. If you need to run more at once, please let us know.
explain.reply.advice.hopeless: Waiting or trying again will not help, because the limit leaves no room for this kind of request. If you need it, please let us know.
explain.reply.advice.shared_by_keys: "All of your account's users and keys share this limit, so adding one does not raise it."
explain.reply.advice.test: "The limit on test keys is low on purpose, so that you can try your retry logic. It spends none of your real allowance. For real traffic, please use a production key."
explain.reply.advice.capacity_exhausted: We are sorry for the trouble. It is safe to send a request again after a 503, with a longer pause before each try.
explain.reply.advice.admission_unavailable: We are sorry for the trouble. It is safe to send a request again after a 503, with a longer pause before each try.
explain.reply.advice.identity_down: "We are sorry for the trouble. It is safe to send a request again after a 503, with a longer pause before each try."
explain.reply.advice.identity_throttled: "Please look for a client on your network that keeps sending an expired or wrong credential. After a 429, wait for the seconds given in the Retry-After header before you try again."
explain.reply.advice.upstream_rate_limited: When the service asks you to slow down, wait for the time in the Retry-After header if there is one, or else pause for longer before each try.
explain.reply.advice.upstream_failed: We are sorry for the trouble. You can repeat a read at any time. Before you repeat a change, please check whether it was made.
explain.reply.advice.upstream_timeout: We are sorry for the trouble. You can repeat a read at any time. Before you repeat a change, please check whether it was made.
explain.reply.advice.duration: "Asking for less at a time may help. Before you repeat a change, please check whether it was made."
explain.reply.advice.response_too_large: "Please ask for a smaller page, or for fewer fields. Before you repeat a change, check whether it was made."
explain.reply.advice.body_too_large: "Sending the same request again will not help. Please send less in each request; a compressed body counts at its full size."
explain.reply.advice.bounds_exceeded: "Sending the same request again will not help. Please split the work into smaller requests. If you need more in one, please let us know."
explain.reply.advice.unauthenticated: "Please send a current key or token, or sign in again. Do not send a key or a token to us in a message."
explain.reply.advice.tenant_mismatch: "Please send the credentials of one account only, and a test key by itself. If a credential is for several accounts, name one of them in the Falaj-Tenant header."
explain.reply.advice.tenant_suspended: Trying again does not help while an account is suspended. If yours still is, reply to this message and we will look into it.
explain.reply.advice.bad_request: "Please check that the path is well formed and has no dot segments, that there is at most one method override, and that the body is complete, matches its Content-Type and repeats no name."
explain.reply.advice.abandoned: Please check your client's timeout, and that it sends the whole body. Before you repeat a change, check whether it was made.
explain.reply.outcome.no_refusals: "{{.When}}, we refused no request from {{.Who}}."
explain.reply.outcome.no_traffic: "{{.When}}, we have no record of any request from {{.Who}}. Please check the address that you call, the credential that you send, and your time zone."
explain.reply.outcome.past_retention: "{{.When}}, requests from {{.Who}} may have been refused, but our records no longer go back that far."
explain.reply.outcome.gap: "{{.When}}, our records are incomplete, so we cannot tell whether requests from {{.Who}} were refused."
explain.reply.outcome.partial_gap: "{{.When}}, we have no record of refusing a request from {{.Who}}. Our records are incomplete {{.Gaps}}, so we cannot be sure about that time. At any other, we refused none."
explain.reply.outcome.unseen: "{{.When}}, we have no record of refusing a request from {{.Who}}."
explain.reply.outcome.inconclusive: "{{.When}}, our records are not detailed enough to tell whether requests from {{.Who}} were refused."
explain.reply.unseen.key: "We do not count accepted requests by key, so we cannot tell whether it sent any then."
explain.reply.unseen.user: "We do not count accepted requests by user, so we cannot tell whether that user sent any. Please check that the user's id is exact."
explain.reply.unseen.address: "We do not count accepted requests by address, so we cannot tell whether any came from there. Please check that it is your public address."
explain.reply.key_unused: "That key has never been used."
explain.reply.key_last_used: "That key was last used on {{.Time}}."
explain.reply.send_id: If you have a response that shows the problem, please send us its Falaj-Request-Id header, and we will look that request up.
explain.reply.key_ended: "That key stopped working on {{.Time}}, and any request made with it since gets status 401 and is not counted here. Please switch to a current key."
explain.reply.request.refused: "{{.When}}, the request that you asked about was refused."
explain.reply.request.admitted: "{{.When}}, the request that you asked about was accepted. It was not refused by any limit on your account."
explain.reply.request.possibly: Requests like it were failing at that moment, so if you got an error, this is the likely reason.
explain.reply.request.send_answer: If its response was not what you expected, please send us the status and the body, and we will look further.

explain.error.future: That time has not come yet. Check the date, and the zone shown here.
error.explain_too_long: That is too much text. Paste only the request id, or the header that holds it.
error.explain_no_subject: Say whose requests you mean. Give a request id, or a tenant, a user, a key or an address.
error.explain_no_match: No tenant, key or address matches that, and no user of that id was refused in the week up to then. Try a part of the tenant's name. For a user, put the tenant's id first, as in acme/analyst.
error.explain_other_tenant: "That key or request is not this tenant's. Check both, and send the customer nothing about it. To see whose it is, ask about its id alone."
error.explain_secret_unknown: No key has that secret. It is cut short, mistyped, or from another deployment, and any request made with it gets a 401. To find those, give a request id or the caller's address.
error.request_id_malformed: That request id is incomplete. A whole one has 60 characters, and is in the Falaj-Request-Id header of the response.
error.request_id_unknown: This deployment did not issue that request id. Check that it was copied exactly, and which deployment the customer was calling.
explain.link.uncertain: "See the uncertain operations"
explain.checks.quota: "The plan's quota"
explain.checks.budget.plan: "The plan's budget"
explain.checks.budget.class: "The class's budget"
explain.checks.budget.deployment: "The deployment's budget"
explain.quota.stated: "The quota was {{.Quota}}."
explain.budget.left: "{{.Left}} was left of {{.Budget}}."
explain.budget.estimate: "The first request to be refused needed {{.Estimate}}."
explain.budget.uncertain: "Uncertain operations now hold {{if .AtLeast}}at least {{end}}{{.Held}} of this budget; releasing those that did not happen frees their share."
explain.period.runs: "That period runs until {{.Time}}."
explain.period.ran: "That period ran until {{.Time}}."
explain.cause.quota_exhausted: "The cause was the quota of the customer's plan, which was used up."
explain.cause.budget_exhausted: "The cause was the budget of the customer's plan, which had no room for more paid work."
explain.cause.class_budget: "The cause was our own budget for the class {{.Class}}, which all callers share, not the customer's."
explain.cause.deployment_budget: "The cause was our own budget for all paid work in this deployment, not the customer's."
explain.cause.ledger_down: "The cause was our ledger, not the customer's limit. It was down, too slow, or paused after a restore, so it could not reserve or report the operation. Nothing was sent or charged."
explain.cause.test_key_refused: "The cause was a test key in the paid class {{.Class}}, not a limit. A test key never reaches a provider."
explain.cause.model_not_priced: "The cause was a request that named no model, or one that the class {{.Class}} has no price for, so its cost could not be estimated. To offer a model, add it to the class's price table."
explain.cause.idempotency_key_required: "The cause was a missing Idempotency-Key header, which the class {{.Class}} requires, not a limit."
explain.cause.idempotency_key_reused: "The cause was an idempotency key that had already been used with another method, path, query or body, not a limit."
explain.cause.operation_in_progress: "The cause was a retry that came while the first attempt was still running. The work was not done twice."
explain.cause.operation_uncertain: "The cause was a retry of an operation whose outcome was unknown. Falaj does not send it again, and its money stays held until it is reconciled."
explain.cause.operation_completed: "The cause was a retry of an operation that had ended, whose answer was not kept or was another user's. The work was not done twice."
explain.reply.cause.quota_exhausted: "Your account had used all the requests that its plan includes for the period."
explain.reply.cause.budget_exhausted: "What was left of your account's budget did not cover the operation. Nothing refused was charged."
explain.reply.cause.shared_budget: "This kind of request was unavailable on our side at the time. You had not gone over your limits, and nothing refused was charged."
explain.reply.cause.test_key_refused: "A test key was used for an operation that costs money."
explain.reply.cause.model_not_priced: "The request named no model, or one that we do not offer."
explain.reply.cause.idempotency_key_required: "This kind of request needs an Idempotency-Key header, and none was sent."
explain.reply.cause.idempotency_key_reused: "The Idempotency-Key had already been used for a different request."
explain.reply.cause.operation_in_progress: "An earlier request with the same Idempotency-Key was still running."
explain.reply.cause.operation_uncertain: "We could not confirm whether an earlier request with the same Idempotency-Key had been carried out, so we did not repeat it."
explain.reply.cause.operation_completed: "An earlier request with the same Idempotency-Key had already ended, and its answer could not be given again."
explain.reply.advice.quota_exhausted: "Trying again does not help until the next period begins. If you need more before then, please ask us about a larger plan."
explain.reply.advice.budget_exhausted: "Operations that cost nothing are not affected. The budget renews with each period, and unfinished operations count against it until they end. If you need more sooner, please let us know."
explain.reply.advice.shared_budget: "We are sorry for the trouble. It is safe to send the request again later, though trying at once is unlikely to help."
explain.reply.advice.test_key_refused: "Please use a production key for this kind of request. Nothing was sent or charged."
explain.reply.advice.model_not_priced: "Please check the spelling of the model's name. If you need another model, please let us know."
explain.reply.advice.idempotency_key_required: "Please give each operation a unique Idempotency-Key, such as a UUID, and send the same one with every retry of it."
explain.reply.advice.idempotency_key_reused: "Please use a new key for each new operation, and keep a retry identical to its first attempt."
explain.reply.advice.operation_in_progress: "Please wait a little and send the same request with the same key. It is carried out and charged at most once."
explain.reply.advice.operation_uncertain: "Please do not send it again under a new key, since it could then be carried out twice. Send us the key, and we will confirm what became of it."
explain.reply.advice.operation_completed: "There is no need to retry under that key. Use a new one only if you want the operation carried out again."
