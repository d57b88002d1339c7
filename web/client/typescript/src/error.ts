/**
 * What is known of a call that ended without its answer.
 *
 * - `failed`: a write that did not run, or a read. It is safe to call again.
 * - `pending`: a write that may have run, and that its key protects. Call again later with
 *   `operationId` as the Idempotency-Key.
 * - `completed`: a write that has run, and whose answer is no longer kept.
 * - `unknown`: a write that may have run, and that nothing is known to protect. Calling again may
 *   run it twice.
 */
export type Outcome = "failed" | "pending" | "completed" | "unknown";

/** What the last attempt, or the local queue, left to report. */
export interface Findings {
  code?: string;
  retryAfterMs?: number;
  response?: Response;
  cause?: unknown;
}

/** How a call gives up. Its `cause` is the network's or the signal's error, if there was one. */
export class FalajError extends Error {
  override readonly name = "FalajError";
  readonly outcome: Outcome;
  /** A write's Idempotency-Key. */
  readonly operationId: string | undefined;
  /** The times that the request was sent, and the questions about it that failed. */
  readonly attempts: number;
  /** The gateway's last code. A call that the local queue turned away has `rate_limited` or `queue_full`. */
  readonly code: string | undefined;
  /** How long to wait before calling again, if anything says. */
  readonly retryAfterMs: number | undefined;
  /** The last attempt's answer. Its body is in memory, cut at 64 KiB. */
  readonly response: Response | undefined;

  constructor(outcome: Outcome, operationId: string | undefined, attempts: number, last: Findings) {
    const facts = [
      `outcome ${outcome}, attempts ${attempts}`,
      operationId && `operation ${operationId}`,
      last.response && `status ${last.response.status}`,
      last.code,
      last.retryAfterMs && `retry after ${Math.ceil(last.retryAfterMs)} ms`,
      last.cause instanceof Error && last.cause.message,
    ];
    super(facts.filter(Boolean).join(", "), last.cause === undefined ? {} : { cause: last.cause });
    this.outcome = outcome;
    this.operationId = operationId;
    this.attempts = attempts;
    this.code = last.code;
    this.retryAfterMs = last.retryAfterMs || undefined;
    this.response = last.response;
  }
}
