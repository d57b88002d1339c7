restore.banner: A backup was restored. Changes made between {{.From}} and {{.To}} are missing.
restore.banner_paused: New paid operations are paused until an admin acknowledges a restore. The operations, usage and changes between {{.From}} and {{.To}} are missing.
restore.review: Review the restore
restore.title: A restore needs your acknowledgement
restore.lead: "The backup taken on {{.From}} was restored on {{.To}}. Of what happened in between:"
restore.lost.ledger: Paid operations and usage are missing. Budgets and invoices do not count them, and a retry of one cannot be told from a first attempt.
restore.kept.ledger: Paid operations, idempotency keys, budgets and usage were kept from the ledger that was here.
restore.lost.revocations: Keys, tokens, users and passwords that were revoked work again, and suspensions are lifted. Revoke them again.
restore.kept.revocations: Keys, tokens, users and passwords that were revoked stay revoked, and suspended tenants stay suspended.
restore.lost.deliveries: Webhooks that were handed over are missing, and those that were waiting in the backup are sent again.
restore.kept.deliveries: The queue of webhooks was kept, so none is sent again.
restore.counters: Use of rates and quotas still counts where its counters survived. Elsewhere, tenants may have that much again.
restore.rest: Other changes to the policy, tenants and users are missing, as are their audit entries and the history of refusals.
restore.before_resuming: Before you resume, wait until callers have stopped retrying requests from that time, and lower any budget that was spent in it. The provider's statement shows what was charged.
restore.resume: Acknowledge and resume paid operations
restore.acknowledge: Acknowledge
restore.acknowledged: The restore is acknowledged.
restore.gap: Paid operations and usage between {{.From}} and {{.To}} were lost when a backup was restored. Totals that cover that time may be too low.
audit.backup_restored: Backup restored
audit.restore_acknowledged: Restore acknowledged
error.restore_not_found: There is no restore with that id.
alerts.rule.restored: Backup restored
alerts.when.restored: A backup has been restored, and no admin has acknowledged what is missing.
alerts.title.restored: A backup was restored
alerts.title.restored_paused: Paid operations are paused after a restore
alerts.detail.restored: Changes made between {{.Since}} and {{.Until}} are missing.
alerts.detail.restored_paused: The operations, usage and changes between {{.Since}} and {{.Until}} are missing. New paid operations are refused, since one of them may be a retry.
alerts.advice.restored: Review what is missing under Backups, and acknowledge the restore there.
alerts.action.restored: Review the restore
