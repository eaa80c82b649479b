import { expect } from "@playwright/test";
import { button, excuse, fill, named, open, operate, panel, pause, rows, send, test } from "./fixtures";

test.describe("in a demo", () => {
  test.use({ flags: ["--demo"] });

  test("an admin sees the node, halts a market, and runs a scenario and a fault", async ({ page, venue }) => {
    await open(page, venue);
    await page.getByRole("link", { name: "Operate" }).click();
    await expect(rows(page, "Nodes")).toHaveText([/Primary/]);
    await expect(panel(page, "Throughput").locator("strong")).toHaveText(/^[1-9]/);
    await expect(panel(page, "History lag").locator("strong")).toHaveText(/^\d/);
    await expect(rows(page, "Latency by stage").filter({ hasText: "Commit" })).toHaveText(/≤ [\d.]+ .?s/);

    const market = named(page, "Markets", "BTCUSDT");
    await button(market, "Halt").click();
    await expect(market).toContainText("Halted");
    await page.getByRole("link", { name: "Trade", exact: true }).click();
    await expect(panel(page, "Summary")).toContainText("Halted");
    await expect(await send(page, "Buy", { Price: "30000", Size: "1" })).toContainText("BTCUSDT is halted");

    await page.getByRole("link", { name: "Operate" }).click();
    await button(market, "Resume").click();
    await expect(market).toContainText("Trading");
    await button(market, "Limits").click();
    await fill(page.getByRole("dialog"), { "Max qty": "2.5" });
    await button(page, "Save").click();
    await expect(market).toContainText("2.5");

    await button(rows(page, "Scenarios").filter({ hasText: "thin-book" }), "Run").click();
    await expect(rows(page, "Scenarios").filter({ hasText: "Running" })).toContainText("thin-book");
    await fill(panel(page, "Faults"), { Fault: "Server error (5xx)", Path: "/api/v3/ping", For: "1h" });
    await button(page, "Switch on").click();
    await expect(rows(page, "Faults")).toHaveCount(1);
    expect((await fetch(`${venue.url}/api/v3/ping`)).status).toBe(503);
    await button(rows(page, "Faults"), "Clear").click();
    await expect(rows(page, "Faults")).toHaveCount(0);
  });

  test("after a crash in the halt scenario, only an admin's own halt remains", async ({ page, venue, errors }) => {
    await operate(page, venue);
    const halted = rows(page, "Markets").filter({ hasText: "Halted" });
    await venue.run(["admin", "scenario", "halt", "--speed", "0.01"]);
    await expect(halted).toHaveCount(9);
    await venue.run(["admin", "set-market", "SOLUSDT", "--status", "halted"]);
    await venue.kill();
    await venue.start();
    await expect(halted).toHaveText([/^SOLUSDT/]);
    excuse(errors, /WebSocket connection to|Failed to load resource/);
  });
});

test.describe("in a demo whose clock stands on another day", () => {
  test.use({ flags: ["--demo", "--start-time", "2024-03-01T12:00", "--clock-speed", "0"] });

  test("an order is placed, and a reset takes it away", async ({ page, venue, errors }) => {
    const total = async () => (await venue.json<{ total: number }>("admin", "orders", "--account", "demo")).total;
    await open(page, venue);
    await venue.run(["admin", "advance", "2m"]);
    await send(page, "Buy", { Price: "50000", Size: "1" });
    await expect.poll(total).toBe(1);
    await page.getByRole("link", { name: "Operate" }).click();
    await button(panel(page, "Demo"), "Reset").click();
    await button(page, "Reset everything").click();
    await expect(page.getByText("The demo is as it started.")).toBeVisible();
    expect(await total()).toBe(0);
    excuse(errors, /WebSocket connection to|Failed to load resource/);
  });
});

test.describe("in a normal venue", () => {
  test.use({ flags: [] });

  test("an admin funds an account whose name is markup, and its key signs in", async ({ page, venue, errors }) => {
    async function signIn(key: string, secret: string) {
      await button(page.getByRole("banner"), "Sign in").click();
      await fill(page.getByRole("dialog"), { "API key": key, Secret: secret });
      await page.keyboard.press("Enter");
    }
    const admin = await venue.json<{ api_key: string; secret: string }>(
      "key",
      "boss",
      "--rights",
      "admin",
      "--new-account",
    );
    await page.goto(`${venue.url}/#operate`);
    await expect(page.getByRole("status", { name: "Connection" })).toHaveText("Live");
    await signIn(admin.api_key, "wrong");
    await expect(page.getByRole("dialog").locator("output")).toContainText("not this key’s secret");
    await page.keyboard.press("Escape");
    await signIn(admin.api_key, admin.secret);
    await expect(rows(page, "Markets")).toHaveCount(3);
    await expect(panel(page, "Faults")).toHaveCount(0);

    const name = "<b id=bold>a&amp;b</b>";
    await fill(panel(page, "Accounts").locator("form"), { "New account": name });
    await button(page, "Choose").click();
    await expect(panel(page, "Funds")).toContainText(name);
    await fill(panel(page, "Funds"), { Amount: "250", Asset: "USD" });
    await button(page, "Deposit").click();
    await expect(rows(page, "Funds")).toHaveText(["USD250.000.00"]);
    await expect(button(panel(page, "Accounts"), name)).toBeVisible();
    await expect(page.locator("#bold")).toHaveCount(0);

    await button(page, "Make a key").click();
    const made = page.getByRole("dialog");
    await expect(made.locator("code")).toHaveCount(2);
    const [key = "", secret = ""] = await made.locator("code").allTextContents();
    await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
    await button(made, "Copy Secret").click();
    await expect(made).toContainText("Copied.");
    expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(secret);
    expect(
      await made
        .locator("code")
        .last()
        .evaluate((code) => code.scrollWidth - code.clientWidth),
    ).toBe(0);
    await button(made, "Close").click();
    await button(page, "Sign out").click();
    await pause(page);
    await signIn(key, secret);
    await expect(page.getByRole("main")).toContainText("This needs an admin's key");
    await page.getByRole("link", { name: "Trade", exact: true }).click();
    await expect(rows(page, "Balances")).toHaveText(["USD250.000.00"]);

    await venue.run(["key", "--revoke", key]);
    await expect(page.getByRole("alert")).toContainText("Signed out");
    excuse(errors, /status of 40[03]/);
  });
});

test("Limits sends only what was changed, and names the field that is refused", async ({ page, venue, errors }) => {
  await operate(page, venue);
  await panel(page, "Markets").getByRole("searchbox").fill("eth-usdt");
  await expect(rows(page, "Markets")).toHaveText([/^ETHUSDTTrading/, /^ETHUSDT-PERP/]);
  await button(named(page, "Markets", "ETHUSDT"), "Limits").click();
  await venue.run(["admin", "set-market", "ETHUSDT", "--status", "halted", "--max-qty", "70"]);
  const dialog = page.getByRole("dialog");
  for (const [fields, words] of [
    [{ "Min qty": "0.000000001" }, /^Min qty must be 0 or a positive multiple of the lot/],
    [{ "Min qty": "71" }, "Min qty must be at most max qty."],
    [{ "Min qty": "1", "Price band": "5" }, /^Price band must be a fraction/],
  ] as const) {
    await fill(dialog, fields);
    await button(dialog, "Save").click();
    await expect(dialog.locator("output")).toHaveText(words);
  }
  await fill(dialog, { "Price band": ".05" });
  await button(dialog, "Save").click();
  await expect(dialog).toHaveCount(0);
  const { markets } = await venue.json<{ markets: object[] }>("admin", "markets", "--market", "ETHUSDT");
  expect(markets).toMatchObject([{ status: "halted", min_qty: "1", max_qty: "70", price_band: "0.05" }]);
  excuse(errors, /status of 422/);
});

test("a failed read says so, and what cannot be undone asks first", async ({ page, venue, errors }) => {
  await page.route(/admin\/v1\/(balances|keys)/, (route) => route.abort());
  const key = await operate(page, venue);
  for (const name of ["Funds", "Keys"]) await expect(panel(page, name)).toContainText("This could not be read.");
  await expect(page.getByRole("main")).not.toContainText(/No funds|No keys/);
  await page.unrouteAll();

  await venue.house("buy", 100, 1);
  const house = rows(page, "Accounts").filter({ hasText: "house" });
  await button(house, "Freeze").click();
  await expect(page.getByRole("dialog")).toContainText("cancels all its open orders");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("dialog")).toHaveCount(0);
  expect(await venue.json("admin", "orders")).toMatchObject({ total: 1 });
  await button(house, "Freeze").click();
  await button(page, "Freeze the account").click();
  await expect(house).toContainText("Frozen");

  await button(panel(page, "Accounts"), "boss").click();
  await button(rows(page, "Keys").filter({ hasText: "In use" }), "Revoke").click();
  await button(page, "Revoke the key").click();
  await pause(page);
  expect(await venue.run(["key", "--list"])).toContain(key);
  await page.getByLabel("signed in with this key").check();
  await button(page, "Revoke the key").click();
  await expect(page.getByRole("alert")).toContainText("Signed out");
  excuse(errors, /Failed to load resource/);
});

test("any account is found by a part of its name, and a near miss is named", async ({ page, venue, errors }) => {
  const names = Array.from({ length: 10_040 }, (_, index) => `Client-${index + 1}`);
  await venue.send(names.map((account) => ({ op: "deposit", account, asset: "BTC", amount: 2 })));
  await operate(page, venue);
  const accounts = panel(page, "Accounts");
  await expect(accounts).toContainText(/100 of 10,04\d are shown/);
  await accounts.getByRole("searchbox").fill("client-10040");
  await button(accounts, "Client-10040").click();
  await expect(rows(page, "Funds")).toHaveText(["BTC2.000.00"]);

  await fill(accounts.locator("form"), { "New account": "huose" });
  await button(accounts, "Choose").click();
  await expect(accounts.locator("output")).toContainText('did you mean "house"?');
  excuse(errors, /status of 400/);
});
