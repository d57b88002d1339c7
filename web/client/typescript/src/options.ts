/** Time, in milliseconds since the Unix epoch. */
export interface Clock {
  now(): number;
  /** Runs `then` after a wait, unless the returned function is called first. */
  after(ms: number, then: () => void): () => void;
}

export interface Options {
  /** Sends each attempt, and must not retry. The default is the global `fetch`. */
  fetch?: typeof fetch;
  /** Bounds a call, queueing and all attempts included, until its answer begins. The default is two minutes. */
  deadlineMs?: number;
  /** The most times that a request is sent. The default is 3. */
  attempts?: number;
  /** The most calls that may wait for one credential's limits. One more fails at once. The default is 10,000. */
  maxQueue?: number;
  /**
   * Picks the writes that you know to be harmless to send twice, such as a search by POST, or one
   * that the API itself runs once for a key. They are retried as reads are.
   */
  repeatable?: (request: Request) => boolean;
  /** Replaces real time, for tests. */
  clock?: Clock;
  /** Replaces `Math.random` as the source of jitter, for tests. */
  random?: () => number;
}

/** What `fetch` takes, and a deadline for this call alone. */
export interface CallInit extends RequestInit {
  deadlineMs?: number;
}

/** A timer set for longer than this fires at once. */
const longestTimerMs = 2 ** 31 - 1;

export function withDefaults(options: Options): Required<Options> {
  for (const name of ["deadlineMs", "attempts", "maxQueue"] as const) {
    checkPositive(name, options[name]);
  }
  const send = options.fetch;
  return {
    fetch: (input, init) => (send ?? fetch)(input, init), // Browsers refuse a fetch that is called as a method.
    deadlineMs: options.deadlineMs ?? 120_000,
    attempts: options.attempts ?? 3,
    maxQueue: options.maxQueue ?? 10_000,
    repeatable: options.repeatable ?? (() => false),
    random: options.random ?? Math.random,
    clock: options.clock ?? {
      now: () => performance.timeOrigin + performance.now(),
      after(ms, then) {
        const timer = setTimeout(then, Math.min(Math.ceil(ms), longestTimerMs));
        return () => clearTimeout(timer);
      },
    },
  };
}

export function checkPositive(name: string, value: number | undefined): void {
  if (value !== undefined && !(typeof value === "number" && value > 0)) {
    throw new RangeError(`${name} is ${value}: give a number above zero, or leave it out`);
  }
}
