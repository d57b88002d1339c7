accept.summary.passed: "The suite passed. Scenarios passed: {{.Passed}}; failed: {{.Failed}}; not applicable: {{.Skipped}}."
accept.summary.failed: "The suite failed. Scenarios passed: {{.Passed}}; failed: {{.Failed}}; not applicable: {{.Skipped}}."
accept.summary.nothing: "No scenario applies to this policy, so the suite has shown nothing."
accept.summary.unprotected: "The policy does not protect these classes from a busy neighbour: {{.Names}}."
accept.verdict.passed: Passed
accept.verdict.failed: Failed
accept.verdict.not_applicable: Does not apply
accept.verdict.unprotected: Not protected

accept.scenario.burst.title: A burst
accept.scenario.burst.about: Callers send more than they are allowed, at once and around a window's boundary.
accept.scenario.isolation.title: A busy neighbour
accept.scenario.isolation.about: One tenant saturates an expensive class while another reads.
accept.scenario.rotation.title: New credentials
accept.scenario.rotation.about: A tenant that has used its allowance changes credential and language.
accept.scenario.outage.title: A store outage
accept.scenario.outage.about: The counter store fails while requests arrive, and then returns.
accept.scenario.lost_answer.title: A lost answer
accept.scenario.lost_answer.about: An operation's answer is lost, and the client, a worker and an application loop retry it.
accept.scenario.deployments.title: Two deployments
accept.scenario.deployments.about: The same tenant calls two deployments at once.

accept.setup.bbolt:
  one: Run on one instance, with counters in bbolt.
  other: Run on {{.Count}} instances, with counters in bbolt.
accept.setup.redis:
  one: Run on one replica, with counters in Redis.
  other: Run on {{.Count}} replicas, with counters in Redis.

accept.column.class: Class
accept.column.counted: What was counted
accept.column.expected: Expected
accept.column.observed: Observed
accept.broken: Not as promised
accept.show:
  one: One check
  other: "{{.Count}} checks"
accept.at_most: at most {{.Most}}
accept.between: "{{.Least}} to {{.Most}}"
accept.millis: "{{.Number}} ms"
accept.line: "{{.Class}} ({{.Caller}}): {{.Text}}: expected {{.Expected}}, observed {{.Observed}}"
accept.about_class: "{{.Class}}: {{.Remark}}"
accept.about_caller: "{{.Class}} ({{.Caller}}): {{.Remark}}"

accept.caller.plan: plan {{.Name}}
accept.caller.no_plan: no plan
accept.caller.override: override of {{.Name}}
accept.caller.anonymous: no credential
accept.caller.weight: "weight {{.Number}}"

accept.of_limit: "{{.Text}} ({{.Limit}})"
accept.after_preload: "{{.Text}}, after a preload of {{.Preloaded}}"
accept.limit.quota: "The plan's quota, {{.Amount}}"
accept.limit.budget_plan: "The plan's budget, {{.Amount}}"
accept.limit.budget_class: "The class's budget, {{.Amount}}"
accept.limit.budget_deployment: "The deployment's budget, {{.Amount}}"
accept.limit.ceiling: "The fallback's ceiling, {{.Amount}}"

accept.finding.burst: "Admitted from one burst"
accept.finding.window_end: "Admitted from a burst in a window's last moment"
accept.finding.window_start: "Admitted as the next window begins"
accept.finding.window_rest: "Admitted in the last moment of that window"
accept.finding.early: "Admitted just before any allowance returns"
accept.finding.due: "Admitted once allowance has returned"
accept.finding.period: "Admitted after one more period"
accept.finding.pace: "Wait of the last request in the queue"
accept.finding.slots: "Requests in progress together"
accept.finding.slots_freed: "Admitted once those have ended"
accept.finding.observed: "Let through beyond a limit that is only observed"
accept.finding.preload: "Requests' worth that the counter took in one step"
accept.finding.strays: "Answers with a wrong status, reason or class"
accept.finding.unanswered: "Requests that were neither passed on nor refused"
accept.finding.saturated: "Requests that the busy tenant got into the upstream"
accept.finding.read: "Reads served while {{.Beside}} was saturated"
accept.finding.read_wait: "Wait that the gateway added to 95% of those reads, at most"
accept.finding.objective: "Wait that the gateway added to 95% of those reads, against the objective"
accept.finding.used_up: "Admitted until the allowance was used"
accept.finding.language: "Then admitted in another language"
accept.finding.credentials: "Then admitted with new credentials, of {{.Number}} tried"
accept.finding.before_outage: "Admitted before the outage"
accept.finding.rejected: "Admitted in the outage by a class that rejects"
accept.finding.fallback: "Admitted by the fallback, from the last balance"
accept.finding.fallback_late: "Admitted in the fallback's last moment"
accept.finding.expired: "Admitted once the fallback has expired"
accept.finding.recovered: "Admitted from what is left when the store returns"
accept.finding.serving: "Admitted later, with the allowance refilled"
accept.finding.outage_observed: "Let through in the outage by a class that only observes"
accept.finding.store_back: "Stores found to be working again"
accept.finding.answered: "Retries that got the first attempt's answer"
accept.finding.executions_answer: "Executions when the caller's answer was lost"
accept.finding.reservations_answer: "Reservations when the caller's answer was lost"
accept.finding.charge_answer: "Held or charged when the caller's answer was lost"
accept.finding.executions_upstream: "Executions when the upstream's answer was lost"
accept.finding.reservations_upstream: "Reservations when the upstream's answer was lost"
accept.finding.charge_upstream: "Held or charged when the upstream's answer was lost"
accept.finding.executions_worker: "Executions when a worker's job ran again"
accept.finding.reservations_worker: "Reservations when a worker's job ran again"
accept.finding.charge_worker: "Held or charged when a worker's job ran again"
accept.finding.first_deployment: "Admitted by the first deployment"
accept.finding.independent: "Then admitted by the second, from its own allowance"
accept.finding.coordinated: "Then admitted by the second, from the shared allowance"
accept.finding.disagree: "Deployments that count this limit globally with these numbers"

accept.remark.no_limits: "The policy has no limit that a request can reach."
accept.remark.no_neighbours: "No class has a limit that one tenant can saturate while the policy leaves another room to read."
accept.remark.no_own_limits: "The policy enforces no rate, quota or budget that is a caller's own."
accept.remark.no_classes: "No class admits a request that the suite can send."
accept.remark.no_operations: "No enforced class that a tenant can use is paid or has idempotency keys."
accept.remark.no_common_limits: "No enforced limit could be reached in both deployments."
accept.remark.left_out: "To keep the run short, it left out {{.Number}} of its {{.Most}} trials. Those have shown nothing."
accept.remark.more_remarks: "Further remarks like these, not listed: {{.Number}}."
accept.remark.preloaded: "A preload spends many requests' worth of a limit in one step, through the limiter. Only the requests after it were sent one by one."
accept.remark.adaptive: "Limits that adapt were checked at their stated numbers, with no multiplier."
accept.remark.objective: "The stand-in upstream answers at once, so this shows that the gateway keeps the objective within reach, not that your API meets it."
accept.remark.alike: "Of classes with the same limits and outage policy, one was tried."
accept.remark.twin: "The second deployment was a twin of the first."
accept.remark.no_request: "Left out: the suite found no request that reaches this class alone and fits its bounds."
accept.remark.unfit: "Left out: the class refused the suite's request for what it holds ({{.Reason}})."
accept.remark.hidden: "Left out, since no request gets as far as this limit: {{.Limit}}."
accept.remark.too_many_slots: "Left out, since the suite does not hold that many requests at once: {{.Limit}}."
accept.remark.starved: "Not protected: the policy lets one tenant in {{.Beside}} take all of a limit that these reads share. Give that class a smaller limit of its own."
accept.remark.slowed: "Not protected: one tenant in {{.Beside}} can fill a shared leaky bucket, whose wait is then longer than this class's objective."
accept.remark.per_key: "A new key has an allowance of its own under this limit, as the record says: {{.Limit}}."
accept.remark.closed: "Left out: no tenant can be admitted to this class."
accept.remark.no_worker: "No worker retried, since a worker cannot name a class with a field limit."
accept.remark.hurried: "The rate is too slow to retry within hours, so some retries were refused for it and got no answer."
accept.remark.not_at_peer: "Left out, since the peer does not enforce this class for such a caller: {{.Limit}}."
accept.remark.no_global_store: "Not shown to be shared, since the run had no Redis for deployments to share: {{.Limit}}."
