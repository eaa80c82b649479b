import { signal } from "@preact/signals";

/** From best to worst. */
export const linkStates = ["unused", "live", "stale", "connecting", "disconnected"] as const;
export type LinkState = (typeof linkStates)[number];

/** The venue said no, or was not asked. The code is Binance's, which is negative, or else the HTTP status. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly code?: number,
  ) {
    super(message);
  }
}

/** The venue may have carried the request out. */
export class NoAnswer extends Error {
  constructor(message = "The venue did not answer.") {
    super(message);
  }
}

interface Failure {
  code: number;
  msg: string;
}

interface Answer extends Partial<Failure> {
  id?: number | null;
  result?: unknown;
  error?: Failure;
}

interface Call {
  sent: number;
  resolve(result: unknown): void;
  reject(failure: Refusal | NoAnswer): void;
}

interface LinkOptions {
  path: string;
  /** Sends something that is answered. */
  probe(): Promise<unknown>;
  /** Takes each message that answers no call. */
  onEvent?(message: unknown): void;
}

const probeAfterMs = 1500;
const staleAfterMs = 4000;
const giveUpAfterMs = 10_000;
const longestRetryMs = 2000;
const fateUnknown = -1007;

function failureOf({ code, msg = "" }: Partial<Failure>): Refusal | NoAnswer {
  return code === fateUnknown ? new NoAnswer() : new Refusal(msg, code);
}

/** A WebSocket to the venue, with numbered calls. It notices silence, and keeps connecting again. */
export class Link {
  readonly state = signal<LinkState>("unused");
  /** Changes whenever messages may have been missed, so that an effect which reads it starts over. 0 while closed. */
  readonly epoch = signal(0);

  private socket?: WebSocket;
  private readonly calls = new Map<number, Call>();
  private lastId = 0;
  private lastEpoch = 0;
  private heardAt = 0;
  private probedAt = 0;
  private failures = 0;

  constructor(private readonly options: LinkOptions) {}

  /** Connects, unless it has been opened before. */
  open(): void {
    if (this.state.peek() !== "unused") return;
    this.state.value = "connecting";
    this.connect();
    setInterval(() => this.watch(), 500);
  }

  call(method: string, params?: object): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (this.socket?.readyState !== WebSocket.OPEN) throw new Refusal("Not connected. Nothing was sent.");
      this.calls.set(++this.lastId, { sent: performance.now(), resolve, reject });
      this.socket.send(JSON.stringify({ id: this.lastId, method, params }));
    });
  }

  /** Changes to a new connection, so as not to read what is on its way in this one. */
  renew(): void {
    if (!this.socket) return;
    this.close();
    this.connect();
  }

  private connect(): void {
    // By the query, a demo or a sandbox spares the page the faults that are meant for bots.
    const socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}${this.options.path}?client=page`);
    this.socket = socket;
    this.heardAt = performance.now();
    socket.onopen = () => {
      this.failures = 0;
      this.hear();
      this.epoch.value = ++this.lastEpoch;
    };
    socket.onmessage = ({ data }: MessageEvent<string>) => {
      this.hear();
      this.take(JSON.parse(data) as Answer);
    };
    socket.onclose = () => this.drop();
  }

  private hear(): void {
    this.heardAt = performance.now();
    const wasStale = this.state.peek() === "stale";
    this.state.value = "live";
    if (wasStale) this.epoch.value = ++this.lastEpoch;
  }

  private take(message: Answer): void {
    if (typeof message.id !== "number") {
      this.options.onEvent?.(message);
      return;
    }
    const call = this.calls.get(message.id);
    this.calls.delete(message.id);
    if ("result" in message) call?.resolve(message.result);
    else call?.reject(failureOf(message.error ?? message));
  }

  private watch(): void {
    const now = performance.now();
    for (const [id, call] of this.calls) {
      if (now - call.sent < giveUpAfterMs) continue;
      this.calls.delete(id);
      call.reject(new NoAnswer());
    }
    if (!this.socket) return;

    // A hidden tab's timers are slow, so silence counts only from a probe that it did send.
    if (this.probedAt <= this.heardAt) {
      if (now - this.heardAt < probeAfterMs) return;
      this.probedAt = now;
      this.options.probe().catch(() => undefined);
    } else if (now - this.probedAt > giveUpAfterMs) {
      this.drop();
    } else if (now - this.probedAt > staleAfterMs - probeAfterMs && this.state.peek() === "live") {
      this.state.value = "stale";
    }
  }

  private drop(): void {
    this.close();
    this.state.value = "disconnected";
    setTimeout(() => this.connect(), Math.min(250 * 2 ** this.failures++, longestRetryMs));
  }

  private close(): void {
    if (!this.socket) return;
    this.socket.onopen = this.socket.onmessage = this.socket.onclose = null;
    this.socket.close();
    this.socket = undefined;
    for (const call of this.calls.values()) call.reject(new NoAnswer());
    this.calls.clear();
    this.epoch.value = 0;
  }
}
