release.title: Releases
release.lead: A release pins the live policy under a name, for good, with its test results, capacity evidence and approvals.
release.empty: No release has been made
release.empty_help: Make one to get a signed report that an auditor or a customer can check.
release.make.title: "Release policy version {{.Number}}"
release.make.lead: If the acceptance suite has not run on this version, it runs now, which can take half a minute. Its result is kept whether or not it passes.
release.make.name_help: Such as 2027.1 or Ramadan readiness. It cannot be changed or used again.
release.make.button: Make the release
release.made: The release {{.Name}} has been made.
release.name: Name
release.version: Policy version
release.binary: Falaj version
release.when: Made
release.suite: Acceptance suite
release.download: Download the signed bundle
release.report.en: Report in English
release.report.ar: Report in Arabic
release.verify.title: To check a bundle
release.verify.lead: This works offline, and names any file that was altered, removed or added.
release.key.title: This deployment's public key
release.key.lead: It is not in any bundle. Give it to whoever checks one, by another channel, and they save it as falaj.pem.
release.key.fingerprint: Key fingerprint (SHA-256)

release.outcome.passed: Passed
release.outcome.failed: Failed
release.outcome.nothing_applied: Showed nothing
release.outcome.not_run: Not run
release.headline.passed: This policy passed the acceptance suite.
release.headline.reservations: This policy passed the acceptance suite, but there are points below that need attention.
release.headline.failed: This policy failed the acceptance suite.
release.headline.nothing_applied: The acceptance suite showed nothing about this policy.
release.headline.not_run: The acceptance suite was not run on this policy.
release.not_run: "The suite could not run, so nothing here shows that the limits hold. The cause: {{.Cause}}"
release.glance.capacity: Capacity
release.glance.capacity_covered: "Classes whose allowed demand is covered by evidence of capacity: {{.Covered}} of {{.All}}."
release.glance.raises: Raised limits
release.glance.no_raise: No version in this release raised an enforced limit.
release.glance.raises_counted: "Raises made with evidence: {{.Proven}}; in an emergency: {{.Emergencies}}; with no check: {{.Unchecked}}. Returns to a recent version: {{.Returns}}."
release.glance.approvers: "Approvals were given by: {{.Names}}."
release.glance.emergencies: Emergencies
release.glance.no_emergency: No change in this release was an emergency.
release.glance.emergency:
  one: One change raised a limit as an emergency, without waiting for evidence.
  other: "{{.Count}} changes raised a limit as an emergency, without waiting for evidence."
release.glance.open:
  one: One emergency raise was still in force when the release was made.
  other: "{{.Count}} emergency raises were still in force when the release was made."
release.glance.history: Older versions
release.glance.pruned: "Versions deleted for their age before this release was made: {{.Number}}. The points above do not cover them."
release.glance.overrides: Older overrides
release.glance.earlier: "Raises for single tenants that are only in the audit log: {{.Number}}. The points above do not cover them."
release.glance.attachments: Attachments
release.glance.absent:
  one: One attachment that the evidence names is not in the bundle.
  other: "{{.Count}} attachments that the evidence names are not in the bundle."

release.ground.first_policy: First policy
release.ground.no_raise: Raised no limit
release.ground.return: Back to a recent version
release.ground.unchecked: Raised with no check
release.ground.proven: Raised with evidence
release.ground.emergency: Emergency

report.kind: Release evidence
report.title: "Release evidence: {{.Name}}"
report.glance: At a glance
report.scenario: Scenario
report.result: Result
report.checks: Checks that held
report.of: "{{.Part}} of {{.Whole}}"
report.trust: This page proves nothing by itself. Get the deployment's public key by another channel, and check the bundle that the page came in.
report.changes: What changed
report.changes.since_release: From version {{.Since}}, which was released as {{.Previous}}, to version {{.Version}}.
report.changes.since_first: This is the first release, so it is compared with the first policy version.
report.changes.none: No setting differs.
report.versions: How each version went live
report.versions.override: A raise for a single tenant, under version {{.Number}}
report.versions.open: "An emergency raise was still in force, until {{.Time}}. The reason given: {{.Reason}}"
report.versions.by: Published by {{.Name}} on {{.Time}}.
report.versions.reason: "The reason given: {{.Reason}}"
report.versions.expires: It was to be undone on {{.Time}}, unless it was renewed.
report.versions.approved: Approved by {{.Name}} on {{.Time}}.
report.versions.settings: "Settings changed:"
report.capacity: Capacity
report.capacity.lead: The suite tests the limiter, not what stands behind it. Here the most that all callers together may send is set beside the most that the service has been shown to take. A class is covered when the evidence reaches its rate or its concurrency, since either bounds its work.
report.capacity.before: Demand before
report.capacity.given: By {{.Name}}, on {{.Time}}.
report.capacity.attached: "{{.Name}} is attached as {{.File}}."
report.capacity.absent: "{{.Name}} is not in the bundle: it held a secret, it was no longer stored, or the bundle had no room for it."
report.probe.title: Response time (p95, in ms) at each rate of the probe, in requests a second
report.probe.objective: The dashed line is the objective, {{.Millis}} ms. A step marked * did not hold.
report.results: Results of the acceptance suite
report.results.ran: Run on {{.Time}} by Falaj {{.Binary}}, with synthetic tenants and a stand-in for the upstream.
report.results.legend: In each small chart, the band is the range that the policy allows and the mark is what was observed.
report.results.chart: Range
report.every_check: Every check
report.policy: The policy file
report.policy.lead: As in policy.yaml. It lists no tenants, and every URL in this report is cut to its host, since the rest may hold a secret.

audit.release_made: Release made
audit.detail.release_suite: Acceptance suite
audit.detail.release_suite.passed: Passed
audit.detail.release_suite.failed: Failed
audit.detail.release_suite.nothing_applied: Showed nothing
audit.detail.release_suite.not_run: Not run
error.release_name: A release needs a name, of up to {{.Max}} characters of plain text.
error.release_name_taken: There is already a release named {{.Name}}, and a release never changes. Choose another name.
error.release_not_found: There is no such release.
error.release_version: Policy version {{.Live}} is live now, not version {{.Version}}. Review it, then make the release again.
