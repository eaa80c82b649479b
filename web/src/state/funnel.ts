import { batch } from "@preact/signals";
import { forever } from "./follow";

/** More events a second than a person can read, or a page should parse. */
export const floodRate = 200;
const gatherMs = 100;

/** Gathers a stream's events, so that the page is drawn once for many of them, until `over` is aborted. */
export class Funnel<Event> {
  /** Resolves once they come so fast that polling is better. */
  readonly flooded: Promise<unknown>;

  private gathered: Event[] = [];
  private secondBegan = 0;
  private inThisSecond = 0;
  private onFlood?: (value?: unknown) => void;

  constructor(
    private readonly over: AbortSignal,
    private readonly take: (events: Event[]) => void,
  ) {
    this.flooded = Promise.race([new Promise((resolve) => (this.onFlood = resolve)), forever(over)]);
    this.flooded.catch(() => undefined);
  }

  add(event: Event): void {
    if (this.over.aborted) return;
    if (this.gathered.push(event) === 1) setTimeout(() => this.pour(), gatherMs);
    const now = performance.now();
    if (now - this.secondBegan > 1000) [this.secondBegan, this.inThisSecond] = [now, 0];
    if (++this.inThisSecond > floodRate) this.onFlood?.();
  }

  private pour(): void {
    const events = this.gathered;
    this.gathered = [];
    if (!this.over.aborted) batch(() => this.take(events));
  }
}
