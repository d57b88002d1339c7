actor.tenant: The tenant, through the gateway
access.role.application: Application
audit.detail.role.application: Application
access.tokens.role_help: An application hands over webhooks and manages tenants’ destinations. Support reads and sees no secret. An admin can change anything.

webhooks.title: Webhooks
webhooks.lead: Your application hands a delivery over once. Falaj signs it, sends it at the destination’s pace, and tries again for three days.
webhooks.tabs: Webhook pages
webhooks.destinations: Destinations
webhooks.destination: Destination
webhooks.failed_deliveries: Failed deliveries
webhooks.networks: Allowed networks
webhooks.deliveries: Deliveries
webhooks.delivery: Delivery
webhooks.tenant: Tenant
webhooks.own: This deployment
webhooks.status: Status
webhooks.pace: Pace
webhooks.refused: The request was refused

webhooks.state.waiting: Waiting
webhooks.state.failed: Failed
webhooks.state.delivered: Delivered
webhooks.count.waiting: Waiting
webhooks.count.failed: Failed
webhooks.count.delivered: Delivered
webhooks.count_help.waiting: For their turn, or another attempt
webhooks.count_help.failed: Kept 30 days, and can be replayed
webhooks.count_help.delivered: Kept for up to three days
webhooks.at.waiting: Next attempt
webhooks.at.failed: Gave up
webhooks.at.delivered: Delivered
webhooks.none.waiting: Nothing is waiting
webhooks.none.failed: No delivery has failed
webhooks.none.delivered: Nothing was delivered lately
webhooks.none_help.waiting: A delivery is here from when it is handed over until it succeeds or fails.
webhooks.none_help.failed: A delivery comes here after ten attempts, or when its destination answers 410.
webhooks.none_help.delivered: A delivered one is listed for up to three days, without its payload.

webhooks.health.unused: Not used yet
webhooks.health.healthy: Healthy
webhooks.health.slow: Slow
webhooks.health.failing: Failing
webhooks.health.paused: Asked for a pause
webhooks.health.disabled: Disabled

webhooks.cause.refused: Answered {{.Status}}
webhooks.cause.redirected: Answered {{.Status}}, a redirect, which is never followed
webhooks.cause.gone: "Answered {{.Status}}: it no longer exists"
webhooks.cause.timed_out: No answer within 15 seconds
webhooks.cause.unresolved: Its host name was not found
webhooks.cause.unreachable: The connection failed
webhooks.cause.certificate_invalid: Its TLS certificate is not valid
webhooks.cause.address_not_allowed: Its address is not public, nor in an allowed network
webhooks.cause.no_mail_server: No mail server is set in FALAJ_SMTP
webhooks.cause.cut_short: Slow to answer while others were waiting
webhooks.accepted_with: Accepted with {{.Status}}
webhooks.not_tried: Not tried yet

webhooks.show: Show
webhooks.show_all: All destinations
webhooks.show_troubled: Those that need attention
webhooks.empty: No destinations yet
webhooks.empty_help: "The first delivery to a URL makes it a destination. Hand one over with an API token that has the application role:"
webhooks.untroubled: No destination needs attention
webhooks.untroubled_help: One is listed here while its attempts fail, or it has failed deliveries.
webhooks.add: Add a destination
webhooks.field.url: URL
webhooks.field.url_help: Only admins see more of it than its host.
webhooks.field.name: Name
webhooks.field.name_help: Tells apart destinations on one host, for support and for the tenant.
webhooks.field.tenant: Tenant ID
webhooks.field.tenant_help: Leave it empty for a destination of the deployment’s own.
webhooks.field.pace_help: Attempts are spread evenly. Write it like {{.Example}}.
webhooks.field.max_pace: The most that the tenant may set
webhooks.field.max_pace_help: The tenant sets its own pace through the gateway, up to this.
webhooks.added: The destination was added.
webhooks.secret_title: The signing secret of {{.Name}}
webhooks.secret_lead: Give it to whoever runs the destination. Any Standard Webhooks library verifies deliveries with it.
webhooks.old_secret: The previous secret signs too, until {{.When}}.

webhooks.notice.disabled: This destination is disabled. New deliveries are refused, and those that are waiting are held until it is enabled.
webhooks.notice.gone: This destination answered 410, so it was disabled. New deliveries are refused, and those that are waiting are held until it is enabled.
webhooks.notice.paused: This destination asked for a pause. Nothing is sent to it until {{.When}}.
webhooks.notice.failing: The last attempt failed. Each delivery is tried ten times, over about three days.
webhooks.address: Address
webhooks.id: ID
webhooks.last_attempt: Last attempt
webhooks.last_delivered: Last delivered
webhooks.attempts: Attempts
webhooks.in_turn: When its turn comes
webhooks.accepted: Handed over
webhooks.subject: Subject
webhooks.payload: Payload
webhooks.payload_binary: The payload is not text. The API gives its bytes.
webhooks.settings: Settings
webhooks.save: Save
webhooks.saved: The destination was saved.
webhooks.enable: Enable
webhooks.enabled: The destination was enabled.
webhooks.disable: Disable
webhooks.disabled: The destination was disabled.
webhooks.disable_question: Disable {{.Name}}?
webhooks.disable_effect: New deliveries are refused. Those that are waiting are held until it is enabled.
webhooks.rotate: Rotate the secret
webhooks.rotate_question: Rotate the secret of {{.Name}}?
webhooks.rotate_effect: For a day, deliveries are signed with both the current secret and the new one.
webhooks.remove: Remove
webhooks.remove_question: Remove {{.Name}}?
webhooks.remove_effect: Its secret and all its deliveries are deleted, waiting ones too. This cannot be undone.
webhooks.removed: The destination was removed.
webhooks.replay: Replay
webhooks.replay_all: Replay all
webhooks.replay_all_question: Replay every failed delivery to {{.Name}}?
webhooks.replay_effect: Each keeps its ID and gets ten more attempts, at the destination’s pace.
webhooks.discard: Discard
webhooks.discard_question: Discard this delivery?
webhooks.discard_all: Discard all
webhooks.discard_all_question: Discard every failed delivery to {{.Name}}?
webhooks.discard_effect: What is discarded is never sent. This cannot be undone.
webhooks.deliveries_replayed:
  one: "{{.Count}} delivery is queued again."
  other: "{{.Count}} deliveries are queued again."
webhooks.deliveries_discarded:
  one: "{{.Count}} delivery was discarded."
  other: "{{.Count}} deliveries were discarded."

webhooks.networks.empty: Only public addresses are reached
webhooks.networks.empty_help: Destinations come from customers, so private, loopback and link-local addresses are refused. Allow a network if a destination of yours is in one.
webhooks.networks.network: Network or address
webhooks.networks.note: Note
webhooks.networks.added: Allowed since
webhooks.networks.allow_title: Allow a network
webhooks.networks.allow_lead: Any tenant’s destination can then reach it, on any port. Allow as little as you can, such as one address.
webhooks.networks.allow: Allow
webhooks.networks.allowed: The network is allowed.
webhooks.networks.withdraw: Withdraw
webhooks.networks.withdraw_question: Stop allowing {{.Name}}?
webhooks.networks.withdraw_effect: From now on, attempts to destinations in it fail.
webhooks.networks.withdrawn: The network is no longer allowed.

audit.destination_added: Destination added
audit.destination_changed: Destination changed
audit.destination_disabled: Destination disabled
audit.destination_gone: Destination disabled after it answered 410
audit.destination_enabled: Destination enabled
audit.destination_rotated: Signing secret rotated
audit.destination_removed: Destination removed
audit.deliveries_replayed: Failed deliveries replayed
audit.deliveries_discarded: Failed deliveries discarded
audit.network_allowed: Network allowed for webhooks
audit.network_withdrawn: Network no longer allowed for webhooks
audit.detail.destination_tenant: Tenant
audit.detail.destination_address: Address
audit.detail.old_destination_address: Address before the URL changed
audit.detail.pace: Pace
audit.detail.old_pace: Previous pace
audit.detail.max_pace: The most that the tenant may set
audit.detail.delivery: Delivery
audit.detail.deliveries: Deliveries
audit.detail.network: Network

error.destination_not_found: There is no such destination. Check its ID in the list of destinations.
error.destination_exists: This URL is already the destination {{.ID}}. Use that one.
error.destination_url: Give a whole URL that begins with https or http, with no spaces, of at most 2,048 characters.
error.destination_mailbox: After mailto, give one mail address and nothing else.
error.destination_mail_owner: Only the deployment can have a mail destination. Leave the tenant out, or give a web address.
error.destination_kind: A destination cannot change between mail and the web. Add a new one.
error.destination_name: Write the name on one line, in at most {{.Max}} characters.
error.destination_secret: A signing secret is whsec_ and then 24 to 64 bytes in base64. Leave it out to have one made.
error.destination_unsigned: Mail is not signed, so this destination has no secret to rotate.
error.destination_disabled: The destination {{.ID}} is disabled, so the delivery was not accepted. Enable it, and hand the delivery over again.
error.destination_required: Waiting deliveries are listed for one destination at a time. Name one.
error.destinations_full: The most destinations that one owner can have is {{.Max}}. Remove one that is no longer used.
error.destination_tenant_required: Name the tenant. Only an admin token reaches the deployment’s own destinations.
error.destination_filters: Give tenant or troubled, not both.
error.pace_invalid: Write the pace as a number and a period, from {{.Min}} to {{.Max}}.
error.max_pace_invalid: Write the tenant’s maximum as a number and a period, from {{.Min}} to {{.Max}}.
error.pace_above_max: The pace can be at most {{.Max}}, this destination’s maximum.
error.pace_body: Send a JSON object whose one field, pace, is a rate in quotes.
error.pace_too_often: Paces have been changed too often. Try again after the wait in Retry-After.
error.cross_site: This change came from a page on another site, so it was not made.
error.test_key_forbidden: A test key cannot see or change webhooks. Use a live credential.
error.webhooks_unavailable: Webhook settings cannot be reached just now. Try again in a moment.
error.backlog_full: The destination {{.ID}} holds as many undelivered messages as it can ({{.Max}}, or {{.MiB}} MiB), so this one was not accepted. Raise its pace, or replay or discard its failed deliveries.
error.delivery_not_found: There is no such delivery. A delivered one is kept for up to three days, and a failed one for 30.
error.delivery_not_failed: Only a failed delivery can be replayed or discarded, and this one is waiting or delivered.
error.delivery_target: Give exactly one of url and destination.
error.delivery_reference: Write the reference on one line, in at most {{.Max}} characters.
error.delivery_reference_reused: This reference was used for other contents, in the delivery {{.ID}}. Give each message a reference of its own.
error.delivery_subject: Write the subject on one line, in at most {{.Max}} characters.
error.delivery_content_type: The content type must be a media type, such as application/xml.
error.payload_required: Give exactly one of payload and payload_base64, with something in it.
error.payload_too_large: The payload is over {{.KiB}} KiB. Send an ID by which the destination can fetch the rest.
error.network_invalid: Write an IP address, or a network in CIDR form such as 10.20.0.0/16.
error.network_too_wide: So wide a network would let destinations reach almost anything. Allow only the addresses that you need.
error.network_exists: This network is allowed already.
error.network_not_found: This network is not on the list. Write it as the list does.
error.network_note: Write the note on one line, in at most {{.Max}} characters.
error.networks_full: The most networks that can be allowed is {{.Max}}. Withdraw one, or join neighbours into one network.
