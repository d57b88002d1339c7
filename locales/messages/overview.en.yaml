overview.lead: The last hour, across all tenants.
overview.start.title: Set your first limit
overview.start.help: The policy has no classes yet. See which paths are being called, make a class of them, issue a key and start enforcing.
overview.start.button: Get started
overview.start.waiting: The policy has no classes yet
overview.start.waiting_help: An admin can set the first limit from this page.
overview.traffic: Requests a minute
overview.share: "{{.Share}} of requests"
overview.reasons: Refusals by reason
overview.no_refusals: No refusals are recorded for the last hour.
overview.tenants: Most refused
overview.near.title: Near a limit
overview.near.lead: Tenants that used half or more of an allowance in the last 5 minutes.
overview.near.none: No tenant is near a limit.
overview.near.peak: Most used
overview.outage.title: Classes during the outage
overview.outage.since: The counter store went down {{.When}}.
overview.outage.now: Now
overview.outage.next: Until when
overview.outage.fallback: Admitting on a fallback
overview.outage.rejecting: Refusing every request
overview.outage.until: The fallback expires at {{.Time}}, {{.When}}. The class then refuses every request.
overview.outage.expired: Until the store is back. Its fallback has expired.
overview.outage.by_policy: Until the store is back, as its outage policy says.
overview.observing.title: Still in observe mode
overview.observing.lead: These classes record what their limits would refuse, and let it through. Figures are for the last 24 hours.
overview.observing.resume: "Go on with the first run"
overview.observing.deployment: "The deployment is in observe mode, so callers with no valid credential can get through."
overview.observing.share: Share
