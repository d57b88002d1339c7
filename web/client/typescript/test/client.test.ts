import assert from "node:assert/strict";
import { test } from "node:test";
import { type CallInit, createFetch, FalajError } from "../src/index.js";
import { ended, FakeClock, limiter, type Scenario, table } from "./rig.js";

const origin = "http://127.0.0.1";

async function play({ call, steps, want }: Scenario): Promise<void> {
  const clock = new FakeClock();
  const text = call.method === "GET" ? "" : "مرحبًا";
  const seen: unknown[] = [];
  const answers: Response[] = [];
  let id = call.id;
  const fetch = async (input: string | URL | Request, init?: RequestInit) => {
    const request = new Request(input, init);
    const key = request.headers.get("Idempotency-Key");
    id ??= key ?? undefined;
    const step = steps[seen.length];
    seen.push([
      clock.elapsed,
      request.method,
      request.url,
      request.headers.get("X-API-Key"),
      key,
      await request.text(),
    ]);
    const answer = table.answers[step?.answer ?? "ok"];
    if (answer?.silent) {
      await new Promise((resolve) => init?.signal?.addEventListener("abort", resolve));
    }
    if (!answer?.status) {
      throw new TypeError("fetch failed");
    }
    const filled = (value: object) => JSON.stringify(value).replaceAll('"$id"', JSON.stringify(id));
    const headers = JSON.parse(filled({ ...answer.headers, ...step?.headers }));
    const response = new Response(filled(answer.body ?? {}), { status: answer.status, headers });
    answers.push(response);
    return response;
  };
  const api = createFetch({
    fetch,
    clock,
    deadlineMs: call.deadline,
    attempts: call.attempts,
    random: () => call.random ?? 0.5,
    repeatable: () => !!call.repeatable,
  });
  const url = `${origin}/v1/a%2Fb?secret=1`;
  const init = {
    method: call.method,
    headers: { "X-API-Key": "key", ...(call.key && { "Idempotency-Key": call.key }) },
    body: call.stream ? new Response(text).body : text || null,
    duplex: "half",
  };
  const result: unknown = await clock.run(api(url, init)).catch((error) => error);

  assert(result instanceof FalajError || result instanceof Response, String(result));
  const got =
    result instanceof Response
      ? { status: result.status }
      : {
          outcome: result.outcome,
          code: result.code,
          status: result.response?.status,
          retryAfter: result.retryAfterMs,
        };
  assert.deepEqual(JSON.parse(JSON.stringify({ ...got, at: clock.elapsed })), { at: steps.at(-1)?.at, ...want });
  assert.equal(id !== undefined, call.method !== "GET" || !!call.key);
  assert.equal(result instanceof FalajError ? result.operationId : id, id);
  const question = `${origin}/.falaj/operations/${encodeURIComponent(id ?? "")}?method=${call.method}&path=%2Fv1%2Fa%252Fb`;
  assert.deepEqual(
    seen,
    steps.map(({ at, ask }) =>
      ask ? [at, "GET", question, "key", null, ""] : [at, call.method, url, "key", call.key ?? id ?? null, text],
    ),
  );
  assert(
    answers.every((answer) => answer === result || answer.bodyUsed),
    "an answer was left unread",
  );
  assert.equal(clock.timers.size, 0);
}

for (const scenario of table.scenarios) {
  test(scenario.name, () => play(scenario));
}

for (const burst of table.bursts) {
  test(burst.name, async () => {
    const clock = new FakeClock();
    const gateway = limiter(clock, burst);
    const clients = Array.from({ length: burst.clients ?? 1 }, () =>
      createFetch({ fetch: gateway.fetch, clock, random: () => 0.5 }),
    );
    const calls = Array.from({ length: burst.calls }, (_, i) => {
      const id = burst.names ? `${i}`.replace(/\d/g, (digit) => "abcdefghij".charAt(Number(digit))) : i;
      return clients[i % clients.length]?.(`${origin}/items/${id}`);
    });
    const answers = await clock.run(Promise.all(calls));
    assert(answers.every((answer) => answer?.ok));
    assert(
      gateway.refusals <= burst.refusals && clock.elapsed <= burst.within,
      `${gateway.refusals} refusals in ${clock.elapsed} ms`,
    );
  });
}

test("a queue holds up only its own", async () => {
  const clock = new FakeClock();
  const slow = { limit: { rate: 1, seconds: 60, burst: 1 } };
  const gateways = new Map([
    ["a /reports", limiter(clock, slow, "slow")],
    ["b /reports", limiter(clock, slow, "slow")],
    ["a /items", limiter(clock, { limit: { rate: 50, seconds: 1, burst: 50 } })],
  ]);
  const fetch = (input: string | URL | Request, init?: RequestInit) => {
    const { headers, url } = new Request(input, init);
    return gateways.get(`${headers.get("X-API-Key")} ${new URL(url).pathname}`)?.fetch() ?? assert.fail(url);
  };
  const api = createFetch({ fetch, clock, maxQueue: 1 });
  const call = (key: string, path: string, init?: CallInit) =>
    ended(api(origin + path, { headers: { "X-API-Key": key }, ...init }));
  const cancel = new AbortController();

  assert.equal(await clock.run(call("a", "/reports")), "200");
  const waiting = call("a", "/reports", { signal: cancel.signal });
  assert.deepEqual(
    await clock.run(
      Promise.all([call("a", "/items"), call("b", "/reports"), call("a", "/reports", { deadlineMs: 600_000 })]),
    ),
    ["200", "200", "failed queue_full"],
  );
  cancel.abort();
  assert.equal(await waiting, "AbortError");
  assert.equal(await call("a", "/reports", { deadlineMs: 30_000 }), "failed rate_limited");
  assert.equal(clock.elapsed, 8);
  assert.equal(clock.timers.size, 0);
});

test("a form is the same bytes in every attempt, and so is a Request", async () => {
  const form = new FormData();
  form.set("to", "مريم");
  for (const [input, init] of [
    [origin, { method: "POST", body: form }],
    [new Request(origin, { method: "POST", body: form })],
  ] as const) {
    const clock = new FakeClock();
    const sent: string[] = [];
    const fetch = async (...given: [string | URL | Request, RequestInit?]) => {
      const request = new Request(...given);
      sent.push(`${request.headers.get("Content-Type")} ${await request.text()}`);
      return new Response(null, sent.length === 1 ? table.answers.concurrency_limited : {});
    };
    await clock.run(createFetch({ fetch, clock })(input, init));
    assert.match(sent[0] ?? "", /boundary=.*مريم/s);
    assert.deepEqual(sent, [sent[0], sent[0]]);
  }
});

test("a refusal after a redirect does not repeat the write", async () => {
  const refusal = Object.defineProperty(new Response(null, table.answers.concurrency_limited), "redirected", {
    value: true,
  });
  assert.equal(await createFetch({ fetch: async () => refusal })(origin, { method: "POST" }), refusal);
});

test("an aborted write reports its outcome", async () => {
  const cancel = new AbortController();
  const fetch = async () => {
    cancel.abort();
    throw cancel.signal.reason;
  };
  await assert.rejects(createFetch({ fetch })(origin, { method: "POST", signal: cancel.signal }), {
    outcome: "unknown",
    attempts: 1,
  });
});

test("an event stream holds its slot until it ends", async () => {
  const clock = new FakeClock();
  const headers = {
    "Content-Type": "text/event-stream",
    "RateLimit-Policy": '"s";q=1;qu="concurrent-requests"',
    RateLimit: '"s";r=0',
  };
  const api = createFetch({ clock, fetch: async () => new Response(new ReadableStream(), { headers }) });
  const first = await api(origin);
  clock.after(5000, () => first.body?.cancel());
  await clock.run(api(origin));
  assert.equal(clock.elapsed, 5000);
});

test("a setting that cannot work is named", () => {
  assert.throws(() => createFetch({ attempts: 0 }), /attempts is 0/);
});
