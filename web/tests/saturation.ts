// The page under the heaviest load there is, for a test and for `./run bench page`.
import type { Page } from "@playwright/test";
import { expectConnection, panel } from "./fixtures";
import type { Venue } from "./venue";

/** Shows the market that `pitside load` trades in, signed in to the account that it trades for. */
export async function openLoadedMarket(page: Page, venue: Venue): Promise<void> {
  await venue.run(["load", "--seconds", "0.1", "--resting", "100"]);
  const key = await venue.json<{ api_key: string; secret: string }>("key", "load-1");
  await page.goto(`${venue.url}/#key=${key.api_key}&secret=${key.secret}`);
  await panel(page, "Markets").getByRole("button", { name: "LOAD" }).click();
  await expectConnection(page, "Live");
}

/** Calls `meanwhile` again and again while the load lasts, and at least twice. */
export async function saturate(venue: Venue, seconds: number, meanwhile: () => Promise<void>) {
  const load = venue.json<{ answered_per_second: number; trades: number }>(
    ...["load", "--saturate", "--seconds", String(seconds), "--resting", "1000"],
  );
  for (let calls = 0, end = Date.now() + seconds * 1000; calls < 2 || Date.now() < end; calls++) await meanwhile();
  return load;
}

/** What the page holds after a collection. */
export async function footprint(page: Page): Promise<{ heapMiB: number; nodes: number }> {
  const tools = await page.context().newCDPSession(page);
  await tools.send("Performance.enable");
  await tools.send("HeapProfiler.collectGarbage");
  const { metrics } = await tools.send("Performance.getMetrics");
  await tools.detach();
  const value = (name: string) => metrics.find((metric) => metric.name === name)?.value ?? NaN;
  return { heapMiB: value("JSHeapUsedSize") / 2 ** 20, nodes: value("Nodes") };
}
