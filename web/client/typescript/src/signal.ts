/** Calls a function that `follow` returned, once an object is no longer in use. */
export const unfollowLater = new FinalizationRegistry<() => void>((unfollow) => unfollow());
const followers = new WeakMap<AbortSignal, Set<AbortController>>();

/** Passes a signal's abort on. However many calls share the signal, it gets one listener. */
export function follow(signal: AbortSignal | null | undefined, follower: AbortController): () => void {
  if (signal?.aborted) {
    follower.abort(signal.reason);
  }
  if (!signal || signal.aborted) {
    return () => {};
  }
  const all = followers.get(signal) ?? listenTo(signal);
  all.add(follower);
  return () => all.delete(follower);
}

function listenTo(signal: AbortSignal): Set<AbortController> {
  const all = new Set<AbortController>();
  followers.set(signal, all);
  signal.addEventListener("abort", () => {
    for (const follower of all) {
      follower.abort(signal.reason);
    }
  });
  return all;
}
