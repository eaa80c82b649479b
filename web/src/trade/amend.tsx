import type { Order } from "../api/binance";
import { askSigned } from "../api/requests";
import type { Market } from "../state/markets";
import { keyOfOrder, orders } from "../state/orders";
import { Dialog } from "../ui/dialog";
import { Amount, Form, type Values } from "../ui/form";
import { fixed, plain } from "../ui/format";

/**
 * Sends only what was changed since the dialog opened on `opened`. The size is the order's total, so a fill cannot add
 * to what it trades; and in spot the venue refuses if the order has begun to fill since the page last heard of it, as `now`.
 */
async function amend(opened: Order, now: Order, values: Values, { apiSymbol: symbol }: Market): Promise<void> {
  const ifChanged = (typed: string | undefined, was = "0") => (typed === plain(was) ? undefined : typed);
  const changes = {
    newQty: ifChanged(values.quantity, opened.origQty),
    newPrice: ifChanged(values.price, opened.price),
    newStopPrice: ifChanged(values.stopPrice, opened.stopPrice),
  };
  if (!Object.values(changes).some(Boolean)) return;
  if (Number(changes.newQty) <= Number(now.executedQty)) {
    throw new Error(`${fixed(now.executedQty)} has been filled, so the size must be more. To stop there, cancel it.`);
  }
  const { orderId, side } = now;
  if (now.futures) {
    const [quantity, price] = [changes.newQty ?? now.origQty, changes.newPrice ?? now.price];
    await askSigned("PUT /fapi/v1/order", { symbol, orderId, side, quantity, price });
    return;
  }
  const amendRestrictions = Number(now.executedQty) ? "ONLY_PARTIALLY_FILLED" : "ONLY_NEW";
  await askSigned("order.amend", { symbol, orderId, ...changes, amendRestrictions });
}

function isPaired({ orderId, orderListId }: Order): boolean {
  const isOtherLeg = (other: Order) => other.orderListId === orderListId && other.orderId !== orderId;
  return orderListId !== -1 && orders.value.some(isOtherLeg);
}

export function AmendDialog({ order, market, onClose }: { order: Order; market: Market; onClose: () => void }) {
  const now = orders.value.find((each) => keyOfOrder(each) === keyOfOrder(order));
  const paired = isPaired(order);
  async function submit(values: Values) {
    if (!now) throw new Error("Nothing was sent: the order is no longer open.");
    if (paired && Number(values.quantity) > Number(now.origQty)) throw new Error("A pair can only be made smaller.");
    await amend(order, now, values, market);
    onClose();
  }
  const price = (label: string, name: string, value = "0") =>
    Number(value) > 0 &&
    !paired && (
      <Amount label={label} name={name} unit={market.quote} step={market.tick} defaultValue={plain(value)} required />
    );
  return (
    <Dialog title={`Amend ${order.side.toLowerCase()} of ${order.symbol}`} onClose={onClose}>
      <Form label="Amend" class="stack" submit={submit} market={market}>
        {!order.isWorking && price("Trigger", "stopPrice", order.stopPrice)}
        {price("Price", "price", order.price)}
        <Amount
          label="Size"
          name="quantity"
          unit={market.base}
          step={market.lot}
          defaultValue={plain(order.origQty)}
          required
        />
        {!now && <p class="warning">The order is no longer open.</p>}
        {now && Number(now.executedQty) > 0 && (
          <p class="warning">{`Of that size, ${fixed(now.executedQty)} ${market.base} has been filled.`}</p>
        )}
        <p class="hint">
          {paired
            ? "A pair can only be made smaller, which applies to both its orders."
            : "Only a smaller size keeps the order’s place in the queue. If the venue refuses, the order stays as it is."}
        </p>
        <button class="primary">Amend</button>
      </Form>
    </Dialog>
  );
}
