import type { Reading } from "./headers.js";

/** A turn's cost to an allowance, and how that stood just before. */
export interface Charge {
  cost: number;
  units: number;
  sent: number;
  flying: number;
  remaining: number;
  /** Undefined unless `remaining` was read before the turn began. */
  askedAt?: number;
}

// After a refusal for slots, a client that holds none waits a little, and takes no more for longer.
const slotPauseMs = 250;
const giveWayForMs = 2000;

/** The local estimate of one of the gateway's limits, which every answer corrects. */
export class Allowance {
  reading: Reading = { name: "", slots: false, quota: 0, windowMs: 0, burst: 0, remaining: 0, resetMs: 0 };
  /** What was left at the moment `at`. For slots, how many this client may use. */
  units = 0;
  /** The cost of the turns not yet answered; for slots, not yet ended. */
  flying = 0;
  /** Set for a window, which gives nothing back before its reset. */
  private stepped = true;
  private at = 0;
  private resetAt = 0;
  private refusedAt = Number.NEGATIVE_INFINITY;
  /** When the turn that brought the reading was sent. */
  private askedAt = 0;
  /** The cost of all turns so far. */
  sent = 0;

  private get perMs(): number {
    return this.stepped ? 0 : this.reading.quota / this.reading.windowMs;
  }

  /**
   * What a crowded lane leaves unspent. Others who share the allowance then show as a falling
   * remainder, before anyone is refused. Of a bucket it is half a second's refill at most.
   */
  get headroom(): number {
    return this.stepped ? 2 * this.flying : Math.min(this.reading.burst, this.perMs * 1000) / 2;
  }

  refill(now: number): void {
    this.units = Math.min(this.reading.burst, this.units + (now - this.at) * this.perMs);
    this.at = now;
  }

  /** The least time until cost fits behind ahead. If it is zero, only an answer can make room unless `fits` is set. */
  wait(now: number, ahead: number, cost: number): { ms: number; fits: boolean } {
    const { slots, burst, quota, windowMs } = this.reading;
    this.refill(now);
    const short = ahead + Math.min(cost, burst) - this.units;
    if (slots && this.flying === 0) {
      const ms = Math.max(0, this.refusedAt + slotPauseMs - now);
      return { ms, fits: ms === 0 };
    }
    if (slots || short < 1e-6) {
      return { ms: 0, fits: !slots || this.flying + 1 <= this.units };
    }
    if (!this.stepped) {
      return { ms: short / this.perMs + 0.001, fits: false };
    }
    // After the reset, one request finds out how much has come back.
    const ms = Math.max(0, this.resetAt - now, (Math.ceil(short / quota) - 1) * windowMs);
    return { ms, fits: ms === 0 && this.flying === 0 };
  }

  spend(weight: number): Charge {
    const { units, sent, flying, askedAt, reading } = this;
    const before = { cost: reading.slots ? 1 : weight, units, sent, flying, askedAt, remaining: reading.remaining };
    this.flying += before.cost;
    if (!this.reading.slots) {
      this.units -= weight;
      this.sent += weight;
    }
    return before;
  }

  /** Takes a limit's terms, and returns true if they are new. */
  adopt(reading: Reading, now: number): boolean {
    const { quota, windowMs, burst, resetMs } = reading;
    this.refill(now);
    const fresh = this.reading.quota !== quota || this.reading.windowMs !== windowMs || this.reading.burst !== burst;
    if (fresh) {
      this.stepped = false;
      this.units = burst;
    }
    // A bucket's next unit is never further off than one interval.
    this.stepped ||= windowMs === 0 || (burst === quota && resetMs / 1000 > Math.ceil(windowMs / 1000 / quota));
    this.reading = reading;
    return fresh;
  }

  /** Applies the adopted reading, which was true at some moment of a turn that took so long. */
  correct(charge: Charge, tookMs: number, now: number): void {
    const { remaining, resetMs, burst, quota } = this.reading;
    // Only a window gives back more at once than its rate could have.
    this.stepped ||=
      charge.askedAt !== undefined &&
      burst === quota &&
      remaining > charge.remaining + 1 + (now - charge.askedAt) * this.perMs;
    const left = remaining + (resetMs > 0 && !this.stepped ? Math.max(0, 1 - resetMs * this.perMs) : 0);
    const later = this.sent - charge.sent - charge.cost;
    const likely = left + tookMs * this.perMs - later;
    // The remainder is rounded down, so an estimate less than a unit above it may be right.
    this.units = Math.max(this.units >= likely + 1 ? likely : this.units, left - later - charge.flying);
    this.resetAt = now + resetMs;
    this.askedAt = now - tookMs;
  }

  /** Gives way to others who hold slots, and takes them back slowly. */
  correctSlots(refused: boolean, now: number): void {
    if (refused && this.reading.remaining === 0) {
      this.units = Math.max(1, Math.min(this.units, this.flying) - 1);
      this.refusedAt = now;
    } else if (this.reading.remaining > 0 && now - this.refusedAt > giveWayForMs) {
      this.units = Math.min(this.reading.quota, this.units + 1 / this.units);
    }
  }
}
