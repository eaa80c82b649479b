import { expect, type Locator, type Page, test as base } from "@playwright/test";
import { Venue } from "./venue";

interface Fixtures {
  flags: string[];
  venue: Venue;
  /** What the browser has logged as errors. A test fails unless this is empty at its end. */
  errors: string[];
}

export const test = base.extend<Fixtures>({
  flags: [["--sandbox"], { option: true }],
  venue: async ({ flags }, use) => {
    const venue = new Venue(flags);
    await venue.start();
    await use(venue);
    await venue.remove();
  },
  errors: [
    async ({ page, venue }, use) => {
      const errors: string[] = [];
      page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
      page.on("pageerror", (error) => errors.push(String(error)));
      page.on("request", (request) => request.url().startsWith(venue.url) || errors.push(`loaded ${request.url()}`));
      await use(errors);
      expect(errors).toEqual([]);
      await page.close();
    },
    { auto: true },
  ],
});

/** Takes out the errors that a test has brought about. */
export function excuse(errors: string[], expected: RegExp): void {
  errors.splice(0, Infinity, ...errors.filter((error) => !expected.test(error)));
}

export function panel(page: Page, name: string): Locator {
  return page.getByRole("region", { name, exact: true });
}

export function rows(page: Page, name: string): Locator {
  return panel(page, name).locator("tbody tr");
}

/** The row that has a cell of just that text. */
export function named(page: Page, table: string, name: string): Locator {
  return rows(page, table).filter({ has: page.getByText(name, { exact: true }) });
}

export function orderRows(page: Page): Locator {
  return rows(page, "Orders and fills");
}

export function button(scope: Page | Locator, name: string): Locator {
  return scope.getByRole("button", { name, exact: true });
}

export async function expectConnection(page: Page, state: string): Promise<void> {
  await expect(page.getByRole("status", { name: "Connection" })).toHaveText(state);
}

/** Signs in by the venue's link, and waits for the account. */
export async function open(page: Page, venue: Venue): Promise<void> {
  await page.goto(venue.link);
  await expect(rows(page, "Balances").first()).toContainText("BTC");
}

/** Signs in with a new key of `account`, and resolves to that key. */
export async function signInAs(page: Page, venue: Venue, account: string, rights = "trade"): Promise<string> {
  const flags = ["--rights", rights, "--new-account"];
  const key = await venue.json<{ api_key: string; secret: string }>("key", account, ...flags);
  await page.goto(`${venue.url}/#key=${key.api_key}&secret=${key.secret}`);
  return key.api_key;
}

/** Opens Operate with a new key of the account `boss`, and resolves to that key. */
export async function operate(page: Page, venue: Venue): Promise<string> {
  const key = await signInAs(page, venue, "boss", "admin");
  await page.getByRole("link", { name: "Operate" }).click();
  await expect(panel(page, "Funds")).toBeVisible();
  return key;
}

/** A second press at the same place would otherwise count as half of a double click. */
export function pause(page: Page): Promise<void> {
  return page.waitForTimeout(600);
}

export async function fill(scope: Locator, fields: Record<string, string>): Promise<void> {
  for (const [label, value] of Object.entries(fields)) {
    const field = scope.getByLabel(label, { exact: true });
    const isSelect = await field.evaluate(({ tagName }) => tagName === "SELECT");
    await (isSelect ? field.selectOption({ label: value }) : field.fill(value));
  }
}

/** Returns where the ticket tells the outcome. */
export async function send(page: Page, side: "Buy" | "Sell", fields: Record<string, string>): Promise<Locator> {
  const ticket = panel(page, "Ticket");
  await ticket.getByRole("radio", { name: side }).check();
  await fill(ticket, fields);
  await button(ticket, `${side} BTC`).click();
  return ticket.locator("output");
}

/** The page, and the tables and headers in it, that are wider than their room. */
export function tooWide(page: Page): Promise<string[]> {
  return page.evaluate(() =>
    [document.documentElement, ...document.querySelectorAll(".scroll:has(table), header, .tile, dialog")]
      .filter(({ scrollWidth, clientWidth }) => scrollWidth > clientWidth)
      .map((element) => element.closest("section")?.ariaLabel ?? element.tagName),
  );
}

export async function choose(page: Page, market: string): Promise<void> {
  await panel(page, "Markets")
    .getByRole("button")
    .filter({ has: page.getByText(market, { exact: true }) })
    .click();
}

/** Presses `opener`, fills the dialog and sends it with Enter. Returns where the dialog tells of a refusal. */
export async function submitDialog(opener: Locator, fields: Record<string, string>): Promise<Locator> {
  await pause(opener.page());
  await opener.click();
  const dialog = opener.page().getByRole("dialog");
  await fill(dialog, fields);
  await dialog.locator("form > button:not([type=button])").press("Enter");
  return dialog.locator("output");
}
