tenants.total:
  one: "{{.Count}} tenant"
  other: "{{.Count}} tenants"
tenants.add: Add a tenant
tenants.create: Add tenant
tenants.created_done: The tenant was added. It needs a key before it can call the API.
tenants.empty: No tenants yet
tenants.empty_help: A tenant is one of your customers, or one of your own services. All of its keys share its limits.
tenants.search: Search
tenants.search_label: Name or id
tenants.show_all: Show all
tenants.no_match: No tenant matches
tenants.no_match_help: Try a part of the name or id. Letter case, hamzas and diacritics make no difference.
tenants.status: Status
tenants.active: Active
tenants.suspended: Suspended
tenants.overridden: Has an override
tenants.on_plan: "Plan: {{.Name}}"
tenants.no_plan: No plan
tenants.no_language: Not set
tenants.language.ar: Arabic
tenants.language.en: English
tenants.field.id: Id
tenants.field.id_help: Your API receives it in the Falaj-Tenant header. It cannot be changed later.
tenants.field.name: Name
tenants.field.plan: Plan
tenants.field.plan_help: An upgrade applies at once. A plan that lowers any limit waits for the end of the billing period.
tenants.field.service_plan_help: A service's new plan applies at once.
tenants.field.kind: Kind
tenants.field.kind_help: An internal service is one of your own. Only an API key proves it, and it has no billing period.
tenants.field.billing_day: Billing periods begin
tenants.field.billing_day_help: In a month too short for that day, on its last.
tenants.calendar_month: With each calendar month
tenants.billing_day: On day {{.Day}} of the month
tenants.period: Billing period
tenants.period_range: "{{.First}} to {{.Last}}"
tenants.kind.customer: Customer
tenants.kind.service: Internal service
tenants.all_kinds: All
tenants.plan.current: "{{.Plan}} (current)"
tenants.plan.now: "{{.Plan}} (at once)"
tenants.plan.from: "{{.Plan}} (from {{.Date}})"
tenants.pending.short: "{{.Plan}} from {{.Date}}"
tenants.pending.notice: This tenant moves to the plan {{.Plan}} on {{.Date}}, as its next billing period begins.
tenants.pending.notice_no_plan: This tenant leaves its plan on {{.Date}}, as its next billing period begins.
tenants.pending.until: Until then it keeps the limits of {{.Plan}}.
tenants.pending.cancel: Cancel the downgrade
tenants.pending.cancelled: The downgrade was cancelled.
tenants.pending.force: Downgrade now
tenants.pending.force_question: Downgrade {{.Name}} now?
tenants.pending.force_effect: The lower limits apply to its next request, before its billing period is over. What it has used still counts.
tenants.pending.forced: The new plan applies now.
tenants.field.language: Language of refusals
tenants.field.language_help: For requests that ask for no language.
tenants.field.contact: Contact e-mail
tenants.field.contact_help: Gets a confirmation with the new limits whenever the plan changes, in the tenant's language.
tenants.created: Created
tenants.reason: Reason
tenants.reason_help: Kept in the audit log. The tenant does not see it.
tenants.because: "Reason: {{.Reason}}"

tenants.tabs: This tenant
tenants.tab.limits: Limits
tenants.tab.history: Throttling history
tenants.tab.keys: Keys
tenants.tab.overrides: Overrides
tenants.tab.settings: Settings

tenants.limits.title: Limits now
tenants.limits.limit: Limit
tenants.limits.from: Set by
tenants.limits.now: Now
tenants.limits.source: "{{.Field}}: {{.Level}}"
tenants.limits.all_classes: All classes
tenants.limits.test_keys: Test keys
tenants.limits.test_scope: For all its test keys, in place of the limits above
tenants.limits.test_source: Identity settings
tenants.limits.unlimited: "Classes with no limit of their own:"
tenants.limits.scope.tenant: For the whole tenant
tenants.limits.scope.user: For each user
tenants.limits.scope.key: For each key
tenants.limits.scope.ip: For each address
tenants.limits.scope.field: For each value of a field
tenants.limits.scope.deployment: Shared with all other callers
tenants.limits.separate: Each has its own allowance
tenants.limits.left: "{{.Left}} left"
tenants.limits.room: (more {{.When}})
tenants.limits.used: Used
tenants.limits.busy: Busy slots
tenants.traffic: Admitted and refused
tenants.explain: Explain a refusal
tenants.reset: Reset allowance
tenants.reset_question: Reset the allowance of {{.Name}}?
tenants.reset_effect: The tenant, its users and its keys get every rate back in full, in every class. Busy slots and limits shared with other callers stay as they are.
tenants.reset_done: The allowance was reset.

tenants.profile: Profile
tenants.in_file: The policy file lists this tenant. An edit here stays until that same value changes in the file.
tenants.saved: The tenant was saved.
tenants.plan_breaks_override: One of the tenant's overrides does not fit this plan. Change or remove it first.
tenants.suspension: Suspension
tenants.suspend: Suspend
tenants.suspend_question: Suspend {{.Name}}?
tenants.suspend_effect: A suspended tenant's requests are refused with 403. Its keys, overrides and history are kept.
tenants.suspended_notice: This tenant is suspended, so its requests are refused.
tenants.resume: Lift the suspension
tenants.resumed: The suspension was lifted.

tenants.keys.empty: No keys yet
tenants.keys.empty_help: A request counts as this tenant's when it carries one of its keys.
tenants.keys.key: Key
tenants.keys.as_user: Counts as the user {{.User}}
tenants.keys.last_used: Last used
tenants.keys.never_used: Never
tenants.keys.just_used: In the last minute
tenants.keys.source.issued: Issued by Falaj
tenants.keys.source.imported: Imported
tenants.keys.source.file: From the policy file
tenants.keys.works: Active
tenants.keys.rotated: Being replaced
tenants.keys.stops: Stops {{.When}}
tenants.keys.replaced: Replaced
tenants.keys.revoked: Revoked
tenants.keys.issue_title: Issue a key
tenants.keys.issue_lead: A new production key shares the tenant's allowance, and adds nothing to it.
tenants.keys.issue: Issue key
tenants.keys.name_help: What the key is for, such as backend.
tenants.keys.user: User
tenants.keys.user_help: Limits for each user apply only to a key that names one.
tenants.keys.test: Test key
tenants.keys.test_help: "For trying out retries. Test keys share a low limit of their own ({{.Rate}}), spend no production allowance, and reach your API marked as tests."
tenants.keys.new_test_title: "New test key: {{.Name}}"
tenants.keys.new_title: "New key: {{.Name}}"
tenants.keys.curl_title: Try it
tenants.keys.curl_lead: Add this header to a curl command that calls the gateway.
tenants.keys.import_title: Import a key that the tenant already uses
tenants.keys.import_lead: Give the key or its digest. Only the digest is stored, and the key still reaches your API.
tenants.keys.secret: The key
tenants.keys.digest: Or its SHA-256 digest
tenants.keys.import: Import key
tenants.keys.imported: The key was imported, and works now.
tenants.keys.rotate: Rotate
tenants.keys.rotate_question: Rotate the key {{.Name}}?
tenants.keys.rotate_effect: You get a new key with the same name and user. Both work while the tenant switches over.
tenants.keys.overlap: The old key works for
tenants.keys.no_overlap: "No time: stop it now"
tenants.keys.old_works: The old key works until {{.Until}}.
tenants.keys.old_stopped: The old key has stopped working.
tenants.keys.revoke: Revoke
tenants.keys.revoke_question: Revoke the key {{.Name}}?
tenants.keys.revoke_effect: It stops working at once, and can never be used again.
tenants.keys.revoke_done: The key was revoked.
error.tenant_key_or_digest: Fill in either the key or its digest, and leave the other empty.

tenants.overrides.empty: No overrides
tenants.overrides.empty_help: An override changes one class's limits for this tenant alone, for a launch or a special agreement.
tenants.overrides.add: Add an override
tenants.overrides.continue: Continue
tenants.overrides.expires: Expires
tenants.overrides.never: Never
tenants.overrides.expired: Expired
tenants.overrides.no_class: The policy no longer has this class.
tenants.overrides.edit: Edit
tenants.overrides.remove: Remove
tenants.overrides.remove_question: Remove the override in {{.Name}}?
tenants.overrides.remove_effect: The tenant's usual limits apply again at once. What it has used still counts.
tenants.overrides.removed: The override was removed.
tenants.overrides.title: Override in {{.Name}}
tenants.overrides.lead: Fill in only what should differ. An empty field keeps its usual value, and limits across classes still apply.
tenants.overrides.without: "Usually: {{.Amount}}."
tenants.overrides.with: "With this override: {{.Amount}}."
tenants.overrides.value: "{{.Field}}: {{.Value}}"
tenants.overrides.unchanged: As usual
tenants.overrides.also.user: Change the limit for each user
tenants.overrides.also.key: Change the limit for each key
tenants.overrides.terms: Why, and for how long
tenants.overrides.expires_help: A length such as 7 days, or a date such as 2027-01-31.
tenants.overrides.lasts: It lasts until someone removes it.
tenants.overrides.ends: It ends on {{.At}}. The usual limits then apply again.
tenants.overrides.bad_expiry: Write a length such as 7 days, or a date such as 2027-01-31 or 2027-01-31 18:00.
tenants.overrides.past_expiry: That time has passed. Choose a later one, or leave the field empty.
tenants.overrides.needs_reason: Say why this tenant needs its own limits.
tenants.overrides.save: Save override
tenants.overrides.saved: The override was saved, and applies now.
tenants.stale: "Nothing was saved, because a value that you edited has changed since you opened this page. To replace it with yours, save again."
tenants.stale.value: "This has been changed to {{.Value}}."
tenants.stale.cleared: "This has been cleared."
tenants.stale.removed: "Nothing was saved, because this override was removed after you opened the page. To bring it back, save again."
tenants.overrides.misfit: "Does not fit the plan"
tenants.limits.store_down: "Until the counter store is back."
tenants.limits.fallback: "On a fallback until {{.Time}}"
