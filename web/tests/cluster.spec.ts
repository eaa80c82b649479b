import { expect } from "@playwright/test";
import { Cluster } from "./cluster";
import { button, excuse, fill, operate, panel, rows, signInAs, test as base } from "./fixtures";
import type { Venue } from "./venue";

const test = base.extend<{ cluster: Cluster }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads what a fixture needs from this pattern
  cluster: async ({}, use) => {
    const cluster = new Cluster();
    try {
      await cluster.start();
      await use(cluster);
    } finally {
      await cluster.remove();
    }
  },
  venue: ({ cluster }, use) => use(cluster.nodes[2] as Venue),
});

test("Operate follows a failover, moves funds once through it, and outlasts its own node", async ({
  page,
  cluster,
  venue,
  errors,
}) => {
  const primary = cluster.nodes[0] as Venue;
  const node = (name: string) => rows(page, "Nodes").filter({ hasText: name });
  const funds = panel(page, "Funds");
  const usd = rows(page, "Funds").filter({ hasText: "USD" });
  async function deposit(fields: Record<string, string>) {
    await fill(funds, fields);
    await button(funds, "Deposit").click();
  }
  await operate(page, venue);
  await expect(rows(page, "Nodes")).toHaveText([/^n1Primary/, /^n2Backup/, /^n3Backup/]);
  await button(panel(page, "Accounts"), "boss").click();

  // The deposit is on its way to a primary that will never answer.
  primary.suspend();
  await deposit({ Amount: "500", Asset: "USD" });
  await primary.kill();
  await expect(funds.locator("output")).toHaveText("Deposited 500 USD.");
  await expect(rows(page, "Nodes").filter({ hasText: "Primary" })).toHaveText([/^n[23]/]);
  await expect(panel(page, "Nodes")).not.toContainText("epoch 1 ");
  await expect(usd).toHaveText("USD500.000.00");

  const market = rows(page, "Markets").filter({ hasText: "BTCUSD" });
  await button(market, "Halt").click();
  await expect(market).toContainText("Halted");
  await primary.start();
  await expect(node("n1")).toContainText("Backup");

  await venue.kill();
  await expect(page.getByRole("main")).toContainText("These figures are old");
  await deposit({ Amount: "7" });
  await expect(funds.locator("output")).toContainText("may have moved");
  await venue.start();
  await expect(page.getByRole("main")).not.toContainText("These figures are old");
  await expect(node("n3")).toContainText(/Backup|Primary/);
  await deposit({ Amount: "7" });
  await expect(usd).toHaveText("USD507.000.00");
  await expect(market).toContainText("Halted");
  excuse(errors, /WebSocket connection to|Failed to load resource/);
});

const onFront = test.extend({ venue: async ({ cluster }, use) => use(await cluster.addFront()) });

onFront("on a front, the statement is of the shard that is chosen", async ({ page, venue, errors }) => {
  await venue.run(["admin", "deposit", "ann", "USD", "70", "--new-account", "--shard", "0"]);
  await venue.run(["admin", "transfer", "ann", "USD", "20", "0", "1"]);
  await signInAs(page, venue, "ann");
  await button(page, "Statement").click();
  await expect(rows(page, "Opening and closing balances")).toHaveText(["USDSpot0.0070.00-20.0050.00"]);
  await fill(page.getByRole("dialog"), { Shard: "1" });
  await expect(rows(page, "Opening and closing balances")).toHaveText(["USDSpot0.0020.000.0020.00"]);
  excuse(errors, /status of 400/);
});
