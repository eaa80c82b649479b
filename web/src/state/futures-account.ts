// The signed-in account's futures wallets, positions, settings and orders.
import { batch, computed, signal } from "@preact/signals";
import type { Fill, Order } from "../api/binance";
import { credentials } from "../api/credentials";
import {
  forcedBy,
  type FuturesEvent,
  type MarginSettings,
  nameOf,
  newFillOf,
  type OrderUpdate,
  pastFillOf,
  type Position,
  restingOrderOf,
  updatedOrderOf,
  waitingOrderOf,
  type Wallet,
} from "../api/futures";
import { askSigned, futuresAccountLink } from "../api/requests";
import { clock } from "../ui/format";
import { reloadMs, track } from "./account";
import { addFill, fills, fillsKept, loadFills } from "./fills";
import { follow, futuresLinks, pause, unless } from "./follow";
import { Funnel } from "./funnel";
import { chosenMarket, hasPerpetuals, type Market } from "./markets";
import { notify } from "./notice";

/** Undefined until they have been read. A position's `symbol` is the page's name for its market. */
export const positions = signal<Position[] | undefined>(undefined);
export const wallets = signal<Wallet[] | undefined>(undefined);
export const marginSettings = signal<ReadonlyMap<string, MarginSettings>>(new Map());
export const isHedged = signal(false);
/** In the chosen market. */
export const takerFee = signal(0);
/** The latest liquidation or deleveraging that the open page has seen, in words. */
export const lastForced = signal<string | null>(null);
/** Why the account could not be read the last time. */
export const futuresError = signal<unknown>(undefined);

const resting = signal<ReadonlyMap<number, Order>>(new Map());
const waiting = signal<Order[]>([]);
export const futuresOrders = computed(() => [...resting.value.values(), ...waiting.value]);

credentials.subscribe((signer) => {
  positions.value = wallets.value = signer ? undefined : [];
  marginSettings.value = resting.value = new Map<never, never>();
  waiting.value = [];
  lastForced.value = null;
  futuresError.value = undefined;
});

const onAccountLink = { link: futuresAccountLink };

async function readFills({ apiSymbol }: Market): Promise<Fill[]> {
  const query = { symbol: apiSymbol, limit: fillsKept };
  const past = await askSigned("GET /fapi/v1/userTrades", query, onAccountLink);
  const forced = past.length > 0 ? await askSigned("GET /fapi/v1/forceOrders", query, onAccountLink) : [];
  const clientIds = new Map(forced.map(({ orderId, clientOrderId }) => [orderId, clientOrderId]));
  return past.map((fill) => pastFillOf(fill, forcedBy(clientIds.get(fill.orderId))));
}

/** Each part that is read from the venue, in the order in which they are first read. */
const loaders = {
  async settings(over: AbortSignal, market: Market) {
    const [ofMarkets, ofAccount, fee] = await unless(
      over,
      Promise.all([
        askSigned("GET /fapi/v1/symbolConfig", {}, onAccountLink),
        askSigned("GET /fapi/v1/accountConfig", {}, onAccountLink),
        market.isPerpetual
          ? askSigned("GET /fapi/v1/commissionRate", { symbol: market.apiSymbol }, onAccountLink)
          : undefined,
      ]),
    );
    marginSettings.value = new Map(ofMarkets.map((each) => [nameOf(each.symbol), each]));
    isHedged.value = ofAccount.dualSidePosition;
    takerFee.value = Number(fee?.takerCommissionRate ?? 0);
  },
  async holdings(over: AbortSignal) {
    const queries = [
      askSigned("GET /fapi/v3/positionRisk", {}, onAccountLink),
      askSigned("GET /fapi/v3/balance", {}, onAccountLink),
    ] as const;
    const [held, balances] = await unless(over, Promise.all(queries));
    const open = held
      .filter(({ positionAmt }) => Number(positionAmt) !== 0)
      .map((position) => ({ ...position, symbol: nameOf(position.symbol) }));
    // Another client may have changed the margin mode before it opened, which brings no event.
    const known = positions.value?.map(({ symbol }) => symbol);
    if (known && open.some(({ symbol }) => !known.includes(symbol))) outdated.add("settings");
    batch(() => {
      positions.value = open;
      wallets.value = balances;
    });
  },
  async orders(over: AbortSignal) {
    const open = await unless(over, askSigned("GET /fapi/v1/openOrders", {}, onAccountLink));
    resting.value = new Map(open.map((order) => [order.orderId, restingOrderOf(order)]));
  },
  async stops(over: AbortSignal) {
    waiting.value = (await unless(over, askSigned("GET /fapi/v1/openAlgoOrders", {}, onAccountLink))).map(
      waitingOrderOf,
    );
  },
  async fills(over: AbortSignal, market: Market) {
    if (market.isPerpetual) await loadFills(over, market.symbol, readFills(market));
  },
};
type Part = keyof typeof loaders;
const parts = Object.keys(loaders) as Part[];

const outdated = new Set<Part>();

/** For a change that the page has asked for: not all of them bring an event. */
export async function changing<Result>(request: Promise<Result>): Promise<Result> {
  try {
    return await request;
  } finally {
    outdated.add("settings").add("holdings");
  }
}

function applyUpdate(update: OrderUpdate): void {
  track(resting, updatedOrderOf(update, resting.value.get(update.i)?.time));
  if (Number(update.l) === 0) return;
  const fill = newFillOf(update);
  addFill(fill);
  if (!fill.forced) return;
  const what = `${fill.isBuyer ? "short" : "long"} in ${fill.symbol}`;
  lastForced.value = `Your ${what} was ${fill.forced.toLowerCase()} at ${clock(fill.time)} UTC.`;
  notify({ text: lastForced.value, tone: "bad" });
}

function applyEvent(event: FuturesEvent): void {
  outdated.add("holdings");
  if (event.e === "ORDER_TRADE_UPDATE") applyUpdate(event.o);
  if (event.e === "ALGO_UPDATE") outdated.add("stops");
  if (event.e === "ACCOUNT_CONFIG_UPDATE") outdated.add("settings");
  if (event.e === "MARGIN_CALL") {
    const names = [...new Set(event.p.map(({ s }) => nameOf(s)))].join(", ");
    notify({ text: `Margin call in ${names}. Add margin, or make the position smaller.`, tone: "bad" });
  }
}

/** How often what is outdated is read again. */
const roundMs = 250;
/** Marks move a position's profit and its pool's margin with no event. */
const revalueMs = 1000;

/** Reads everything, and then for a time whatever becomes outdated. */
async function keepLoaded(over: AbortSignal, market: Market, milliseconds: number): Promise<void> {
  for (const part of parts) outdated.add(part);
  const began = performance.now();
  let valuedAt = began;
  do {
    if (positions.value?.length && !document.hidden && performance.now() - valuedAt >= revalueMs) {
      outdated.add("holdings");
    }
    if (outdated.has("holdings")) valuedAt = performance.now();
    for (const part of parts) if (outdated.delete(part)) await loaders[part](over, market);
    futuresError.value = undefined;
    await pause(over, roundMs);
  } while (performance.now() - began < milliseconds);
}

async function stream(over: AbortSignal, market: Market, add: (event: FuturesEvent) => void): Promise<never> {
  await futuresAccountLink.subscribe(over, add);
  for (;;) await keepLoaded(over, market, reloadMs);
}

/** Resolves to the number of its newest order that is open or has traded. */
async function poll(over: AbortSignal, market: Market): Promise<number> {
  await keepLoaded(over, market, 0);
  return [...resting.value.keys()].reduce((a, b) => Math.max(a, b), fills.value[0]?.orderId ?? 0);
}

const funnel = new Funnel(futuresAccountLink);
follow(
  () => credentials.value && hasPerpetuals.value && chosenMarket(),
  async (over, market) => {
    try {
      await funnel.run<FuturesEvent>(over, {
        stream: (streaming, add) => stream(streaming, market, add),
        take: (events) => events.forEach(applyEvent),
        poll: (polling) => poll(polling, market),
        pollMs: 3000,
      });
    } catch (error) {
      if (!over.aborted) futuresError.value = error;
      throw error;
    }
  },
  () => futuresLinks,
);
