operation.state.reserved: Reserved
operation.state.settled: Settled
operation.state.released: Released
operation.state.uncertain: Uncertain

operation.cause.header: The upstream gave the cost in a header.
operation.cause.trailer: The upstream gave the cost in a trailer.
operation.cause.body: The upstream gave the cost in the body of its answer.
operation.cause.usage: The cost was worked out from the tokens that the model reported.
operation.cause.as_reserved: It succeeded and reported no cost, so it was charged what was reserved.
operation.cause.unsent: Nothing was sent to the upstream. The same key may be tried again.
operation.cause.status: The upstream's status says that the work did not happen.
operation.cause.timeout: The upstream did not finish its answer in time.
operation.cause.broken: The connection broke after the request was sent.
operation.cause.ambiguous_status: The upstream's status does not say whether the work happened.
operation.cause.no_usage: The answer ended before it reported its usage.
operation.cause.unreadable_cost: The upstream reported a cost that could not be read.
operation.cause.crash: The gateway stopped, or lost its store, before it recorded the outcome.
operation.cause.pending: The work finishes later, and the application is to settle it.
operation.cause.by_hand: It was reconciled by hand.
operation.cause.status_url: It was reconciled from the upstream's status URL.
operation.cause.statement: It was reconciled from the provider's statement.
operation.cause.application: The application reported its outcome through the API.

audit.operation_settled: Operation settled
audit.operation_released: Reservation released
audit.operation_corrected: Operation's cost corrected
audit.operation_disputed: Operation's answer disagrees with its settlement
audit.detail.answer_cost: Cost in the answer
audit.detail.operation_id: Operation
audit.detail.operation_estimate: Reserved
audit.detail.operation_cost: Cost
audit.detail.old_operation_cost: Previous cost
audit.detail.resolved_by: Source
audit.detail.resolved_by.by_hand: By hand
audit.detail.resolved_by.status_url: Status URL
audit.detail.resolved_by.statement: Provider's statement

error.operation_not_found: There is no operation {{.Operation}} for that tenant. Check the id and the tenant. An operation is kept for {{.Days}} days after it ends.
error.operation_settled: The operation {{.Operation}} was already settled at {{.Cost}}. To change what it cost, correct it.
error.operation_released: The operation {{.Operation}} was already released. If it was charged after all, correct its cost.
error.operation_open: The operation {{.Operation}} has not ended, so it has no cost to correct. Settle or release it.
error.operation_unpaid: The operation {{.Operation}} is not a paid one, so its amount must be 0.
error.operation_amount: The amount must be from 0 to {{.Max}}.
error.operation_state: The state must be reserved, settled, released or uncertain, or be left empty.
error.operation_cursor: That cursor is not from this list. Start again from the first page.
