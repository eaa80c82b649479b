import { batch } from "@preact/signals";
import type { Link } from "../api/link";
import { pause } from "./follow";

/** More events a second than a person can read, or a page should parse. */
const floodRate = 200;
const gatherMs = 100;

interface Ways<Event> {
  /** Subscribes, and then gives `add` each event until `over` is aborted. */
  stream(over: AbortSignal, add: (event: Event) => void): Promise<never>;
  take(events: Event[]): void;
  /** Loads the state, and resolves to a number that rises with the events. */
  poll(over: AbortSignal): Promise<number>;
  pollMs: number;
}

/** Follows a stream, and draws the page once for many of its events. While they come too fast, it polls instead. */
export class Funnel {
  private isFlooded = false;

  constructor(private readonly link: Link) {}

  /** A task for `follow`, which starts it over when a flood begins or ends. */
  run<Event>(over: AbortSignal, ways: Ways<Event>): Promise<void> {
    return this.isFlooded ? this.poll(over, ways) : this.stream(over, ways);
  }

  private stream<Event>(over: AbortSignal, ways: Ways<Event>): Promise<void> {
    const gathered: Event[] = [];
    const pour = () => over.aborted || batch(() => ways.take(gathered.splice(0)));
    let [secondBegan, inThisSecond] = [0, 0];
    return ways.stream(over, (event) => {
      if (over.aborted) return;
      if (gathered.push(event) === 1) setTimeout(pour, gatherMs);
      if (performance.now() - secondBegan > 1000) [secondBegan, inThisSecond] = [performance.now(), 0];
      this.isFlooded = ++inThisSecond > floodRate;
      // To unsubscribe would be to read tens of thousands more first.
      if (this.isFlooded) this.link.renew();
    });
  }

  private async poll<Event>(over: AbortSignal, ways: Ways<Event>): Promise<void> {
    for (let before = await ways.poll(over); this.isFlooded;) {
      await pause(over, ways.pollMs);
      const now = await ways.poll(over);
      this.isFlooded = ((now - before) * 1000) / ways.pollMs > floodRate / 2;
      before = now;
    }
  }
}
