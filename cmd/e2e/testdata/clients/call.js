// Calls the gateway in one of several ways, and prints what came of it.
const [kind, url, key] = process.argv.slice(2);
const headers = { "X-API-Key": key };

const calls = {
  async got() {
    const { got } = await import("got");
    return (await got(url, { headers, throwHttpErrors: false })).statusCode;
  },
  async fields() {
    const { parseList } = await import("structured-headers");
    const answer = await fetch(url, { headers });
    const read = (field) => parseList(answer.headers.get(field)).map(([name, parameters]) => [name, Object.fromEntries(parameters)]);
    return JSON.stringify([read("RateLimit-Policy"), read("RateLimit")]);
  },
  async write() {
    const { createFetch } = await import("falaj-client");
    return createFetch()(url, { method: "POST", headers, body: "Hello" }).then(
      (answer) => answer.text(),
      (error) => error.outcome,
    );
  },
  async burst() {
    const api = (await import("falaj-client")).createFetch();
    const began = performance.now();
    await Promise.all(Array.from({ length: 500 }, async (_, i) => (await api(url + i, { headers })).text()));
    return `${Math.round(performance.now() - began)}ms`;
  },
};

console.log(String(await calls[kind]()));
