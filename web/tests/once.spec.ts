// One gesture acts once, and money moves once.
import { expect, type Locator, type Route } from "@playwright/test";
import { button, excuse, fill, named, open, operate, orderRows, panel, rows, send, test } from "./fixtures";

/** Two single clicks, as from a touch screen, with time between them for the venue to answer the first. */
async function clickTwice(target: Locator): Promise<void> {
  await target.scrollIntoViewIfNeeded();
  const { x, y, width, height } = (await target.boundingBox()) ?? { x: 0, y: 0, width: 0, height: 0 };
  const page = target.page();
  const tools = await page.context().newCDPSession(page);
  const click = { x: x + width / 2, y: y + height / 2, button: "left", clickCount: 1 } as const;
  // The events carry their own times, so that a busy machine cannot part them.
  const start = Date.now() / 1000;
  for (const timestamp of [start, start + 0.3]) {
    await tools.send("Input.dispatchMouseEvent", { ...click, timestamp, type: "mousePressed" });
    await tools.send("Input.dispatchMouseEvent", { ...click, timestamp, type: "mouseReleased" });
    await page.waitForTimeout(300);
  }
}

const doubleClick = (target: Locator) => target.dblclick({ delay: 150 });

for (const [name, press] of Object.entries({ "a double click": doubleClick, "a double tap": clickTwice })) {
  test(`${name} buys, cancels, halts, deposits and unfreezes once`, async ({ page, venue }) => {
    await open(page, venue);
    for (const Price of ["100", "101", "102"]) {
      await fill(panel(page, "Ticket"), { Price, Size: "1" });
      await press(button(page, "Buy BTC"));
    }
    await expect(orderRows(page)).toHaveText([/102/, /101/, /100/]);
    await press(button(orderRows(page).first(), "Cancel"));
    await expect(orderRows(page)).toHaveText([/101/, /100/]);

    await venue.run(["admin", "set-account", "house", "--frozen", "true"]);
    await page.getByRole("link", { name: "Operate" }).click();
    const market = named(page, "Markets", "SOLUSDT");
    await press(button(market, "Halt"));
    await press(button(page, "Unfreeze"));
    await expect(page.getByRole("dialog")).toHaveCount(0);
    await button(panel(page, "Accounts"), "bot").click();
    await fill(panel(page, "Funds"), { Amount: "1", Asset: "BTC" });
    await press(button(page, "Deposit"));
    await expect(rows(page, "Funds").filter({ hasText: "BTC" })).toHaveText("BTC11.000.00");
    await expect(market).toContainText("Halted");
    await expect(panel(page, "Accounts")).not.toContainText("Frozen");
    expect(await venue.openOrders()).toHaveLength(2);
  });
}

test("Enter places one order however long it is held, and the next press another", async ({ page, venue }) => {
  await open(page, venue);
  await fill(panel(page, "Ticket"), { Price: "100", Size: "1" });
  for (const wait of [600, 100, 100, 600]) {
    await page.keyboard.down("Enter");
    await page.waitForTimeout(wait);
  }
  await page.keyboard.up("Enter");
  expect(await venue.openOrders()).toHaveLength(1);
  await page.keyboard.press("Enter");
  await expect(orderRows(page)).toHaveCount(2);
});

test("Funds does what its button says, and tells whether anything moved", async ({ page, venue, errors }) => {
  await operate(page, venue);
  await button(panel(page, "Accounts"), "bot").click();
  const funds = panel(page, "Funds");
  const btc = rows(page, "Funds").filter({ hasText: "BTC" });
  async function move(fields: Record<string, string>, outcome: string | RegExp, left: string) {
    await fill(funds, fields);
    await funds.getByLabel("Amount").press("Enter");
    await expect(funds.locator("output")).toHaveText(outcome);
    await expect(btc).toHaveText(`BTC${left}0.00`);
  }
  await funds.getByRole("radio", { name: "Withdraw" }).check();
  await move({ Asset: "BTC", Amount: "1" }, "Withdrew 1 BTC.", "9.00");
  await move({ Amount: "2" }, "Withdrew 2 BTC.", "7.00");
  await move({ Amount: "8" }, "The account has less than that free.", "7.00");

  await funds.getByRole("radio", { name: "Deposit" }).check();
  await move({ Amount: "500", Reference: "wire-1" }, "Deposited 500 BTC.", "507.00");
  await move({ Amount: "500", Reference: "wire-1" }, /^Nothing moved now/, "507.00");

  const loseAnswer = async (route: Route) => {
    await route.fetch();
    await route.abort();
  };
  await page.route("**/admin/v1/deposit", loseAnswer, { times: 1 });
  await move({ Amount: "3" }, /did not answer. The funds may have moved/, "510.00");
  await move({ Amount: "3" }, /^Nothing moved now: 3 BTC was deposited before/, "510.00");
  excuse(errors, /Failed to load resource/);
});

test("the faults that are meant for a bot pass the page by", async ({ page, venue }) => {
  for (const kind of ["server_error", "drop", "timeout"]) await venue.run(["admin", "fault", kind, "--count", "1"]);
  for (const kind of ["silence", "rate_limit"]) await venue.run(["admin", "fault", kind, "--account", "bot"]);
  await open(page, venue);
  await expect(await send(page, "Buy", { Price: "100", Size: "1" })).toHaveText("The order is open.");
  await expect(orderRows(page)).toHaveCount(1);
  const { faults } = await venue.json<{ faults: { hits: number }[] }>("admin", "faults");
  expect(faults.map(({ hits }) => hits)).toEqual([0, 0, 0, 0, 0]);
});
