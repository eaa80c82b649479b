import { useSignal } from "@preact/signals";
import type { Fill } from "../api/binance";
import { credentials } from "../api/credentials";
import { askSigned } from "../api/requests";
import { fills, orders } from "../state/account";
import type { Market } from "../state/markets";
import { notifyFailure } from "../state/notice";
import { Choice } from "../ui/choice";
import { clock, day, direction, fixed } from "../ui/format";
import { Panel } from "../ui/panel";
import { type Column, Table } from "../ui/table";
import { OpenOrders } from "./open-orders";

function Fills({ market, empty }: { market: Market; empty: string }) {
  const columns: Column<Fill>[] = [
    { title: "Date", class: "wide muted", cell: ({ time }) => day(time) },
    { title: "Time", class: "muted", cell: ({ time }) => clock(time) },
    { title: "Side", cell: ({ isBuyer }) => <span class={direction(isBuyer)}>{isBuyer ? "Buy" : "Sell"}</span> },
    { title: "Role", class: "wide", cell: ({ isMaker }) => (isMaker ? "Maker" : "Taker") },
    { title: "Price", class: "number", cell: ({ price }) => fixed(price, market.priceDecimals) },
    { title: "Size", class: "number", cell: ({ qty }) => fixed(qty, market.qtyDecimals) },
    { title: "Fee", class: "number wide", cell: (fill) => `${fixed(fill.commission)} ${fill.commissionAsset}` },
  ];
  const rows = fills.value.filter(({ symbol }) => symbol === market.symbol);
  return <Table columns={columns} rows={rows} keyOf={({ id, isBuyer }) => (isBuyer ? id : -id)} empty={empty} />;
}

function cancelAll(): void {
  const symbols = new Set(Array.from(orders.value.values(), ({ symbol }) => symbol));
  for (const symbol of symbols) notifyFailure(askSigned("openOrders.cancelAll", { symbol }));
}

export function Activity({ market }: { market: Market }) {
  const tab = useSignal<"orders" | "fills">("orders");
  const titles = { orders: `Open orders (${orders.value.size})`, fills: `Fills in ${market.symbol}` };
  const orSignIn = (text: string) => (credentials.value ? text : "Sign in to see your orders and fills.");
  return (
    <Panel
      title="Orders and fills"
      area="activity"
      header={
        <Choice label="Show" class="tabs" options={["orders", "fills"]} chosen={tab} textOf={(of) => titles[of]} />
      }
      tools={tab.value === "orders" && orders.value.size > 0 && <button onClick={cancelAll}>Cancel all</button>}
    >
      {tab.value === "orders" ? (
        <OpenOrders empty={orSignIn("No open orders. Click a price in the book to start one.")} />
      ) : (
        <Fills market={market} empty={orSignIn("No fills yet.")} />
      )}
    </Panel>
  );
}
