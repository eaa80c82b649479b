import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { button, excuse, expectConnection, open, orderRows, panel, rows, send, test, tooWide } from "./fixtures";
import { pitside } from "./venue";

for (const [width, height] of [
  [1280, 800],
  [1366, 657],
] as const) {
  test(`at ${width}x${height} the longest ticket's button and answer are in sight`, async ({ page, venue }) => {
    await page.setViewportSize({ width, height });
    await open(page, venue);
    await panel(page, "Ticket").getByLabel("Type").selectOption("STOP_LOSS_LIMIT");
    await expect(button(page, "Buy BTC")).toBeInViewport({ ratio: 1 });
    const answer = await send(page, "Buy", { Trigger: "61000", Price: "61100", Size: "90" });
    await expect(answer).toContainText("too little free");
    for (const part of [answer, button(page, "Buy BTC"), page.getByLabel("Size", { exact: true })]) {
      await expect(part).toBeInViewport({ ratio: 0.99 });
    }
    await page.getByRole("link", { name: "Operate" }).click();
    await expect(rows(page, "Keys").or(rows(page, "Funds")).first()).toBeVisible();
    expect(await tooWide(page)).toEqual([]);
  });
}

for (const width of [320, 390]) {
  test(`at ${width} px nothing is hidden or scrolls sideways`, async ({ page, venue, errors }) => {
    await page.setViewportSize({ width, height: 700 });
    await venue.house("sell", 60_000, 1);
    await venue.run(["key", "w".repeat(63), "--new-account"]);
    await open(page, venue);
    await expect(await send(page, "Buy", { Price: "60000", Size: "1.5" })).toBeInViewport();
    await expect(await send(page, "Sell", { Type: "Stop limit", Trigger: "55000" })).toHaveText("The order is open.");
    const shown = { useInnerText: true };
    await expect(orderRows(page)).toHaveText([/Stop limit.*55,000.00/s, /Limit.*1.50000\s+1.00000/s], shown);
    expect(await tooWide(page)).toEqual([]);
    await page.getByRole("radio", { name: "Fills in BTCUSDT" }).check();
    await expect(orderRows(page)).toHaveText([/0.001 BTC/], shown);
    expect(await tooWide(page)).toEqual([]);

    await page.getByRole("link", { name: "Operate" }).click();
    await button(page, "w".repeat(63)).click();
    await expect(rows(page, "Keys")).toHaveCount(1);
    expect(await tooWide(page)).toEqual([]);
    await venue.kill();
    await expectConnection(page, "Disconnected");
    expect(await tooWide(page)).toEqual([]);
    await page.goto("about:blank");
    excuse(errors, /WebSocket connection to|Failed to load resource/);
  });
}

test("on a phone a backtest's charts show the whole run, with labels of a size to read", async ({ page }, info) => {
  const report = info.outputPath("report.html");
  const grid = ["--grid", "offset=0,1,2", "--grid", "size=1,10,100", "--split", "50%"];
  await pitside(["backtest", "--strategy", "ladder", "--seconds", "60", ...grid, "--report", report]);
  await page.setViewportSize({ width: 320, height: 700 });
  await page.setContent(readFileSync(report, "utf8"));
  expect(await tooWide(page)).toEqual([]);
  const boxes = (selector: string) =>
    page.locator(selector).evaluateAll((all) => all.map((each) => each.getBoundingClientRect().toJSON() as DOMRect));
  const [series, labels] = [await boxes("figure path.line"), await boxes("figure text:visible")];
  expect(Math.min(series.length, labels.length)).toBeGreaterThan(0);
  expect([...series, ...labels].filter(({ left, right }) => left < 0 || right > 320)).toEqual([]);
  expect(labels.filter(({ height }) => height < 10)).toEqual([]);
});
