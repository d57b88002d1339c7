import { readFileSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { type Clock, FalajError } from "../src/index.js";

export interface Scenario {
  name: string;
  call: {
    method: string;
    key?: string;
    id?: string;
    deadline?: number;
    attempts?: number;
    random?: number;
    repeatable?: boolean;
    stream?: boolean;
  };
  steps: { at: number; ask?: boolean; answer: string; headers?: Record<string, string> }[];
  want: { outcome?: string; code?: string; status?: number; at?: number; retryAfter?: number };
}

export interface Burst {
  name: string;
  limit: { rate: number; seconds: number; burst: number; slots?: number; window?: boolean };
  calls: number;
  clients?: number;
  weight?: number;
  latency?: number;
  names?: boolean;
  refusals: number;
  within: number;
}

/** The table that the Go client's tests read too. */
export const table: {
  answers: Record<
    string,
    { status?: number; headers?: Record<string, string>; body?: object; lost?: boolean; silent?: boolean }
  >;
  scenarios: Scenario[];
  bursts: Burst[];
} = JSON.parse(readFileSync("../testdata/scenarios.json", "utf8"));

/** A clock that jumps to its next timer whenever nothing else is left to do. */
export class FakeClock implements Clock {
  elapsed = 0;
  readonly timers = new Set<{ at: number; fire: () => void }>();

  now(): number {
    return Date.UTC(2000, 0, 1) + this.elapsed;
  }

  after(ms: number, fire: () => void): () => void {
    const timer = { at: this.elapsed + Math.ceil(ms), fire };
    this.timers.add(timer);
    return () => this.timers.delete(timer);
  }

  sleep(ms: number): Promise<void> {
    return new Promise((resolve) => this.after(ms, resolve));
  }

  async run<T>(work: Promise<T>): Promise<T> {
    let done = false;
    const finish = () => {
      done = true;
    };
    work.then(finish, finish);
    for (await setImmediate(); !done; await setImmediate()) {
      const next = [...this.timers].reduce((first, timer) => (timer.at < first.at ? timer : first));
      this.timers.delete(next);
      this.elapsed = next.at;
      next.fire();
    }
    return work;
  }
}

export function ended(call: Promise<Response>): Promise<string> {
  return call.then(
    (response) => `${response.status}`,
    (error: Error) => (error instanceof FalajError ? `${error.outcome} ${error.code}` : error.name),
  );
}

/** One limit as the gateway counts and reports it, 2 ms away. */
export function limiter(
  clock: FakeClock,
  { limit, weight = 1, latency = 0 }: Pick<Burst, "limit" | "weight" | "latency">,
  name = "reads",
) {
  const period = limit.seconds * 1000;
  let [units, at, busy] = [limit.burst, 0, 0];
  const until = (wanted: number) =>
    Math.ceil((limit.window ? period - (at % period) : ((wanted - units) * period) / limit.rate) / 1000);
  const gateway = {
    refusals: 0,
    async fetch(): Promise<Response> {
      await clock.sleep(2);
      const windows = Math.floor(clock.elapsed / period) - Math.floor(at / period);
      units = Math.min(limit.burst, units + limit.rate * (limit.window ? windows : (clock.elapsed - at) / period));
      at = clock.elapsed;
      const headers = new Headers();
      if (units + 1e-9 < weight) {
        headers.set("Falaj-Reason", "rate_limited");
        headers.set("Retry-After", `${until(weight)}`);
      } else if (busy === limit.slots) {
        headers.set("Falaj-Reason", "concurrency_limited");
      } else {
        units -= weight;
        busy++;
      }
      const left = Math.floor(units + 1e-9);
      headers.set("RateLimit-Policy", `"${name}";q=${limit.rate};w=${limit.seconds};falaj-burst=${limit.burst}`);
      headers.set("RateLimit", `"${name}";r=${left};t=${until(left + 1)}`);
      if (limit.slots) {
        headers.append("RateLimit-Policy", `"${name}.slots";q=${limit.slots};qu="concurrent-requests"`);
        headers.append("RateLimit", `"${name}.slots";r=${limit.slots - busy}`);
      }
      const refused = headers.has("Falaj-Reason");
      if (refused) {
        gateway.refusals++;
      } else {
        await clock.sleep(latency);
        busy--;
      }
      await clock.sleep(2);
      return new Response(null, { status: refused ? 429 : 200, headers });
    },
  };
  return gateway;
}
