import { Call } from "./call.js";
import { type CallInit, checkPositive, type Options, withDefaults } from "./options.js";
import { Pacer } from "./pacer.js";

export { FalajError, type Outcome } from "./error.js";
export type { CallInit, Clock, Options } from "./options.js";

/**
 * Returns a `fetch` for an API behind Falaj. It paces calls by the RateLimit headers, and retries
 * what is safe to retry. Share one, since it paces only the calls that it sees.
 *
 * A call resolves to the first answer that is not worth retrying, whatever its status, or rejects
 * with a `FalajError`. An aborted call rejects with the signal's reason, unless a write may have run.
 *
 * A request is a write unless its method is GET, HEAD or OPTIONS and it has no Idempotency-Key. A
 * write without a key is given a random one. A stream given as `body` is sent only once.
 */
export function createFetch(
  options: Options = {},
): (input: string | URL | Request, init?: CallInit) => Promise<Response> {
  const settings = withDefaults(options);
  const pacer = new Pacer(settings.clock, settings.maxQueue);
  return async (input, init = {}) => {
    checkPositive("deadlineMs", init.deadlineMs);
    return new Call(settings, pacer, input, init).run();
  };
}
