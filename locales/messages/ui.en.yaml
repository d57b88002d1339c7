format.month.1: Jan
format.month.2: Feb
format.month.3: Mar
format.month.4: Apr
format.month.5: May
format.month.6: Jun
format.month.7: Jul
format.month.8: Aug
format.month.9: Sep
format.month.10: Oct
format.month.11: Nov
format.month.12: Dec
format.day: "{{.Day}} {{.Month}}"
format.date: "{{.Day}} {{.Month}} {{.Year}}"
format.date_time: "{{.Date}}, {{.Time}}"
format.range: "{{.From}} to {{.To}}"
format.range_in_day: "{{.Date}}, {{.From}} to {{.To}}"
format.now: just now
format.ago.seconds:
  one: "{{.Count}} second ago"
  other: "{{.Count}} seconds ago"
format.ago.minutes:
  one: "{{.Count}} minute ago"
  other: "{{.Count}} minutes ago"
format.ago.hours:
  one: "{{.Count}} hour ago"
  other: "{{.Count}} hours ago"
format.ago.days:
  one: "{{.Count}} day ago"
  other: "{{.Count}} days ago"
format.in.seconds:
  one: in {{.Count}} second
  other: in {{.Count}} seconds
format.in.minutes:
  one: in {{.Count}} minute
  other: in {{.Count}} minutes
format.in.hours:
  one: in {{.Count}} hour
  other: in {{.Count}} hours
format.in.days:
  one: in {{.Count}} day
  other: in {{.Count}} days
format.error.unreadable: That is not a time or a date. Write it like 14:05, 2:05 pm or 2027-01-02 14:05.
format.error.ambiguous: The day and the month could be read either way. Write the year first, like 2027-01-31.
format.error.skipped: The clocks went forward over that time in this zone. Choose a time before or after it.

ui.product: Falaj
ui.title: "{{.Page}} · Falaj"
ui.skip: Skip to the content
ui.menu: Menu
ui.nav.label: Console
ui.nav.overview: Overview
ui.nav.explain: Explain
ui.nav.rejections: Rejections
ui.nav.tenants: Tenants
ui.nav.policy: Policy
ui.nav.audit: Audit log
ui.nav.access: Access
ui.nav.account: Your account
ui.deployment: Deployment
ui.zone: Times are in {{.Zone}}
ui.other_language: العربية
ui.sign_out: Sign out
ui.save: Save
ui.cancel: Cancel
ui.actions: Actions
ui.optional: optional
ui.copy: Copy
ui.copied: Copied
ui.selected: Selected; copy it with the keyboard
ui.shown_once: This is shown only once. Copy it now and keep it somewhere safe.
ui.form_invalid: Nothing was saved. Correct the marked fields and try again.
ui.stale: This has stopped updating. Reload the page for current figures.
ui.filter.apply: Apply
ui.filter.clear: Clear filters
ui.pager.label: Pages
ui.pager.first: First page
ui.pager.next: Next page
ui.meter: "{{.Value}} of {{.Max}}"
ui.diff.before: Before
ui.diff.after: After
ui.diff.setting: Setting
ui.diff.unset: Not set
ui.chart.time: Time
ui.chart.admitted: Admitted
ui.chart.refused: Refused
ui.chart.gap: Gap in the record
ui.chart.numbers: Show the numbers
ui.chart.empty: No requests in this period
ui.chart.summary: "{{.Range}}. Admitted: {{.Admitted}}. Refused: {{.Refused}}."
ui.error.home: Go to the overview
ui.error.400.title: The request could not be read
ui.error.400.detail: Go back, reload the page and try again.
ui.error.403.title: This needs the admin role
ui.error.403.detail: Your role can read but not change things. Ask an admin to do this, or to change your role.
ui.error.404.title: There is no such page
ui.error.404.detail: The address may be mistyped, or what it named may have been removed.
ui.error.413.title: That was too large
ui.error.413.detail: Nothing was saved. Go back and send less at a time.
ui.error.500.title: Something went wrong
ui.error.500.detail: The cause is in the server's log. Try again in a moment.
ui.error.cross_site.title: That form came from another site
ui.error.cross_site.detail: Nothing was changed. Open the console directly and try again.
ui.error.unconfirmed.title: The change was not confirmed
ui.error.unconfirmed.detail: The store did not confirm the write; its disk may be full or failing. Check whether the change was saved before trying again.
ui.error.unreachable.title: PostgreSQL is not answering
ui.error.unreachable.detail: The console needs it, and will work again when it is back. Meanwhile the gateway serves unpaid requests and refuses paid work. The cause is in the server's log.
ui.error.refused.title: That could not be done
ui.error.back: Go back
