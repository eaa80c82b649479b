// Which lines the chart draws for the open orders and positions.
import type { Order, Side } from "../api/binance";
import type { Position } from "../api/futures";
import { isLong, sizeOf } from "../state/margin";
import type { Market } from "../state/markets";
import { direction, plain, words } from "../ui/format";

export interface PriceLine {
  /** The name of one of the theme's. */
  color: string;
  isSolid?: boolean;
  price: number;
  /** Empty for a line without a label. */
  title: string;
}

export const mostLines = 1000;
/** The chart would push more labels away from their lines. */
const mostLabels = 10;

/** Where an order next acts. A stop that trails from the start has no such price. */
function placeOf(order: Order): { price: number; isStop: boolean } {
  const isStop = !order.isWorking;
  return { price: Number(isStop ? (order.stopPrice ?? 0) : order.price), isStop };
}

/** One for each price, with what is left of its orders; the nearest to `lastPrice` first. */
export function linesOf(orders: Order[], { qtyDecimals }: Market, lastPrice: number): PriceLine[] {
  const levels = new Map<string, { side: Side; price: number; isStop: boolean; left: number }>();
  for (const order of orders) {
    const { price, isStop } = placeOf(order);
    if (!price) continue;
    const key = `${order.side} ${price} ${String(isStop)}`;
    const left = (levels.get(key)?.left ?? 0) + Number(order.origQty) - Number(order.executedQty);
    levels.set(key, { side: order.side, price, isStop, left });
  }
  return [...levels.values()]
    .sort((a, b) => Math.abs(a.price - lastPrice) - Math.abs(b.price - lastPrice))
    .map(({ side, price, isStop, left }, rank) => ({
      color: direction(side === "BUY"),
      price,
      title:
        rank < mostLabels
          ? `${words(side)}${isStop ? " stop" : ""} ${left ? plain(left.toFixed(qtyDecimals)) : "all"}`
          : "",
    }));
}

export function linesOfPosition(position: Position): PriceLine[] {
  const entry = `${isLong(position) ? "Long" : "Short"} ${plain(sizeOf(position))}`;
  return [
    { color: "accent", isSolid: true, price: Number(position.entryPrice), title: entry },
    { color: "warning", isSolid: true, price: Number(position.liquidationPrice), title: "Liquidation" },
  ].filter(({ price }) => price > 0);
}
