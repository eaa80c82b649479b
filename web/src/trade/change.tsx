import type { Ticker } from "../api/binance";
import { direction, percent } from "../ui/format";

/** Over 24 hours. */
export function Change({ ticker }: { ticker: Ticker | undefined }) {
  const change = Number(ticker?.lastPrice) / Number(ticker?.openPrice) - 1;
  return Number.isFinite(change) ? <span class={direction(change >= 0)}>{percent(change)}</span> : <span>–</span>;
}
