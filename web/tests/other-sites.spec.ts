import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect } from "@playwright/test";
import { test } from "./fixtures";

test("another site's page can neither open a socket to the venue nor frame it", async ({ browser, venue }) => {
  const site = createServer((_, response) => response.end(`<!doctype html><iframe src="${venue.url}"></iframe>`));
  await once(site.listen(0, "127.0.0.1"), "listening");
  const page = await browser.newPage();
  const connect = () =>
    page.evaluate(
      (url) =>
        new Promise((resolve) => {
          const socket = new WebSocket(url);
          socket.onopen = socket.onerror = ({ type }) => resolve(type);
        }),
      `${venue.url.replace("http", "ws")}/ws-api/v3`,
    );
  try {
    await page.goto(`http://127.0.0.1:${(site.address() as AddressInfo).port}`);
    expect(await connect()).toBe("error");
    expect(page.frames()[1]?.url()).toContain("chrome-error");
    await page.goto(venue.url);
    expect(await connect()).toBe("open");
  } finally {
    await page.close();
    site.close();
  }
});
