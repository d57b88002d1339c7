import type { Allowance } from "./allowance.js";

const maxLanes = 1024;
const maxSegments = 8;
/** How many names one place in a path may have before the rest are taken for ids. */
const maxSiblings = 32;
const maxSamples = 4;
const idPattern = /^\d+$|^.{7,}\d|\d.{7,}$/;

/** Finds each route's lane, as far as a method and a path show the route. */
export class Lanes<Waiter> {
  private readonly root = new Lane<Waiter>();
  private count = 0;

  /** At the bound, a new route shares the lane of its nearest prefix. */
  of(method: string, path: string): Lane<Waiter> {
    let lane = this.root;
    for (const segment of (method + path).split("/", maxSegments)) {
      const { children } = lane;
      const isId =
        !children.has(segment) && (segment.length > 64 || children.size >= maxSiblings || idPattern.test(segment));
      const name = isId ? "*" : segment;
      if (!children.has(name) && this.count < maxLanes) {
        children.set(name, new Lane());
        this.count++;
      }
      const child = children.get(name);
      if (!child) {
        break;
      }
      lane = child;
    }
    return lane;
  }
}

/** The queue of one route. */
export class Lane<Waiter> {
  readonly children = new Map<string, Lane<Waiter>>();
  readonly queue = new Set<Waiter>();
  limits: Allowance[] = [];
  /** Set once the limits and the weight are known. Until then, calls go one at a time. */
  settled = false;
  samples = 0;
  /** The unanswered turns. */
  flying = 0;
  /** When `flying` last rose from zero, or a turn was answered. */
  busySince = 0;
  lastSent = 0;
  /** Set from when the queue outgrows an allowance until it is empty. */
  crowded = false;
  paid = false;
  weight = 1;

  get cost(): number {
    return this.settled ? this.weight : 1;
  }

  /**
   * Takes how far a call lowered the remainder. Others may have spent meanwhile, so it keeps the
   * least that it has seen, until that is seen twice.
   */
  weigh(drop: number): void {
    this.samples++;
    this.settled = drop <= 1 || (this.samples > 1 && drop === this.weight) || this.samples === maxSamples;
    if (this.samples === 1 || drop < this.weight) {
      this.weight = Math.max(1, drop);
    }
  }

  /** The least wait of a call with so many ahead of it. Their weight is an estimate, and no call is turned away on that. */
  soonest(now: number, ahead: number): number {
    return Math.max(0, ...this.limits.map((limit) => limit.wait(now, ahead, this.cost).ms));
  }

  /**
   * Undefined if the head may go. Otherwise the allowance that it waits for longest, if any, and
   * when to look again, which is zero if only an answer can help.
   */
  obstacle(now: number): { scarce?: Allowance; ms: number } | undefined {
    // A slow first answer must not stop the lane, so each second doubles the calls that go unpaced.
    const busy = now - this.busySince;
    if (!this.settled && this.flying >= 2 ** Math.floor(busy / 1000)) {
      return { ms: 1000 - (busy % 1000) };
    }
    let worst: { scarce: Allowance; ms: number } | undefined;
    for (const limit of this.limits) {
      limit.refill(now);
      this.crowded ||= !limit.reading.slots && this.queue.size * this.cost > limit.units;
      const { ms, fits } = limit.wait(now, 0, this.cost + (this.crowded ? limit.headroom : 0));
      if (!fits && (!worst || ms > worst.ms)) {
        worst = { scarce: limit, ms };
      }
    }
    return worst;
  }
}
