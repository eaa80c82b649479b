import { useSignal } from "@preact/signals";
import { isTriggered, type Order } from "../api/binance";
import { accountError, ifLoaded } from "../state/account";
import { futuresError } from "../state/futures-account";
import { markets } from "../state/markets";
import { cancel, keyOfOrder, orders } from "../state/orders";
import { Action } from "../ui/action";
import { clock, direction, fixed, words } from "../ui/format";
import { type Column, Table } from "../ui/table";
import { AmendDialog } from "./amend";
import { textOfType } from "./order-forms";

const marketOf = ({ symbol }: Order) => markets.value.get(symbol);
const price = (order: Order, amount = "0") => (Number(amount) ? fixed(amount, marketOf(order)?.priceDecimals) : "");
const size = (order: Order, amount: string) => fixed(amount, marketOf(order)?.qtyDecimals);
const listed = (...parts: unknown[]) => parts.filter(Boolean).join(", ");

function typeOf({ type, orderListId, icebergQty = "0", futures }: Order): string {
  const iceberg = Number(icebergQty) && `iceberg of ${fixed(icebergQty)}`;
  return listed(textOfType(type), orderListId > 0 && "OCO", iceberg, futures?.reduceOnly && "reduce only");
}

function triggerOf(order: Order) {
  if (isTriggered(order)) return <span class="badge warning">Triggered</span>;
  const trail = order.trailingDelta && `trails ${order.trailingDelta} bp`;
  return listed(price(order, order.stopPrice), trail, order.futures?.watchesMark && "by the mark") || null;
}

export function OpenOrders({ empty }: { empty: string }) {
  const amending = useSignal<Order | null>(null);
  const amendedMarket = amending.value && marketOf(amending.value);

  const columns: Column<Order>[] = [
    { title: "Time", class: "wide muted", cell: ({ time }) => clock(time) },
    {
      title: "Market",
      class: "name",
      cell: ({ symbol, clientOrderId }) => <span title={clientOrderId}>{symbol}</span>,
    },
    { title: "Side", cell: ({ side }) => <span class={direction(side === "BUY")}>{words(side)}</span> },
    { title: "Type", class: "prose", cell: typeOf },
    { title: "Price", class: "number", cell: (order) => price(order, order.price) || null },
    { title: "Trigger", class: "number prose", cell: triggerOf },
    {
      title: "Size",
      class: "number",
      cell: (order) => (order.futures?.closePosition ? "All" : size(order, order.origQty)),
    },
    { title: "Filled", class: "number", cell: (order) => size(order, order.executedQty) },
    {
      title: "Actions",
      class: "actions",
      cell(order) {
        const market = marketOf(order);
        return (
          <>
            {!order.futures?.isAlgo && <button onClick={() => (amending.value = order)}>Amend</button>}
            {market && (
              <Action act={() => cancel(order, market)} market={market}>
                Cancel
              </Action>
            )}
          </>
        );
      },
    },
  ];
  return (
    <>
      <Table
        columns={columns}
        rows={ifLoaded([...orders.value].reverse())}
        error={accountError.value ?? futuresError.value}
        keyOf={keyOfOrder}
        empty={empty}
        cards
      />
      {amending.value && amendedMarket && (
        <AmendDialog order={amending.value} market={amendedMarket} onClose={() => (amending.value = null)} />
      )}
    </>
  );
}
