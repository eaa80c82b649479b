import { useSignal } from "@preact/signals";
import type { Order } from "../api/binance";
import { askSigned } from "../api/requests";
import { orders } from "../state/account";
import { type Market, markets } from "../state/markets";
import { notifyFailure } from "../state/notice";
import { Dialog } from "../ui/dialog";
import { Amount, Form } from "../ui/form";
import { clock, direction, fixed, plain, words } from "../ui/format";
import { type Column, Table } from "../ui/table";
import { amend, textOfType } from "./order-forms";

function AmendDialog({ order, market, onClose }: { order: Order; market: Market; onClose: () => void }) {
  const { price, stopPrice = "0", origQty, executedQty } = order;
  const left = (Number(origQty) - Number(executedQty)).toFixed(market.qtyDecimals);
  const amount = (label: string, name: string, value: string, unit: string) =>
    Number(value) > 0 && <Amount label={label} name={name} unit={unit} defaultValue={plain(value)} required />;
  return (
    <Dialog title={`Amend ${order.side.toLowerCase()} of ${order.symbol}`} onClose={onClose}>
      <Form label="Amend" class="stack" submit={(values) => amend(order, values, market.qtyDecimals).then(onClose)}>
        {amount("Trigger", "stopPrice", stopPrice, market.quote)}
        {amount("Price", "price", price, market.quote)}
        {amount("Size left", "left", left, market.base)}
        <p class="hint">A smaller size keeps the order’s place in the queue. Any other change sends it in again.</p>
        <button class="primary">Amend</button>
      </Form>
    </Dialog>
  );
}

export function OpenOrders({ empty }: { empty: string }) {
  const amending = useSignal<Order | null>(null);
  const amendedMarket = markets.value.get(amending.value?.symbol ?? "");
  const price = ({ symbol }: Order, amount = "0") =>
    Number(amount) ? fixed(amount, markets.value.get(symbol)?.priceDecimals) : "–";
  const size = ({ symbol }: Order, amount: string) => fixed(amount, markets.value.get(symbol)?.qtyDecimals);
  const cancel = ({ symbol, orderId }: Order) => notifyFailure(askSigned("order.cancel", { symbol, orderId }));

  const columns: Column<Order>[] = [
    { title: "Time", class: "wide muted", cell: ({ time }) => clock(time) },
    {
      title: "Market",
      class: "name",
      cell: ({ symbol, clientOrderId }) => <span title={clientOrderId}>{symbol}</span>,
    },
    { title: "Side", cell: ({ side }) => <span class={direction(side === "BUY")}>{words(side)}</span> },
    { title: "Type", class: "wide", cell: (order) => textOfType(order.type) + (order.orderListId > 0 ? ", OCO" : "") },
    { title: "Price", class: "number", cell: (order) => price(order, order.price) },
    {
      title: "Trigger",
      class: "number wide",
      cell: (order) => (order.trailingDelta ? `trails ${order.trailingDelta} bp` : price(order, order.stopPrice)),
    },
    { title: "Size", class: "number", cell: (order) => size(order, order.origQty) },
    { title: "Filled", class: "number wide", cell: (order) => size(order, order.executedQty) },
    {
      title: "Actions",
      class: "actions",
      cell: (order) => (
        <>
          <button onClick={() => (amending.value = order)}>Amend</button>
          <button onClick={() => cancel(order)}>Cancel</button>
        </>
      ),
    },
  ];
  return (
    <>
      <Table columns={columns} rows={[...orders.value.values()].reverse()} keyOf={(row) => row.orderId} empty={empty} />
      {amending.value && amendedMarket && (
        <AmendDialog order={amending.value} market={amendedMarket} onClose={() => (amending.value = null)} />
      )}
    </>
  );
}
