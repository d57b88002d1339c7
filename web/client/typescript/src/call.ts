import { afterBody, keep } from "./body.js";
import { FalajError, type Findings, type Outcome } from "./error.js";
import { credentialHeaders, keyHeader, operationHeader, reasonHeader, retryAfterMs, unquoted } from "./headers.js";
import type { CallInit, Options } from "./options.js";
import { type Pacer, Turn } from "./pacer.js";
import { follow, unfollowLater } from "./signal.js";

const firstBackoffMs = 500;
const longestBackoffMs = 8000;
/** Bounds the jitter that is added to a Retry-After. */
const longestSpreadMs = 5000;

/**
 * What a call does next. `send` and `ask` come after a wait, and only while attempts remain. `poll`
 * is `ask` with no attempt needed, and `collect` is `send` with no wait.
 */
type Step = "giveUp" | "deliver" | "send" | "ask" | "poll" | "collect";

interface Operation {
  id?: string;
  state?: string;
  protected?: boolean;
  may_resend?: boolean;
  answer_kept?: boolean;
}

/** Node 18 has no global `crypto`. */
function newKey(): string {
  const words =
    globalThis.crypto?.getRandomValues(new Uint32Array(4)) ?? [0, 0, 0, 0].map(() => (Math.random() * 2 ** 32) >>> 0);
  return Array.from(words, (word) => word.toString(16).padStart(8, "0")).join("");
}

/** One request through all its attempts. */
export class Call {
  private readonly request: Request;
  private readonly callers: AbortSignal | null | undefined;
  private readonly stop = new AbortController();
  private readonly deadline: number;
  private readonly streamed: boolean;
  private body: Blob | ArrayBuffer | undefined;

  /** Undefined for a read. */
  private key: string | undefined;
  private repeatable: boolean;
  /** Set by an unknown outcome. */
  private mayHaveRun = false;
  /** Set by the gateway's word on the key. */
  private isProtected = false;
  private completed = false;
  private attempts = 0;
  private waits = 0;
  private last: Findings = {};

  constructor(
    private readonly settings: Required<Options>,
    private readonly pacer: Pacer,
    input: string | URL | Request,
    private readonly init: CallInit,
  ) {
    this.request = new Request(input, { ...init, signal: null });
    this.callers = init.signal === undefined && input instanceof Request ? input.signal : init.signal;
    this.deadline = settings.clock.now() + (init.deadlineMs ?? settings.deadlineMs);
    this.streamed = init.body instanceof ReadableStream || Symbol.asyncIterator in Object(init.body);
    this.key =
      this.request.headers.get(keyHeader) ||
      (["GET", "HEAD", "OPTIONS"].includes(this.request.method) ? undefined : newKey());
    this.repeatable = !this.key || settings.repeatable(this.request);
  }

  async run(): Promise<Response> {
    const { clock } = this.settings;
    const stopTimer = clock.after(this.deadline - clock.now(), () =>
      this.stop.abort(new DOMException("the deadline passed", "TimeoutError")),
    );
    const unfollow = follow(this.callers, this.stop);
    try {
      if (this.request.body && !this.streamed) {
        // A form gets a new boundary each time that it is encoded, and would pass for another request.
        this.body = this.init.body instanceof Blob ? this.init.body : await this.request.arrayBuffer();
      }
      const response = await this.attempt();
      if (response) {
        unfollowLater.register(response.body ?? response, unfollow); // The signal may yet abort the body.
        return response;
      }
    } finally {
      stopTimer();
    }
    unfollow();
    const outcome = this.outcome();
    if (outcome === "failed" && this.callers?.aborted) {
      throw this.callers.reason;
    }
    throw new FalajError(outcome, this.key && unquoted(this.key), this.attempts, this.last);
  }

  private async attempt(): Promise<Response | undefined> {
    for (let next = await this.send(); next !== "deliver"; ) {
      const sends = next === "send" || next === "collect";
      const spent = next !== "poll" && this.attempts >= this.settings.attempts;
      if (next === "giveUp" || spent || (sends && this.streamed) || (next !== "collect" && !(await this.wait()))) {
        return undefined;
      }
      next = await (sends ? this.send() : this.ask());
    }
    return this.last.response;
  }

  private outcome(): Outcome {
    if (this.completed) {
      return "completed";
    }
    if (!this.mayHaveRun) {
      return "failed";
    }
    return this.isProtected ? "pending" : "unknown";
  }

  /** Returns false, at once, if the wait would pass the deadline. */
  private async wait(): Promise<boolean> {
    const { clock, random } = this.settings;
    const { signal } = this.stop;
    const told = this.last.retryAfterMs;
    const least = told || Math.min(firstBackoffMs * 2 ** this.waits, longestBackoffMs) / 2;
    const spread = told ? Math.min(told / 5, longestSpreadMs) : least;
    const left = this.deadline - clock.now();
    this.waits++;
    if (least >= left || signal.aborted) {
      return false;
    }
    await new Promise<void>((resolve) => {
      const wake = () => {
        stopTimer();
        signal.removeEventListener("abort", wake);
        resolve();
      };
      const stopTimer = clock.after(least + random() * Math.min(spread, (left - least) / 2), wake);
      signal.addEventListener("abort", wake);
    });
    Object.assign(this.last, signal.aborted ? { cause: signal.reason } : { retryAfterMs: 0 });
    return !signal.aborted;
  }

  private async send(): Promise<Step> {
    const { signal } = this.stop;
    const turn = await this.pacer.turn(this.request, this.deadline, signal);
    if (!(turn instanceof Turn)) {
      Object.assign(this.last, turn);
      return "giveUp";
    }
    if (turn.paid && !this.key) {
      // Each attempt of a paid read would be charged.
      this.key = newKey();
      this.repeatable = false;
    }
    const headers = new Headers(this.request.headers);
    if (this.key) {
      headers.set(keyHeader, this.key);
    }
    this.attempts++;
    let response: Response;
    try {
      response = await this.settings.fetch(this.request, { ...this.init, headers, signal, body: this.body });
    } catch (cause) {
      turn.end();
      this.last = { cause };
      return this.lost();
    }
    turn.answered(response);
    const { clock } = this.settings;
    this.last = {
      code: response.headers.get(reasonHeader) ?? undefined,
      retryAfterMs: retryAfterMs(response.headers, clock.now()),
    };
    const next = this.judge(response);
    this.last.response = afterBody(response, () => turn.end());
    if (next !== "deliver") {
      this.last.response = await keep(this.last.response, clock);
    }
    return next;
  }

  /** Follows an attempt whose outcome is not known. */
  private lost(): Step {
    this.mayHaveRun ||= !!this.key || !this.repeatable;
    if (this.repeatable) {
      return "send";
    }
    return this.key ? "poll" : "giveUp";
  }

  private judge({ status, headers, redirected }: Response): Step {
    const { code } = this.last;
    const advice = headers.get("X-Should-Retry");
    if (headers.has(operationHeader)) {
      this.repeatable = false;
      this.isProtected = !!this.key;
    }
    // After a redirect, a refusal is of another request, and the write itself may have run.
    if (status < 400 || (redirected && !this.repeatable)) {
      return "deliver";
    }
    if (code === "operation_completed") {
      this.completed = true;
      return "giveUp";
    }
    if (code === "operation_uncertain" || code === "operation_in_progress") {
      this.mayHaveRun = this.isProtected = true;
      return code === "operation_uncertain" ? "giveUp" : "poll";
    }
    if (code && (status === 429 || status === 503)) {
      // The gateway sent nothing on. A rate that names no wait will never have room.
      return advice === "false" || (code === "rate_limited" && !headers.has("Retry-After")) ? "giveUp" : "send";
    }
    if (code === "response_too_large") {
      this.lost();
      return "giveUp";
    }
    const unanswered = status >= 502 && status <= 504;
    if (unanswered && (code || (!this.repeatable && !headers.has("Falaj-Request-Id")))) {
      // The gateway, or a proxy before it, speaks in the API's place.
      const next = this.lost();
      return advice === "false" ? "giveUp" : next;
    }
    if (code) {
      return this.mayHaveRun ? "giveUp" : "deliver"; // This refusal says nothing of an earlier attempt.
    }
    if (
      this.repeatable &&
      advice !== "false" &&
      (advice === "true" || unanswered || [408, 429, 500].includes(status))
    ) {
      return status >= 500 ? this.lost() : "send";
    }
    return "deliver";
  }

  /** Finds out what became of a write. */
  private async ask(): Promise<Step> {
    const id = unquoted(this.key ?? "");
    let response: Response;
    try {
      response = await keep(await this.question(id), this.settings.clock);
    } catch (cause) {
      this.attempts++;
      this.last.cause = cause;
      return "ask";
    }
    if (response.status === 429 || response.status >= 500) {
      this.attempts++;
      this.last.retryAfterMs = retryAfterMs(response.headers, this.settings.clock.now());
      return "ask";
    }
    const found: Operation = (await response.json().catch(() => null)) ?? {}; // What cannot be read is no evidence.
    const known = response.status === 200 && found.id === id;
    if (known || response.headers.get(reasonHeader) === "operation_not_found") {
      this.isProtected = found.protected === true;
    }
    if (!this.isProtected) {
      return "giveUp";
    }
    if (!known || found.answer_kept) {
      return "collect";
    }
    if (found.may_resend) {
      this.mayHaveRun = false;
      return "collect";
    }
    if (found.state === "reserved") {
      this.last.code = "operation_in_progress";
      return "poll";
    }
    this.completed = found.state === "settled" || found.state === "released";
    this.last.code = this.completed ? "operation_completed" : "operation_uncertain";
    return "giveUp";
  }

  private question(id: string): Promise<Response> {
    const { url, method, credentials, headers: all } = this.request;
    const about = new URLSearchParams({ method, path: new URL(url).pathname });
    const headers = credentialHeaders
      .filter((name) => all.has(name))
      .map((name): [string, string] => [name, all.get(name) ?? ""]);
    const init: RequestInit = {
      ...this.init,
      method: "GET",
      body: null,
      headers,
      credentials,
      integrity: "",
      redirect: "manual",
      signal: this.stop.signal,
    };
    return this.settings.fetch(new URL(`/.falaj/operations/${encodeURIComponent(id)}?${about}`, url), init);
  }
}
