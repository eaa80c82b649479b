// The routes of docs/admin.md.
import { type Credentials, credentials, sign } from "./credentials";
import { fetchText } from "./http";
import { Refusal } from "./link";
import { venueTime } from "./requests";

export interface NodeStatus {
  name: string;
  role: string;
  lag?: number | null;
  url?: string;
}

export interface Status {
  mode: "venue" | "demo" | "sandbox";
  role: string;
  epoch: number;
  seq: number;
  /** The venue's, in ISO 8601. */
  time: string;
  open_orders: number;
  nodes: NodeStatus[];
  /** Why the node cannot serve, while it cannot. */
  trouble?: string;
}

export const marketSettings = [
  "maker_fee",
  "taker_fee",
  "min_qty",
  "max_qty",
  "min_notional",
  "max_notional",
  "price_band",
  "max_open_orders",
] as const;

export const perpetualSettings = ["liquidation_fee", "funding_interval", "index_timeout"] as const;

export const volatilitySettings = ["volatility_limit", "volatility_window", "volatility_call"] as const;

export type Setting =
  (typeof marketSettings | typeof perpetualSettings | typeof volatilitySettings)[number] | "price_step" | "qty_step";

export interface MarketRow extends Partial<Record<Setting, string | number>> {
  market: string;
  /** Only if it is not spot. */
  kind?: "perpetual";
  base: string;
  quote: string;
  status: "trading" | "cancel_only" | "halted" | "auction" | "delisted";
  tick: string;
  lot: string;
}

export interface AccountRow {
  account: string;
  frozen: boolean;
  closed?: boolean;
  fee_tier?: string;
  /** Only on a front. */
  shard?: number;
}

export interface KeyRow {
  api_key: string;
  rights: string;
  /** Nanoseconds. */
  created: number;
}

export interface FaultRow {
  id: number;
  kind: string;
  account?: string;
  path?: string;
  by_ms?: number;
  status?: number;
  count_left?: number;
  seconds_left?: number;
  hits: number;
}

export interface MarkRow {
  market: string;
  price?: string;
  stale?: boolean;
  open_interest: string;
  funding_rate: string;
}

export interface FundRow {
  asset: string;
  balance: string;
  shard?: number;
}

export interface RiskRow {
  account: string;
  market: string;
  position_side: string;
  qty: string;
  mode: string;
  leverage: number;
  unrealised_profit: string;
  liquidation_price: string | null;
  /** Null with no equity. */
  margin_ratio: string | null;
}

export interface AuctionRow {
  market: string;
  /** None while nothing would trade. */
  price?: string;
  qty?: string;
  /** Positive if buys would be left. */
  imbalance?: string;
  /** Nanoseconds. */
  ends_at?: number;
}

/** Of a tier, or of an account. */
export interface FeeRow {
  tier?: string;
  account?: string;
  market?: string;
  maker_fee?: string;
  taker_fee?: string;
  shard?: number;
}

export interface OperationRow {
  time: string;
  seq: number;
  op: string;
  key: string;
  operator: string | null;
  account: string | null;
  market: string | null;
  why: string | null;
  /** A JSON object. */
  details: string | null;
  shard?: number;
}

interface Listings {
  auctions: { auctions: AuctionRow[] };
  fees: { fees: FeeRow[]; total: number };
  operations: { operations: OperationRow[] };
  secret: { generation: number; previous: number | null; previous_until: string | null; old_keys: number };
  marks: { marks: MarkRow[] };
  /** Their times are nanoseconds. */
  indexes: { indexes: { market: string; price: string; time: number }[] };
  insurance: { insurance: FundRow[] };
  risks: { risks: RiskRow[] };
  status: Status;
  assets: { assets: { asset: string }[] };
  markets: { markets: MarketRow[]; total: number };
  accounts: { accounts: AccountRow[]; total: number };
  balances: { balances: { asset: string; free: string; locked: string }[] };
  keys: { keys: KeyRow[] };
  faults: { faults: FaultRow[] };
  scenario: { running: string; speed: number; scenarios: { name: string; description: string }[] };
}

const tokenLifetimeSeconds = 60;

function base64Url(bytes: Uint8Array): string {
  const text = btoa(String.fromCharCode(...bytes));
  return text.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

function tokenOf({ key, secret }: Credentials): string {
  const exp = Math.floor(Math.max(Date.now(), venueTime()) / 1000) + tokenLifetimeSeconds;
  const content = [
    { alg: "HS256", typ: "JWT" },
    { sub: key, exp },
  ]
    .map((part) => base64Url(new TextEncoder().encode(JSON.stringify(part))))
    .join(".");
  return `${content}.${base64Url(sign(secret, content))}`;
}

export function fetchSigned(path: string, init: RequestInit = {}): Promise<string> {
  const signer = credentials.peek();
  if (!signer) return Promise.reject(new Refusal("Sign in first."));
  return fetchText(path, { ...init, headers: { Authorization: `Bearer ${tokenOf(signer)}` } });
}

async function call(route: string, init: RequestInit): Promise<unknown> {
  return JSON.parse(await fetchSigned(`/admin/v1/${route}`, init)) as unknown;
}

export function list<Name extends keyof Listings>(
  name: Name,
  filter: Record<string, string> = {},
): Promise<Listings[Name]> {
  return call(`${name}?${new URLSearchParams(filter).toString()}`, {}) as Promise<Listings[Name]>;
}

/** A listing's longest page. */
export const allRows = { limit: "10000" };

export function command(name: string, fields: object): Promise<unknown> {
  return call(name, { method: "POST", body: JSON.stringify(fields) });
}
