alerts.heading: Alerts
alerts.lead: Falaj looks once a minute, and tells your channels when an alert fires and when it is resolved.
alerts.tabs: Alert pages
alerts.tab.firing: Firing
alerts.tab.resolved: Resolved
alerts.tab.channels: Channels
alerts.tab.rules: Rules
alerts.nav_count: "Not yet acknowledged:"
alerts.empty: Nothing needs attention
alerts.empty_help: An alert appears here when a tenant keeps being refused, a quota or budget runs low, or a store is down.
alerts.unread: The store cannot be read, so only the outages that this instance sees are shown.
alerts.no_channels: No channel is set, so alerts appear only here.
alerts.no_mail: "No mail server is set, so no mail is sent: neither alerts nor confirmations of plan changes. They are tried for three days. Set FALAJ_SMTP and restart."
alerts.filter: Rule
alerts.filter_all: All rules
alerts.critical: Critical
alerts.warning: Warning
alerts.fired_when: Fired {{.When}}
alerts.acknowledge: Acknowledge
alerts.acknowledge_all: Acknowledge all
alerts.acknowledged: Acknowledged
alerts.acknowledged_by: Acknowledged by {{.Name}} {{.When}}
alerts.acknowledged_done: Acknowledged. It stays on this page until it is resolved.
alerts.acknowledged_all_done: Acknowledged. They stay on this page until they are resolved.
alerts.column.alert: Alert
alerts.column.fired: Fired
alerts.column.resolved: Resolved
alerts.resolved_empty: No alert has been resolved yet
alerts.resolved_empty_help: An alert moves here by itself once its cause has gone.

alerts.rule.fallback: Counter store down
alerts.rule.fallback_expiring: Fallback about to expire
alerts.rule.ledger_down: Ledger down
alerts.rule.replica_lost: Replica lost
alerts.rule.circuit_open: Circuit open
alerts.rule.route_refused: Route refused across tenants
alerts.rule.discrepancy: Provider discrepancy
alerts.rule.uncertain_old: Old uncertain operations
alerts.rule.failed_credentials: Failed credentials
alerts.rule.budget: Budget running out
alerts.rule.tenant_refused: Tenant refused
alerts.rule.quota: Quota running out

alerts.when.fallback: The counter store has been down for ten seconds.
alerts.when.fallback_expiring: A class's fallback has {{.Threshold}} left, or less.
alerts.when.ledger_down: The ledger's store has been down for ten seconds.
alerts.when.replica_lost: A replica has fallen silent without stopping cleanly.
alerts.when.circuit_open: An upstream's circuit is open.
alerts.when.route_refused: Within five minutes, {{.Threshold}} or more tenants are refused on one route, and so are a tenth of its class's callers.
alerts.when.discrepancy: A provider's statement differs from the ledger.
alerts.when.uncertain_old: An operation has been uncertain for {{.Threshold}}.
alerts.when.failed_credentials: One address has {{.Threshold}} requests refused within five minutes for a missing or wrong credential.
alerts.when.budget: A tenant's, a class's or the deployment's budget reaches {{.Threshold}}, and again when it is used up.
alerts.when.tenant_refused: Over {{.Threshold}} of a tenant's requests are refused in each of five minutes, and 20 or more in all.
alerts.when.quota: A tenant's quota reaches {{.Threshold}}, and again when it is used up.

alerts.title.fallback: The counter store is down, and fallback is active
alerts.title.no_fallback: The counter store is down, and requests are being refused
alerts.title.fallback_expiring: Fallback expires on {{.Until}}
alerts.title.ledger_down: The ledger is down, and paid requests are being refused
alerts.title.replica_lost: The replica {{.Subject}} is lost
alerts.title.circuit_open: The circuit of {{.Subject}} is open
alerts.title.route_refused: Several tenants are being refused on {{.Route}}
alerts.title.discrepancy: The statement {{.Name}} differs from the ledger
alerts.title.uncertain_old: Uncertain operations are growing old
alerts.title.failed_credentials: Many failed credentials from {{.Subject}}
alerts.title.tenant_refused: "{{.Tenant}} had {{.Share}} of its requests refused"
alerts.title.quota: "{{.Tenant}} has used {{.Share}} of its quota"
alerts.title.quota_exhausted: "{{.Tenant}} has used up its quota"
alerts.title.budget: "{{.Tenant}} has used {{.Share}} of its budget"
alerts.title.budget_exhausted: "{{.Tenant}} has used up its budget"
alerts.title.class_budget: The class {{.Class}} has used {{.Share}} of its budget
alerts.title.class_budget_exhausted: The class {{.Class}} has used up its budget
alerts.title.deployment_budget: The deployment has used {{.Share}} of its budget
alerts.title.deployment_budget_exhausted: The deployment has used up its budget

alerts.detail.fallback: "It went down on {{.Since}}. These classes go on under their ceilings, the first of them until {{.Until}}: {{.Classes}}. Any other enforced class answers 503."
alerts.detail.no_fallback: It went down on {{.Since}}. No class has a fallback, so every enforced class answers 503.
alerts.detail.fallback_expiring: "The counter store went down on {{.Since}}. Once their fallback expires, these classes answer 503: {{.Classes}}."
alerts.detail.ledger_down: Its store has taken no write since {{.Since}}. No money can be held meanwhile, so paid classes answer 503.
alerts.detail.replica_lost: It was last heard on {{.Since}}, and did not stop cleanly.
alerts.detail.circuit_open: It opened on {{.Since}}, because too many requests failed. Requests get 503 until a trial succeeds.
alerts.detail.route_refused:
  one: "{{.Count}} request from {{.Tenants}} tenants was refused in the five minutes to {{.Until}}, in the class {{.Class}}."
  other: "{{.Count}} requests from {{.Tenants}} tenants were refused in the five minutes to {{.Until}}, in the class {{.Class}}."
alerts.detail.discrepancy:
  one: "{{.Count}} difference was found. The provider charges {{.Part}}, and the ledger has {{.Whole}}."
  other: "{{.Count}} differences were found. The provider charges {{.Part}}, and the ledger has {{.Whole}}."
alerts.detail.uncertain_old:
  one: "{{.Count}} operation with an unknown outcome holds {{.Part}}. It dates from {{.Since}}."
  other: "{{.Count}} operations with an unknown outcome hold {{.Part}}. The oldest dates from {{.Since}}."
alerts.detail.failed_credentials:
  one: At least {{.Count}} request was refused for a missing or wrong credential in the five minutes to {{.Until}}.
  other: At least {{.Count}} requests were refused for a missing or wrong credential in the five minutes to {{.Until}}.
alerts.detail.tenant_refused: "{{.Part}} of {{.Whole}} requests were refused in the five minutes to {{.Until}}."
alerts.detail.quota: "{{.Part}} of {{.Whole}} requests had been counted. The quota renews on {{.Until}}."
alerts.detail.budget: "{{.Part}} of {{.Whole}} had been spent or held. The budget renews on {{.Until}}."

alerts.advice.fallback: Check Redis, or the data folder's disk for space and errors. Falaj recovers by itself once the store answers.
alerts.advice.fallback_expiring: Restore the store, or give these classes a longer fallback in the policy.
alerts.advice.ledger_down: Check PostgreSQL, or the data folder's disk for space and errors. Falaj recovers by itself once the store answers.
alerts.advice.replica_lost: Check its host and its log. Paid operations that it was running become uncertain.
alerts.advice.circuit_open: Check the upstream. The circuit closes by itself once it answers.
alerts.advice.route_refused: When many are refused at once, the cause is rarely theirs. Check the class's limits and the last policy change.
alerts.advice.discrepancy: Apply the statement's amounts where the provider is right, and take up the rest with the provider.
alerts.advice.uncertain_old: Their money stays held until each is settled or released. Check them against the provider's records.
alerts.advice.failed_credentials: It may be a client with an old key, or someone guessing. If you do not know the address, block it in front of Falaj.
alerts.advice.tenant_refused: See which limit refused it, then help it slow down, or give it an override or a larger plan.
alerts.advice.quota: Offer it a larger plan. Once a quota is used up, requests are refused, or billed as overage if it is soft.
alerts.advice.budget: Once it is used up, the tenant's paid requests are refused. Check what it spends on, or move it to a larger plan.
alerts.advice.shared_budget: Once it is used up, every caller's paid requests under it are refused. Check who is spending, or raise the budget.

alerts.action.fallback: Open the overview
alerts.action.fallback_expiring: Open the overview
alerts.action.ledger_down: Open spending
alerts.action.replica_lost: See the replicas
alerts.action.circuit_open: See the refusals
alerts.action.route_refused: See the refusals
alerts.action.discrepancy: Open the statement
alerts.action.uncertain_old: Open the queue
alerts.action.failed_credentials: Explain
alerts.action.tenant_refused: Explain
alerts.action.quota: See its usage
alerts.action.budget: See the spending

alerts.rules.fires: Fires when
alerts.rules.state: State
alerts.rules.enabled: "On"
alerts.rules.disabled: "Off"
alerts.rules.enable: Switch on
alerts.rules.disable: Switch off
alerts.rules.change: Change threshold
alerts.rules.range: From {{.Min}} to {{.Max}}. The default is {{.Default}}.
alerts.rules.saved: The rule is saved, and applies within seconds.
alerts.unit.percent: Percent
alerts.unit.minutes: Minutes
alerts.unit.hours: Hours
alerts.unit.tenants: Tenants
alerts.unit.requests: Requests

alerts.channels.channel: Channel
alerts.channels.format: Kind
alerts.channels.language: Language
alerts.channels.empty: No channels yet
alerts.channels.empty_help: Add one to hear of alerts by mail, in Slack, or at a webhook of your own.
alerts.channels.add: Add channel
alerts.channels.added: The channel is added. Send it a test to be sure.
alerts.channels.target: URL or e-mail address
alerts.channels.target_help: A URL is kept secret, and only its host is shown again. One on a private network must be allowed under Webhooks first.
alerts.channels.test: Send a test
alerts.channels.tested: The test was delivered.
alerts.channels.test_failed: "The test was not delivered. {{.Cause}}."
alerts.channels.remove: Remove
alerts.channels.remove_question: Remove the channel {{.Name}}?
alerts.channels.remove_effect: It gets no more alerts, and what is waiting for it is dropped.
alerts.channels.removed: The channel is removed.
alerts.format.webhook: Signed webhook
alerts.format.slack: Slack or compatible
alerts.format.mail: E-mail

alerts.notice.firing: "[{{.Deployment}}] Alert: {{.Title}}"
alerts.notice.resolved: "[{{.Deployment}}] Resolved: {{.Title}}"
alerts.notice.test: "[{{.Deployment}}] A test from Falaj"
alerts.notice.test_body: This channel works. Alerts will arrive here.
alerts.notice.lasted: It fired on {{.Fired}}, and was resolved on {{.Resolved}}.
alerts.notice.zone: "Time zone: {{.Zone}}"
alerts.notice.digest:
  one: "{{.Rule}} ({{.Count}} alert)"
  other: "{{.Rule}} ({{.Count}} alerts)"
alerts.notice.more:
  one: and {{.Count}} more
  other: and {{.Count}} more

alerts.plan.none: (none)
alerts.plan.subject.changed: Your plan is now {{.Plan}}
alerts.plan.subject.applied: Your plan is now {{.Plan}}
alerts.plan.subject.scheduled: Your plan will change to {{.Plan}}
alerts.plan.subject.cancelled: Your plan stays {{.Plan}}
alerts.plan.body.changed: The API plan of {{.Tenant}} changed to {{.Plan}} on {{.At}}. It applies now.
alerts.plan.body.applied: As scheduled, the API plan of {{.Tenant}} changed to {{.Plan}} on {{.At}}. It applies now.
alerts.plan.body.scheduled: The API plan of {{.Tenant}} will change to {{.Plan}} on {{.At}}. Your present limits apply until then.
alerts.plan.body.cancelled: The scheduled change to the API plan of {{.Tenant}} was cancelled on {{.At}}. The plan stays {{.Plan}}.
alerts.plan.limits: "Your limits on this plan:"
alerts.plan.no_limits: This plan sets you no limits.
alerts.plan.quota: "Request quota: {{.Amount}}"
alerts.plan.soft_quota: "Included requests: {{.Amount}}; more are counted as overage"
alerts.plan.budget: "Budget for paid operations: {{.Amount}}"
alerts.plan.plan_limit: "All requests, {{.Scope}}: {{.Amount}}"
alerts.plan.class_limit: "Requests of the class {{.Class}}, {{.Scope}}: {{.Amount}}"
alerts.plan.scope.tenant: for your account
alerts.plan.scope.user: for each user
alerts.plan.scope.key: for each key
alerts.plan.docs: "More about these limits:"

audit.alert_rule_changed: Alert rule changed
audit.alert_acknowledged: Alert acknowledged
audit.detail.alert_rule: Rule
audit.detail.alert_subject: About
audit.detail.alert_count: Alerts
audit.detail.alert_threshold: Threshold
audit.detail.alert_state: State
audit.detail.alert_state.on: "On"
audit.detail.alert_state.off: "Off"

error.alert_rule_not_found: There is no such alert rule. Choose one from the list of rules.
error.alert_not_firing: This alert is not firing, or is not stored yet. It may have been resolved meanwhile.
error.alert_no_threshold: This rule has no threshold. It can only be switched on or off.
error.alert_threshold: The threshold is a whole number from {{.Min}} to {{.Max}}.
error.alert_channel_format: A channel's format is webhook, slack or mail.
error.alert_channel_language: A channel's language is en or ar.
error.alert_channel_console: The console's URL begins with https or http, has no query or password, and is at most 200 characters long.
error.alert_channel_mailbox: Give one e-mail address, such as ops@example.com.
error.alert_channel_url: This is an e-mail address. Choose e-mail as the kind of channel, or give a URL.
error.alert_channels_full: There are {{.Max}} channels already. Remove one first.
