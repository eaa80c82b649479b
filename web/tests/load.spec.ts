import { expect } from "@playwright/test";
import { expectConnection, panel, rows, test } from "./fixtures";

const seconds = process.env.PITSIDE_LONG ? 120 : 8;

test.use({ flags: [] });

// It prints its times, and asserts only what does not depend on the machine's speed.
test("under a saturating load of its own account, the page keeps up and stays small", async ({ page, venue }) => {
  await venue.run(["load", "--seconds", "0.1", "--resting", "100"]);
  const key = await venue.json<{ api_key: string; secret: string }>("key", "load-1");
  await page.goto(`${venue.url}/#key=${key.api_key}&secret=${key.secret}`);
  await panel(page, "Markets").getByRole("button", { name: "LOAD" }).click();
  await expectConnection(page, "Live");

  const tools = await page.context().newCDPSession(page);
  await tools.send("Performance.enable");
  async function sample() {
    await tools.send("HeapProfiler.collectGarbage");
    const { metrics } = await tools.send("Performance.getMetrics");
    const value = (name: string) => metrics.find((metric) => metric.name === name)?.value ?? NaN;
    return { heapMiB: value("JSHeapUsedSize") / 2 ** 20, nodes: value("Nodes") };
  }
  /** From a change of the ticket's side to the frame that shows it. */
  const reaction = () =>
    page.evaluate(async () => {
      const start = performance.now();
      await new Promise((resolve) => setTimeout(resolve));
      document.querySelector<HTMLElement>(".sides input:not(:checked)")?.click();
      await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
      return performance.now() - start;
    });

  const load = venue.json<{ answered_per_second: number; trades: number }>(
    ...["load", "--saturate", "--seconds", String(seconds), "--resting", "1000"],
  );
  const samples = [];
  const reactions: number[] = [];
  for (const end = Date.now() + seconds * 1000; Date.now() < end || samples.length < 4;) {
    for (let count = 0; count < 4; count++) {
      reactions.push(await reaction());
      await page.waitForTimeout(250);
    }
    samples.push(await sample());
  }
  const { answered_per_second, trades } = await load;

  const heaps = samples.map(({ heapMiB }) => heapMiB);
  const [early, late] = [heaps.slice(0, heaps.length / 2), heaps.slice(heaps.length / 2)].map((half) =>
    Math.max(...half),
  );
  reactions.sort((a, b) => a - b);
  const [p50, p99] = [0.5, 0.99].map((share) => reactions[Math.floor(share * reactions.length)]?.toFixed());
  console.log(
    `${Math.round(answered_per_second)} commands a second, ${trades} trades; a click showed in ${String(p50)} ms (p50), ` +
      `${String(p99)} ms (p99); greatest heap ${String(early?.toFixed(1))} MiB in the first half, ${String(late?.toFixed(1))} in the second`,
  );
  expect(Math.max(...heaps)).toBeLessThan(40);
  expect(Math.max(...samples.map(({ nodes }) => nodes))).toBeLessThan(15_000);
  await expectConnection(page, "Live");
  await expect(rows(page, "Orders and fills")).toHaveCount(0);
  const [last] = (await (await fetch(`${venue.url}/api/v3/trades?symbol=LOAD&limit=1`)).json()) as [{ time: number }];
  await expect(rows(page, "Recent trades").first()).toContainText(new Date(last.time).toISOString().slice(11, 19));
});
