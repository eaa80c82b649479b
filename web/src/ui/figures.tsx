// Figures that both views show.
import { direction, fixed, rounded, signed } from "./format";

export function Profit({ amount }: { amount: string }) {
  return Number(amount) ? <span class={direction(Number(amount) > 0)}>{signed(Number(amount))}</span> : <>0.00</>;
}

export function MarginRatio({ ratio }: { ratio: number }) {
  if (Number.isNaN(ratio)) return <>–</>;
  const warning = ratio >= 0.5 ? "warning" : "good";
  const text = Number.isFinite(ratio) ? `${rounded(ratio * 100, 2)}%` : "No equity";
  return <span class={ratio >= 0.8 ? "bad" : warning}>{text}</span>;
}

/** What an auction would leave over at its price: buys if it is positive. */
export function Imbalance({ qty = "0" }: { qty?: string }) {
  if (!Number(qty)) return <>None</>;
  const isBuy = Number(qty) > 0;
  return <span class={direction(isBuy)}>{`${fixed(qty.replace("-", ""))} to ${isBuy ? "buy" : "sell"}`}</span>;
}
