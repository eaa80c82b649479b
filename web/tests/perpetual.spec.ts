import { expect, type Page } from "@playwright/test";
import {
  button,
  choose,
  excuse,
  expectConnection,
  fill,
  open,
  operate,
  orderRows,
  panel,
  rows,
  send,
  signInAs,
  submitDialog,
  test,
  tooWide,
} from "./fixtures";
import type { Venue } from "./venue";

const market = "BTCUSDT-PERP";
const funds = (account: string, amount: number) => ({ account, asset: "USDT", amount });
const toFutures = { op: "transfer", from: "spot", to: "futures" };
const setMark = (venue: Venue, price: number) => venue.send([{ op: "mark", market, price }]);
const tab = (page: Page, name: string) => page.getByRole("radio", { name }).check();
const marginButton = (page: Page) => panel(page, "Ticket").getByRole("button", { name: "×" });

function quote(venue: Venue, side: string, price: number, qty: number): Promise<void> {
  return venue.send([{ op: "order", account: "house", id: `${side}-${price}`, market, side, price, qty }]);
}

async function positionsOfAnn(venue: Venue): Promise<object[]> {
  return (await venue.json<{ positions: object[] }>("admin", "positions", "--account", "ann")).positions;
}

test.describe("with marks by hand", () => {
  test.use({ flags: [] });

  // No fees, a maintenance rate of 2.5%, and a book of 60,000 to 60,100. Ann has 10,000 in each wallet.
  test.beforeEach(async ({ page, venue }) => {
    await venue.send([
      { op: "asset", asset: "USDT", decimals: 8 },
      { op: "market", kind: "perpetual", market, base: "BTC", quote: "USDT", tick: "0.1", lot: "0.001" },
      { op: "mark", market, price: 60_000 },
      { op: "deposit", ...funds("ann", 20_000) },
      { op: "deposit", ...funds("house", 10_000_000) },
      { ...toFutures, ...funds("ann", 10_000) },
      { ...toFutures, ...funds("house", 10_000_000) },
    ]);
    await quote(venue, "buy", 60_000, 5);
    await quote(venue, "sell", 60_100, 5);
    await signInAs(page, venue, "ann");
    await choose(page, market);
    await expect(rows(page, "Futures wallet")).toHaveText(["USDT10,000.0010,000.00"]);
  });

  test("a position is opened, added to, made smaller and closed", async ({ page, venue }) => {
    await submitDialog(marginButton(page), { Leverage: "10" });
    await expect(marginButton(page)).toHaveText("Cross 10×");
    await expect(await send(page, "Buy", { Type: "Market", Size: "2" })).toContainText("too little margin");
    await expect(await send(page, "Buy", { Size: "0.5" })).toHaveText("Bought 0.5.");
    await expect(orderRows(page)).toHaveText([/Cross 10×Long 0.50060,100.060,000.0/]);
    await quote(venue, "sell", 60_050, 0.5);
    await expect(await send(page, "Buy", { Size: "0.50" })).toHaveText("Bought 0.5.");

    // At 61,000 the pool needs 1,525 of its 10,925. It is due where 10,000 + p − 60,075 = 0.025 p.
    await setMark(venue, 61_000);
    await expect(orderRows(page)).toHaveText([/Long 1.00060,075.061,000.051,358.913.96%\+925.00 \+15.2% of 6,100.00/]);
    await expect(panel(page, "Summary")).toContainText("Mark61,000.0");
    await expect(page.locator(".legend")).toContainText("Liquidation 51,358.9");

    await page.getByLabel("Reduce only").check();
    await expect(await send(page, "Buy", { Size: "1" })).toContainText(
      "no position that this order would make smaller",
    );
    await tab(page, "Sell");
    await button(page, "25%").click();
    await expect(await send(page, "Sell", {})).toHaveText("Sold 0.25.");
    await expect(orderRows(page)).toHaveText([/Long 0.750/]);
    await button(orderRows(page), "Close").click();
    await expect(panel(page, "Orders and fills")).toContainText("No open positions.");
    await expect(rows(page, "Futures wallet")).toHaveText(["USDT9,925.009,925.00"]);
    expect(await positionsOfAnn(venue)).toEqual([]);
    await tab(page, "Fills");
    await expect(orderRows(page)).toHaveText([/Sell.*−56.25/, /Sell.*−18.75/, /Buy/, /Buy/]);
  });

  test("a position shows the margin mode that another client has chosen", async ({ page, venue }) => {
    await expect(marginButton(page)).toHaveText("Cross 20×");
    await venue.send([
      { op: "set_margin", account: "ann", market, mode: "isolated" },
      { op: "order", account: "ann", id: "outside", market, side: "sell", type: "market", qty: 1 },
    ]);
    await expect(orderRows(page)).toHaveText([/Isolated 20×Short 1.000/]);
  });

  test("an isolated position gets more margin, is warned and is liquidated, at phone width", async ({
    page,
    venue,
  }) => {
    await page.setViewportSize({ width: 320, height: 700 });
    await submitDialog(marginButton(page), { "Margin mode": "Isolated" });
    await expect(marginButton(page)).toHaveText("Isolated 20×");
    await expect(await send(page, "Sell", { Type: "Market", Size: "1" })).toHaveText("Sold 1.");
    await expect(orderRows(page)).toHaveText([/Short 1.00060,000.060,000.061,463.550.00%/]);
    await expect(await submitDialog(marginButton(page), { Leverage: "5" })).toContainText("cannot be lowered");
    await page.keyboard.press("Escape");
    await submitDialog(button(orderRows(page), "Margin"), { Amount: "1000" });
    await expect(orderRows(page)).toHaveText([/62,439.137.50%/]);
    expect(await tooWide(page)).toEqual([]);

    await page.setViewportSize({ width: 1280, height: 720 });
    await expect(panel(page, "Summary").getByText("Funding")).toBeInViewport({ ratio: 1 });
    expect(await tooWide(page)).toEqual([]);
    await page.setViewportSize({ width: 320, height: 700 });

    await setMark(venue, 62_300);
    await expect(page.getByRole("alert")).toContainText(`Margin call in ${market}`);
    await setMark(venue, 62_500);
    await expect(panel(page, "Orders and fills")).toContainText(`Your short in ${market} was liquidated`);
    await expect(orderRows(page)).toHaveCount(0);
    expect(await positionsOfAnn(venue)).toEqual([]);
    expect(await tooWide(page)).toEqual([]);

    await page.reload();
    await tab(page, "Fills");
    await expect(orderRows(page)).toHaveText([/BuyLiquidated60,100.0/, /SellTaker/]);
  });

  test("every type of order is placed, and is amended or canceled", async ({ page, venue }) => {
    await tab(page, "Open orders");
    const isOpen = "The order is open.";
    const orders: ["Buy" | "Sell", Record<string, string>, string | RegExp][] = [
      ["Buy", { Price: "70000", Size: "0.1" }, /at most 5% worse than the mark/],
      ["Buy", { Price: "60100" }, "Bought 0.1."],
      ["Buy", { Type: "Post only", Price: "60100" }, /would trade at once/],
      ["Buy", { Price: "59000" }, isOpen],
      ["Sell", { Type: "Stop market", Trigger: "61000" }, /past that trigger/],
      ["Sell", { Trigger: "58000", Watches: "Mark price" }, isOpen],
      ["Sell", { Type: "Stop limit", Trigger: "57000", Price: "56900", Watches: "Last price" }, isOpen],
      ["Sell", { Type: "Take profit", Trigger: "65000" }, isOpen],
      ["Sell", { Type: "Take profit limit", Trigger: "66000", Price: "65900" }, isOpen],
      ["Sell", { Type: "Trailing stop", Trail: "150", From: "" }, isOpen],
    ];
    for (const [side, fields, outcome] of orders) await expect(await send(page, side, fields)).toHaveText(outcome);
    const listed = [
      /Trailing stop.*trails 150 bp/,
      /Take profit limit65,900.066,000.0/,
      /Take profit–65,000.0/,
      /Stop limit56,900.057,000.0/,
      /Stop market–58,000.0, by the mark/,
      /Post only59,000.0/,
    ];
    await expect(orderRows(page)).toHaveText(listed);
    await page.reload();
    await tab(page, "Open orders");
    await expect(orderRows(page)).toHaveText(listed);

    await submitDialog(button(orderRows(page), "Amend"), { Price: "59500" });
    await expect(orderRows(page).filter({ hasText: "Post only" })).toContainText("59,500.0–0.100");
    await button(orderRows(page).filter({ hasText: "Trailing" }), "Cancel").click();
    await expect(orderRows(page)).toHaveCount(5);
    await button(page, "Cancel all").click();
    await expect(orderRows(page)).toHaveCount(0);
    expect(await venue.json("admin", "orders", "--account", "ann")).toMatchObject({ total: 0 });
  });

  test("funds go both ways, all the margin can be used, and hedge mode holds two positions", async ({
    page,
    venue,
  }) => {
    await expect(await submitDialog(button(page, "Transfer"), { Amount: "10001" })).toContainText("less than that");
    await page.keyboard.press("Escape");
    await submitDialog(button(page, "Transfer"), { Amount: "2,500.5" });
    await expect(rows(page, "Futures wallet")).toHaveText(["USDT12,500.5012,500.50"]);

    await submitDialog(marginButton(page), { "Position mode": "Hedge" });
    await expect(marginButton(page)).toHaveText("Cross 20×, hedge");
    await expect(await send(page, "Sell", { Type: "Market", Size: "1" })).toHaveText("Sold 1.");
    await expect(panel(page, "Ticket")).toContainText("Available9,500.50");
    await tab(page, "Buy");
    await button(page, "100%").click();
    await expect(await send(page, "Buy", {})).toHaveText(/^Bought 3.0/);
    await expect(orderRows(page)).toHaveText([/Long 3.0/, /Short 1.000/]);
    await button(orderRows(page).last(), "Close").click();
    await expect(orderRows(page)).toHaveText([/Long 3.0/]);
    await button(orderRows(page), "Close").click();
    await expect(orderRows(page)).toHaveCount(0);

    await button(page, "Transfer").click();
    await tab(page, "Futures to spot");
    await button(page, "All").click();
    await button(page.getByRole("dialog"), "Transfer").click();
    await expect(panel(page, "Futures wallet")).toContainText("It is empty.");
    expect(await venue.json("admin", "wallets", "--account", "ann")).toMatchObject({ wallets: [] });
  });

  test("it catches up after a flood of the account's orders, and after a restart", async ({ page, venue, errors }) => {
    const bid = { op: "order", account: "ann", market, side: "buy", price: 58_000, qty: 0.001 };
    const churn = (id: number) => [
      { ...bid, id },
      { op: "cancel", account: "ann", id },
    ];
    const flood = Array.from({ length: 2000 }, (_, id) => churn(id)).flat();
    await venue.send([...flood, { ...bid, id: "rests" }, { ...bid, id: "trades", price: 60_100 }]);
    await expect(orderRows(page)).toHaveText([/Long 0.001/]);
    await expect(page.getByRole("radio", { name: "Open orders (1)" })).toBeVisible();

    await venue.kill();
    await expectConnection(page, "Disconnected");
    await venue.start();
    await venue.send([{ ...bid, id: "adds", price: 60_100 }]);
    await expectConnection(page, "Live");
    await expect(orderRows(page)).toHaveText([/Long 0.002/]);
    excuse(errors, /^WebSocket connection to .* failed/);
  });

  test("Operate shows open interest, the fund, the index's age and who is nearest to liquidation", async ({
    page,
    venue,
  }) => {
    await expect(await send(page, "Sell", { Type: "Market", Size: "2" })).toHaveText("Sold 2.");
    await venue.send([
      { op: "deposit", ...funds("house", 750) },
      { ...toFutures, to: "insurance", ...funds("house", 750) },
    ]);
    await operate(page, venue);
    await expect(rows(page, "Perpetuals")).toHaveText([/^BTCUSDT-PERP60,000–No index2120,000/]);
    await expect(rows(page, "Insurance funds")).toHaveText(["USDT750.00"]);
    await expect(rows(page, "Nearest to liquidation")).toHaveText([/^ann.*Short 2.*63,414.7\+5.69%30.00%/, /^house/]);

    await button(rows(page, "Markets").filter({ hasText: market }), "Limits").click();
    await fill(page.getByRole("dialog"), { "Index timeout": "1" });
    await button(page, "Save").click();
    await venue.run(["admin", "index", market, "60050"]);
    await expect(rows(page, "Perpetuals")).toHaveText([/60,050Stale: [\d.]+ s/]);
  });
});

test.describe("in a demo", () => {
  test.use({ flags: ["--demo"] });

  test("a perpetual's book moves and its funding counts down, and a position outlasts a change of market", async ({
    page,
    venue,
  }) => {
    await open(page, venue);
    await choose(page, market);
    const funding = panel(page, "Summary").getByRole("definition").nth(1);
    await expect(funding).toHaveText(/^[+−]\d.\d{4}% in 0\d:\d\d:\d\d$/);
    for (const moving of [funding, page.getByRole("group", { name: "Bids" }), rows(page, "Recent trades").first()]) {
      await expect(moving).not.toHaveText((await moving.textContent()) ?? "");
    }
    await expect(await send(page, "Buy", { Type: "Market", Size: "0.01" })).toHaveText("Bought 0.01.");
    await choose(page, "ETHUSDT");
    await tab(page, "Positions (1)");
    await button(orderRows(page), market).click();
    await expect(panel(page, "Summary").getByRole("heading")).toHaveText("BTC/USDTPerpetual");
  });
});
