// Binance's streams.
import { Link } from "./link";

export class Streams {
  readonly link: Link;
  private readonly listeners = new Map<string, (data: never) => void>();

  constructor(path: string) {
    this.link = new Link({
      path,
      probe: () => this.link.call("LIST_SUBSCRIPTIONS"),
      onEvent: (message) => {
        const { stream, data } = message as { stream: string; data: never };
        this.listeners.get(stream)?.(data);
      },
    });
  }

  /** One listener a stream, until `over` is aborted. */
  async subscribe(stream: string, over: AbortSignal, listener: (data: never) => void): Promise<void> {
    over.throwIfAborted();
    this.listeners.set(stream, listener);
    over.addEventListener("abort", () => {
      if (this.listeners.get(stream) !== listener) return;
      this.listeners.delete(stream);
      this.link.call("UNSUBSCRIBE", [stream]).catch(() => undefined); // a lost connection has no subscriptions
    });
    await this.link.call("SUBSCRIBE", [stream]);
  }
}

export const spotStreams = new Streams("/stream");
export const futuresStreams = new Streams("/market/stream");
