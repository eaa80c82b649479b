// The order that is being written in the ticket.
import { computed, effect, signal } from "@preact/signals";
import type { Side } from "../api/binance";
import { depth, trades } from "../state/market-data";
import { chosenMarket } from "../state/markets";
import { notify } from "../state/notice";
import { parseAmount } from "../ui/amounts";
import { plain } from "../ui/format";
import { type FieldName, formsOf, type OrderType } from "./order-forms";

export const side = signal<Side>("BUY");
export const type = signal<OrderType>("LIMIT");
export const reduceOnly = signal(false);
export const fields = computed(() => formsOf(chosenMarket())[type.value] ?? []);

/** As they were typed. */
export const texts = {
  price: signal(""),
  stopPrice: signal(""),
  stopLimitPrice: signal(""),
  quantity: signal(""),
  quoteOrderQty: signal(""),
};

effect(() => {
  if (!(type.peek() in formsOf(chosenMarket()))) type.value = "LIMIT";
  for (const text of Object.values(texts)) text.value = "";
  reduceOnly.value = false;
});

/** In the venue's notation, if the ticket has the field and it holds an amount. */
export function typed(name: keyof typeof texts): string | undefined {
  const amount = fields.value.includes(name) ? parseAmount(texts[name].value) : undefined;
  return Number(amount) > 0 ? amount : undefined;
}

/** What the order is likely to trade at. For a buy that waits, it is what the venue locks for each unit of size. */
export function likelyPrice(): string | undefined {
  const [limit, trigger] = [typed("price"), typed("stopLimitPrice") ?? typed("stopPrice")];
  if (type.value === "OCO" && side.value === "BUY" && Number(trigger) > Number(limit ?? 0)) return trigger;
  const last = fields.value.includes("trailingDelta") ? trades.value[0]?.price : undefined;
  return limit ?? trigger ?? last ?? (side.value === "BUY" ? depth.value.asks : depth.value.bids)[0]?.[0];
}

function focusOn(name: FieldName): void {
  requestAnimationFrame(() => document.querySelector<HTMLElement>(`.ticket [name=${name}]`)?.focus());
}

export function beginOrder(wanted: Side): void {
  side.value = wanted;
  focusOn(fields.value[0] ?? "quantity");
}

/** As the order's price, or as the trigger of a stop that has none. The type is the trader's to change. */
export function takePrice(level: string): void {
  const name = (["price", "stopPrice"] as const).find((each) => fields.value.includes(each));
  if (!name) {
    notify({ text: "A market order has no price. Choose Limit to use this one.", tone: "bad" });
    return;
  }
  texts[name].value = plain(level);
  focusOn("quantity");
}
