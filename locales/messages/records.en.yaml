actor.user: Console user
actor.token: API token
actor.file: Policy file
actor.cli: Command line
actor.system: Falaj

audit.policy_published: Policy published
audit.policy_applied: Policy file applied
audit.policy_restored: Earlier policy version restored
audit.draft_saved: Draft saved
audit.draft_discarded: Draft discarded
audit.draft_published: Draft published
audit.tenant_created: Tenant created
audit.tenant_changed: Tenant changed
audit.tenant_admitted: Tenant added at its first request
audit.plan_change_scheduled: Downgrade scheduled for the end of the billing period
audit.plan_change_cancelled: Scheduled downgrade cancelled
audit.plan_change_forced: Downgrade applied early
audit.plan_change_applied: Scheduled downgrade took effect
audit.tenant_suspended: Tenant suspended
audit.tenant_resumed: Suspension lifted
audit.key_issued: Key issued
audit.key_imported: Key imported
audit.test_key_issued: Test key issued
audit.test_key_imported: Test key imported
audit.key_made_test: Key turned into a test key
audit.key_made_production: Test key turned into a production key
audit.key_changed: Key's name or user changed
audit.key_rotated: Key rotated
audit.key_revoked: Key revoked
audit.override_set: Override set
audit.override_removed: Override removed
audit.override_expired: Expired override removed
audit.detail.version: Version
audit.detail.restores: Restored version
audit.detail.note: Note
audit.detail.draft: Draft
audit.detail.plan: Plan
audit.detail.language: Language
audit.detail.old_name: Previous name
audit.detail.old_plan: Previous plan
audit.detail.old_language: Previous language
audit.detail.contact: Contact
audit.detail.old_contact: Previous contact
audit.detail.kind: Kind
audit.detail.kind.customer: Customer
audit.detail.kind.service: Internal service
audit.detail.old_kind: Previous kind
audit.detail.old_kind.customer: Customer
audit.detail.old_kind.service: Internal service
audit.detail.billing_day: Billing day
audit.detail.old_billing_day: Previous billing day
audit.detail.effective: Takes effect
audit.detail.reason: Reason
audit.detail.key: Key
audit.detail.user: User
audit.detail.expires: Expires
audit.detail.class: Class
audit.detail.tenant_limit: For the whole tenant
audit.detail.user_limit: For each user
audit.detail.key_limit: For each key

error.outcome_unknown: The store did not confirm the change, so it may or may not have been saved. Check before you try again; the cause is in the server's log.
error.store_unreachable: PostgreSQL is not answering. Try again when it is back; the cause is in the server's log.
error.tenant_not_found: There is no tenant {{.Tenant}}. Check the id, or search by name.
error.tenant_exists: There is already a tenant {{.Tenant}}. Open it, or choose another id.
error.tenant_id: A tenant's id takes 1 to {{.Max}} Latin letters, digits or signs, with no space, slash or brace, and is not a hyphen alone. Put any other text in its name.
error.user_id: A user's id takes 1 to {{.Max}} Latin letters, digits or signs, with no space, slash or brace.
error.tenant_language: The language must be en or ar, or be left empty.
error.tenant_contact: The contact must be one e-mail address, such as billing@example.com, or be left empty.
error.name_invalid: A name takes up to {{.Max}} characters of plain UTF-8 text. Shorten or retype it.
error.reason_invalid: A reason or note takes up to {{.Max}} characters of plain UTF-8 text. Shorten or retype it.
error.no_plans: The policy has no plans yet, so {{.Tenant}} cannot be on one. Add the plan to the policy, or leave it empty.
error.unknown_plan: "The plan given for {{.Tenant}} is not in the policy. Choose one of these: {{.Plans}}"
error.plan_in_use: "The plan {{.Plan}} cannot be removed while tenants are on it. Move these to another plan first: {{.Tenants}}"
error.plan_awaited: "The plan {{.Plan}} cannot be removed while tenants are due to move to it. Cancel or replace the scheduled downgrades of these first: {{.Tenants}}"
error.no_plan_change: "{{.Tenant}} has no scheduled downgrade. It may have taken effect or been cancelled already."
error.billing_day: The billing day is a day of the month, from 1 to {{.Max}}. Clear it for calendar months.
error.service_billing_day: "{{.Tenant}} is an internal service, which has no billing period. Leave out the billing day."
error.tenant_kind: The kind must be customer or service.
error.key_not_found: There is no key with that id. A key's id begins with key_ and is listed on its tenant's page.
error.key_length: A key takes {{.Min}} to {{.Max}} characters. Paste the whole key.
error.key_characters: A key holds only Latin letters, digits and signs, with no spaces. Paste the key alone, without the word Bearer.
error.key_digest: A key's SHA-256 digest is 64 hexadecimal digits. Paste the digest alone.
error.key_digest_empty: That is the SHA-256 digest of empty text. Compute it again from the key itself.
error.key_overlap: The overlap must be between zero and {{.MaxDays}} days.
error.key_already_ended: The key {{.Key}} has already been rotated or revoked. Rotate the key that replaced it, or issue a new one.
error.key_revoked: That key was revoked or rotated out for {{.Tenant}}, and cannot be used again. Issue a new one.
error.key_taken: That key belongs, or once belonged, to {{.Owner}}. Give {{.Tenant}} a key of its own.
error.key_not_test: "{{.Tenant}} already uses that key in production, as {{.Key}}. A test key must be a key of its own."
error.file_key_revoked: The file adds the key {{.Name}} to {{.Tenant}}, but that key was revoked or rotated out. Remove it from the file, and issue a new one.
error.file_key_taken: The file adds the key {{.Name}} to {{.Tenant}}, but it belongs, or once belonged, to {{.Owner}}. Give each tenant keys of its own.
error.too_many_keys: "{{.Tenant}} has the most keys that a tenant may have ({{.Max}}). Revoke one that is no longer used."
error.override_empty: An override must set at least one value. To return to the plan's limits, remove it instead.
error.override_expiry: The expiry must be in the future, and no later than the year {{.Year}}. Leave it empty for an override that never expires.
error.override_not_found: "{{.Tenant}} has no override in the class {{.Class}}. It may have been removed already."
error.no_policy: There is no policy yet. Publish one first.
error.version_not_found: There is no policy version {{.Version}}. Choose one from the version history.
error.no_version_then: No policy had been published by that time.
error.no_earlier_version: There is no earlier policy version to go back to.
error.version_changed: The live policy is version {{.Version}}, but this change was made against version {{.Base}}. Fetch the policy and make the change again.
error.edit_conflict: "Someone else changed the same settings while you were editing, so nothing was published. Compare your values with version {{.Version}}: {{.Fields}}"
error.draft_not_found: There is no draft {{.Draft}}. It may have been published or discarded.
error.draft_changed: Someone saved draft {{.Draft}} after you opened it. Review it again, or save your changes as a new draft.
error.too_many_drafts: The most drafts that can be kept ({{.Max}}) are already saved. Publish or discard one.
error.form_repeated: "This form was already sent, so nothing new was made. A key, token or link is shown only once. If you did not copy it, go back and replace it."
error.form_too_old: "This page was opened too long ago, so nothing was made. Go back and try again."
