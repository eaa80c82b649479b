// Takes the samples of `./run bench page`, and writes each as a line of a name and a value.
import { appendFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { test } from "../tests/fixtures";
import { footprint, openLoadedMarket, saturate } from "../tests/saturation";

const seconds = Number(process.env.PITSIDE_SECONDS ?? 10);

function record(name: string, value: number): void {
  appendFileSync(process.env.PITSIDE_SAMPLES ?? process.stdout.fd, `${name} ${value}\n`);
}

/** From asking for a change of the ticket's side until the frame that shows it, so a wait for a busy page counts. */
async function timeClicks(page: Page, name: string, count: number): Promise<void> {
  for (let click = 0; click < count; click++) {
    const shown = await page.evaluate(async (asked) => {
      const side = document.querySelector<HTMLElement>(".sides input:not(:checked)");
      if (!side) throw new Error("The ticket has no side to choose.");
      side.click();
      await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
      return Date.now() - asked;
    }, Date.now());
    record(name, shown);
    await page.waitForTimeout(200);
  }
}

test.use({ flags: [] });

test("the page on an idle venue, and on a saturated one", async ({ page, venue }) => {
  await openLoadedMarket(page, venue);
  await timeClicks(page, "idle_click_ms", 15);
  const load = await saturate(venue, seconds, async () => {
    await timeClicks(page, "click_ms", 4);
    record("heap_mib", (await footprint(page)).heapMiB);
  });
  record("commands_per_second", load.answered_per_second);
  record("trades_per_second", load.trades / seconds);
});
