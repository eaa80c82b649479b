// Binance's market streams.
import { Link } from "./link";

const listeners = new Map<string, (data: never) => void>();

export const streamLink: Link = new Link({
  path: "/stream",
  probe: () => streamLink.call("LIST_SUBSCRIPTIONS"),
  onEvent(message) {
    const { stream, data } = message as { stream: string; data: never };
    listeners.get(stream)?.(data);
  },
});

/** One listener a stream, until `over` is aborted. */
export async function subscribe(stream: string, over: AbortSignal, listener: (data: never) => void): Promise<void> {
  over.throwIfAborted();
  listeners.set(stream, listener);
  over.addEventListener("abort", () => {
    if (listeners.get(stream) !== listener) return;
    listeners.delete(stream);
    streamLink.call("UNSUBSCRIBE", [stream]).catch(() => undefined); // a lost connection has no subscriptions
  });
  await streamLink.call("SUBSCRIBE", [stream]);
}
