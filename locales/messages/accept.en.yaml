accept.summary.passed: "The suite passed. Scenarios passed: {{.Passed}}; failed: {{.Failed}}; not applicable: {{.Skipped}}."
accept.summary.failed: "The suite failed. Scenarios passed: {{.Passed}}; failed: {{.Failed}}; not applicable: {{.Skipped}}."
accept.summary.nothing: "No scenario applies to this policy, so the suite has shown nothing."
accept.verdict.passed: Passed
accept.verdict.failed: Failed
accept.verdict.not_applicable: Does not apply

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
accept.about_class: "{{.Class}}: {{.Remark}}"
accept.about_caller: "{{.Class}} ({{.Caller}}): {{.Remark}}"

accept.caller.plan: plan {{.Name}}
accept.caller.no_plan: no plan
accept.caller.override: override of {{.Name}}
accept.caller.anonymous: no credential
