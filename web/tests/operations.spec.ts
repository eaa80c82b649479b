import { readFile } from "node:fs/promises";
import { expect, type Locator, type Page } from "@playwright/test";
import {
  button,
  choose,
  excuse,
  fill,
  named,
  open,
  operate,
  panel,
  rows,
  send,
  submitDialog,
  test,
  tooWide,
} from "./fixtures";

const view = (page: Page, name: string) => page.getByRole("link", { name, exact: true }).click();
const manage = (row: Locator, fields: Record<string, string>) => submitDialog(button(row, "Manage"), fields);

async function expectAudit(page: Page, newestFirst: RegExp[]): Promise<void> {
  await expect(rows(page, "Audit trail").filter({ hasText: "Because" })).toHaveText(newestFirst);
}

test("an auction is called, shows its indicative price in both views, and is ended", async ({ page, venue }) => {
  await open(page, venue);
  await view(page, "Operate");
  const market = named(page, "Markets", "BTCUSDT");
  await manage(market, { Command: "Call an auction", "Ends in": "3600" });
  await expect(page.getByLabel("Reason").and(page.locator(":invalid"))).toBeFocused();
  await page.keyboard.type("Because of news\n");
  await expect(rows(page, "Auctions")).toHaveText([/^BTCUSDTNone yet/]);
  await venue.house("sell", 59_000, 2);

  await view(page, "Trade");
  await expect(panel(page, "Summary")).toContainText("Auction");
  await expect(await send(page, "Buy", { Type: "Market", Size: "1" })).toContainText("is in an auction");
  await expect(await send(page, "Buy", { Type: "Limit", Price: "61000", Size: "0.5" })).toHaveText(
    "The order is open.",
  );
  await expect(panel(page, "Summary")).toContainText(
    /Indicative59,000.00Would trade0.50000Left over1.5 to sellEndsin 0[01]:/,
  );
  await expect(panel(page, "Order book")).toContainText("59,000.00Indicative");

  await view(page, "Operate");
  await expect(rows(page, "Auctions")).toHaveText([/^BTCUSDT59,0000.51.5 to sell.*UTC/]);
  await submitDialog(button(rows(page, "Auctions"), "End"), { Reason: "Because it is calm" });
  await expect(panel(page, "Auctions")).toHaveCount(0);
  await expectAudit(page, [/BTCUSDTBecause it is calm/, /BTCUSDTBecause of news/]);
  await view(page, "Trade");
  await expect(rows(page, "Recent trades")).toHaveText([/^59,000.000.50000/]);
  await expect(panel(page, "Summary")).not.toContainText("Auction");
});

test("a market is listed, given steps and automatic calls, cleared and delisted", async ({ page, venue }) => {
  await operate(page, venue);
  const listing = button(panel(page, "Markets"), "New");
  await submitDialog(listing, { Command: "Add an asset", Name: "NEW" });
  const terms = { Name: "NEWUSDT", Base: "NEW", Quote: "USDT", Tick: "0.01", Lot: "1" };
  await submitDialog(listing, { ...terms, Reason: "Because it is new" });
  const market = named(page, "Markets", "NEWUSDT");
  await expect(market).toContainText("Auction");

  const steps = { Command: "Change the steps", Reason: "Because it is dear" };
  await expect(await manage(market, { ...steps, "Price step": "0.015" })).toContainText("multiple of 0.01");
  await page.keyboard.press("Escape");
  await manage(market, { ...steps, "Price step": "0.05", "Size step": "10" });
  await expect(market).toContainText("0.0510");
  await manage(market, {
    Command: "Set automatic calls",
    "A move of": "0.1",
    Within: "60",
    "Calls for": "30",
    Reason: "Wild",
  });
  await expect(page.getByRole("dialog")).toHaveCount(0);
  expect(await venue.json("admin", "markets", "--market", "NEWUSDT")).toMatchObject({
    markets: [
      { price_step: "0.05", qty_step: "10", volatility_limit: "0.1", volatility_window: 60, volatility_call: 30 },
    ],
  });

  await venue.send([{ op: "order", account: "house", id: "bid", market: "NEWUSDT", side: "buy", price: 5, qty: 10 }]);
  await manage(market, { Command: "Cancel all orders", Reason: "Because it ends" });
  await expect.poll(() => venue.json("admin", "orders", "--market", "NEWUSDT")).toMatchObject({ total: 0 });
  await manage(market, { Command: "Delist the market", Reason: "Because nobody came" });
  await expect(market).toContainText("Delisted");
  await manage(named(page, "Markets", "SOLUSDT-PERP"), {
    Command: "Delist the market",
    "Settlement price": "150",
    Reason: "Because of SOL",
  });
  await expect(named(page, "Markets", "SOLUSDT-PERP")).toContainText("Delisted");

  await fill(panel(page, "Audit trail"), { Market: "NEWUSDT" });
  await button(page, "Filter").click();
  await expectAudit(page, [/bossDelist.*nobody came/, /bossCancel market.*it ends/, /is dear/, /is new/]);
  await view(page, "Trade");
  await choose(page, "NEWUSDT");
  await expect(panel(page, "Summary")).toContainText("Delisted");
});

test("a trade is busted, and the statement and its CSV show it, at phone width", async ({ page, venue }) => {
  await page.setViewportSize({ width: 320, height: 700 });
  await venue.house("sell", 90_000, 1);
  await open(page, venue);
  await expect(await send(page, "Buy", { Type: "Market", Size: "1" })).toHaveText("Bought 1.");
  await expect.poll(async () => (await fetch(`${venue.url}/api/v3/trades?symbol=BTCUSDT`)).text()).toContain("90000");
  await view(page, "Operate");
  await button(named(page, "Markets", "BTCUSDT"), "Manage").click();
  const dialog = page.getByRole("dialog");
  await fill(dialog, { Command: "Bust a trade", Reason: "Because of a <b>fat</b> finger" });
  await button(dialog.locator("tbody tr").filter({ hasText: "90,000" }), "1").click();
  expect(await tooWide(page)).toEqual([]);
  await button(dialog, "Bust a trade").click();
  await expectAudit(page, [/Bust.*Because of a <b>fat<\/b> finger/]);
  expect(await tooWide(page)).toEqual([]);

  await view(page, "Trade");
  await expect(rows(page, "Balances").first()).toHaveText("BTC10.000.00");
  await button(page, "Statement").click();
  const bitcoin = rows(page, "Opening and closing balances").filter({ hasText: "BTC" });
  await expect(bitcoin).toHaveText(/^BTCSpot0.00.*10.00$/);
  await expect(rows(page, "Lines").filter({ hasText: "Bust" })).toHaveCount(2);
  expect(await tooWide(page)).toEqual([]);
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Download CSV").click()]);
  expect(download.suggestedFilename()).toBe("statement_bot.csv");
  expect(await readFile(await download.path(), "utf8")).toMatch(/,BTC,bust,-0.999,10,/);

  await fill(dialog, { "Last day": "2020-01-01" });
  await expect(dialog).toContainText("Nothing moved in this period.");
  await fill(dialog, { "Last day": "2199-01-01", "First day": "2020-01-01" });
  await expect(bitcoin).toHaveText("BTCSpot0.0011.00-1.0010.00");
});

test("balances are adjusted, fees are set, and an account is closed once it is empty", async ({
  page,
  venue,
  errors,
}) => {
  await venue.send([{ op: "deposit", account: "ann", asset: "BTC", amount: 3 }]);
  await operate(page, venue);
  const ann = named(page, "Accounts", "ann");
  const rates = { "Maker fee": "-0.0001", "Taker fee": "0.0004" };
  await submitDialog(button(page, "Set rates"), { Tier: "vip", ...rates, Reason: "Because of volume" });
  await submitDialog(button(page, "Set rates"), {
    Command: "Set an account’s rates",
    Account: "house",
    Market: "ETHUSDT",
    ...rates,
    Reason: "Deal",
  });
  await expect(rows(page, "Fees")).toHaveCount(2);
  await manage(named(page, "Fees", "Account house"), { Command: "Remove the rates", Reason: "It ended" });
  await expect(rows(page, "Fees")).toHaveText([/^Tier vipAll markets-0.00010.0004/]);
  await manage(ann, { Tier: "vip", Reason: "Because she asked" });
  await expect(ann).toContainText("Tier vip");

  const closing = { Command: "Close the account", Reason: "Because she left" };
  await expect(await manage(ann, closing)).toHaveClass("bad");
  await page.keyboard.press("Escape");
  await button(page, "Adjust").click();
  const dialog = page.getByRole("dialog");
  await button(dialog, "Add a part").click();
  const part = (number: number) => dialog.getByRole("group", { name: `Part ${number}` });
  await fill(part(1), { Account: "ann", Amount: "-3", Asset: "BTC" });
  await fill(part(2), { Account: "boss", Amount: "2", Asset: "BTC" });
  await fill(part(3), { Account: "house", Amount: "2", Asset: "BTC" });
  await fill(dialog, { Reason: "Because of a mistake" });
  await button(dialog, "Adjust the balances").click();
  await expect(dialog.locator("output")).toContainText("zero");
  await fill(part(3), { Amount: "1" });
  await button(dialog, "Adjust the balances").click();
  await button(panel(page, "Accounts"), "boss").click();
  await expect(rows(page, "Funds")).toHaveText(["BTC2.000.00"]);

  await manage(ann, closing);
  await expect(ann).toContainText("Closed");
  await expectAudit(page, [/she left/, /Adjust.*a mistake/, /she asked/, /of volume/]);
  await button(ann, "ann").click();
  await button(page, "Statement").click();
  await expect(rows(page, "Opening and closing balances")).toHaveText(["BTCSpot0.003.00-3.000.00"]);
  excuse(errors, /status of 422/);
});

test.describe("in a normal venue", () => {
  test.use({ flags: [] });

  test("the secret is changed, and retiring the old one signs its keys out", async ({ page, venue, errors }) => {
    await operate(page, venue);
    const secret = panel(page, "Master secret");
    await submitDialog(button(secret, "Change"), { Overlap: "2h", Reason: "Because it leaked" });
    await expect(secret).toContainText(/Generation1The one beforeWorks until .*Keys to replace1/);
    await expectAudit(page, [/bossChange secret.*it leaked/]);
    await submitDialog(button(secret, "Retire"), { Reason: "Because all have moved" });
    await expect(button(page, "Sign in to operate")).toBeVisible();
    await operate(page, venue);
    await expect(secret).toContainText("None works");
    excuse(errors, /status of 401/);
  });
});
