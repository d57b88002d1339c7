advice.title: Advice
advice.lead: What recorded traffic says about your limits and plans.
advice.tab.limits: Suggested limits
advice.tab.refusals: Refusal rates
advice.tab.upgrades: Upgrade candidates
advice.tab.quotas: How long quotas last
advice.plan: Plan
advice.no_plan: No plan
advice.draft_note: Twice the observed p95 of demand for {{.Class}}.
error.advice_no_suggestion: There is no change to suggest for that class and plan. Its limit fits, or it has too little traffic. Look at the suggested limits again.

advice.limits.lead: Twice the p95 of the last 24 hours' demand, for each tenant. Nothing changes until you publish the draft.
advice.limits.none: No limit can be suggested yet
advice.limits.none_help: A suggestion needs an hour of traffic, from 3 tenants of one plan in one class, with 100 active minutes between them.
advice.limits.subject: Class and plan
advice.limits.present: Now
advice.limits.suggested: Suggested
advice.limits.refused_now: "Refused for their rate: {{.Share}}"
advice.limits.still: Still refused
advice.limits.nobody: Nobody
advice.limits.still_count: "{{.Refused}} of {{.Tenants}} tenants"
advice.limits.still_share: "{{.Tenant}}: {{.Share}} of its requests"
advice.limits.maybe: "Also at risk, if a minute's requests come all at once: {{.Tenants}}"
advice.limits.draft: "Make\u00a0a\u00a0draft"
advice.limits.waiting: Too little data ({{.Rows}})
advice.limits.lacking: What is needed
advice.limits.how: How a suggestion is worked out
advice.limits.how_demand: Demand is the weight of a tenant's requests, admitted or refused for their rate, in each minute in which it called the class. A limit with a longer period is measured over that period.
advice.limits.how_p95: Each tenant's busy level is the p95 of its own active minutes. The figure that is doubled is the p95 of those levels, and never the highest of them, so one tenant cannot set it.
advice.limits.how_left_out: Tenants that are suspended, have a rate of their own, or flood are left out. A flood is over ten times the median tenant, and mostly refused.
advice.limits.how_others: Only this one rate is replayed here. The draft's review adds the plan's rate across classes.
advice.verdict.raise: Raise
advice.verdict.lower: Lower
advice.verdict.set: New limit
advice.verdict.harsh: Not advised
advice.verdict.fits: Fits as it is
advice.limit.basis: "The p95 of demand is {{.Demand}}. Tenants counted: {{.Tenants}}."
advice.limit.harsh: Demand comes in bursts, so this would refuse a further {{.Share}} of requests.
advice.limit.too_long: The limit's period is longer than the 24 hours that are read.
advice.limit.needs_tenants: "Active tenants: {{.Has}} of the {{.Needs}} needed."
advice.limit.needs_minutes: "Active minutes: {{.Has}} of the {{.Needs}} needed."
advice.limit.needs_span: "Traffic must cover at least {{.Needs}}."
advice.limit.sampled: These are a sample of {{.Active}}.
advice.limit.floods: "Set aside as floods: {{.Floods}}."
advice.limit.inherited: Plans with no rate of their own in this class get this one too.

advice.refusals.all: Refusal rate
advice.refusals.of: "{{.Refused}} of {{.Requests}}"
advice.party.customer: Customer's limits
advice.party.capacity: Our capacity
advice.party.request: Bad requests
advice.party.customer_help: Its rate, concurrency, quota or budget.
advice.party.capacity_help: Overload, an outage or a shared budget.
advice.party.request_help: Credential, form, size or suspension.
advice.refusals.tenants: By tenant
advice.refusals.routes: By route
advice.refusals.routes_lead: "Routes are counted by the hour, and kept for about three days. These figures cover {{.When}}."
advice.refusals.route: Route
advice.refusals.no_route: No route matched
advice.refusals.unsplit: "Too old to split by cause: {{.Refused}}"
advice.refusals.none: Nothing was refused in this range
advice.refusals.none_help: Choose a longer range to look further back.
advice.refusals.no_routes: No route has a refusal on record for this range.

advice.upgrades.lead: Customers that keep meeting their plan's rate, quota or budget, or are on course to. One burst is not enough.
advice.upgrades.why: Why
advice.upgrades.covering: Plan that would cover it
advice.upgrades.no_covering: None. Consider an override or a larger plan.
advice.upgrades.none: No customer has outgrown its plan
advice.upgrades.none_help: A customer is listed once it meets a limit of its plan on 3 of the last 7 days, or its steady use is on course to exhaust a quota or a budget.
advice.upgrades.partial: There may be more candidates than are listed. Those with the most reasons and refusals come first.
advice.reason.rate: Met its rate of {{.Rate}} for {{.Class}} on {{.Days}} of the last 7 days.
advice.reason.rate_across: Met its plan's rate of {{.Rate}} on {{.Days}} of the last 7 days.
advice.reason.daily_quota: Used up its quota of {{.Quota}} on {{.Days}} of the last 7 days.
advice.reason.quota: Used up its quota of {{.Quota}} on day {{.Days}} of the billing period.
advice.reason.quota_ahead: Is on course for {{.Units}} by the end of the billing period, against a quota of {{.Quota}}.
advice.reason.budget: Met its budget of {{.Budget}} on {{.Days}} of the last 7 days.
advice.reason.budget_ahead: Is on course to spend {{.Spend}} by the end of the billing period, against a budget of {{.Budget}}.

advice.quotas.lead: Monthly quotas over the last three calendar months, and daily ones over 7 days. Only customers with some use are counted.
advice.quotas.median: Median time to run out
advice.quotas.tenants: Tenants that ran out
advice.quotas.exhausted: Periods that ran out
advice.quotas.lasted: Ended with some left
advice.quotas.open: Still open
advice.quotas.note: The median is of all periods, those that never ran out included. An open period counts for as long as it has run. For a daily quota, each day is a period.
advice.quotas.none: No plan has a quota
advice.quotas.none_help: Give a plan a quota in the policy, and this page will show how long it lasts.
advice.quotas.partial: Only the first {{.Read}} periods of each month were read, in the order of their tenants' ids.
advice.quota.by_day: By day {{.Day}} of the period
advice.quota.by_time: By {{.Time}} each day
advice.quota.lasts: "None: most periods end with some left"
advice.quota.too_early: "Too early to say: too many periods are still open"
advice.quota.unused: No use yet
