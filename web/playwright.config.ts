import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { defineConfig } from "@playwright/test";

function findChromium(): string {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  const paths = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    folders.map((at) => join(at, name)),
  );
  const found = process.env.PITSIDE_CHROMIUM ?? paths.find((path) => existsSync(path));
  if (!found) throw new Error("There is no Chromium on PATH: install it, or set PITSIDE_CHROMIUM.");
  return found;
}

export default defineConfig({
  projects: ["tests", "bench"].map((name) => ({ name, testDir: name })),
  workers: 1,
  reporter: "list",
  timeout: 300_000,
  expect: { timeout: 40_000 },
  use: {
    viewport: { width: 1440, height: 900 },
    colorScheme: "dark",
    actionTimeout: 40_000,
    launchOptions: {
      executablePath: findChromium(),
      // No name resolves, so the browser can reach only this machine.
      args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-gpu", "--disable-quic"],
    },
  },
});
