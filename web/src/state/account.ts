// The signed-in account's spot balances and orders.
import { effect, type Signal, signal } from "@preact/signals";
import { type Balance, type ExecutionReport, fillOf, type Order, orderOf, type UserEvent } from "../api/binance";
import { credentials } from "../api/credentials";
import { Refusal } from "../api/link";
import { accountLink, askSigned } from "../api/requests";
import { explain } from "../ui/refusals";
import { addFill, fills, fillsKept, loadFills } from "./fills";
import { follow, pause, unless } from "./follow";
import { Funnel } from "./funnel";
import { chosenMarket, type Market } from "./markets";
import { notify } from "./notice";

const onAccountLink = { link: accountLink };
/** A user stream can fall silent on a connection that still answers. */
export const reloadMs = 30_000;
const badKeyCodes = [-1022, -2014, -2015];

export const balances = signal<ReadonlyMap<string, Balance>>(new Map());
export const spotOrders = signal<ReadonlyMap<number, Order>>(new Map());

/** Why the balances and orders could not be read the last time. */
export const accountError = signal<unknown>(undefined);

const isLoaded = signal(false);

/** Nothing while the account has yet to be read, when no rows would not mean that it has none. */
export function ifLoaded<Row>(rows: Row[]): Row[] | undefined {
  return isLoaded.value ? rows : undefined;
}

effect(() => {
  isLoaded.value = !credentials.value;
  accountError.value = undefined;
  balances.value = new Map();
  spotOrders.value = new Map();
});

/** Puts an order among the open ones, or takes it out if it has ended. */
export function track(orders: Signal<ReadonlyMap<number, Order>>, order: Order): void {
  const open = new Map(orders.value);
  if (["NEW", "PARTIALLY_FILLED", "PENDING_NEW"].includes(order.status)) open.set(order.orderId, order);
  else open.delete(order.orderId);
  orders.value = open;
}

function applyReport(report: ExecutionReport): void {
  track(spotOrders, orderOf(report));
  if (report.x === "TRADE") addFill(fillOf(report));
}

function putBalances(known: Iterable<Balance>): void {
  balances.value = new Map(Array.from(known, (balance) => [balance.asset, balance]));
}

function applyEvent(event: UserEvent): void {
  if (event.e === "executionReport") applyReport(event);
  if (event.e !== "outboundAccountPosition") return;
  putBalances([...balances.value.values(), ...event.B.map(({ a, f, l }) => ({ asset: a, free: f, locked: l }))]);
}

/** Resolves to the number of its newest order that is open or has traded. */
async function load(over: AbortSignal, { symbol, isPerpetual }: Market): Promise<number> {
  putBalances((await unless(over, askSigned("account.status", { omitZeroBalances: true }, onAccountLink))).balances);
  const open = await unless(over, askSigned("openOrders.status", {}, onAccountLink));
  spotOrders.value = new Map(open.map((order) => [order.orderId, order]));
  accountError.value = undefined;
  isLoaded.value = true;
  if (!isPerpetual) await loadFills(over, symbol, askSigned("myTrades", { symbol, limit: fillsKept }, onAccountLink));
  return open.reduce((newest, { orderId }) => Math.max(newest, orderId), fills.value[0]?.orderId ?? 0);
}

async function stream(over: AbortSignal, market: Market, add: (event: UserEvent) => void): Promise<never> {
  await accountLink.subscribe(over, add);
  for (;;) {
    await load(over, market);
    await pause(over, reloadMs);
  }
}

const funnel = new Funnel(accountLink);
follow(
  () => credentials.value && chosenMarket(),
  async (over, market) => {
    try {
      await funnel.run<UserEvent>(over, {
        stream: (streaming, add) => stream(streaming, market, add),
        take: (events) => events.forEach(applyEvent),
        poll: (polling) => load(polling, market),
        pollMs: 2000,
      });
    } catch (error) {
      if (over.aborted) throw error;
      accountError.value = error;
      if (!(error instanceof Refusal) || !badKeyCodes.includes(error.code ?? 0)) throw error;
      credentials.value = null;
      notify({ text: `Signed out. ${explain(error)}`, tone: "bad" });
    }
  },
);
