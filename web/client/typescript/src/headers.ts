export const keyHeader = "Idempotency-Key";
export const reasonHeader = "Falaj-Reason";
export const operationHeader = "Falaj-Operation-Id";

/** The headers by which the gateway tells callers apart. */
export const credentialHeaders = ["Authorization", "X-API-Key", "Cookie", "Falaj-Tenant"];

export const maxLimits = 256;
const longestWaitMs = 10 * 365 * 24 * 3_600_000;

/** Date.parse alone finds a date in almost anything, and reads one with no zone as local time. */
function httpDate(value: string | null): number {
  return value && /^[A-Z][a-z]+,? .+ \d\d:\d\d:\d\d /.test(value)
    ? Date.parse(value.replace(/( GMT)?$/, " GMT"))
    : Number.NaN;
}

/**
 * Zero for a header that is absent, malformed or past. A date is read against the answer's own,
 * since the two clocks may differ.
 */
export function retryAfterMs(headers: Headers, now: number): number {
  const value = headers.get("Retry-After") ?? "";
  const wait = /^\d+$/.test(value) ? Number(value) * 1000 : httpDate(value) - (httpDate(headers.get("Date")) || now);
  return wait > 0 ? Math.min(wait, longestWaitMs) : 0;
}

/** The id in an Idempotency-Key, which may be a quoted string. */
export function unquoted(key: string): string {
  return /^".*"$/.test(key) ? key.slice(1, -1).replace(/\\(["\\])/g, "$1") : key;
}

/** What an answer says of one limit. Times are zero where not stated. */
export interface Reading {
  name: string;
  slots: boolean;
  quota: number;
  windowMs: number;
  burst: number;
  remaining: number;
  resetMs: number;
}

function members(field: string | null): Map<string, string> {
  const found = [...(field ?? "").matchAll(/"([^"]*)"((?:; *[a-z*][a-z0-9_.*-]*(?:=(?:"[^"]*"|[^;,]*))?)*)/g)];
  return new Map(found.slice(0, maxLimits).map(([, name = "", parameters = ""]) => [name, parameters]));
}

function numbers(parameters = ""): Partial<Record<string, number>> {
  return Object.fromEntries(
    [...parameters.matchAll(/; *([a-z-]+)=(\d{1,15})\b/g)].map(([, name, value]) => [name, Number(value)]),
  );
}

/**
 * The limits to pace by. Waiting does not help with a quota or a limit of zero, and a limit by
 * field is another allowance for each value.
 */
export function readLimits(headers: Headers): Reading[] {
  const standings = members(headers.get("RateLimit"));
  return [...members(headers.get("RateLimit-Policy"))].flatMap(([name, parameters]) => {
    const { q: quota, w = 0, "falaj-burst": burst } = numbers(parameters);
    const { r: remaining, t = 0 } = numbers(standings.get(name));
    const slots = parameters.includes('qu="concurrent-requests"');
    const otherUnit = !slots && parameters.includes("qu=");
    if (remaining === undefined || !quota || otherUnit || name === "plan.quota" || `${name}.`.includes(".field.")) {
      return [];
    }
    return { name, slots, quota, windowMs: w * 1000, burst: burst || quota, remaining, resetMs: t * 1000 };
  });
}
