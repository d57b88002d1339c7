// Compiles only if the packed client has its types.
import { createFetch, FalajError, type Outcome } from "falaj-client";

export const api: typeof fetch = createFetch({ attempts: 2 });
export const outcome = (error: unknown): Outcome | false => error instanceof FalajError && error.outcome;
// @ts-expect-error A deadline is a number.
createFetch({ deadlineMs: "soon" });
