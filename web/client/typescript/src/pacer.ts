import { Allowance, type Charge } from "./allowance.js";
import type { Findings } from "./error.js";
import { credentialHeaders, maxLimits, operationHeader, type Reading, readLimits, reasonHeader } from "./headers.js";
import { type Lane, Lanes } from "./lane.js";
import type { Clock } from "./options.js";

const maxAccounts = 1024;
/** How long a lane turns calls away before one finds out if its limit was raised. */
const recheckAfterMs = 10_000;

/** One attempt's place in a queue. */
interface Waiter {
  lane: Lane<Waiter>;
  number: number;
  deadline: number;
  decide(result: Turn | Findings): void;
}

/** Holds calls back until the gateway is likely to admit them. */
export class Pacer {
  private readonly accounts = new Map<string, Account>();

  constructor(
    private readonly clock: Clock,
    private readonly maxQueue: number,
  ) {}

  /** Resolves to a turn, which must be ended, or to why there is none. */
  async turn(request: Request, deadline: number, signal: AbortSignal): Promise<Turn | Findings> {
    if (signal.aborted) {
      return { cause: signal.reason };
    }
    const { origin, pathname } = new URL(request.url);
    const account = this.account(
      JSON.stringify([origin, ...credentialHeaders.map((name) => request.headers.get(name))]),
    );
    return new Promise((resolve) => {
      const abandon = () => {
        account.leave(waiter, { cause: signal.reason });
        account.pump();
      };
      const decide = (result: Turn | Findings) => {
        signal.removeEventListener("abort", abandon);
        resolve(result);
      };
      const waiter = { lane: account.lanes.of(request.method, pathname), number: account.issued++, deadline, decide };
      signal.addEventListener("abort", abandon);
      account.enqueue(waiter, this.maxQueue);
    });
  }

  /** Forgets an idle account to make room for a new one. */
  private account(name: string): Account {
    const account = this.accounts.get(name) ?? new Account(this.clock);
    this.accounts.delete(name); // The map's order is then that of last use.
    for (const [other, { queued, open }] of this.accounts) {
      if (this.accounts.size < maxAccounts) {
        break;
      }
      if (queued + open === 0) {
        this.accounts.delete(other);
      }
    }
    this.accounts.set(name, account);
    return account;
  }
}

/** What is known of one credential at one origin. */
class Account {
  readonly lanes = new Lanes<Waiter>();
  readonly allowances = new Map<string, Allowance>();
  issued = 0;
  queued = 0;
  /** The turns that have not ended. */
  open = 0;
  private readonly waiting = new Set<Lane<Waiter>>();
  private stopTimer: (() => void) | undefined;

  constructor(readonly clock: Clock) {}

  enqueue(waiter: Waiter, maxQueue: number): void {
    const { queue } = waiter.lane;
    this.waiting.add(waiter.lane);
    this.queued++;
    queue.add(waiter);
    if (!this.dropIfLate(waiter, this.clock.now(), queue.size - 1)) {
      this.pump();
    }
    if (queue.has(waiter) && this.queued > maxQueue) {
      this.leave(waiter, { code: "queue_full", retryAfterMs: 0 });
    }
  }

  /** Takes a waiter from the queue if its turn cannot come before its deadline. */
  dropIfLate(waiter: Waiter, now: number, ahead: number): boolean {
    const wait = waiter.lane.soonest(now, ahead);
    if (wait === 0 || now + wait < waiter.deadline) {
      return false;
    }
    const recheck = ahead === 0 && now - waiter.lane.lastSent >= recheckAfterMs;
    this.leave(waiter, recheck ? new Turn(this, waiter.lane, now) : { code: "rate_limited", retryAfterMs: wait });
    return true;
  }

  leave(waiter: Waiter, result: Turn | Findings): void {
    const { lane } = waiter;
    lane.queue.delete(waiter);
    this.queued--;
    if (lane.queue.size === 0) {
      this.waiting.delete(lane);
      lane.crowded = false;
    }
    waiter.decide(result);
  }

  /** Starts every turn that may go, oldest first, and sets the timer for the next. */
  pump(): void {
    this.stopTimer?.();
    const now = this.clock.now();
    const lanes = new Set(this.waiting);
    // A lane that waits for an allowance keeps later ones from it, or light calls would starve heavy ones.
    const claimed = new Set<Allowance | undefined>();
    let next = Number.POSITIVE_INFINITY;
    for (let head = oldest(lanes); head; head = oldest(lanes)) {
      const { lane } = head;
      const obstacle = lane.obstacle(now);
      if (this.dropIfLate(head, now, 0)) {
        continue;
      }
      if (lane.limits.some((limit) => claimed.has(limit))) {
        lanes.delete(lane);
      } else if (obstacle) {
        lanes.delete(lane);
        claimed.add(obstacle.scarce);
        next = Math.min(next, obstacle.ms || next);
      } else {
        this.leave(head, new Turn(this, lane, now));
      }
    }
    this.stopTimer = Number.isFinite(next) ? this.clock.after(next, () => this.pump()) : undefined;
  }
}

function oldest(lanes: Set<Lane<Waiter>>): Waiter | undefined {
  let found: Waiter | undefined;
  for (const { queue } of lanes) {
    const [head] = queue;
    if (head && (!found || head.number < found.number)) {
      found = head;
    }
  }
  return found;
}

/** One attempt's share of the allowances. */
export class Turn {
  /** Set if the route has made an operation of a request with no key. */
  readonly paid: boolean;
  private readonly charges: Map<Allowance, Charge>;
  private landed = false;

  constructor(
    private readonly account: Account,
    private readonly lane: Lane<Waiter>,
    private readonly sentAt: number,
  ) {
    this.paid = lane.paid;
    this.charges = new Map(lane.limits.map((limit) => [limit, limit.spend(lane.cost)]));
    if (lane.flying++ === 0) {
      lane.busySince = sentAt;
    }
    lane.lastSent = sentAt;
    account.open++;
  }

  /** Learns from an answer's headers. */
  answered({ status, headers, redirected }: Response): void {
    const { lane, account } = this;
    const now = account.clock.now();
    const code = headers.get(reasonHeader);
    const readings = readLimits(headers);
    const wasSettled = lane.settled;
    lane.paid ||= headers.has(operationHeader);
    if (status === 429 && !code) {
      // These are the API's own numbers.
    } else if (readings.length > 0 && !redirected) {
      this.learn(readings, code, now);
    } else if (status < 400 || (!lane.settled && !code)) {
      lane.limits = [];
      lane.settled = true;
    }
    this.land(now);
    if (lane.settled && !wasSettled) {
      let ahead = 0;
      for (const waiter of lane.queue) {
        ahead += account.dropIfLate(waiter, now, ahead) ? 0 : 1;
      }
    }
    account.pump();
  }

  /** Frees the turn's slots. */
  end(): void {
    this.land(this.account.clock.now());
    for (const limit of this.charges.keys()) {
      limit.flying -= limit.reading.slots ? 1 : 0;
    }
    this.account.open--;
    this.account.pump();
  }

  private learn(readings: Reading[], code: string | null, now: number): void {
    const { lane } = this;
    const known = this.account.allowances;
    let [drop, used, left] = [Infinity, Infinity, Infinity];
    lane.limits = readings.map((reading) => {
      const limit = known.get(reading.name) ?? new Allowance();
      if (known.set(reading.name, limit).size > maxLimits) {
        known.clear();
      }
      const fresh = limit.adopt(reading, now);
      const charge = this.charges.get(limit) ?? { ...limit.spend(1), askedAt: undefined };
      this.charges.set(limit, charge);
      if (reading.slots) {
        limit.correctSlots(code === "concurrency_limited", now);
        return limit;
      }
      if (fresh) {
        limit.units = 0;
        charge.askedAt = undefined;
      }
      const expected = !fresh && charge.units >= reading.remaining + 1;
      const later = limit.sent - charge.sent - charge.cost;
      drop = Math.min(drop, Math.floor(expected ? charge.units : reading.burst) - reading.remaining - later);
      if (charge.flying + later === 0) {
        used = Math.min(used, drop); // No other call of ours blurs it.
      }
      used = Math.min(used, reading.burst - reading.remaining);
      left = Math.min(left, reading.remaining);
      limit.correct(charge, now - this.sentAt, now);
      return limit;
    });
    if (!Number.isFinite(drop)) {
      lane.settled = true;
    } else if (code === "rate_limited" && left >= lane.cost) {
      // It weighs more than was thought.
      lane.settled = false;
      lane.samples = 0;
    } else if (!code && lane.settled) {
      lane.weight = Math.max(1, Math.min(lane.weight, used));
    } else if (!code) {
      lane.weigh(drop);
    }
  }

  private land(now: number): void {
    if (this.landed) {
      return;
    }
    this.landed = true;
    this.lane.flying--;
    this.lane.busySince = now;
    for (const [limit, { cost }] of this.charges) {
      limit.flying -= limit.reading.slots ? 0 : cost;
    }
  }
}
