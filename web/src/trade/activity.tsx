import { useSignal } from "@preact/signals";
import type { Fill } from "../api/binance";
import { credentials } from "../api/credentials";
import { accountError, ifLoaded } from "../state/account";
import { fills, fillsError } from "../state/fills";
import { positions } from "../state/futures-account";
import { keepsHistory } from "../state/history";
import { type Market, markets } from "../state/markets";
import { cancelAllIn, orders } from "../state/orders";
import { Action } from "../ui/action";
import { Choice } from "../ui/choice";
import { Profit } from "../ui/figures";
import { clock, day, direction, fixed } from "../ui/format";
import { Panel } from "../ui/panel";
import { explain } from "../ui/refusals";
import { type Column, Table } from "../ui/table";
import { OpenOrders } from "./open-orders";
import { Positions } from "./perpetual/positions";

function roleOf({ forced, isMaker }: Fill) {
  if (forced) return <span class="badge bad">{forced}</span>;
  return isMaker ? "Maker" : "Taker";
}

const realised: Column<Fill> = {
  title: "Realised",
  class: "number",
  cell: ({ realizedPnl = "0" }) => (Number(realizedPnl) ? <Profit amount={realizedPnl} /> : null),
};

function Fills({ market, empty }: { market: Market; empty: string }) {
  const columns: Column<Fill>[] = [
    { title: "Date", class: "muted", cell: ({ time }) => day(time) },
    { title: "Time", class: "muted", cell: ({ time }) => clock(time) },
    { title: "Side", cell: ({ isBuyer }) => <span class={direction(isBuyer)}>{isBuyer ? "Buy" : "Sell"}</span> },
    { title: "Role", cell: roleOf },
    { title: "Price", class: "number", cell: ({ price }) => fixed(price, market.priceDecimals) },
    { title: "Size", class: "number", cell: ({ qty }) => fixed(qty, market.qtyDecimals) },
    { title: "Fee", class: "number", cell: (fill) => `${fixed(fill.commission)} ${fill.commissionAsset}` },
    ...(market.isPerpetual ? [realised] : []),
  ];
  const rows = fills.value.filter(({ symbol }) => symbol === market.symbol);
  return (
    <Table
      columns={columns}
      rows={ifLoaded(rows)}
      error={accountError.value ?? fillsError.value}
      cards
      keyOf={({ id, isBuyer }) => (isBuyer ? id : -id)}
      empty={empty}
    />
  );
}

/** One market's refusal does not keep the others' orders open. */
async function cancelAll(): Promise<void> {
  const symbols = [...new Set(orders.value.map(({ symbol }) => symbol))];
  const cancelIn = (market: Market) =>
    cancelAllIn(market).then(
      () => [],
      (error: unknown) => [`In ${market.symbol}: ${explain(error, market)}`],
    );
  const failures = (await Promise.all(symbols.flatMap((name) => markets.value.get(name) ?? []).map(cancelIn))).flat();
  if (failures.length > 0) throw new Error(failures.join(" "));
}

type Tab = "positions" | "orders" | "fills";

export function Activity({ market }: { market: Market }) {
  const tab = useSignal<Tab>(market.isPerpetual ? "positions" : "orders");
  const held = positions.value?.length ?? 0;
  const showsPositions = market.isPerpetual || held > 0 || tab.value === "positions";
  const tabs: Tab[] = showsPositions ? ["positions", "orders", "fills"] : ["orders", "fills"];
  const titles = {
    positions: `Positions (${held})`,
    orders: `Open orders (${orders.value.length})`,
    fills: showsPositions ? "Fills" : `Fills in ${market.symbol}`,
  };
  const orSignIn = (text: string) => (credentials.value ? text : "Sign in to see your orders and fills.");
  const noFills = keepsHistory.value ? "No fills yet." : "This venue keeps no history, so only new fills show.";
  return (
    <Panel
      title="Orders and fills"
      area="activity"
      header={<Choice label="Show" class="tabs" options={tabs} chosen={tab} textOf={(of) => titles[of]} />}
      tools={tab.value === "orders" && orders.value.length > 0 && <Action act={cancelAll}>Cancel all</Action>}
    >
      {tab.value === "positions" && (
        <Positions empty={credentials.value ? "No open positions." : "Sign in to see your positions."} />
      )}
      {tab.value === "orders" && (
        <OpenOrders empty={orSignIn("No open orders. Click a price in the book to start one.")} />
      )}
      {tab.value === "fills" && <Fills market={market} empty={orSignIn(noFills)} />}
    </Panel>
  );
}
