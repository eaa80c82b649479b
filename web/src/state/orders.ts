// The account's open orders in both kinds of market, and what cancels them.
import { computed } from "@preact/signals";
import type { Order } from "../api/binance";
import { askSigned } from "../api/requests";
import { spotOrders } from "./account";
import { futuresOrders } from "./futures-account";
import type { Market } from "./markets";

/** Oldest first. */
export const orders = computed(() =>
  [...spotOrders.value.values(), ...futuresOrders.value].sort((a, b) => a.time - b.time),
);

export function keyOfOrder({ symbol, orderId, futures }: Order): string {
  return `${symbol} ${futures?.isAlgo ? "algo " : ""}${orderId}`;
}

export function cancel({ orderId, futures }: Order, { apiSymbol: symbol }: Market): Promise<unknown> {
  if (!futures) return askSigned("order.cancel", { symbol, orderId });
  return futures.isAlgo
    ? askSigned("DELETE /fapi/v1/algoOrder", { algoId: orderId })
    : askSigned("DELETE /fapi/v1/order", { symbol, orderId });
}

export function cancelAllIn({ apiSymbol: symbol, isPerpetual }: Market): Promise<unknown> {
  if (!isPerpetual) return askSigned("openOrders.cancelAll", { symbol });
  const routes = ["DELETE /fapi/v1/algoOpenOrders", "DELETE /fapi/v1/allOpenOrders"] as const;
  return Promise.all(routes.map((route) => askSigned(route, { symbol })));
}
