spending.title: Spending
spending.lead: What paid operations hold and cost, and what is left to reconcile.
spending.tab.budgets: Budgets
spending.tab.queue: To reconcile
spending.tab.operations: Operations
spending.tab.statements: Statements
spending.nav_waiting: "Waiting to be reconciled:"
spending.not_a_cap: A budget here does not cap a provider's invoice. It limits what the gateway admits; the provider may charge more than was reserved, or for calls that never came this way.
spending.empty: No class spends money yet
spending.empty_help: Give a class that sends messages or calls a model an estimate. Its requests are then held against budgets before they are sent.
spending.empty_link: Open the policy
spending.deployment: All paid operations
spending.spent: Spent
spending.held: Held
spending.left: Left
spending.no_budget: This month, with no budget of its own.
spending.exhausted: Used up
spending.resets: The budget is {{.Budget}}, and resets {{.When}}.
spending.waiting_link: Reconcile
spending.estimate.request: Reserves {{.Amount}} for each request.
spending.estimate.record: Reserves {{.Amount}} for each record. The costs below are of whole requests.
spending.estimate.tokens: Reserves by each request's tokens and its model's prices.
spending.median: Median
spending.p95: 95th percentile
spending.max: Highest
spending.sum_reserved: Reserved in all
spending.sum_charged: Charged in all
spending.overruns: Overruns

spending.advice.too_few: Too little data to judge the estimate. It takes {{.Needed}} costs reported by the upstream, and there are {{.Have}}.
spending.advice.fits: The estimate fits these costs.
spending.advice.raise: The estimate is too low, so spending can pass a budget. {{.Proposed}} would cover 95% of these costs.
spending.advice.lower: The estimate is higher than it need be, so requests are refused before a budget is spent. {{.Proposed}} would cover 95% of these costs.
spending.advice.model_low: Requests often cost more than was reserved. Check for input that a request does not carry, such as linked files or tool results, and raise the class's least reservation or a model's max_output.
spending.advice.model_high: Most requests use under half of what they reserve, so they are refused before a budget is spent. Have callers send a closer max_tokens, or lower a model's max_output.

spending.propose: Draft this estimate
spending.draft_note: An estimate for {{.Class}} that covers 95% of its latest costs.
spending.record: Policy record
spending.operation: Operation
spending.tenant: Tenant
spending.no_tenant: No tenant
spending.user: User
spending.class: Class
spending.model: Model
spending.reference: Provider's reference
spending.request: Request id
spending.state: State
spending.reserved: Reserved
spending.cost: Cost
spending.reserved_at: Began
spending.ended_at: Ended
spending.status: Upstream's status
spending.version: Policy version
spending.by: Resolved by
spending.pending: Pending
spending.running: The gateway is still at work on it.
spending.overrun: Overrun
spending.disputed: Disputed
spending.answer_cost: Cost in the answer
spending.corrected: Corrected
spending.export: Export CSV

spending.queue.uncertain: Uncertain operations
spending.queue.uncertain_lead: The provider may have charged for these. Each keeps its hold until it is settled or released. Oldest first.
spending.queue.pending: Pending operations
spending.queue.pending_lead: Your application settles these by API when their work finishes. Step in only if one is overdue.
spending.queue.all_pending: All pending operations
spending.queue.empty: Nothing is uncertain
spending.queue.empty_help: An operation comes here when its answer is lost, as after a timeout or a crash.
spending.queue.holding: Holding {{.Held}}. The oldest began {{.Oldest}}.
spending.queue.known: What is known
spending.queue.actions: Resolve

spending.check.status: It answered {{.Status}}.
spending.check.pending: Check that its job is still queued or running.
spending.check.reference: Look up {{.Reference}} at the provider.
spending.check.cost: It most likely ran. Find its cost in the provider's usage log.
spending.check.logs: Search your API's log for this id, then the provider's around that time.
spending.check.asked: The class's status URL is also asked.
spending.settle: Settle
spending.settle_question: Settle {{.Name}}?
spending.settle_effect: For work that happened. The cost is charged to the period in which the operation began.
spending.settle_done: "{{.Name}} is settled at {{.Amount}}."
spending.release: Release
spending.release_question: Release {{.Name}}?
spending.release_effect: Only for work that surely did not happen. The hold returns to the budget, and a retry needs a new key.
spending.release_done: "{{.Name}} is released."
spending.correct: Correct the cost
spending.correct_effect: If its billing period has closed, the difference is exported as an adjustment dated today.
spending.correct_done: The cost of {{.Name}} is now {{.Amount}}.
spending.amount: Actual cost
spending.note: Note
spending.note_help: How you know. It goes in the audit log.
spending.note_missing: Say how you know, such as what the provider's log shows.
spending.filter.all: All
spending.filter.tenant: Tenant id
spending.filter.from: From
spending.filter.to: To
spending.filter.overrun: Overruns only
spending.error.unknown_state: The state must be reserved, pending, uncertain, settled or released, or be left empty.
spending.operations.empty: No operations
spending.operations.empty_help: Each paid request is listed here, as is each that is kept for its idempotency key. If a filter is set, try a wider one.
spending.operations.none_yet: None so far
spending.operations.none_yet_help: The search paused. Go on to the next page, or narrow it by class or date.

spending.upload.title: Compare a provider's statement
spending.upload.lead: You see the differences first. No operation changes until you apply them.
spending.upload.file: Statement, as CSV
spending.upload.file_help: It needs a column of amounts, and one of our operation ids or the provider's references. Up to {{.Lines}} lines and {{.MiB}} MiB.
spending.upload.scope: Dates and classes
spending.upload.scope_help: Left empty, they are the days that the file covers, and the classes of the operations that it names.
spending.upload.reading: Columns and date order
spending.upload.id_column: Id column title
spending.upload.amount_column: Amount column title
spending.upload.order: Date order
spending.upload.order_shown: As the file shows
spending.upload.order_dmy: Day, month, year
spending.upload.order_mdy: Month, day, year
spending.upload.compare: Compare
spending.upload.in_row: "Row {{.Row}}: {{.Problem}}"

spending.statements.empty: No statement has been compared

spending.statement.label: Statement
spending.statement.numbered: Statement {{.Number}}
spending.statement.days: "{{.From}} to {{.To}}"
spending.statement.compared: Compared
spending.statement.theirs: On the statement
spending.statement.ours: Settled in the ledger
spending.statement.booked: In the ledger
spending.statement.agreed: Operations that agree
spending.statement.unresolved: Differences left
spending.statement.agrees: The statement and the ledger agree.
spending.statement.unmatched: No line names an operation of ours. Before you apply anything, check the dates, the classes and the id column below.
spending.statement.summary_only: Only the totals of this statement are still kept. Compare the file again to list its differences.
spending.statement.difference: Difference
spending.statement.count: Count
spending.statement.row: Row
spending.statement.reading: What was compared
spending.statement.range: Days
spending.statement.classes: Classes
spending.statement.columns: Columns read
spending.statement.lines: Lines
spending.statement.negated: Its negative amounts were read as charges.
spending.statement.outside: Lines of other days, left out

spending.kind.unknown: Charged, but unknown to us
spending.kind.not_charged: Ours, but not charged
spending.kind.other_amount: Charged another amount
spending.kind.open_charged: Still open, and charged
spending.kind.open_absent: Uncertain, and not on the statement
spending.kind.ambiguous: Fits several operations
spending.kind.untraceable: Cannot be traced
spending.kind.undecided: No final amount

spending.kind_help.unknown: Calls that bypassed the gateway, fees, or operations whose reference never reached us.
spending.kind_help.not_charged: Settled at a cost here. They may be on the next statement.
spending.kind_help.other_amount: They differ by more than rounding, or we released them.
spending.kind_help.open_charged: Uncertain or pending here, and the statement gives their cost.
spending.kind_help.open_absent: They may not have run, or may be billed later.
spending.kind_help.ambiguous: Several operations have this id. Add a tenant column, or the provider's reference.
spending.kind_help.untraceable: We have no reference for them, and the statement does not use our ids. They may be among the unknown charges.
spending.kind_help.undecided: The statement has no amount for them or only a credit, or they are still running.

spending.apply.title: Apply to the ledger
spending.apply.lead: Each change is audited. An operation that has changed since the comparison is skipped.
spending.apply.kind.open_charged: Settle open operations at the statement's amount ({{.Number}})
spending.apply.kind.other_amount: Correct costs to the statement's amount ({{.Number}})
spending.apply.kind.open_absent: Release uncertain operations because they are not on the statement ({{.Number}})
spending.apply.help.open_charged: Their holds become costs.
spending.apply.help.other_amount: In a closed billing period, each difference becomes an adjustment dated today.
spending.apply.help.open_absent: Absence is no proof. Choose this only if the statement is final, and complete for these days and classes.
spending.apply.submit: Apply
spending.apply.none: Tick at least one change to apply.
spending.apply.applied: "Applied: {{.Number}}"
spending.apply.skipped: "Skipped: {{.Number}}"
spending.apply.done: "Applied: {{.Applied}}. Skipped, having changed meanwhile: {{.Skipped}}."
spending.apply.partly: "Applied: {{.Applied}}. Skipped: {{.Skipped}}. Still to do: {{.Remaining}}. Apply again to go on."

audit.statement_applied: Provider's statement applied
audit.detail.statement_name: File
audit.detail.statement_kind: Change
audit.detail.statement_kind.open_charged: Settled at the statement's amount
audit.detail.statement_kind.other_amount: Corrected to the statement's amount
audit.detail.statement_kind.open_absent: Released for being absent from the statement
audit.detail.statement_applied: Applied
audit.detail.statement_skipped: Skipped

error.spending_no_class: There is no paid class named {{.Class}}. Check its name in the policy.
error.spending_no_proposal: There is no better estimate to propose for {{.Class}}. Its estimate fits, it has too few reported costs, or it is priced by tokens.
error.statement_too_large: The file is over {{.MiB}} MiB. Export fewer days or columns at a time.
error.statement_too_many_lines: The file has over {{.Max}} lines. Export fewer days at a time.
error.statement_no_header: No row names the columns. Put a header such as operation_id,amount,date above the data, or give the titles of the id and amount columns.
error.statement_no_id: "No column holds our operation ids or the provider's references. Give the title of the id column, one of these: {{.Titles}}"
error.statement_no_amount: "No column holds the amounts. Give the title of the amount column, one of these: {{.Titles}}"
error.statement_two_amounts: Both {{.First}} and {{.Second}} could be what was charged. Give the title of the amount column, or delete the other.
error.statement_no_lines: The file has a header and no charges below it. Export it again.
error.statement_amount: “{{.Value}}” is not an amount, or takes the total past twelve digits. Write a number such as 0.25.
error.statement_decimals: The separator in “{{.Value}}” could mark thousands or decimals, or is not the one that other rows use. Write every amount with a decimal point and no other separator.
error.release_amount: "A release returns the whole hold, and charges nothing. Leave the amount out, or settle the operation at it."
error.statement_currency: "This is in {{.Value}}, and the ledger is in {{.Currency}}. Falaj converts no currencies: convert the amounts at the rate that you were billed."
error.statement_date: “{{.Value}}” is not a date. Write it as 2027-01-31, with a time or without.
error.statement_date_order: "“{{.Value}}” could have the day or the month first, and no other date shows which. Give the date order: dmy or mdy."
error.statement_order: The date order must be dmy or mdy, or be left empty.
error.statement_no_range: The file has no column of dates. Give the days that it covers, as from and to.
error.statement_outside: All of the file's dates are outside the days that were given. Change from and to, or leave both empty.
error.statement_not_found: There is no such statement. The latest {{.Max}} are kept.
error.statement_no_detail: Only the latest {{.Max}} statements keep their differences. Compare the file again.
error.statement_kinds: Choose one or more of the kinds open_charged, other_amount and open_absent. No other can be applied.

spending.waiting:
  one: One uncertain operation holds {{.Held}}. It began {{.Oldest}}.
  other: "{{.Count}} uncertain operations hold {{.Held}}. The oldest began {{.Oldest}}."

spending.sample:
  one: The latest reported cost
  other: The latest {{.Count}} reported costs

spending.statement.lines_added:
  one: One line
  other: The sum of {{.Count}} lines
