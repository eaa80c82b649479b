// A real etcd, and three nodes.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { pitside, Venue } from "./venue";

async function freeUrls(count: number): Promise<string[]> {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const urls = servers.map((server) => `http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return urls;
}

function expectReady({ url }: Venue): Promise<void> {
  return expect.poll(async () => (await fetch(`${url}/readyz`)).ok).toBe(true);
}

export class Cluster {
  /** n1, which leads first, n2 and n3. */
  readonly nodes: Venue[] = [];
  private readonly folder = mkdtempSync(join(tmpdir(), "pitside-page-"));
  private etcd?: ChildProcess;
  private etcdFlags: string[] = [];

  async start(): Promise<void> {
    const [url = "", peers = ""] = await freeUrls(2);
    const settings = {
      "data-dir": join(this.folder, "etcd"),
      "listen-client-urls": url,
      "advertise-client-urls": url,
      "listen-peer-urls": peers,
      "initial-advertise-peer-urls": peers,
      "initial-cluster": `default=${peers}`,
    };
    const flags = Object.entries(settings).map(([name, value]) => `--${name}=${value}`);
    this.etcd = spawn("etcd", flags, { stdio: "ignore", env: { PATH: process.env.PATH } });
    await once(this.etcd, "spawn");

    this.etcdFlags = ["--etcd", url, "--secret-file", join(this.folder, "secret")];
    const joining = [...this.etcdFlags, "--cluster", "page"];
    const names = ["n1", "n2", "n3"];
    await expect(() => pitside(["cluster", "init", ...joining, "--nodes", names.join(), "--if-missing"])).toPass();
    this.nodes.push(...names.map((name) => new Venue([...joining, "--name", name])));
    await Promise.all(this.nodes.map((node) => node.start()));
    for (const node of this.nodes) await expectReady(node);
  }

  /** Adds shard 1, of one node, and resolves to a front of both shards. */
  async addFront(): Promise<Venue> {
    const second = [...this.etcdFlags, "--cluster", "second", "--shard", "1"];
    await pitside(["cluster", "init", ...second, "--nodes", "n1"]);
    const front = new Venue([...this.etcdFlags, "--shards", "page,second", "--name", "f1"]);
    for (const node of [new Venue([...second, "--name", "n1"]), front]) {
      this.nodes.push(node);
      await node.start();
      await expectReady(node);
    }
    return front;
  }

  async remove(): Promise<void> {
    await Promise.all(this.nodes.map((node) => node.remove()));
    if (this.etcd?.kill("SIGKILL")) await once(this.etcd, "exit");
    rmSync(this.folder, { recursive: true });
  }
}
