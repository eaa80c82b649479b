import { expect } from "@playwright/test";
import { expectConnection, rows, test } from "./fixtures";
import { footprint, openLoadedMarket, saturate } from "./saturation";

test.use({ flags: [] });

test("under a saturating load of its own account, the page stays bounded, and then catches up", async ({
  page,
  venue,
}) => {
  await openLoadedMarket(page, venue);
  await saturate(venue, process.env.PITSIDE_LONG ? 120 : 8, async () => {
    await page.waitForTimeout(1000);
    const { heapMiB, nodes } = await footprint(page);
    expect(heapMiB).toBeLessThan(40);
    expect(nodes).toBeLessThan(15_000);
  });

  await expectConnection(page, "Live");
  await expect(rows(page, "Orders and fills")).toHaveCount(0);
  // The route answers 503 while history is further behind than its tail in memory reaches.
  const latest = () => fetch(`${venue.url}/api/v3/trades?symbol=LOAD&limit=1`);
  await expect.poll(async () => (await latest()).status, { timeout: 150_000 }).toBe(200);
  const [last] = (await (await latest()).json()) as [{ time: number }];
  await expect(rows(page, "Recent trades").first()).toContainText(new Date(last.time).toISOString().slice(11, 19));
});
