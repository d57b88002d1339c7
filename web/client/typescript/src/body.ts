import type { Clock } from "./options.js";

const maxKeptBytes = 64 * 1024;
const keepTimeoutMs = 1000;

/** Moves an answer into memory, which frees its connection for the next attempt. A body that is long or slow is cut. */
export async function keep(response: Response, clock: Clock): Promise<Response> {
  const reader = response.body?.getReader();
  if (!reader) {
    return response;
  }
  const cut = () => reader.cancel().catch(() => {});
  const stopTimer = clock.after(keepTimeoutMs, cut);
  const parts: Uint8Array<ArrayBuffer>[] = [];
  for (let room = maxKeptBytes; room > 0; ) {
    const part = await reader.read().catch(() => undefined);
    if (!part?.value) {
      break;
    }
    parts.push(part.value.slice(0, room));
    room -= part.value.length;
  }
  stopTimer();
  await cut();
  const kept = new ReadableStream({
    start(controller) {
      for (const part of parts) {
        controller.enqueue(part);
      }
      controller.close();
    },
  });
  return withBody(response, kept);
}

/**
 * Calls done when the gateway has finished with an answer. Only an event stream is followed to its
 * end: other bodies are often left unread, and would hold a slot for ever.
 */
export function afterBody(response: Response, done: () => void): Response {
  if (!response.body || !response.headers.get("Content-Type")?.startsWith("text/event-stream")) {
    done();
    return response;
  }
  const { readable, writable } = new TransformStream();
  response.body.pipeTo(writable).then(done, done);
  return withBody(response, readable);
}

function withBody(response: Response, body: ReadableStream): Response {
  const { url, redirected } = response;
  return Object.defineProperties(new Response(body, response), {
    url: { value: url },
    redirected: { value: redirected },
  });
}
